//! Keeps this instance counted among those that share the fallback budget, and keeps its webhooks
//! its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::repeat;
use crate::domain::Result;
use crate::store::Jobs;

const INTERVAL: Duration = Duration::from_secs(1);
const SILENT_BEATS: u32 = 10;

pub struct Heartbeat {
    jobs: Jobs,
    pub instance: String,
    beats_in_a_row: AtomicU64,
}

impl Heartbeat {
    /// Beats once, so that the others know of this instance before it spends anything.
    pub async fn start(jobs: Jobs) -> Result<Self> {
        let instance = hex::encode(rand::random::<[u8; 12]>());
        jobs.note_alive(&instance).await?;
        Ok(Self {
            jobs,
            instance,
            beats_in_a_row: AtomicU64::new(0),
        })
    }

    pub async fn run(self: Arc<Self>) {
        repeat("heartbeat", INTERVAL, || self.beat()).await;
    }

    async fn beat(&self) -> Result<()> {
        let earlier_beats = self.beats_in_a_row.swap(0, Relaxed);
        self.jobs.note_alive(&self.instance).await?;
        self.beats_in_a_row.store(earlier_beats + 1, Relaxed);
        // After an outage everybody looks silent, so the others get time to beat before any is
        // dropped.
        if earlier_beats % 4 == 3 {
            self.jobs.forget_instances(INTERVAL * SILENT_BEATS).await?;
        }
        Ok(())
    }
}
