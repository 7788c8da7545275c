//! What follows a miss in L1: the flight, Redis, the rebuild lock, the budget and SQL.

use std::sync::Arc;
use std::time::Duration;

use super::Cache;
use super::answer::Answer;
use super::entry::{Entry, Record};
use super::freshness::Need;
use super::redis::{Lock, Redis, Unusable};
use crate::domain::cached::key::Key;
use crate::domain::cached::value::{Purpose, Snapshot, Source};
use crate::domain::{Code, Error, Moment, Result};

/// The second flight that a reader joins began after the reader did, so it is enough unless SQL went backwards.
const ROUNDS: usize = 3;
const LOCK_RETRY: Duration = Duration::from_millis(50);
/// What a dead holder costs, in place of the lock's whole lifetime.
const LOCK_PATIENCE: Duration = Duration::from_secs(1);

/// A reader waits for the lock's holder. A refresh leaves the work to it, and wants a younger record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Errand {
    Read,
    Refresh,
}

enum Turn {
    Found(Entry),
    Load(Option<Lock>),
    Leave,
}

impl Cache {
    pub(super) async fn fetch_shared(self: &Arc<Self>, key: &Key, need: &Need) -> Result<Answer> {
        for _ in 0..ROUNDS {
            let (flight, pilot) = self.flights.join(key, need.epoch)?;
            if let Some(pilot) = pilot {
                // The latest need, so that the answer will also do for readers who came after this one.
                let need = Some(self.freshness.need(key)).filter(|latest| latest.epoch == need.epoch).unwrap_or(*need);
                let (cache, key) = (self.clone(), key.clone());
                self.tasks.spawn(async move { pilot.land(cache.fetch(&key, &need, Errand::Read).await) });
            } else {
                self.metrics.joined_flights.inc();
            }
            let answer = flight.outcome().await?;
            if answer.entry.as_ref().is_some_and(|entry| need.accepts(entry)) {
                return Ok(answer);
            }
        }
        Err(Code::Unavailable
            .because("the database has gone back in time; after a restore, run `stockade cache flush`"))
    }

    pub(super) async fn fetch(&self, key: &Key, need: &Need, errand: Errand) -> Result<Answer> {
        // Another flight may have landed since this reader looked in L1.
        let landed = |entry: &Entry| errand == Errand::Read && entry.is_live(Moment::now()) && need.accepts(entry);
        if let Some(entry) = self.l1.get(key, landed) {
            return Ok(Answer::new(entry, Source::L1));
        }
        let Some(redis) = &self.redis else { return self.load_within_budget(key, need, None).await };
        match self.consult(redis, key, need, errand).await {
            Ok(Turn::Found(entry)) => Ok(Answer::new(self.hold(key, entry), Source::Redis)),
            Ok(Turn::Load(lock)) => {
                let answer = self.load_within_budget(key, need, Some(redis)).await;
                redis.unlock(lock).await;
                answer
            }
            Ok(Turn::Leave) => Err(Code::Unavailable.because("another instance is refreshing this")),
            Err(Unusable) => self.load_within_budget(key, need, None).await,
        }
    }

    /// Finds the entry in Redis, or wins the right to rebuild it.
    async fn consult(&self, redis: &Redis, key: &Key, need: &Need, errand: Errand) -> Result<Turn, Unusable> {
        let began = Moment::now();
        for attempt in 0.. {
            if let Some(entry) = self.look_in(redis, key, need, errand).await? {
                return Ok(Turn::Found(entry));
            }
            if let Some(lock) = redis.lock(need.epoch, key).await? {
                // The second check: the last holder may have filled it since the first.
                let Ok(Some(entry)) = self.look_in(redis, key, need, errand).await else {
                    return Ok(Turn::Load(Some(lock)));
                };
                redis.unlock(Some(lock)).await;
                return Ok(Turn::Found(entry));
            }
            if attempt == 0 {
                self.metrics.lock_waits.inc();
            }
            if errand == Errand::Refresh {
                return Ok(Turn::Leave);
            }
            if began.elapsed() >= LOCK_PATIENCE {
                break;
            }
            tokio::time::sleep(LOCK_RETRY).await;
        }
        Ok(Turn::Load(None))
    }

    /// Nobody repairs Redis: a record that is too old is just a miss.
    pub(super) async fn look_in(
        &self,
        redis: &Redis,
        key: &Key,
        need: &Need,
        errand: Errand,
    ) -> Result<Option<Entry>, Unusable> {
        let is_young_enough = |record: &Record| match errand {
            Errand::Read => !self.lifetimes.remaining(record).is_zero(),
            Errand::Refresh => !self.lifetimes.is_due_for_refresh(record),
        };
        let record = redis.get(need.epoch, key).await?.filter(is_young_enough);
        Ok(record
            .map(|record| self.lifetimes.entry(record, need.epoch, need.as_of))
            .filter(|entry| need.accepts(entry)))
    }

    async fn load_within_budget(&self, key: &Key, need: &Need, redis: Option<&Redis>) -> Result<Answer> {
        let permit = self.budget.admit(key.tenant()).await?;
        self.metrics.sql_loads.get_or_create(&[("kind", key.kind().name())]).inc();
        let snapshot = self.load(key, Purpose::Miss).await?;
        drop(permit);
        if snapshot.value.is_absent() {
            self.metrics.absent_loads.inc();
        }
        Ok(self.fill(key, need, snapshot, redis).await)
    }

    pub(super) async fn load(&self, key: &Key, purpose: Purpose) -> Result<Snapshot> {
        (self.loader)(vec![key.clone()], purpose).await?.pop().ok_or_else(|| Error::internal("a load returned nothing"))
    }

    /// `need` must have been taken before the snapshot was loaded.
    pub(super) async fn fill(&self, key: &Key, need: &Need, mut snapshot: Snapshot, redis: Option<&Redis>) -> Answer {
        if snapshot.value.is_absent() {
            // An expired token leaves no tombstone to carry its version.
            snapshot.version = snapshot.version.max(need.floor);
        }
        let record = self.lifetimes.record(snapshot, need.cursor);
        let entry = self.hold(key, self.lifetimes.entry(record.clone(), need.epoch, need.as_of));
        if let Some(redis) = redis {
            redis.fill(need.epoch, key, &record, self.lifetimes.remaining(&record)).await;
        }
        Answer::new(entry, Source::Sql)
    }

    /// An entry from before a flush still answers those who asked before it, but is not kept.
    pub(super) fn hold(&self, key: &Key, entry: Entry) -> Arc<Entry> {
        if entry.epoch == self.freshness.epoch() { self.l1.fill(key, entry) } else { Arc::new(entry) }
    }
}
