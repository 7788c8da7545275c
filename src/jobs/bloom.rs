//! Fills the Bloom filter from SQL, and replaces it when it is full.

use std::sync::Arc;
use std::time::Duration;

use super::repeat;
use crate::cache::Cache;
use crate::domain::Result;
use crate::domain::cached::key::StoredKey;
use crate::store::Loads;

pub async fn run(loads: Loads, cache: Arc<Cache>) {
    let step = || async {
        if cache.updater().is_filter_full() {
            rebuild(&loads, &cache, |_| {}).await
        } else {
            Ok(())
        }
    };
    repeat("bloom", Duration::from_secs(1), step).await;
}

pub async fn rebuild(loads: &Loads, cache: &Cache, on_page: impl Fn(&[StoredKey])) -> Result<()> {
    let keys = loads.count_keys().await?;
    let filter = cache.updater().rebuild_filter(keys).await?;
    let mut scan = loads.scan_keys();
    while let Some(page) = scan.next_page().await? {
        filter.add(
            page.iter()
                .filter(|stored| stored.is_live)
                .map(|stored| &stored.key),
        );
        on_page(&page);
    }
    filter.finish();
    tracing::debug!(keys, "filled the Bloom filter");
    Ok(())
}
