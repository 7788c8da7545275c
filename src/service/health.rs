//! Whether this instance should be sent requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::cache::Cache;

pub struct Health {
    cache: Arc<Cache>,
    is_warm: AtomicBool,
    stopping: CancellationToken,
}

#[derive(Serialize, ToSchema)]
pub struct Readiness {
    /// True while the instance can serve, if only stale answers.
    pub ready: bool,
    /// `ok`, `degraded`, `warming`, `stopping` or `unavailable`.
    pub status: &'static str,
    /// `up` or `down`.
    pub database: &'static str,
    /// `up`, `down`, or `off` when none is configured.
    pub redis: &'static str,
}

impl Health {
    pub fn new(cache: Arc<Cache>, stopping: CancellationToken) -> Self {
        Self { cache, is_warm: AtomicBool::new(false), stopping }
    }

    pub fn note_warm(&self) {
        self.is_warm.store(true, Relaxed);
    }

    /// An outage leaves it ready: every instance shares it, and taking all out would end the stale answers too.
    pub fn readiness(&self) -> Readiness {
        let database = self.cache.is_current();
        let redis = self.cache.is_redis_up();
        let (ready, status) = match () {
            () if self.stopping.is_cancelled() => (false, "stopping"),
            () if !self.is_warm.load(Relaxed) => (false, "warming"),
            () if !database && !self.cache.can_serve_stale() => (false, "unavailable"),
            () if !database || redis == Some(false) => (true, "degraded"),
            () => (true, "ok"),
        };
        let state = |is_up| if is_up { "up" } else { "down" };
        Readiness { ready, status, database: state(database), redis: redis.map_or("off", state) }
    }

    pub fn update_gauges(&self) {
        self.cache.update_gauges();
    }
}
