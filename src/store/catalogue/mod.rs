//! Products, cabinets and assortments.

pub mod assortments;
pub mod cabinets;
pub mod products;
