//! Events, from the outbox until they are pruned, and the webhooks that follow them.

mod heads;
pub mod leases;
mod numbering;
pub mod outbox_health;
mod pruning;
mod search;
mod silences;
mod webhooks;
