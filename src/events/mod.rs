//! Getting events to those who wait for them: followers and webhooks.

mod courier;
mod heads;
mod parcel;
mod resolver;
mod sender;

pub use courier::{Courier, Deliveries};
pub use heads::{Heads, WatchedHead};
pub use sender::Sender;
