//! Loading an entry again ahead of its expiry, while nobody waits for it.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Cache;
use super::entry::Entry;
use super::fetch::Trigger;
use crate::domain::Instant;
use crate::domain::cached::key::CacheKey;

const POOL_SIZE: usize = 256;

/// Work that finds the pool full is skipped, at the cost of a miss later.
pub struct Pool(Arc<Semaphore>);

impl Default for Pool {
    fn default() -> Self {
        Self(Arc::new(Semaphore::new(POOL_SIZE)))
    }
}

impl Pool {
    fn place(&self) -> Option<OwnedSemaphorePermit> {
        self.0.clone().try_acquire_owned().ok()
    }
}

impl Cache {
    /// This is why a hot key never expires.
    pub(super) fn refresh_if_due(self: &Arc<Self>, key: &CacheKey, entry: &Entry, now: Instant) {
        if !entry.claim_refresh(now) {
            return;
        }
        let Some(place) = self.refreshes.place() else {
            return;
        };
        let cache = self.clone();
        let key = key.clone();
        self.tasks.spawn(async move {
            // If this fails the entry stays as it is, and a later read tries again.
            let _ = cache
                .fetch(&key, &cache.freshness.criteria(&key), Trigger::Refresh)
                .await;
            drop(place);
        });
    }
}
