//! `stockade cache warm`, `audit` and `flush`

use anyhow::{Context, ensure};

use serde_json::json;

use super::{print, progress_bar};
use crate::app::Instance;
use crate::cache::{Findings, in_batches};
use crate::config::Settings;
use crate::domain::ErrorCode;
use crate::jobs::{audit, warm_up};
use crate::store::Store;

/// Joins the running instances for the while, so that they share one budget.
async fn join(settings: &Settings, store: &Store, in_order_to: &str) -> anyhow::Result<Instance> {
    let url = settings
        .redis
        .url
        .as_ref()
        .with_context(|| format!("there is no Redis to {in_order_to}; set redis.url"))?;
    let instance = Instance::start(settings, store.clone()).await?;
    let is_up = instance.backend.cache.is_redis_up() == Some(true);
    ensure!(
        is_up,
        "cannot reach {url}; check that it is running, and redis.url"
    );
    Ok(instance)
}

pub async fn warm(settings: &Settings, store: Store) -> anyhow::Result<()> {
    let instance = join(settings, &store, "warm").await?;
    let cache = &instance.backend.cache;
    let bar = progress_bar("Warming Redis", store.loads.count_keys().await?)?;
    let on_batch = |keys| {
        bar.inc(keys);
        match instance.redis_errors() {
            0 if cache.is_redis_up() == Some(true) => Ok(()),
            _ => Err(ErrorCode::Unavailable
                .because("Redis is down or full; run this again to go on from here")),
        }
    };
    let warmed = warm_up::warm(&store.loads, cache, on_batch).await;
    bar.finish_and_clear();
    warmed.with_context(|| format!("stopped after {} entries", bar.position()))?;
    tracing::info!(entries = bar.position(), "Redis is warm");
    Ok(())
}

pub async fn audit(settings: &Settings, store: Store) -> anyhow::Result<()> {
    let instance = join(settings, &store, "audit").await?;
    let cache = &instance.backend.cache;
    let mut keys = cache.auditor().keys_in_redis().await?;
    let bar = progress_bar("Auditing Redis", keys.len() as u64)?;
    let mut found = Vec::new();
    for batch in in_batches(&mut keys) {
        found.push(cache.auditor().audit(batch).await?);
        bar.inc(batch.len() as u64);
    }
    bar.finish_and_clear();
    let is_whole = instance.redis_errors() == 0 && cache.is_redis_up() == Some(true);
    // Only now, because putting one entry right may outdate others before they have been counted.
    for findings in &found {
        audit::put_right(&store, cache, findings).await?;
    }
    ensure!(
        is_whole,
        "Redis failed on the way, so not all of it was checked; run this again"
    );
    let checked: u64 = found.iter().map(|findings| findings.checked).sum();
    print(
        json!({ "checked": checked, "wrong": found.iter().map(Findings::wrong_count).sum::<u64>() }),
    )
}

pub async fn flush(settings: &Settings, store: &Store) -> anyhow::Result<()> {
    store.feed.change_epoch().await?;
    let database = &settings.database.url;
    tracing::info!(%database, "flushed; within a second, no instance serves what it held");
    Ok(())
}
