//! Warm-up: filling many keys with one query.

use futures_util::future::join_all;

use super::Cache;
use super::fetch::Errand;
use super::freshness::Need;
use crate::domain::Result;
use crate::domain::cached::key::Key;
use crate::domain::cached::value::Purpose;

pub const WARM_BATCH: usize = 100;

impl Cache {
    /// Fills up to `WARM_BATCH` keys of one kind and tenant. Those that Redis lacks cost one query of the budget.
    pub async fn warm(&self, keys: &[Key]) -> Result<()> {
        let cold = join_all(keys.iter().map(|key| self.need_if_cold(key))).await;
        let (keys, needs): (Vec<Key>, Vec<Need>) = cold.into_iter().flatten().unzip();
        let Some(first) = keys.first() else { return Ok(()) };
        let permit = self.budget.await_turn(first.tenant()).await?;
        self.count_background_load(Purpose::WarmUp);
        let snapshots = (self.loader)(keys.clone(), Purpose::WarmUp).await?;
        drop(permit);
        let loaded = keys.iter().zip(&needs).zip(snapshots);
        join_all(loaded.map(|((key, need), snapshot)| self.fill(key, need, snapshot, self.redis.as_ref()))).await;
        Ok(())
    }

    /// Without Redis, warming more than L1 holds would only push out what was warmed before.
    pub fn has_room_to_warm(&self) -> bool {
        self.is_redis_up() == Some(true) || !self.l1.is_nearly_full()
    }

    async fn need_if_cold(&self, key: &Key) -> Option<(Key, Need)> {
        let need = self.freshness.need(key);
        if let Some(redis) = &self.redis
            && let Ok(Some(entry)) = self.look_in(redis, key, &need, Errand::Refresh).await
        {
            self.hold(key, entry);
            return None;
        }
        Some((key.clone(), need))
    }
}
