//! What reports ask, and what they show.

pub mod sales;
pub mod stock;
