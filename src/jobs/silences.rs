//! Emits events about cabinets that have fallen silent, or come back.

use std::time::Duration;

use super::repeat;
use crate::store::Store;

const INTERVAL: Duration = Duration::from_secs(3);

pub async fn run(store: Store) {
    repeat("silences", INTERVAL, || store.watch_silences(INTERVAL)).await;
}
