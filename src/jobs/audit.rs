//! The live audit: samples the caches, compares them with SQL, and puts right what is wrong.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;

use super::repeat;
use crate::cache::{Cache, Findings, LOAD_BATCH, in_batches};
use crate::domain::Result;
use crate::domain::cached::key::CacheKey;
use crate::store::{KeyScan, Store};

/// Keys come in turn from L1, which is what is being served, and from SQL, which also leads to what
/// only Redis holds and to what the Bloom filter lacks.
struct Sampler {
    scan: KeyScan,
    from_l1: Vec<CacheKey>,
    from_sql: Vec<CacheKey>,
    is_l1_next: bool,
}

pub async fn run(store: Store, cache: Arc<Cache>, keys_per_sec: usize) {
    let sampler = Sampler {
        scan: store.loads.scan_keys(),
        from_l1: Vec::new(),
        from_sql: Vec::new(),
        is_l1_next: true,
    };
    let sampler = Mutex::new(sampler);
    let step = || async {
        raise_versions(&store, &cache, cache.auditor().take_altered()).await?;
        let mut sampler = sampler.lock().await;
        let mut how_many = keys_per_sec;
        // A wrong entry seldom comes alone, so the audit goes on without a pause for as long as it
        // finds any.
        while cache.is_current()
            && check(
                &store,
                &cache,
                sampler.take(&store, &cache, how_many).await?,
            )
            .await?
        {
            sampler.is_l1_next = !sampler.is_l1_next;
            how_many = how_many.max(LOAD_BATCH);
        }
        Ok(())
    };
    tokio::time::sleep(Duration::from_secs(1)).await;
    repeat("audit", Duration::from_secs(1), step).await;
}

/// Says whether anything was wrong.
async fn check(store: &Store, cache: &Arc<Cache>, mut keys: Vec<CacheKey>) -> Result<bool> {
    let mut has_found_any = false;
    for batch in in_batches(&mut keys) {
        let findings = cache.auditor().audit(batch).await?;
        put_right(store, cache, &findings).await?;
        has_found_any |= !findings.wrong.is_empty();
    }
    Ok(has_found_any)
}

/// Through the feed, so that every instance hears of it, and so do clients that hold the wrong
/// entry's ETag.
pub async fn put_right(store: &Store, cache: &Arc<Cache>, findings: &Findings) -> Result<()> {
    raise_versions(store, cache, findings.wrong.clone()).await?;
    if let Some((_, epoch)) = findings.from_the_future {
        tracing::warn!("the cache is ahead of the database; starting a new epoch");
        store.feed.leave_epoch(epoch).await?;
    }
    Ok(())
}

async fn raise_versions(store: &Store, cache: &Arc<Cache>, mut keys: Vec<CacheKey>) -> Result<()> {
    let owner = |key: &CacheKey| (key.tenant(), key.kind());
    keys.sort_by_key(owner);
    for keys in keys.chunk_by(|one, next| owner(one) == owner(next)) {
        for keys in keys.chunks(LOAD_BATCH) {
            cache.apply_own(&store.jobs.raise_versions(keys).await?.changes);
        }
    }
    Ok(())
}

impl Sampler {
    async fn take(
        &mut self,
        store: &Store,
        cache: &Cache,
        how_many: usize,
    ) -> Result<Vec<CacheKey>> {
        let is_from_l1 = self.is_l1_next;
        self.is_l1_next = !is_from_l1;
        if is_from_l1 && self.from_l1.is_empty() {
            self.from_l1 = cache.auditor().keys_in_l1();
            // Side by side, keys of one kind cost one query.
            self.from_l1.sort_by_key(CacheKey::kind);
        }
        if !is_from_l1 && self.from_sql.is_empty() {
            match self.scan.next_page().await? {
                Some(page) => {
                    self.from_sql = page
                        .into_iter()
                        .filter(|row| row.is_live)
                        .map(|row| row.key)
                        .collect()
                }
                None => self.scan = store.loads.scan_keys(),
            }
        }
        let keys = if is_from_l1 {
            &mut self.from_l1
        } else {
            &mut self.from_sql
        };
        Ok(keys.split_off(keys.len().saturating_sub(how_many)))
    }
}
