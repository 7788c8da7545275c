//! `stockade cache warm` and `stockade cache flush`

use anyhow::{Context, ensure};

use super::progress_bar;
use crate::app::Instance;
use crate::config::Settings;
use crate::domain::Code;
use crate::jobs::warm_up;
use crate::store::Store;

/// Joins the running instances for the while, so that they share one budget.
pub async fn warm(settings: &Settings, store: Store) -> anyhow::Result<()> {
    let url = settings.redis.url.as_ref().context("there is no Redis to warm; set redis.url")?;
    let instance = Instance::start(settings, store.clone()).await?;
    let cache = &instance.backend.cache;
    ensure!(cache.is_redis_up() == Some(true), "cannot reach {url}; check that it is running, and redis.url");
    let bar = progress_bar("Warming Redis", store.count_keys().await?)?;
    let on_batch = |keys| {
        bar.inc(keys);
        match instance.redis_errors() {
            0 if cache.is_redis_up() == Some(true) => Ok(()),
            _ => Err(Code::Unavailable.because("Redis is down or full; run this again to go on from here")),
        }
    };
    let warmed = warm_up::warm(&store, cache, on_batch).await;
    bar.finish_and_clear();
    warmed.with_context(|| format!("stopped after {} entries", bar.position()))?;
    tracing::info!(entries = bar.position(), "Redis is warm");
    Ok(())
}

pub async fn flush(settings: &Settings, store: &Store) -> anyhow::Result<()> {
    store.change_epoch().await?;
    let database = &settings.database.url;
    // A shell that lacks the service's settings gets a new, empty database.
    if store.count_keys().await? == 0 {
        tracing::warn!(%database, "this database is empty; if the instances use another, set database.url and run this again");
    } else {
        tracing::info!(%database, "flushed; within a second, no instance serves what it held");
    }
    Ok(())
}
