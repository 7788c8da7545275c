//! Keeps this instance counted among those that share the fallback budget, and keeps its webhooks
//! its own. A heartbeat that commits also shows that the server is still the primary.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::repeat;
use crate::domain::{Result, clock};
use crate::store::Jobs;

const INTERVAL: Duration = Duration::from_secs(1);
const SILENT_BEATS: u32 = 10;
const TOLERATED_SKEW_SECS: f64 = 2.0;

pub struct Heartbeat {
    jobs: Jobs,
    pub instance: String,
    beats_in_a_row: AtomicU64,
    was_skewed: AtomicBool,
}

impl Heartbeat {
    pub fn new(jobs: Jobs) -> Arc<Self> {
        Arc::new(Self {
            jobs,
            instance: hex::encode(rand::random::<[u8; 12]>()),
            beats_in_a_row: AtomicU64::new(0),
            was_skewed: AtomicBool::new(false),
        })
    }

    pub async fn run(self: Arc<Self>) {
        repeat("heartbeat", INTERVAL, || self.beat()).await;
    }

    pub async fn beat(&self) -> Result<()> {
        let earlier_beats = self.beats_in_a_row.swap(0, Relaxed);
        self.jobs.note_alive(&self.instance).await?;
        self.beats_in_a_row.store(earlier_beats + 1, Relaxed);
        self.report_skew();
        // After an outage everybody looks silent, so the others get time to beat before any is
        // dropped.
        if earlier_beats % 4 == 3 {
            self.jobs.forget_instances(INTERVAL * SILENT_BEATS).await?;
        }
        Ok(())
    }

    fn report_skew(&self) {
        let skew_secs = clock::skew_secs();
        let is_skewed = skew_secs.abs() > TOLERATED_SKEW_SECS;
        match (self.was_skewed.swap(is_skewed, Relaxed), is_skewed) {
            (false, true) => tracing::warn!(
                skew_secs,
                "this machine's clock differs from the database's, which is the one that counts"
            ),
            (true, false) => {
                tracing::info!("this machine's clock agrees with the database's again")
            }
            _ => {}
        }
    }
}

pub async fn keep_connections_open(jobs: Jobs) {
    repeat("keep-alive", 2 * INTERVAL, || jobs.keep_connections_open()).await;
}
