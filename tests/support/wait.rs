//! Waiting on conditions.

use std::time::{Duration, Instant};

/// For what must happen, however slow the machine.
pub async fn eventually(what: &str, condition: impl AsyncFnMut() -> bool) -> Duration {
    within(Duration::from_secs(60), what, condition).await
}

/// Returns how long it took.
pub async fn within(
    limit: Duration,
    what: &str,
    mut condition: impl AsyncFnMut() -> bool,
) -> Duration {
    let began = Instant::now();
    while !condition().await {
        assert!(
            began.elapsed() < limit,
            "waited {limit:?} for this in vain: {what}"
        );
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    began.elapsed()
}
