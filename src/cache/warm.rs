//! Warm-up: filling many keys with one query.

use futures_util::future::join_all;

use super::Cache;
use super::fetch::Trigger;
use crate::domain::Result;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Purpose;

impl Cache {
    /// Fills up to `LOAD_BATCH` keys of one kind. Those that Redis lacks cost one query
    /// of the budget.
    pub async fn warm(&self, keys: &[CacheKey]) -> Result<()> {
        let are_cold = join_all(keys.iter().map(|key| self.is_cold(key))).await;
        let cold: Vec<_> = keys
            .iter()
            .zip(are_cold)
            .filter(|(_, is_cold)| *is_cold)
            .map(|(key, _)| key.clone())
            .collect();
        let Some(first) = cold.first() else {
            return Ok(());
        };
        let permit = self
            .acquire_load_permit(first.kind(), Purpose::WarmUp)
            .await?;
        self.load_and_fill(permit, &cold, Purpose::WarmUp)
            .await
            .map(drop)
    }

    /// Without Redis, warming more than L1 holds would only push out what was warmed before.
    pub fn has_room_to_warm(&self) -> bool {
        self.is_redis_up() == Some(true) || !self.l1.is_nearly_full()
    }

    /// What Redis has is taken into L1.
    async fn is_cold(&self, key: &CacheKey) -> bool {
        let criteria = self.freshness.criteria(key);
        let Some(redis) = &self.redis else {
            return self.l1.get(key, |entry| criteria.accepts(entry)).is_none();
        };
        if let Ok(Some(entry)) = self
            .get_from_redis(redis, key, &criteria, Trigger::Refresh)
            .await
        {
            self.keep_in_l1(key, entry);
            return false;
        }
        true
    }
}
