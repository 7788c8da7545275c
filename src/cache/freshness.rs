//! What the change feed has told this instance, and so which entries it may believe. No I/O.

use std::time::Duration;

use ahash::HashMap;
use tokio::sync::watch;

use super::entry::Entry;
use crate::domain::cached::feed::{Change, FeedHead, FeedPage};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::{Epoch, Seq, Version};
use crate::domain::read_mostly::ReadMostly;
use crate::domain::{ErrorCode, Instant, Result, TenantId};

/// An answer may overlook writes this recent without being called stale.
pub const FRESH_WITHIN: Duration = Duration::from_secs(1);
/// A feed that has been silent this long is not about to answer, so nobody waits for it.
pub const LOST_AFTER: Duration = Duration::from_secs(3);

/// How sure a reader has to be.
#[derive(Clone, Copy, Debug)]
pub struct Consistency {
    pub arrived: Instant,
    /// The answer must reflect every write acknowledged before this.
    covers_writes_before: Instant,
    pub stale_ok: bool,
}

impl Consistency {
    pub fn fresh(arrived: Instant) -> Self {
        Self {
            arrived,
            covers_writes_before: arrived - FRESH_WITHIN,
            stale_ok: false,
        }
    }

    pub fn fresh_or_stale(arrived: Instant) -> Self {
        Self {
            stale_ok: true,
            ..Self::fresh(arrived)
        }
    }

    /// Met by the first read of the feed that begins after the request arrived.
    pub fn confirmed(arrived: Instant) -> Self {
        Self {
            arrived,
            covers_writes_before: arrived,
            stale_ok: false,
        }
    }

    /// For a request that has been parked: as fresh as a new one, and no less sure than it was.
    pub fn renewed(self, now: Instant) -> Self {
        Self {
            arrived: now,
            covers_writes_before: self.covers_writes_before.max(now - FRESH_WITHIN),
            ..self
        }
    }
}

/// What an entry for one key must satisfy. Taken once per read, or a busy key would never settle.
#[derive(Clone, Copy)]
pub struct Criteria {
    pub epoch: Epoch,
    pub min_version: Version,
    pub cursor: Seq,
    /// When the last complete read of the feed began.
    pub as_of: Instant,
    pruned_seq: Seq,
    started_at: Seq,
    is_following: bool,
}

impl Criteria {
    pub fn is_recent_enough_for(&self, consistency: Consistency) -> bool {
        self.is_following && self.as_of > consistency.covers_writes_before
    }

    /// Changes up to `pruned_seq` are forgotten, so an entry from before it could be wrong
    /// unnoticed.
    ///
    /// A start leaves no minimum version for a key at its first version, so null markers from
    /// before it are refused as well.
    pub fn accepts(&self, entry: &Entry) -> bool {
        let oldest = if entry.versioned.value.is_absent() {
            self.pruned_seq.max(self.started_at)
        } else {
            self.pruned_seq
        };
        entry.epoch == self.epoch
            && entry.versioned.version >= self.min_version
            && entry.filled_at_seq >= oldest
    }
}

/// The lowest version of a key that may still be served.
struct MinVersion {
    version: Version,
    heard: Heard,
}

/// How a version became known, which decides when its minimum version may go. Each tells more than
/// the one before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Heard {
    InTheScan,
    Unnumbered,
    Numbered(Seq),
}

struct FeedState {
    epoch: Epoch,
    cursor: Seq,
    pruned_seq: Seq,
    /// The feed's head at the start. The scan stands in for the changes up to it.
    started_at: Seq,
    as_of: Instant,
    /// When the last read began that was answered, complete or not.
    heard_at: Instant,
    /// The tenants whose bulk changes are still being read, each with its own `as_of`.
    behind: HashMap<TenantId, Instant>,
    /// False from a start until the first complete read.
    is_following: bool,
    /// Not in moka, which may evict anything.
    min_versions: HashMap<CacheKey, MinVersion>,
    unnumbered: Vec<(CacheKey, Version)>,
}

pub struct Freshness {
    state: ReadMostly<FeedState>,
    feed_reads: watch::Sender<()>,
}

impl Freshness {
    pub fn new() -> Self {
        let nowhere = FeedHead {
            epoch: Epoch::default(),
            last: 0,
            pruned: 0,
        };
        Self {
            state: ReadMostly::new(FeedState::at(nowhere, Instant::now())),
            feed_reads: watch::Sender::new(()),
        }
    }

    pub fn criteria(&self, key: &CacheKey) -> Criteria {
        let state = self.state.read();
        let FeedState {
            epoch,
            cursor,
            pruned_seq,
            started_at,
            as_of,
            is_following,
            ..
        } = *state;
        Criteria {
            epoch,
            min_version: state
                .min_versions
                .get(key)
                .map_or(0, |min_version| min_version.version),
            cursor,
            as_of: state.behind.get(&key.tenant()).copied().unwrap_or(as_of),
            pruned_seq,
            started_at,
            is_following,
        }
    }

    /// Waits for a read of the feed that is recent enough.
    pub async fn await_criteria(
        &self,
        key: &CacheKey,
        consistency: Consistency,
    ) -> Result<Criteria> {
        let mut feed_reads = self.feed_reads.subscribe();
        let limit = Instant::now() + super::READ_DEADLINE;
        loop {
            let criteria = self.criteria(key);
            if criteria.is_recent_enough_for(consistency) {
                return Ok(criteria);
            }
            let timeout = limit.min(criteria.as_of + LOST_AFTER).remaining();
            if timeout.is_zero()
                || tokio::time::timeout(timeout, feed_reads.changed())
                    .await
                    .is_err()
            {
                return Err(ErrorCode::Unavailable
                    .because("this instance cannot confirm the answer with the database"));
            }
        }
    }

    /// Returns once the feed has been silent for too long. A backlog alone is no silence.
    pub async fn lost(&self) {
        while let Some(timeout) = LOST_AFTER.checked_sub(self.silence()) {
            tokio::time::sleep(timeout).await;
        }
    }

    pub fn start_over(&self, head: FeedHead) {
        let mut state = self.state.write();
        *state = FeedState::at(head, state.as_of);
    }

    /// Takes in the versions that the scan after a start has found.
    pub fn note_scanned<'a>(&self, versions: impl Iterator<Item = (&'a CacheKey, Version)>) {
        let mut state = self.state.write();
        if state.pruned_seq < state.started_at {
            versions
                .filter(|(_, version)| *version > 1)
                .for_each(|(key, version)| {
                    state.raise(
                        key,
                        MinVersion {
                            version,
                            heard: Heard::InTheScan,
                        },
                    );
                });
        }
    }

    /// False after a flush or a restore, or if rows were pruned before this instance read them.
    pub fn can_follow(&self, head: FeedHead) -> bool {
        let state = self.state.read();
        state.epoch == head.epoch && (head.pruned..=head.last).contains(&state.cursor)
    }

    /// Returns the keys whose minimum versions rose.
    pub fn raise<'a>(&self, changes: &'a [Change]) -> Vec<&'a CacheKey> {
        let mut state = self.state.write();
        let min_version = |change: &Change| MinVersion {
            version: change.version,
            heard: change.seq.map_or(Heard::Unnumbered, Heard::Numbered),
        };
        changes
            .iter()
            .filter(|change| state.raise(&change.key, min_version(change)))
            .map(|change| &change.key)
            .collect()
    }

    /// The changes heard of since the last call that the feed has yet to show with a number.
    pub fn take_unnumbered(&self) -> Vec<(CacheKey, Version)> {
        let mut state = self.state.write();
        let mut changes = std::mem::take(&mut state.unnumbered);
        changes.retain(|(key, version)| {
            state.min_versions.get(key).is_some_and(|min_version| {
                (min_version.version, min_version.heard) == (*version, Heard::Unnumbered)
            })
        });
        changes
    }

    /// Call after `raise`: this is what tells readers that they may rely on the page.
    pub fn advance(&self, page: &FeedPage, began: Instant) {
        let mut state = self.state.write();
        state.cursor = page.cursor;
        state.heard_at = began;
        if page.head.pruned > state.pruned_seq {
            state.pruned_seq = page.head.pruned;
            let started_at = state.started_at;
            state
                .min_versions
                .retain(|_, min_version| match min_version.heard {
                    Heard::InTheScan => started_at > page.head.pruned,
                    Heard::Unnumbered => true,
                    Heard::Numbered(seq) => seq > page.head.pruned,
                });
        }
        if page.complete {
            state.as_of = began;
            state.behind.clear();
            state.is_following = true;
        }
        drop(state);
        self.feed_reads.send_replace(());
    }

    /// As `advance`, for a complete read that left out the changes of the `busy` tenants.
    pub fn advance_all_but(&self, busy: &[TenantId], began: Instant) {
        let mut state = self.state.write();
        state.heard_at = began;
        let as_of = std::mem::replace(&mut state.as_of, began);
        state.behind = busy
            .iter()
            .map(|tenant| (*tenant, state.behind.get(tenant).copied().unwrap_or(as_of)))
            .collect();
        drop(state);
        self.feed_reads.send_replace(());
    }

    /// The epoch, and how far its feed is known to have come.
    pub fn position(&self) -> (Epoch, Seq) {
        let state = self.state.read();
        (state.epoch, state.cursor)
    }

    pub fn epoch(&self) -> Epoch {
        self.state.read().epoch
    }

    pub fn cursor(&self) -> Seq {
        self.state.read().cursor
    }

    pub fn lag(&self) -> Duration {
        self.state.read().as_of.elapsed()
    }

    pub fn silence(&self) -> Duration {
        self.state.read().heard_at.elapsed()
    }

    pub fn is_current(&self) -> bool {
        let state = self.state.read();
        state.is_following && state.as_of.elapsed() < FRESH_WITHIN
    }

    pub fn min_version_count(&self) -> usize {
        self.state.read().min_versions.len()
    }
}

impl FeedState {
    fn at(head: FeedHead, as_of: Instant) -> Self {
        Self {
            epoch: head.epoch,
            cursor: head.last,
            pruned_seq: head.pruned,
            started_at: head.last,
            as_of,
            heard_at: as_of,
            behind: HashMap::default(),
            is_following: false,
            min_versions: HashMap::default(),
            unnumbered: Vec::new(),
        }
    }

    /// A change is heard of several times: from its writer, unnumbered in the feed, then numbered.
    fn raise(&mut self, key: &CacheKey, min_version: MinVersion) -> bool {
        match self.min_versions.get_mut(key) {
            Some(held) if held.version > min_version.version => false,
            Some(held) if held.version == min_version.version => {
                held.heard = held.heard.max(min_version.heard);
                false
            }
            _ => {
                // What the scan leaves no minimum version for may lie before the start, and then
                // never shows in the feed.
                if min_version.heard == Heard::Unnumbered
                    && self.is_following
                    && min_version.version > 1
                {
                    self.unnumbered.push((key.clone(), min_version.version));
                }
                self.min_versions.insert(key.clone(), min_version);
                true
            }
        }
    }
}
