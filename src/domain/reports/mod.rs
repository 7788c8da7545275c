//! What reports ask, and what they show.

pub mod books;
pub mod period;
pub mod sales;
pub mod stock;
pub mod sums;
pub mod totals;
