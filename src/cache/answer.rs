//! What a read returns.

use std::sync::Arc;

use bytes::Bytes;

use super::entry::Entry;
use crate::domain::cached::etag::ETag;
use crate::domain::cached::value::{Source, Value};

#[derive(Clone)]
pub struct Answer {
    pub source: Source,
    pub(super) entry: Option<Arc<Entry>>,
}

impl Answer {
    pub(super) const FILTERED: Self = Self { source: Source::Bloom, entry: None };

    pub(super) fn new(entry: Arc<Entry>, source: Source) -> Self {
        Self { source, entry: Some(entry) }
    }

    pub fn value(&self) -> &Value {
        self.entry.as_ref().map_or(&Value::Absent, |entry| &entry.snapshot.value)
    }

    /// None if the thing is absent.
    pub fn tag(&self) -> Option<ETag> {
        let entry = self.entry.as_ref().filter(|entry| !entry.snapshot.value.is_absent())?;
        Some(ETag { epoch: entry.epoch, version: entry.snapshot.version })
    }

    /// `tag`, ready for the header.
    pub fn etag(&self, is_gzip: bool) -> Bytes {
        self.entry
            .as_ref()
            .map(|entry| if is_gzip { &entry.gzip_etag } else { &entry.etag })
            .cloned()
            .unwrap_or_default()
    }

    pub fn is_stale(&self) -> bool {
        matches!(self.source, Source::Stale(_))
    }
}
