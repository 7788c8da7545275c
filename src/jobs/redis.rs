//! Checks that Redis answers, and reconnects when it does not.

use std::sync::Arc;
use std::time::Duration;

use crate::cache::Cache;

pub async fn run(cache: Arc<Cache>) {
    loop {
        tokio::time::sleep(Duration::from_millis(500)).await;
        cache.tend_redis().await;
    }
}
