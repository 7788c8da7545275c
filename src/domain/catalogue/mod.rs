//! Products, cabinets, and what each cabinet carries.

pub mod assortment;
pub mod cabinet;
pub mod product;
pub mod stock;
