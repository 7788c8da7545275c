//! Products, cabinets and assortments.

pub mod assortments;
pub mod cabinets;
pub mod lookalikes;
pub mod products;
pub mod replacement;
pub mod search;
pub mod tags;
