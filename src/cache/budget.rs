//! The fallback budget: how many queries misses may cause, over all instances.
//!
//! It sits just before SQL, because middleware would spend it before knowing of a miss. Every instance
//! runs a limiter at the total rate and pays as many cells per query as there are instances.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use actix_governor::governor::clock::Clock;
use actix_governor::governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use ahash::HashMap;
use tokio::sync::{Mutex, Semaphore, SemaphorePermit};

use crate::domain::{Code, Error, Result, TenantId};
use crate::telemetry::Metrics;

/// Short enough that the load still fits within a read's deadline.
const LONGEST_WAIT: Duration = Duration::from_millis(1_500);

pub struct Budget {
    per_sec: NonZeroU32,
    limiter: DefaultDirectRateLimiter,
    instances: AtomicU32,
    /// Only the first in a tenant's lane queues for `turn`, so tenants with misses take turns.
    lanes: parking_lot::Mutex<HashMap<TenantId, Arc<Mutex<()>>>>,
    turn: Mutex<()>,
    connections: Semaphore,
    metrics: Arc<Metrics>,
}

impl Budget {
    pub fn new(per_sec: u32, concurrent_loads: usize, metrics: Arc<Metrics>) -> Self {
        let per_sec = NonZeroU32::new(per_sec).unwrap_or(NonZeroU32::MIN);
        Self {
            per_sec,
            limiter: RateLimiter::direct(Quota::per_second(per_sec)),
            instances: AtomicU32::new(0),
            lanes: Default::default(),
            turn: Mutex::new(()),
            connections: Semaphore::new(concurrent_loads),
            metrics,
        }
    }

    pub fn share_among(&self, instances: u32) {
        let instances = instances.max(1);
        let is_newcomer = self.instances.swap(instances, Relaxed) == 0;
        if is_newcomer && instances > 1 {
            // The others may just have spent the whole burst.
            let _ = self.limiter.check_n(self.per_sec);
        }
        self.metrics.instances.set(instances.into());
    }

    /// Leave to run one query, for as long as the permit is held.
    pub async fn admit(&self, tenant: TenantId) -> Result<SemaphorePermit<'_>> {
        tokio::time::timeout(LONGEST_WAIT, self.await_turn(tenant)).await.unwrap_or_else(|_| {
            self.metrics.fallback_rejected.inc();
            Err(Code::Unavailable.because("the budget for cache misses is spent; try again"))
        })
    }

    /// As `admit`, however long it takes.
    pub async fn await_turn(&self, tenant: TenantId) -> Result<SemaphorePermit<'_>> {
        let lane = self.lanes.lock().entry(tenant).or_default().clone();
        let _first_in_lane = lane.lock().await;
        let _turn = self.turn.lock().await;
        if self.connections.available_permits() == 0 {
            self.metrics.connection_waits.inc();
        }
        // The connection comes first, so that a query starts at the moment it is paid for.
        let connection = self.connections.acquire().await.map_err(Error::internal)?;
        while let Err(refusal) = self.limiter.check_n(self.price()).map_err(Error::internal)? {
            tokio::time::sleep(refusal.wait_time_from(self.limiter.clock().now())).await;
        }
        Ok(connection)
    }

    fn price(&self) -> NonZeroU32 {
        NonZeroU32::new(self.instances.load(Relaxed)).unwrap_or(NonZeroU32::MIN).min(self.per_sec)
    }
}
