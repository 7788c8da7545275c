//! The ledger: a balance is the latest count plus the movements after it, by `occurred_at`.

pub mod books;
pub mod dating;
pub mod holding;
pub mod kind;
pub mod movement;
pub mod opening;
pub mod plan;
#[cfg(test)]
mod plan_tests;
pub mod request;
