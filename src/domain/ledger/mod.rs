//! The ledger: a balance is the latest count plus the movements after it, by `occurred_at`.

pub mod dating;
pub mod kind;
pub mod movement;
pub mod opening;
