//! The ledger: a balance is the latest count plus the movements after it, by `occurred_at`.

mod checks;
pub mod dating;
mod differences;
mod doors;
pub mod emptying;
pub mod item_state;
pub mod kind;
pub mod lots;
pub mod movement;
pub mod new_movement;
pub mod opening;
pub mod plan;
#[cfg(test)]
mod plan_tests;
pub mod planned;
mod posting;
pub mod prices;
pub mod request;
pub mod snapshot;
pub mod visit;
pub mod walk;
