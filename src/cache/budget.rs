//! The fallback budget: how many queries misses may cause, over all instances.
//!
//! It sits just before SQL, because middleware would spend it before knowing of a miss. It is
//! shared equally: with a limit of 500 queries a second and four instances, each may send 125. So
//! that the limiter need not be rebuilt when instances come and go, each runs it at the total rate,
//! and a query costs as many of its units as there are instances.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use actix_governor::governor::clock::Clock;
use actix_governor::governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use tokio::sync::Mutex;

use crate::domain::{Error, Result};
use crate::telemetry::Metrics;

pub struct Budget {
    per_sec: NonZeroU32,
    limiter: DefaultDirectRateLimiter,
    instances: AtomicU32,
    first_in_line: Mutex<()>,
    metrics: Arc<Metrics>,
}

impl Budget {
    pub fn new(per_sec: u32, metrics: Arc<Metrics>) -> Self {
        let per_sec = NonZeroU32::new(per_sec).unwrap_or(NonZeroU32::MIN);
        Self {
            per_sec,
            limiter: RateLimiter::direct(Quota::per_second(per_sec)),
            instances: AtomicU32::new(0),
            first_in_line: Mutex::new(()),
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

    /// Waits until one query is paid for.
    pub async fn pay(&self) -> Result<()> {
        let _first = self.first_in_line.lock().await;
        while let Err(refusal) = self
            .limiter
            .check_n(self.price())
            .map_err(Error::internal)?
        {
            tokio::time::sleep(refusal.wait_time_from(self.limiter.clock().now())).await;
        }
        Ok(())
    }

    fn price(&self) -> NonZeroU32 {
        NonZeroU32::new(self.instances.load(Relaxed))
            .unwrap_or(NonZeroU32::MIN)
            .min(self.per_sec)
    }
}
