//! What follows a miss in L1: the flight, Redis, the rebuild lock, the budget and SQL.
//!
//! ```text
//! fetch_shared          joins this instance's flight for the key, or begins one
//! fetch                 the flight: Redis, and if that has nothing, the rebuild lock
//! load_within_budget    has the key loaded, and fills L1 and Redis
//! load_missed           in load.rs: waits for a batch of misses
//! acquire_load_permit   gets the batch a connection, and pays the budget
//! load                  runs its query
//! ```
//!
//! Refills and the warm-up bring their own batches to `load_and_fill`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;

use super::Cache;
use super::answer::Answer;
use super::entry::{Entry, Record};
use super::freshness::Criteria;
use super::load::LoadPermit;
use super::redis::{Lock, Redis, Unusable};
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::cached::value::{Purpose, Source, VersionedValue};
use crate::domain::{ErrorCode, Instant, Result};

/// The second flight that a reader joins began after the reader did, so it is enough unless SQL
/// went backwards. The third is for that case.
const ROUNDS: usize = 3;
const LOCK_RETRY: Duration = Duration::from_millis(50);
/// What a dead holder costs, in place of the lock's whole lifetime.
const LONGEST_LOCK_WAIT: Duration = Duration::from_secs(1);

/// A reader waits for the lock's holder. A refresh leaves the work to it, and wants a younger
/// record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Read,
    Refresh,
}

enum Next {
    Found(Entry),
    Load(Option<Lock>),
    Leave,
}

impl Cache {
    pub(super) async fn fetch_shared(
        self: &Arc<Self>,
        key: &CacheKey,
        criteria: &Criteria,
    ) -> Result<Answer> {
        for _ in 0..ROUNDS {
            let (flight, leader) = self.flights.join(key, criteria.epoch)?;
            if let Some(leader) = leader {
                // The latest criteria, so that the answer will also do for readers who came after
                // this one.
                let criteria = Some(self.freshness.criteria(key))
                    .filter(|latest| latest.epoch == criteria.epoch)
                    .unwrap_or(*criteria);
                let cache = self.clone();
                let key = key.clone();
                self.tasks.spawn(async move {
                    leader.finish(cache.fetch(&key, &criteria, Trigger::Read).await)
                });
            } else {
                self.metrics.joined_flights.inc();
            }
            let Some(answer) = flight.outcome().await.transpose()? else {
                continue;
            };
            if answer
                .entry
                .as_ref()
                .is_some_and(|entry| criteria.accepts(entry))
            {
                return Ok(answer);
            }
        }
        Err(ErrorCode::Unavailable
            .because("the database is failing, or has gone back in time; try again"))
    }

    pub(super) async fn fetch(
        self: &Arc<Self>,
        key: &CacheKey,
        criteria: &Criteria,
        trigger: Trigger,
    ) -> Result<Answer> {
        // Another flight may have finished since this reader looked in L1.
        let is_good = |entry: &Entry| {
            trigger == Trigger::Read && entry.is_live(Instant::now()) && criteria.accepts(entry)
        };
        if let Some(entry) = self.l1.get(key, is_good) {
            return Ok(Answer::new(entry, Source::L1));
        }
        let Some(redis) = &self.redis else {
            return self.load_within_budget(key, criteria, None).await;
        };
        match self.find_or_lock(redis, key, criteria, trigger).await {
            Ok(Next::Found(entry)) => Ok(Answer::new(self.keep_in_l1(key, entry), Source::Redis)),
            Ok(Next::Load(lock)) => {
                let answer = self.load_within_budget(key, criteria, Some(redis)).await;
                redis.unlock(lock).await;
                answer
            }
            Ok(Next::Leave) => {
                Err(ErrorCode::Unavailable.because("another instance is refreshing this"))
            }
            Err(Unusable) => self.load_within_budget(key, criteria, None).await,
        }
    }

    /// Finds the entry in Redis, or wins the right to rebuild it.
    async fn find_or_lock(
        &self,
        redis: &Redis,
        key: &CacheKey,
        criteria: &Criteria,
        trigger: Trigger,
    ) -> Result<Next, Unusable> {
        let began = Instant::now();
        for attempt in 0.. {
            if let Some(entry) = self.get_from_redis(redis, key, criteria, trigger).await? {
                return Ok(Next::Found(entry));
            }
            if let Some(lock) = redis.lock(criteria.epoch, key).await? {
                // The second check: the last holder may have filled it since the first.
                let Ok(Some(entry)) = self.get_from_redis(redis, key, criteria, trigger).await
                else {
                    return Ok(Next::Load(Some(lock)));
                };
                redis.unlock(Some(lock)).await;
                return Ok(Next::Found(entry));
            }
            if attempt == 0 {
                self.metrics.lock_waits.inc();
            }
            if trigger == Trigger::Refresh {
                return Ok(Next::Leave);
            }
            if began.elapsed() >= LONGEST_LOCK_WAIT {
                break;
            }
            tokio::time::sleep(LOCK_RETRY).await;
        }
        Ok(Next::Load(None))
    }

    /// Nobody repairs Redis: a record that is too old is just a miss.
    pub(super) async fn get_from_redis(
        &self,
        redis: &Redis,
        key: &CacheKey,
        criteria: &Criteria,
        trigger: Trigger,
    ) -> Result<Option<Entry>, Unusable> {
        let is_young_enough = |record: &Record| match trigger {
            Trigger::Read => !self.lifetimes.remaining(record).is_zero(),
            Trigger::Refresh => !self.lifetimes.is_due_for_refresh(record),
        };
        let record = redis
            .get(criteria.epoch, key)
            .await?
            .filter(is_young_enough);
        Ok(record
            .map(|record| {
                self.lifetimes
                    .entry(key, record, criteria.epoch, criteria.as_of)
            })
            .filter(|entry| criteria.accepts(entry)))
    }

    async fn load_within_budget(
        self: &Arc<Self>,
        key: &CacheKey,
        criteria: &Criteria,
        redis: Option<&Redis>,
    ) -> Result<Answer> {
        let versioned = self.load_missed(key).await?;
        if versioned.value.is_absent() {
            self.metrics.absent_loads.inc();
        }
        Ok(self.fill(key, criteria, versioned, redis).await)
    }

    /// Loads and fills keys of one kind, and answers for each in order.
    pub(super) async fn load_and_fill(
        &self,
        permit: LoadPermit,
        keys: &[CacheKey],
        purpose: Purpose,
    ) -> Result<Vec<Answer>> {
        let criteria: Vec<_> = keys
            .iter()
            .map(|key| self.freshness.criteria(key))
            .collect();
        let loaded = keys
            .iter()
            .zip(&criteria)
            .zip(self.load(permit, keys.to_vec(), purpose).await?);
        let fills = loaded.map(|((key, criteria), versioned)| {
            self.fill(key, criteria, versioned, self.redis.as_ref())
        });
        Ok(join_all(fills).await)
    }

    /// `criteria` must have been taken before the value was loaded.
    async fn fill(
        &self,
        key: &CacheKey,
        criteria: &Criteria,
        mut versioned: VersionedValue,
        redis: Option<&Redis>,
    ) -> Answer {
        if versioned.value.is_absent() && key.kind() == CacheKind::Credential {
            // An expired token leaves no tombstone to carry its version.
            versioned.version = versioned.version.max(criteria.min_version);
        }
        if versioned.version < criteria.min_version {
            *self.gone_back_in.lock() = Some(criteria.epoch);
        }
        let record = self.lifetimes.record(versioned, criteria.cursor);
        let entry = self.keep_in_l1(
            key,
            self.lifetimes
                .entry(key, record.clone(), criteria.epoch, criteria.as_of),
        );
        if let Some(redis) = redis {
            redis
                .fill(
                    criteria.epoch,
                    key,
                    &record,
                    self.lifetimes.remaining(&record),
                )
                .await;
        }
        Answer::new(entry, Source::Sql)
    }

    /// An entry from before a flush still answers those who asked before it, but is not kept.
    pub(super) fn keep_in_l1(&self, key: &CacheKey, entry: Entry) -> Arc<Entry> {
        self.note_if_altered(key, &entry);
        if entry.epoch == self.freshness.epoch() {
            self.l1.fill(key, entry)
        } else {
            Arc::new(entry)
        }
    }
}
