//! Fills the Bloom filter from SQL, and replaces it when it is full.

use std::sync::Arc;
use std::time::Duration;

use super::repeat;
use crate::cache::Cache;
use crate::domain::Result;
use crate::domain::cached::key::StoredKey;
use crate::store::Store;

pub async fn run(store: Store, cache: Arc<Cache>) {
    let step = || async {
        if cache.is_filter_full() {
            rebuild(&store, &cache, |_| {}).await
        } else {
            Ok(())
        }
    };
    repeat("bloom", Duration::from_secs(1), step).await;
}

pub async fn rebuild(store: &Store, cache: &Cache, on_page: impl Fn(&[StoredKey])) -> Result<()> {
    let keys = store.count_keys().await?;
    let filter = cache.rebuild_filter(keys).await?;
    let mut scan = store.scan_keys();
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
