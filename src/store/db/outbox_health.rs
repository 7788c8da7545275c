//! Whether events get from the outbox into their logs, and whose do not.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;

use crate::domain::{Instant, Result, TenantId};

/// A tenant whose events could not be numbered is left out for this long.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct OutboxHealth {
    /// The tenants whose last attempt failed, and when.
    failed_at: Mutex<HashMap<TenantId, Instant>>,
    /// The outbox's first row, and since when it has been the first.
    oldest: Mutex<Option<(i64, Instant)>>,
}

impl OutboxHealth {
    pub fn is_failing(&self, tenant: TenantId) -> bool {
        self.failed_at.lock().contains_key(&tenant)
    }

    pub fn paused_tenants(&self) -> Vec<TenantId> {
        let failed_at = self.failed_at.lock();
        failed_at
            .iter()
            .filter(|(_, at)| at.elapsed() < PAUSE_AFTER_FAILURE)
            .map(|(tenant, _)| *tenant)
            .collect()
    }

    pub fn note_attempt<T>(&self, tenant: TenantId, result: &Result<T>) {
        let mut failed_at = self.failed_at.lock();
        match result {
            Ok(_) => _ = failed_at.remove(&tenant),
            Err(error) => {
                if failed_at.insert(tenant, Instant::now()).is_none() {
                    let cause = error.cause.as_ref().unwrap_or(&error.detail);
                    tracing::warn!(
                        tenant = tenant.0,
                        cause,
                        "a tenant's events cannot be numbered, and will wait"
                    );
                }
            }
        }
    }

    pub fn note_first_row(&self, id: Option<i64>) {
        let mut oldest = self.oldest.lock();
        if oldest.map(|(id, _)| id) != id {
            *oldest = id.map(|id| (id, Instant::now()));
        }
    }

    /// For how long the oldest waiting events have been the oldest.
    pub fn lag(&self) -> Duration {
        self.oldest
            .lock()
            .map_or(Duration::ZERO, |(_, since)| since.elapsed())
    }
}
