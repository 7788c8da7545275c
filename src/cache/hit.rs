//! The read path for a reader that cannot wait, and that keeps its place in L1.

use std::sync::{Arc, Weak};
use std::time::Duration;

use ahash::HashMap;

use super::entry::Entry;
use super::{Answer, Cache, Consistency};
use crate::domain::Instant;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Source;

/// L1 is asked again after this long, which is how it knows that the entry is in use.
const BOOKMARK_LIFE: Duration = Duration::from_secs(2);
/// About 2 MB.
const MOST_BOOKMARKS: usize = 25_000;

/// Where one key's entry was last found. It spares a lookup and no check, and keeps nothing in
/// memory.
#[derive(Default)]
pub struct Bookmark {
    entry: Weak<Entry>,
    until: Instant,
}

impl Bookmark {
    fn entry(&self, now: Instant) -> Option<Arc<Entry>> {
        self.entry
            .upgrade()
            .filter(|entry| now < self.until && !entry.is_replaced())
    }
}

/// One thread's bookmarks.
#[derive(Default)]
pub struct Bookmarks(HashMap<CacheKey, Bookmark>);

impl Bookmarks {
    pub fn of(&mut self, key: &CacheKey) -> &mut Bookmark {
        if self.0.len() == MOST_BOOKMARKS {
            self.0.clear();
        }
        self.0.entry(key.clone()).or_default()
    }
}

impl Cache {
    /// What `get` would return at once, from the filter or L1. None where it would wait, or answer
    /// stale.
    pub fn hit<'a>(
        self: &Arc<Self>,
        key: &CacheKey,
        consistency: Consistency,
        bookmark: impl FnOnce() -> &'a mut Bookmark,
    ) -> Option<Answer> {
        let criteria = self.freshness.criteria(key);
        if !criteria.is_recent_enough_for(consistency) {
            return None;
        }
        if !self.filter.may_hold(key) {
            return Some(Answer::FILTERED);
        }
        let now = consistency.arrived;
        let is_good = |entry: &Entry| entry.is_live(now) && criteria.accepts(entry);
        let bookmark = bookmark();
        let entry = bookmark
            .entry(now)
            .filter(|entry| is_good(entry))
            .or_else(|| {
                let entry = self.l1.get(key, is_good)?;
                *bookmark = Bookmark {
                    entry: Arc::downgrade(&entry),
                    until: now + BOOKMARK_LIFE,
                };
                Some(entry)
            })?;
        entry.note_read(criteria.as_of);
        self.refresh_if_due(key, &entry, now);
        Some(Answer::new(entry, Source::L1))
    }
}
