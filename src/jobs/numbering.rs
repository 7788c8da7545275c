//! Gives numbers to what has committed: the rows of the change feed, and events.
//!
//! Auto-increment ids commit out of order, so readers follow these numbers instead. Every instance
//! runs this job, and they leave to each other whatever one has begun.

use std::sync::Arc;
use std::time::Duration;

use super::repeat;
use crate::cache::Cache;
use crate::events::Heads;
use crate::store::{Jobs, Store};

const INTERVAL: Duration = Duration::from_millis(100);

pub async fn run(store: Store, cache: Arc<Cache>, heads: Heads) {
    let step = || async {
        loop {
            // Each is tried even if the other fails, and a backlog of one gives the other its turn.
            let more_changes = store.feed.number_changes(Some(cache.position())).await;
            let more_events = store.jobs.number_events().await;
            heads.refresh(&store.jobs).await?;
            if more_changes != Ok(true) && more_events != Ok(true) {
                return more_changes.and(more_events).map(drop);
            }
        }
    };
    repeat("numbering", INTERVAL, step).await;
}

/// Notices an outbox that is stuck, whatever the cause.
pub async fn watch_outbox(jobs: Jobs) {
    repeat("outbox", Duration::from_secs(1), || jobs.look_at_outbox()).await;
}
