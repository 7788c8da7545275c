//! How changes reach the cache: from this instance's writers at once, and from everyone's through the feed.

use super::Cache;
use super::filter::NextFilter;
use super::freshness::LOST_AFTER;
use super::waiters::Subscription;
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

    /// Takes in a read of the feed that began at `began`. False means that the cache must start over.
    pub fn follow(&self, page: &FeedPage, began: Instant) -> bool {
        if !self.freshness.can_follow(page.head) {
            return false;
        }
        self.budget.share_among(page.instances);
        self.apply(&page.changes);
        self.freshness.advance(page, began);
        true
    }

    /// Takes in a read that left out the changes of the `busy` tenants.
    pub fn follow_all_but(&self, busy: &[TenantId], page: &FeedPage, began: Instant) {
        if self.freshness.can_follow(page.head) && self.apply_ahead(page) {
            self.freshness.advance_all_but(busy, began);
        }
    }

    /// Takes in a page that was read ahead of the follower, and says whether nothing is now unknown.
    pub fn apply_ahead(&self, page: &FeedPage) -> bool {
        let is_same_epoch = page.head.epoch == self.epoch();
        if is_same_epoch {
            self.apply(&page.changes);
        }
        is_same_epoch && page.complete
    }

    /// Forgets everything. Reads wait until the filter is rebuilt and the feed has been followed to its head.
    pub fn start_over(&self, head: FeedHead) {
        self.freshness.start_over(head);
        self.l1.clear();
    }

    pub fn note_scanned(&self, keys: &[StoredKey]) {
        self.freshness
            .note_scanned(keys.iter().map(|stored| (&stored.key, stored.version)));
    }

    pub fn take_unnumbered(&self) -> Vec<(CacheKey, Version)> {
        self.freshness.take_unnumbered()
    }

    /// Whether SQL has given a version lower than one that it had committed in this epoch.
    pub fn has_loaded_from_the_past(&self) -> bool {
        *self.gone_back_in.lock() == Some(self.epoch())
    }

    /// The furthest that any instance has told Redis it had followed this epoch's feed.
    pub async fn furthest_head(&self, epoch: Epoch) -> Option<Seq> {
        self.redis.as_ref()?.furthest_head(epoch).await
    }

    pub async fn rebuild_filter(&self, keys: u64) -> Result<NextFilter<'_>> {
        self.filter.rebuild(keys).await
    }

    pub fn is_filter_full(&self) -> bool {
        self.filter.is_full()
    }

    pub fn subscribe(&self, key: &CacheKey) -> Subscription<'_> {
        self.waiters.subscribe(key)
    }

    /// For when the answer to every long poll may have changed.
    pub fn wake_all(&self) {
        self.waiters.wake_all();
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
        self.freshness.lag() >= LOST_AFTER
    }

    pub async fn feed_lost(&self) {
        self.freshness.lost().await;
    }
}
