//! Follows the change feed.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::MissedTickBehavior;

use super::bloom;
use crate::cache::Cache;
use crate::domain::{Moment, Result};
use crate::store::Store;

const INTERVAL: Duration = Duration::from_millis(50);

pub struct Follower {
    store: Store,
    cache: Arc<Cache>,
    must_start_over: bool,
    has_started_over: bool,
}

impl Follower {
    pub fn new(store: Store, cache: Arc<Cache>) -> Self {
        Self { store, cache, must_start_over: true, has_started_over: false }
    }

    /// Polls until the cache knows of every committed write.
    pub async fn catch_up(&mut self) -> Result<()> {
        loop {
            if self.must_start_over {
                // The cursor is set before the scan, so whatever the scan misses is still ahead in the feed.
                self.cache.start_over(self.store.feed_head().await?);
                bloom::rebuild(&self.store, &self.cache).await?;
            }
            let began = Moment::now();
            let page = self.store.poll_feed(self.cache.cursor()).await?;
            self.must_start_over = !self.cache.follow(&page, began);
            if self.must_start_over {
                tracing::warn!("the cache was flushed, or the feed has moved on without us; starting over");
                self.has_started_over = true;
            } else if page.complete {
                return Ok(());
            }
        }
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
                self.cache.wake_all();
            }
            if self.cache.is_current() != was_current {
                was_current = !was_current;
                match result {
                    _ if was_current => tracing::info!("following the change feed again"),
                    Err(error) => tracing::warn!(%error, "cannot follow the change feed; answers are stale"),
                    Ok(()) => tracing::warn!("the change feed is slow; answers are stale"),
                }
                self.cache.wake_all();
            }
        }
    }
}
