//! Comparing what this instance would serve with what SQL holds.

use std::sync::Arc;

use futures_util::future::join_all;

use super::Cache;
use super::entry::Entry;
use super::fetch::Trigger;
use super::freshness::Consistency;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::{Purpose, Value, VersionedValue};
use crate::domain::cached::version::Epoch;
use crate::domain::{ErrorCode, Instant, Result};

const MOST_ALTERED: usize = 50_000;

#[derive(Default)]
pub struct Findings {
    pub checked: u64,
    /// A new version of each will put it right.
    pub wrong: Vec<CacheKey>,
    /// How many were newer than the database, which only a new epoch can put right, and the epoch
    /// they were of.
    pub from_the_future: Option<(u64, Epoch)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    Wrong,
    FromTheFuture,
}

impl Findings {
    pub fn wrong_count(&self) -> u64 {
        self.wrong.len() as u64 + self.from_the_future.map_or(0, |(count, _)| count)
    }
}

/// What only the audit may ask of the cache.
#[derive(Clone, Copy)]
pub struct Auditor<'a> {
    cache: &'a Cache,
}

impl Auditor<'_> {
    /// Checks up to `LOAD_BATCH` keys of one kind, for one query. One that nothing
    /// caches is passed over.
    ///
    /// The entries are taken before the query, and judged only after a read of the feed that began
    /// after it. So a write in between has raised its minimum version, and what it outdated no
    /// longer counts.
    pub async fn audit(self, keys: &[CacheKey]) -> Result<Findings> {
        let held = keys
            .iter()
            .zip(join_all(keys.iter().map(|key| self.entries_of(key))).await);
        let held: Vec<_> = held
            .filter(|(key, entries)| !entries.is_empty() || !self.cache.filter.may_hold(key))
            .collect();
        let mut findings = Findings::default();
        let Some((first, _)) = held.first() else {
            return Ok(findings);
        };
        let permit = self
            .cache
            .acquire_load_permit(first.kind(), Purpose::Audit)
            .await?;
        let stored = self
            .cache
            .load(
                permit,
                held.iter().map(|(key, _)| (*key).clone()).collect(),
                Purpose::Audit,
            )
            .await?;
        let confirmed = Consistency::confirmed(Instant::now());

        for ((key, entries), stored) in held.into_iter().zip(stored) {
            let criteria = self.cache.freshness.await_criteria(key, confirmed).await?;
            let verdict = if self.cache.filter.may_hold(key) {
                let served = entries.iter().filter(|entry| criteria.accepts(entry));
                served
                    .map(|entry| judge(&entry.versioned, &stored))
                    .max()
                    .unwrap_or(Verdict::Right)
            } else {
                // It may have been deleted since the query, and left out of a new filter.
                let is_lost = !stored.value.is_absent() && stored.version >= criteria.min_version;
                if is_lost {
                    Verdict::Wrong
                } else {
                    Verdict::Right
                }
            };
            findings.checked += 1;
            self.count_verdict(key, verdict);
            match verdict {
                Verdict::Right => {}
                Verdict::Wrong => findings.wrong.push(key.clone()),
                Verdict::FromTheFuture => {
                    findings
                        .from_the_future
                        .get_or_insert((0, criteria.epoch))
                        .0 += 1
                }
            }
        }
        Ok(findings)
    }

    pub fn take_altered(self) -> Vec<CacheKey> {
        let altered = std::mem::take(&mut *self.cache.altered.lock());
        altered
            .iter()
            .for_each(|key| self.count_verdict(key, Verdict::Wrong));
        altered
    }

    fn count_verdict(self, key: &CacheKey, verdict: Verdict) {
        let outcome = if verdict == Verdict::Right {
            "right"
        } else {
            "wrong"
        };
        self.cache
            .metrics
            .audited_keys
            .get_or_create(&[("outcome", outcome)])
            .inc();
        if verdict != Verdict::Right {
            let (kind, tenant) = (key.kind().name(), key.tenant().0);
            tracing::warn!(
                kind,
                tenant,
                name = key.name(),
                "the cache disagrees with the database"
            );
        }
    }

    async fn entries_of(self, key: &CacheKey) -> Vec<Arc<Entry>> {
        let criteria = self.cache.freshness.criteria(key);
        let mut entries = Vec::from_iter(self.cache.l1.get(key, |entry| criteria.accepts(entry)));
        if let Some(redis) = &self.cache.redis {
            let entry = self
                .cache
                .get_from_redis(redis, key, &criteria, Trigger::Read)
                .await;
            entries.extend(entry.ok().flatten().map(Arc::new));
        }
        entries
    }

    pub fn keys_in_l1(self) -> Vec<CacheKey> {
        self.cache.l1.keys()
    }

    pub async fn keys_in_redis(self) -> Result<Vec<CacheKey>> {
        let unusable = || ErrorCode::Unavailable.because("Redis is not answering");
        self.cache
            .redis
            .as_ref()
            .ok_or_else(unusable)?
            .keys(self.cache.epoch())
            .await
            .map_err(|_| unusable())
    }
}

impl Cache {
    pub fn auditor(&self) -> Auditor<'_> {
        Auditor { cache: self }
    }

    /// A renewal that brings hand-made SQL in leaves nothing for a sample to find, and clients on
    /// the old ETag.
    pub(super) fn note_if_altered(&self, key: &CacheKey, new: &Entry) {
        let is_altered = |held: &Entry| {
            matches!(
                (&held.versioned.value, &new.versioned.value),
                (Value::Json(_), Value::Json(_))
            ) && (held.epoch, held.versioned.version) == (new.epoch, new.versioned.version)
                && judge(&held.versioned, &new.versioned) == Verdict::Wrong
        };
        if self.l1.get(key, is_altered).is_some() {
            let mut altered = self.altered.lock();
            if altered.len() < MOST_ALTERED {
                altered.push(key.clone());
            }
        }
    }
}

fn judge(cached: &VersionedValue, stored: &VersionedValue) -> Verdict {
    match (&cached.value, &stored.value) {
        (Value::Absent, Value::Absent) => Verdict::Right,
        // Its row has been cleared away.
        (Value::Grant(token), Value::Absent) if token.has_expired() => Verdict::Right,
        _ if cached.version > stored.version => Verdict::FromTheFuture,
        _ if cached.version < stored.version => Verdict::Wrong,
        (Value::Json(cached), Value::Json(stored)) if cached == stored => Verdict::Right,
        (Value::Grant(cached), Value::Grant(stored)) if cached == stored => Verdict::Right,
        _ => Verdict::Wrong,
    }
}
