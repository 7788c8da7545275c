//! Writes to the ledger that wait together commit together.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::oneshot;

use super::Backend;
use crate::domain::ledger::movement::Recorded;
use crate::domain::ledger::request::{Outcome, Request};
use crate::domain::{Error, ErrorCode, Ident, Instant, Result, TenantId};
use crate::fairness::{BatchHandler, Batcher, NoPermit, Retry};
use crate::store::{WritePermit, Writes};
use crate::telemetry::Metrics;

/// A group stops growing at this many rows, which is 500 sales of one line.
pub const GROUP_ROWS: usize = 1_000;
/// How long a request goes round again while its cabinet is locked.
const LONGEST_CONTENTION: Duration = Duration::from_secs(8);
const SHORTEST_PAUSE: Duration = Duration::from_millis(2);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Commits {
    batcher: Arc<Batcher<Committer>>,
    committer: Committer,
}

#[derive(Clone)]
struct Committer {
    backend: Backend,
    metrics: Arc<Metrics>,
}

/// Requests for one cabinet, from one caller.
struct QueuedRequests {
    cabinet: Ident,
    requests: Vec<Request>,
    arrived: Instant,
    reply: oneshot::Sender<Vec<Outcome>>,
}

impl Commits {
    pub fn new(backend: Backend, metrics: Arc<Metrics>) -> Self {
        Self {
            batcher: Batcher::new(backend.tasks.clone()),
            committer: Committer { backend, metrics },
        }
    }

    /// Returns once the requests, which are for one cabinet, have committed. They go on if the
    /// caller hangs up.
    pub async fn commit(&self, tenant: TenantId, requests: Vec<Request>) -> Result<Vec<Outcome>> {
        let Some(cabinet) = requests.first().map(|request| request.cabinet.clone()) else {
            return Ok(Vec::new());
        };
        let (reply, outcomes) = oneshot::channel();
        let waiting = QueuedRequests {
            cabinet,
            requests,
            arrived: Instant::now(),
            reply,
        };
        let is_full = |NoPermit| {
            ErrorCode::Contended.because("too many writes are waiting already; try again")
        };
        self.batcher
            .join(&self.committer, tenant, [waiting])
            .map_err(is_full)?;
        self.committer.note_waiting(1);
        self.committer
            .backend
            .unless_database_lost(outcomes)
            .await?
            .map_err(Error::internal)
    }
}

impl BatchHandler for Committer {
    type QueueKey = TenantId;
    type Subject = Ident;
    type Item = QueuedRequests;
    type Permit = Result<WritePermit>;

    const IN_BATCH: usize = GROUP_ROWS;
    const FOR_SUBJECT: usize = 5 * GROUP_ROWS;
    const IN_QUEUE: usize = 100 * GROUP_ROWS;

    fn subject(waiting: &QueuedRequests) -> &Ident {
        &waiting.cabinet
    }

    fn size(waiting: &QueuedRequests) -> usize {
        waiting.requests.iter().map(Request::rows).sum()
    }

    async fn acquire_permit(&self, tenant: TenantId) -> Result<WritePermit> {
        self.writes().ledger_permit(tenant).await
    }

    async fn run(
        &self,
        tenant: TenantId,
        group: Vec<QueuedRequests>,
        permit: Result<WritePermit>,
    ) -> Option<Retry<QueuedRequests>> {
        self.note_waiting(-(group.len() as i64));
        // An undated count must not land long after its caller gave up.
        let longest_wait = self.writes().longest_wait();
        let (overdue, group): (Vec<_>, Vec<_>) = group
            .into_iter()
            .partition(|waiting| waiting.arrived.elapsed() > longest_wait);
        for QueuedRequests {
            requests, reply, ..
        } in overdue
        {
            let error =
                ErrorCode::Contended.because("earlier writes are still under way; try again");
            let _ = reply.send(vec![Err(error); requests.len()]);
        }
        let requests: Vec<&Request> = group.iter().flat_map(|waiting| &waiting.requests).collect();
        let outcomes = match permit {
            Ok(permit) => self.commit_or_halve(permit, tenant, &requests).await,
            Err(error) => vec![Err(error); requests.len()],
        };

        let mut outcomes = outcomes.into_iter();
        let mut again = Vec::new();
        let mut replays = Vec::new();
        for waiting in group {
            let own: Vec<Outcome> = outcomes.by_ref().take(waiting.requests.len()).collect();
            if own.iter().any(is_contended) && waiting.arrived.elapsed() < LONGEST_CONTENTION {
                again.push(waiting);
            } else if own
                .iter()
                .any(|outcome| matches!(outcome, Ok(Recorded::Replayed(_))))
            {
                replays.push((waiting.reply, own));
            } else {
                let _ = waiting.reply.send(own);
            }
        }
        if !replays.is_empty() {
            let backend = self.backend.clone();
            self.backend.tasks.spawn(async move {
                backend.catch_up(tenant).await;
                replays
                    .into_iter()
                    .for_each(|(reply, own)| drop(reply.send(own)));
            });
        }
        self.note_waiting(again.len() as i64);
        self.metrics.deferred_writes.inc_by(again.len() as u64);
        // Another instance's group is gone in a moment. A lock that has lasted is likely to last.
        let waited = again
            .iter()
            .map(|waiting| waiting.arrived.elapsed())
            .min()?;
        Some(Retry {
            items: again,
            after: (waited / 4).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
        })
    }
}

impl Committer {
    /// Each request says who made it.
    fn writes(&self) -> Writes {
        self.backend.store.writes(None)
    }

    fn note_waiting(&self, more: i64) {
        self.backend.store.note_waiting_writes(more);
        self.metrics.waiting_writes.inc_by(more);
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
            match self.writes().record_group(&permit, tenant, part).await {
                Ok(written) => {
                    credential_refills.push(self.backend.cache.apply_own(&written.changes).wait());
                    self.metrics.write_groups.inc();
                    self.metrics.grouped_writes.inc_by(part.len() as u64);
                    outcomes.extend(written.value);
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
