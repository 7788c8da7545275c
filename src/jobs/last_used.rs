//! Stores when keys were last used, which is also when cabinets were last seen.

use std::sync::Arc;

use super::repeat;
use crate::domain::access::usage::{STORED_EVERY, Usage};
use crate::domain::{Result, Time};
use crate::store::Jobs;

pub async fn run(jobs: Jobs, usage: Arc<Usage>) {
    repeat("last-used", STORED_EVERY, || flush(&jobs, &usage)).await;
}

/// A batch that fails is dropped: a key still in use is reported again within a minute.
pub async fn flush(jobs: &Jobs, usage: &Usage) -> Result<()> {
    jobs.note_keys_used(&usage.take_unreported(), Time::now())
        .await
}
