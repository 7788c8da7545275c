//! The loops that run in the background, a file each.

pub mod bloom;
pub mod feed;
pub mod heartbeat;
pub mod last_used;
pub mod prune;
pub mod redis;
pub mod sequencer;
pub mod warm_up;

use std::time::Duration;

use crate::domain::Result;

/// Runs `step` for ever, pausing between runs. A failure is logged when it begins, not every time.
pub async fn repeat<F: Future<Output = Result<()>>>(job: &'static str, pause: Duration, step: impl Fn() -> F) {
    let mut was_failing = false;
    loop {
        let result = step().await;
        match &result {
            Err(error) if !was_failing => tracing::warn!(job, %error, "a background job is failing"),
            Ok(()) if was_failing => tracing::info!(job, "a background job has recovered"),
            _ => {}
        }
        was_failing = result.is_err();
        tokio::time::sleep(pause).await;
    }
}
