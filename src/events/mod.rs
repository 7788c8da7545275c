//! Getting events to those who wait for them: followers and webhooks.

mod delivery;
mod heads;
mod resolver;
mod sender;
mod worker;

pub use heads::{Heads, WatchedHead};
pub use sender::Sender;
pub use worker::{WebhookWorker, WorkerContext};
