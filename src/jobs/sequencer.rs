//! Numbers the feed's committed rows. Every instance tries, and one at a time succeeds.

use std::sync::Arc;
use std::time::Duration;

use super::repeat;
use crate::cache::Cache;
use crate::store::Store;

pub async fn run(store: Store, cache: Arc<Cache>) {
    let step = || async {
        while store.number_changes(Some(cache.position())).await? {}
        Ok(())
    };
    repeat("sequencer", Duration::from_millis(200), step).await;
}
