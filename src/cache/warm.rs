//! Warm-up: filling many keys with one query.

use futures_util::future::join_all;

use super::Cache;
use super::fetch::Trigger;
use super::freshness::Criteria;
use crate::domain::Result;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Purpose;

impl Cache {
    /// Fills up to `LOAD_BATCH` keys of one kind and tenant. Those that Redis lacks cost one query of the budget.
    pub async fn warm(&self, keys: &[CacheKey]) -> Result<()> {
        let cold = join_all(keys.iter().map(|key| self.criteria_if_cold(key))).await;
        let (keys, all_criteria): (Vec<CacheKey>, Vec<Criteria>) = cold.into_iter().flatten().unzip();
        let Some(first) = keys.first() else { return Ok(()) };
        let permit = self.budget.await_turn(first.tenant()).await?;
        self.count_background_load(Purpose::WarmUp);
        let snapshots = (self.loader)(keys.clone(), Purpose::WarmUp).await?;
        drop(permit);
        let loaded = keys.iter().zip(&all_criteria).zip(snapshots);
        join_all(loaded.map(|((key, criteria), snapshot)| self.fill(key, criteria, snapshot, self.redis.as_ref())))
            .await;
        Ok(())
    }

    /// Without Redis, warming more than L1 holds would only push out what was warmed before.
    pub fn has_room_to_warm(&self) -> bool {
        self.is_redis_up() == Some(true) || !self.l1.is_nearly_full()
    }

    async fn criteria_if_cold(&self, key: &CacheKey) -> Option<(CacheKey, Criteria)> {
        let criteria = self.freshness.criteria(key);
        if let Some(redis) = &self.redis
            && let Ok(Some(entry)) = self.get_from_redis(redis, key, &criteria, Trigger::Refresh).await
        {
            self.keep_in_l1(key, entry);
            return None;
        }
        Some((key.clone(), criteria))
    }
}
