//! Products, cabinets and assortments.

pub mod assortments;
pub mod cabinets;
mod former_slots;
pub mod lookalikes;
pub mod products;
pub mod replacement;
pub mod search;
pub mod tags;
