//! Loads that nobody waits for: ahead of an entry's expiry, and after a movement.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::Cache;
use super::entry::Entry;
use super::fetch::Trigger;
use crate::domain::Moment;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Purpose;

const POOL_SIZE: usize = 64;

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
    pub(super) fn refresh_if_due(self: &Arc<Self>, key: &CacheKey, entry: &Entry, now: Moment) {
        if !entry.claim_refresh(now) {
            return;
        }
        let Some(place) = self.refreshes.place() else { return };
        let cache = self.clone();
        let key = key.clone();
        self.tasks.spawn(async move {
            // If this fails the entry stays as it is, and a later read tries again.
            let _ = cache.fetch(&key, &cache.freshness.criteria(&key), Trigger::Refresh).await;
            drop(place);
        });
    }

    /// Loads a key that this instance has just written, outside the budget, so that sales cause no misses.
    ///
    /// Call it before `apply`, so that the readers whom that wakes find this flight to join.
    pub fn reload(self: &Arc<Self>, key: &CacheKey) {
        let Some(place) = self.reloads.place() else { return };
        let (cache, key, criteria) = (self.clone(), key.clone(), self.freshness.criteria(key));
        let leader = self.flights.replace(&key, criteria.epoch);
        self.tasks.spawn(async move {
            cache.count_background_load(Purpose::AfterWrite);
            leader.finish(match cache.load(&key, Purpose::AfterWrite).await {
                Ok(snapshot) => Ok(cache.fill(&key, &criteria, snapshot, cache.redis.as_ref()).await),
                Err(error) => Err(error),
            });
            drop(place);
        });
    }

    pub(super) fn count_background_load(&self, purpose: Purpose) {
        self.metrics.background_loads.get_or_create(&[("purpose", purpose.name())]).inc();
    }
}
