//! Whether this instance should be sent requests.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::Backend;
use crate::domain::clock;
use crate::telemetry::Metrics;

/// Events leave the outbox within a tenth of a second, as a rule.
const OUTBOX_STUCK_AFTER: Duration = Duration::from_secs(10);

pub struct Health {
    backend: Backend,
    metrics: Arc<Metrics>,
    is_warm: AtomicBool,
    draining: CancellationToken,
}

#[derive(Serialize, ToSchema)]
pub struct Readiness {
    /// True while the instance can serve, if only stale answers.
    pub ready: bool,
    /// `ok`, `degraded`, `warming`, `stopping` or `unavailable`.
    pub status: &'static str,
    /// `up`, `down`, or `unwritable` when it answers but writes fail, as with its disk full.
    pub database: &'static str,
    /// `up`, `down`, or `off` when none is configured.
    pub redis: &'static str,
    /// `up`, or `stuck` when some have not reached their log for 10 s.
    pub events: &'static str,
}

impl Health {
    pub fn new(backend: Backend, metrics: Arc<Metrics>, draining: CancellationToken) -> Self {
        Self {
            backend,
            metrics,
            is_warm: AtomicBool::new(false),
            draining,
        }
    }

    pub fn note_warm(&self) {
        self.is_warm.store(true, Relaxed);
    }

    /// An outage leaves it ready: every instance shares it, and taking all out would end the stale
    /// answers too.
    pub fn readiness(&self) -> Readiness {
        let database = self.backend.cache.is_current();
        let redis = self.backend.cache.is_redis_up();
        let is_writable = self.backend.store.is_writable();
        let is_outbox_stuck = self.backend.store.jobs.outbox_lag() > OUTBOX_STUCK_AFTER;
        let (ready, status) = match () {
            () if self.draining.is_cancelled() => (false, "stopping"),
            () if !self.is_warm.load(Relaxed) => (false, "warming"),
            () if !database && !self.backend.cache.can_serve_stale() => (false, "unavailable"),
            () if !database || !is_writable || redis == Some(false) || is_outbox_stuck => {
                (true, "degraded")
            }
            () => (true, "ok"),
        };
        let state = |is_up| if is_up { "up" } else { "down" };
        let database = if database && !is_writable {
            "unwritable"
        } else {
            state(database)
        };
        let events = if is_outbox_stuck { "stuck" } else { "up" };
        Readiness {
            ready,
            status,
            database,
            redis: redis.map_or("off", state),
            events,
        }
    }

    pub fn update_gauges(&self) {
        self.backend.cache.update_gauges();
        self.metrics.clock_skew.set(clock::skew_secs());
        self.metrics
            .outbox_lag
            .set(self.backend.store.jobs.outbox_lag().as_secs_f64());
        self.metrics
            .database_writable
            .set(self.backend.store.is_writable().into());
    }
}
