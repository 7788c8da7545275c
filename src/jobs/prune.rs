//! Removes old feed rows, expired tokens and old events, so that uptime grows only the ledger.

use std::time::Duration;

use super::repeat;
use crate::domain::Time;
use crate::store::Store;

/// For clocks that differ between instances. Pruning too early would cost misses, never a wrong
/// answer.
const MARGIN: Duration = Duration::from_secs(60);

pub async fn run(store: Store, longest_entry_life: Duration, event_life: Duration) {
    let step = || async {
        while store
            .feed
            .prune_changes(Time::now() - longest_entry_life - MARGIN)
            .await?
        {}
        while store
            .jobs
            .remove_expired_tokens(Time::now() - MARGIN)
            .await?
        {}
        while store.jobs.prune_events(Time::now() - event_life).await? {}
        Ok(())
    };
    repeat("prune", Duration::from_secs(5), step).await;
}
