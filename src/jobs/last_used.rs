//! Stores when keys were last used, which is also when cabinets were last seen.

use std::sync::Arc;
use std::time::Duration;

use super::repeat;
use crate::domain::access::usage::Usage;
use crate::domain::{Result, Time};
use crate::store::Store;

pub async fn run(store: Store, usage: Arc<Usage>) {
    repeat("last-used", Duration::from_secs(2), || flush(&store, &usage)).await;
}

/// A batch that fails is dropped: a key still in use is reported again within a minute.
pub async fn flush(store: &Store, usage: &Usage) -> Result<()> {
    store.note_keys_used(&usage.take_unreported(), Time::now()).await
}
