//! How changes reach the cache: from this instance's writers at once, and from everyone's through
//! the feed.

use super::Cache;
use super::filter::NextFilter;
use super::freshness::LOST_AFTER;
use super::waiters::Waiter;
use crate::domain::cached::feed::{Change, FeedHead, FeedPage};
use crate::domain::cached::key::{CacheKey, StoredKey};
use crate::domain::cached::version::{Epoch, Seq, Version};
use crate::domain::{Instant, Result, TenantId};

impl Cache {
    pub(super) fn apply(&self, changes: &[Change]) {
        // The filter first, so that whoever learns of a create also finds it there.
        self.filter.add(changes.iter().map(|change| &change.key));
        self.waiters.wake(self.freshness.raise(changes));
    }

    pub fn updater(&self) -> Updater<'_> {
        Updater { cache: self }
    }

    /// Takes in a page that was read ahead of the follower, and says whether nothing is now
    /// unknown.
    pub fn apply_ahead(&self, page: &FeedPage) -> bool {
        let is_same_epoch = page.head.epoch == self.epoch();
        if is_same_epoch {
            self.apply(&page.changes);
        }
        is_same_epoch && page.complete
    }

    pub fn subscribe(&self, key: &CacheKey) -> Waiter<'_> {
        self.waiters.subscribe(key)
    }

    pub fn epoch(&self) -> Epoch {
        self.freshness.epoch()
    }

    pub fn position(&self) -> (Epoch, Seq) {
        self.freshness.position()
    }

    pub fn cursor(&self) -> Seq {
        self.freshness.cursor()
    }

    pub fn is_current(&self) -> bool {
        self.freshness.is_current()
    }

    pub fn is_feed_lost(&self) -> bool {
        self.freshness.silence() >= LOST_AFTER
    }

    pub async fn feed_lost(&self) {
        self.freshness.lost().await;
    }
}

/// What only the jobs that follow the feed and fill the Bloom filter may do to the cache.
#[derive(Clone, Copy)]
pub struct Updater<'a> {
    cache: &'a Cache,
}

impl<'a> Updater<'a> {
    /// Takes in a read of the feed that began at `began`. False means that the cache must start
    /// over.
    pub fn follow(self, page: &FeedPage, began: Instant) -> bool {
        let cache = self.cache;
        if !cache.freshness.can_follow(page.head) {
            return false;
        }
        cache.budget.share_among(page.instances);
        cache.apply(&page.changes);
        cache.freshness.advance(page, began);
        true
    }

    /// Takes in a read that left out the changes of the `busy` tenants.
    pub fn follow_all_but(self, busy: &[TenantId], page: &FeedPage, began: Instant) {
        let cache = self.cache;
        if cache.freshness.can_follow(page.head) && cache.apply_ahead(page) {
            cache.freshness.advance_all_but(busy, began);
        }
    }

    /// Forgets everything. Reads wait until the filter is rebuilt and the feed has been followed to
    /// its head.
    pub fn start_over(self, head: FeedHead) {
        self.cache.freshness.start_over(head);
        self.cache.l1.clear();
    }

    pub fn note_scanned(self, keys: &[StoredKey]) {
        self.cache
            .freshness
            .note_scanned(keys.iter().map(|stored| (&stored.key, stored.version)));
    }

    pub fn take_unnumbered(self) -> Vec<(CacheKey, Version)> {
        self.cache.freshness.take_unnumbered()
    }

    /// Whether SQL has given a version lower than one that it had committed in this epoch.
    pub fn has_loaded_from_the_past(self) -> bool {
        *self.cache.gone_back_in.lock() == Some(self.cache.epoch())
    }

    /// The furthest that any instance has told Redis it had followed this epoch's feed.
    pub async fn furthest_head(self, epoch: Epoch) -> Option<Seq> {
        self.cache.redis.as_ref()?.furthest_head(epoch).await
    }

    pub async fn rebuild_filter(self, keys: u64) -> Result<NextFilter<'a>> {
        self.cache.filter.rebuild(keys).await
    }

    pub fn is_filter_full(self) -> bool {
        self.cache.filter.is_full()
    }

    /// For when the answer to every long poll may have changed.
    pub fn wake_long_polls(self) {
        self.cache.waiters.wake_all();
    }
}
