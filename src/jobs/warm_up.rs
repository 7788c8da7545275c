//! Fills the caches with everything that exists, in batches.

use std::sync::Arc;

use tokio::sync::Notify;

use crate::cache::{Cache, LOAD_BATCH};
use crate::domain::Result;
use crate::domain::cached::key::{CacheKey, Kind};
use crate::store::Store;

/// Warms again whenever the cache has been emptied.
pub async fn run(store: Store, cache: Arc<Cache>, emptied: Arc<Notify>) {
    loop {
        emptied.notified().await;
        warm_or_warn(&store, &cache).await;
    }
}

/// A cold cache is slower, not wrong, so a failed warm-up stops nothing.
pub async fn warm_or_warn(store: &Store, cache: &Cache) {
    if let Err(error) = warm(store, cache, |_| Ok(())).await {
        tracing::warn!(%error, "the warm-up stopped early");
    }
}

/// `on_batch` is told how many keys each batch held, and may stop the warm-up.
pub async fn warm(store: &Store, cache: &Cache, on_batch: impl Fn(u64) -> Result<()>) -> Result<()> {
    let mut scan = store.scan_keys();
    while let Some(mut page) = scan.next_page().await? {
        page.sort_by_key(CacheKey::tenant);
        let tenants: Vec<&[CacheKey]> = page.chunk_by(|a, b| a.tenant() == b.tenant()).collect();
        for batch in tenants.iter().flat_map(|keys| keys.chunks(LOAD_BATCH)).collect::<Vec<_>>() {
            if batch[0].kind() == Kind::Credential || cache.has_room_to_warm() {
                cache.warm(batch).await?;
            }
            on_batch(batch.len() as u64)?;
        }
    }
    Ok(())
}
