//! Loading what this instance has just written, outside the budget, so that writes cause no misses.

use std::sync::Arc;
use std::time::Duration;

use ahash::{HashMap, HashSet};
use futures_util::future::join_all;

use super::flight::{Flight, Leader};
use super::load::LoadPermit;
use super::{Cache, LOAD_BATCH};
use crate::domain::cached::feed::Change;
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::cached::value::Purpose;
use crate::domain::{Result, TenantId};
use crate::fairness::{BatchHandler, Retry};

/// A write this small refills its cabinets whoever polls them, as that may be happening on another
/// instance.
const FEW_CHANGES: usize = 4;
const READ_LATELY: Duration = Duration::from_secs(10);
/// How long a write is held for its credentials' sake, if Redis or SQL is slow.
const LONGEST_HOLD: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Refills(Arc<Cache>);

/// The refills of the API keys and shoppers' tokens that a write made or ended.
pub struct CredentialRefills(Vec<Flight>);

impl CredentialRefills {
    /// Wait for this before answering the write: a new token is used at once, on any instance.
    pub async fn wait(self) {
        if !self.0.is_empty() {
            let _ = tokio::time::timeout(
                LONGEST_HOLD,
                join_all(self.0.into_iter().map(Flight::outcome)),
            )
            .await;
        }
    }
}

impl Cache {
    /// Takes in a write of this instance's own.
    pub fn apply_own(self: &Arc<Self>, changes: &[Change]) -> CredentialRefills {
        let mut flights: HashMap<CacheKind, Vec<Leader>> = HashMap::default();
        for Change { key, .. } in changes
            .iter()
            .filter(|change| self.is_worth_refilling(&change.key, changes.len()))
        {
            flights
                .entry(key.kind())
                .or_default()
                .push(self.flights.replace(key, self.epoch()));
        }
        let credentials = flights.get(&CacheKind::Credential).into_iter().flatten();
        let credentials = CredentialRefills(credentials.map(Leader::flight).collect());
        // After the flights have begun, so that the readers whom this wakes find them to join.
        self.apply(changes);
        for (kind, leaders) in flights {
            // What finds no room is a miss later.
            self.refills.join_all(&Refills(self.clone()), kind, leaders);
        }
        credentials
    }

    fn is_worth_refilling(&self, key: &CacheKey, changes: usize) -> bool {
        match key.kind() {
            CacheKind::Credential => true,
            CacheKind::Stock if changes <= FEW_CHANGES || self.waiters.has_any(key) => true,
            _ => self
                .l1
                .get(key, |entry| entry.was_read_within(READ_LATELY))
                .is_some(),
        }
    }
}

impl BatchHandler for Refills {
    type Lane = CacheKind;
    type Subject = CacheKey;
    type Item = Leader;
    type Permit = Result<LoadPermit>;

    const IN_BATCH: usize = LOAD_BATCH;
    const FOR_SUBJECT: usize = LOAD_BATCH;
    const FOR_TENANT: usize = 200 * LOAD_BATCH;

    fn subject(leader: &Leader) -> &CacheKey {
        &leader.key
    }

    fn tenant(key: &CacheKey) -> TenantId {
        key.tenant()
    }

    fn size(_: &Leader) -> usize {
        1
    }

    async fn acquire_permit(&self, kind: CacheKind) -> Self::Permit {
        self.0.acquire_load_permit(kind, Purpose::AfterWrite).await
    }

    async fn run(
        &self,
        _: CacheKind,
        leaders: Vec<Leader>,
        permit: Self::Permit,
    ) -> Option<Retry<Leader>> {
        // One load does for all of a key's repeats.
        let keys: HashSet<CacheKey> = leaders.iter().map(|leader| leader.key.clone()).collect();
        let keys = Vec::from_iter(keys);
        let answers = self
            .0
            .load_and_fill(permit.ok()?, &keys, Purpose::AfterWrite)
            .await
            .ok()?;
        let answers: HashMap<_, _> = keys.iter().zip(answers).collect();
        for leader in leaders {
            let answer = answers[&leader.key].clone();
            leader.finish(Ok(answer));
        }
        None
    }
}
