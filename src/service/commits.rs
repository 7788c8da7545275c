//! Writes to the ledger that wait together commit together, whichever tenants they are of.

use std::sync::Arc;
use std::time::Duration;

use ahash::HashMap;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Backend;
use crate::cache::CredentialRefills;
use crate::domain::ledger::movement::Recorded;
use crate::domain::ledger::request::{Outcome, Request, TenantRequests};
use crate::domain::{Error, ErrorCode, Ident, Instant, Result, TenantId};
use crate::fairness::{BatchHandler, Batcher, Retry};
use crate::store::{WritePermit, Writes};
use crate::telemetry::Metrics;

/// A group stops growing at this many rows, which is 500 sales of one line.
pub const GROUP_ROWS: usize = 1_000;
/// How long a request goes round again while its cabinet is locked.
const LONGEST_CONTENTION: Duration = Duration::from_secs(8);
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// For so long after a group of its own has failed, a tenant shares no commit with others.
const KEPT_APART_FOR: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Commits {
    batcher: Arc<Batcher<Self>>,
    backend: Backend,
    metrics: Arc<Metrics>,
    /// The tenants whose groups have failed, and when. Their next may well wait for the same lock.
    failed_at: Arc<Mutex<HashMap<TenantId, Instant>>>,
}

/// Whose requests go into one group.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lane {
    Shared,
    Own(TenantId),
}

/// Requests for one cabinet, from one caller.
pub struct QueuedRequests {
    cabinet: (TenantId, Ident),
    requests: Vec<Request>,
    arrived: Instant,
    reply: oneshot::Sender<Vec<Outcome>>,
}

impl QueuedRequests {
    fn tenant(&self) -> TenantId {
        self.cabinet.0
    }

    fn refuse(self, cause: &str) {
        let error = ErrorCode::Contended.because(cause);
        let _ = self.reply.send(vec![Err(error); self.requests.len()]);
    }
}

impl Commits {
    pub fn new(backend: Backend, metrics: Arc<Metrics>) -> Self {
        Self {
            batcher: Batcher::new(backend.tasks.clone()),
            backend,
            metrics,
            failed_at: Arc::default(),
        }
    }

    /// Returns once the requests, which are for one cabinet, have committed. They go on if the
    /// caller hangs up.
    pub async fn commit(&self, tenant: TenantId, requests: Vec<Request>) -> Result<Vec<Outcome>> {
        let Some(code) = requests.first().map(|request| request.cabinet.clone()) else {
            return Ok(Vec::new());
        };
        let (reply, outcomes) = oneshot::channel();
        let queued = QueuedRequests {
            cabinet: (tenant, code),
            requests,
            arrived: Instant::now(),
            reply,
        };
        let has_failed_lately = self
            .failed_at
            .lock()
            .get(&tenant)
            .is_some_and(|at| at.elapsed() < KEPT_APART_FOR);
        self.enqueue(
            if has_failed_lately {
                Lane::Own(tenant)
            } else {
                Lane::Shared
            },
            queued,
        );
        self.backend
            .unless_database_lost(outcomes)
            .await?
            .map_err(Error::internal)
    }

    fn enqueue(&self, lane: Lane, queued: QueuedRequests) {
        match self.batcher.join(self, lane, queued) {
            Ok(()) => self.note_waiting(1),
            Err(queued) => queued.refuse("too many writes are waiting already; try again"),
        }
    }
}

impl BatchHandler for Commits {
    type Lane = Lane;
    type Subject = (TenantId, Ident);
    type Item = QueuedRequests;
    type Permit = Result<WritePermit>;

    const IN_BATCH: usize = GROUP_ROWS;
    const FOR_SUBJECT: usize = 5 * GROUP_ROWS;
    const FOR_TENANT: usize = 100 * GROUP_ROWS;

    fn subject(queued: &QueuedRequests) -> &(TenantId, Ident) {
        &queued.cabinet
    }

    fn tenant((tenant, _): &(TenantId, Ident)) -> TenantId {
        *tenant
    }

    fn size(waiting: &QueuedRequests) -> usize {
        waiting.requests.iter().map(Request::rows).sum()
    }

    async fn acquire_permit(&self, lane: Lane) -> Result<WritePermit> {
        let only = match lane {
            Lane::Shared => None,
            Lane::Own(tenant) => Some(tenant),
        };
        self.writes().ledger_permit(only).await
    }

    async fn run(
        &self,
        _: Lane,
        group: Vec<QueuedRequests>,
        permit: Result<WritePermit>,
    ) -> Option<Retry<QueuedRequests>> {
        self.note_waiting(-(group.len() as i64));
        let mut group = self.refuse_overdue(group);
        group.sort_by_key(QueuedRequests::tenant);
        let requests: Vec<&Request> = group.iter().flat_map(|queued| &queued.requests).collect();
        let parts = by_tenant(&group, &requests);
        let outcomes = match (permit, &parts[..]) {
            (Err(error), _) => vec![Err(error); requests.len()],
            (Ok(_), []) => Vec::new(),
            (Ok(permit), [only]) => {
                self.commit_or_halve(permit, only.tenant, only.requests)
                    .await
            }
            (Ok(permit), several) => match self.commit_together(permit, several).await {
                Ok(outcomes) => outcomes,
                Err(error) if error.code == ErrorCode::Unavailable => {
                    vec![Err(error); requests.len()]
                }
                // It may be one tenant's doing, so each tries by itself, and none waits for
                // another.
                Err(_) => {
                    for queued in group {
                        self.enqueue(Lane::Own(queued.tenant()), queued);
                    }
                    return None;
                }
            },
        };
        let again = self.answer(group, outcomes);
        self.retry_later(again)
    }
}

impl Commits {
    /// Each request says who made it.
    fn writes(&self) -> Writes {
        self.backend.store.writes(None)
    }

    fn note_waiting(&self, more: i64) {
        self.backend.store.note_waiting_writes(more);
        self.metrics.waiting_writes.inc_by(more);
    }

    /// An undated count must not land long after its caller gave up.
    fn refuse_overdue(&self, mut group: Vec<QueuedRequests>) -> Vec<QueuedRequests> {
        let longest_wait = self.writes().longest_wait();
        for overdue in group.extract_if(.., |queued| queued.arrived.elapsed() > longest_wait) {
            overdue.refuse("earlier writes are still under way; try again");
        }
        group
    }

    /// Returns those that found their cabinet locked, and are to go round again.
    fn answer(&self, group: Vec<QueuedRequests>, outcomes: Vec<Outcome>) -> Vec<QueuedRequests> {
        let mut outcomes = outcomes.into_iter();
        let mut again = Vec::new();
        let mut after_catching_up = Vec::new();
        for queued in group {
            let own: Vec<Outcome> = outcomes.by_ref().take(queued.requests.len()).collect();
            if own.iter().any(is_contended) && queued.arrived.elapsed() < LONGEST_CONTENTION {
                again.push(queued);
            } else if own.iter().any(may_show_an_earlier_write) {
                after_catching_up.push((queued, own));
            } else {
                let _ = queued.reply.send(own);
            }
        }
        if !after_catching_up.is_empty() {
            let backend = self.backend.clone();
            self.backend.tasks.spawn(async move {
                let tenants: Vec<_> = after_catching_up
                    .iter()
                    .map(|(queued, _)| queued.tenant())
                    .collect();
                backend.catch_up(&tenants).await;
                for (queued, own) in after_catching_up {
                    let _ = queued.reply.send(own);
                }
            });
        }
        again
    }

    fn retry_later(&self, again: Vec<QueuedRequests>) -> Option<Retry<QueuedRequests>> {
        if again.is_empty() {
            return None;
        }
        self.note_waiting(again.len() as i64);
        self.metrics.deferred_writes.inc_by(again.len() as u64);
        // Another instance's group is gone in a moment. A lock that has lasted is likely to last.
        let waited = again
            .iter()
            .map(|queued| queued.arrived.elapsed())
            .min()
            .unwrap_or_default();
        Some(Retry {
            items: again,
            after: (waited / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
        })
    }

    /// One transaction, after which this instance's cache knows of it.
    async fn commit_once(
        &self,
        permit: &WritePermit,
        group: &[TenantRequests<'_>],
    ) -> Result<(Vec<Outcome>, CredentialRefills)> {
        let committed = self.writes().record_group(permit, group).await?;
        let refills = self.backend.cache.apply_own(&committed.changes);
        self.metrics.write_groups.inc();
        self.metrics
            .grouped_writes
            .inc_by(committed.value.len() as u64);
        Ok((committed.value, refills))
    }

    async fn commit_together(
        &self,
        permit: WritePermit,
        group: &[TenantRequests<'_>],
    ) -> Result<Vec<Outcome>> {
        let (outcomes, refills) = self.commit_once(&permit, group).await?;
        drop(permit);
        refills.wait().await;
        Ok(outcomes)
    }

    fn note_failure(&self, tenant: TenantId) {
        let mut failed_at = self.failed_at.lock();
        failed_at.retain(|_, at| at.elapsed() < KEPT_APART_FOR);
        failed_at.insert(tenant, Instant::now());
    }

    /// Returns an outcome for each request, in order.
    ///
    /// Normally that takes one commit. If it fails for what may be one request's sake, each half is
    /// tried by itself, and so on, until only that request fails.
    async fn commit_or_halve(
        &self,
        permit: WritePermit,
        tenant: TenantId,
        requests: &[&Request],
    ) -> Vec<Outcome> {
        let began = Instant::now();
        let mut outcomes: Vec<Outcome> = Vec::with_capacity(requests.len());
        let mut credential_refills = Vec::new();
        // The parts left to try, by where each ends. The last is the next, and begins at the first
        // without an outcome.
        let mut part_ends = vec![requests.len()];
        while let Some(end) = part_ends.pop() {
            defer_behind_contended(&requests[..end], &mut outcomes);
            let start = outcomes.len();
            let part = &requests[start..end];
            if part.is_empty() {
                continue;
            }
            let result = self
                .commit_once(
                    &permit,
                    &[TenantRequests {
                        tenant,
                        requests: part,
                    }],
                )
                .await;
            if result
                .as_ref()
                .is_err_and(|error| error.code != ErrorCode::Unavailable)
            {
                self.note_failure(tenant);
            }
            match result {
                Ok((committed, refills)) => {
                    outcomes.extend(committed);
                    credential_refills.push(refills.wait());
                }
                // No request is to blame, so all that are left fail alike.
                Err(error) if error.code == ErrorCode::Unavailable || is_stuck(&error, began) => {
                    outcomes.resize(requests.len(), Err(error));
                    break;
                }
                Err(error) if part.len() == 1 => outcomes.push(Err(error)),
                Err(_) => {
                    let middle = start + part.len() / 2;
                    part_ends.extend([end, middle]);
                }
            }
        }
        drop(permit);
        join_all(credential_refills).await;
        outcomes
    }
}

/// A cabinet's requests keep their order. So if the last outcome says to try again later, the same
/// holds for the requests of that cabinet which follow it.
fn defer_behind_contended(requests: &[&Request], outcomes: &mut Vec<Outcome>) {
    let Some(last) = outcomes
        .last()
        .filter(|outcome| is_contended(outcome))
        .cloned()
    else {
        return;
    };
    let locked_cabinet = &requests[outcomes.len() - 1].cabinet;
    let behind = requests[outcomes.len()..]
        .iter()
        .take_while(|request| request.cabinet == *locked_cabinet)
        .count();
    outcomes.resize(outcomes.len() + behind, last);
}

fn is_contended(outcome: &Outcome) -> bool {
    outcome
        .as_ref()
        .is_err_and(|error| error.code == ErrorCode::Contended)
}

/// Each further half would wait as long again.
fn is_stuck(error: &Error, began: Instant) -> bool {
    error.code == ErrorCode::Contended && began.elapsed() >= LONGEST_CONTENTION
}

/// Cuts the group's requests, which are in order of tenant, into a part for each.
fn by_tenant<'a>(
    group: &[QueuedRequests],
    mut requests: &'a [&'a Request],
) -> Vec<TenantRequests<'a>> {
    let mut parts = Vec::new();
    for own in group.chunk_by(|one, next| one.tenant() == next.tenant()) {
        let (own_requests, rest) =
            requests.split_at(own.iter().map(|queued| queued.requests.len()).sum());
        parts.push(TenantRequests {
            tenant: own[0].tenant(),
            requests: own_requests,
        });
        requests = rest;
    }
    parts
}

/// A replay or a conflict may be due to what another instance wrote a moment ago.
fn may_show_an_earlier_write(outcome: &Outcome) -> bool {
    match outcome {
        Ok(recorded) => matches!(recorded, Recorded::Replayed(_)),
        Err(error) => error.code.status() == 409,
    }
}
