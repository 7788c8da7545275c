//! Numbers the events that have committed, and wakes those here who wait for them.

use std::time::Duration;

use super::repeat;
use crate::events::Heads;
use crate::store::Store;

pub async fn run(store: Store, heads: Heads) {
    let step = || async {
        loop {
            let has_more = store.number_events().await;
            heads.refresh(&store).await?;
            if !has_more? {
                return Ok(());
            }
        }
    };
    repeat("events", Duration::from_millis(100), step).await;
}

/// Notices an outbox that is stuck, whatever the cause.
pub async fn watch_outbox(store: Store) {
    repeat("outbox", Duration::from_secs(1), || store.look_at_outbox()).await;
}
