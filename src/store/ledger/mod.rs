//! Recording movements and openings, and reading them back.

pub mod balances;
pub mod list;
pub mod movements;
pub mod openings;
