//! Fills the caches with everything that exists, in batches.

use std::sync::Arc;

use tokio::sync::Notify;

use crate::cache::{Cache, in_batches};
use crate::domain::Result;
use crate::domain::cached::key::CacheKind;
use crate::store::Loads;

/// Warms again whenever the cache has been emptied.
pub async fn run(loads: Loads, cache: Arc<Cache>, emptied: Arc<Notify>) {
    loop {
        emptied.notified().await;
        if warm_or_warn(&loads, &cache).await {
            tracing::info!("the caches are warm again");
        }
    }
}

/// A cold cache is slower, not wrong, so a failed warm-up stops nothing. Says whether it came to
/// its end.
pub async fn warm_or_warn(loads: &Loads, cache: &Cache) -> bool {
    warm(loads, cache, |_| Ok(()))
        .await
        .inspect_err(|error| tracing::warn!(%error, "the warm-up stopped early"))
        .is_ok()
}

/// `on_batch` is told how many keys each batch held, and may stop the warm-up.
pub async fn warm(
    loads: &Loads,
    cache: &Cache,
    on_batch: impl Fn(u64) -> Result<()>,
) -> Result<()> {
    let mut scan = loads.scan_keys();
    while let Some(page) = scan.next_page().await? {
        let mut keys: Vec<_> = page
            .into_iter()
            .filter(|stored| stored.is_live)
            .map(|stored| stored.key)
            .collect();
        for batch in in_batches(&mut keys) {
            if batch[0].kind() == CacheKind::Credential || cache.has_room_to_warm() {
                cache.warm(batch).await?;
            }
            on_batch(batch.len() as u64)?;
        }
    }
    Ok(())
}
