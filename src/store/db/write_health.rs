//! Whether the database takes writes. With its disk full it still answers every read.

use std::time::Duration;

use parking_lot::Mutex;

use crate::domain::cached::feed::Committed;
use crate::domain::{ErrorCode, Instant, Result};

/// With no write to show otherwise, a failure is believed for this long.
const REMEMBERED_FOR: Duration = Duration::from_secs(60);

/// The two are kept apart, because a heartbeat needs no new page and may succeed where every sale
/// fails.
#[derive(Default)]
pub struct WriteHealth {
    request_failed_at: Mutex<Option<Instant>>,
    job_failed_at: Mutex<Option<Instant>>,
}

impl WriteHealth {
    pub fn note_request<T>(&self, result: &Result<Committed<T>>) {
        // A replay or a dry run shows nothing.
        if !result
            .as_ref()
            .is_ok_and(|written| written.changes.is_empty())
        {
            note(&self.request_failed_at, result);
        }
    }

    pub fn note_job<T>(&self, result: &Result<T>) {
        note(&self.job_failed_at, result);
    }

    pub fn is_writable(&self) -> bool {
        let failures = [&self.request_failed_at, &self.job_failed_at];
        failures.iter().all(|failed_at| {
            failed_at
                .lock()
                .is_none_or(|at| at.elapsed() > REMEMBERED_FOR)
        })
    }
}

fn note<T>(failed_at: &Mutex<Option<Instant>>, result: &Result<T>) {
    match result {
        Ok(_) => *failed_at.lock() = None,
        Err(error) if error.code == ErrorCode::Unavailable => {
            *failed_at.lock() = Some(Instant::now())
        }
        Err(_) => {}
    }
}
