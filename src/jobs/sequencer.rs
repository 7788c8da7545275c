//! Numbers the feed's committed rows. Every instance tries, and one at a time succeeds.

use std::time::Duration;

use super::repeat;
use crate::store::Store;

pub async fn run(store: Store) {
    let step = || async {
        while store.number_changes().await? {}
        Ok(())
    };
    repeat("sequencer", Duration::from_millis(200), step).await;
}
