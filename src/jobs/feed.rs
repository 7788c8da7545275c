//! Follows the change feed.

use std::sync::Arc;
use std::time::Duration;

use ahash::{HashMap, HashSet};
use tokio::sync::Notify;
use tokio::time::MissedTickBehavior;

use super::bloom;
use crate::cache::Cache;
use crate::domain::cached::feed::{FeedPage, Whose};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::{Epoch, Version};
use crate::domain::{Instant, Result, TenantId};
use crate::store::Store;

const INTERVAL: Duration = Duration::from_millis(50);
/// A tenant with this many rows in a page that was too long is one of the reasons why.
const BUSY_TENANTS_ROWS: usize = 500;

pub struct Follower {
    store: Store,
    cache: Arc<Cache>,
    must_start_over: bool,
    has_started_over: bool,
    /// The rows last seen without a number. They must turn up again.
    unnumbered: HashSet<(CacheKey, Version)>,
}

impl Follower {
    pub fn new(store: Store, cache: Arc<Cache>) -> Self {
        Self {
            store,
            cache,
            must_start_over: true,
            has_started_over: false,
            unnumbered: HashSet::default(),
        }
    }

    /// Takes over from a follower that may have stopped anywhere.
    pub fn after_a_failure(store: Store, cache: Arc<Cache>) -> Self {
        Self {
            has_started_over: true,
            ..Self::new(store, cache)
        }
    }

    /// Reads the feed until the cache knows of every committed write.
    pub async fn catch_up(&mut self) -> Result<()> {
        let mut busy = Vec::new();
        loop {
            if self.must_start_over {
                self.start_over().await?;
            }
            // This instance's latest writes may be lost before any read has shown them.
            self.unnumbered
                .extend(self.cache.updater().take_unnumbered());
            let began = Instant::now();
            let page = self
                .store
                .feed
                .read_feed(self.cache.cursor(), Whose::All)
                .await?;
            if self.has_gone_back(&page) {
                self.leave(page.head.epoch).await?;
            } else if !self.cache.updater().follow(&page, began) {
                tracing::warn!(
                    "the cache was flushed, or the feed has moved on without us; starting over"
                );
                self.must_start_over = true;
                self.has_started_over = true;
            } else if page.complete {
                return Ok(());
            } else {
                note_busy(&mut busy, &page);
                self.look_past(&mut busy).await?;
            }
        }
    }

    /// Begins at the feed's head. The scan of every key tells what the rows before it would.
    async fn start_over(&mut self) -> Result<()> {
        let mut head = self.store.feed.feed_head().await?;
        // Redis remembers how far the feed had come, even if it went back while no instance ran.
        if let Some(furthest) = self
            .cache
            .updater()
            .furthest_head(head.epoch)
            .await
            .filter(|&furthest| furthest > head.last)
        {
            if self.store.feed.feed_head().await?.last < furthest {
                self.leave(head.epoch).await?;
            }
            head = self.store.feed.feed_head().await?;
        }
        // The cursor is set before the scan, so whatever the scan misses is still ahead in the
        // feed.
        self.cache.updater().start_over(head);
        self.unnumbered.clear();
        bloom::rebuild(&self.store.loads, &self.cache, |keys| {
            self.cache.updater().note_scanned(keys)
        })
        .await?;
        self.must_start_over = false;
        Ok(())
    }

    /// Whether the database has lost something that it had committed, by a restore or a failover.
    fn has_gone_back(&mut self, page: &FeedPage) -> bool {
        let cursor = self.cache.cursor();
        if page.head.epoch != self.cache.epoch() || page.head.pruned > cursor {
            return false;
        }
        let rows = || {
            page.changes
                .iter()
                .map(|change| (change.seq, (change.key.clone(), change.version)))
        };
        rows().for_each(|(_, row)| _ = self.unnumbered.remove(&row));
        let has_lost_rows = page.complete && !self.unnumbered.is_empty();
        if has_lost_rows
            || page.head.last < cursor
            || self.cache.updater().has_loaded_from_the_past()
        {
            return true;
        }
        self.unnumbered
            .extend(rows().filter(|(seq, _)| seq.is_none()).map(|(_, row)| row));
        false
    }

    async fn leave(&mut self, epoch: Epoch) -> Result<()> {
        tracing::warn!("the database has gone back in time; starting a new epoch");
        self.store.feed.leave_epoch(epoch).await?;
        self.must_start_over = true;
        self.has_started_over = true;
        Ok(())
    }

    /// Keeps the other tenants fresh while a bulk change is being read.
    async fn look_past(&self, busy: &mut Vec<TenantId>) -> Result<()> {
        if !busy.is_empty() {
            let began = Instant::now();
            let page = self
                .store
                .feed
                .read_feed(self.cache.cursor(), Whose::AllBut(busy))
                .await?;
            self.cache.updater().follow_all_but(busy, &page, began);
            note_busy(busy, &page);
        }
        Ok(())
    }

    /// `emptied` is told each time the cache has started over.
    pub async fn run(mut self, emptied: Arc<Notify>) {
        let mut ticks = tokio::time::interval(INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut was_current = true;
        loop {
            ticks.tick().await;
            let result = self.catch_up().await;
            if result.is_ok() && std::mem::take(&mut self.has_started_over) {
                emptied.notify_one();
                self.cache.updater().wake_long_polls();
            }
            if self.cache.is_current() != was_current {
                was_current = !was_current;
                match result {
                    _ if was_current => tracing::info!("following the change feed again"),
                    Err(error) => {
                        tracing::warn!(%error, "cannot follow the change feed; answers are stale")
                    }
                    Ok(()) => tracing::warn!("the change feed is slow; answers are stale"),
                }
                self.cache.updater().wake_long_polls();
            }
        }
    }
}

fn note_busy(busy: &mut Vec<TenantId>, page: &FeedPage) {
    let mut rows: HashMap<TenantId, usize> = HashMap::default();
    page.changes
        .iter()
        .for_each(|change| *rows.entry(change.key.tenant()).or_default() += 1);
    rows.retain(|tenant, rows| {
        !page.complete && *rows >= BUSY_TENANTS_ROWS && !busy.contains(tenant)
    });
    busy.extend(rows.into_keys());
}
