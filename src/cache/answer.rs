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
    pub(super) const FILTERED: Self = Self {
        source: Source::Bloom,
        entry: None,
    };

    pub(super) fn new(entry: Arc<Entry>, source: Source) -> Self {
        Self {
            source,
            entry: Some(entry),
        }
    }

    pub fn value(&self) -> &Value {
        self.entry
            .as_ref()
            .map_or(&Value::Absent, |entry| &entry.versioned.value)
    }

    /// None if the thing is absent.
    pub fn tag(&self) -> Option<ETag> {
        Some(self.entry.as_ref()?.tag.as_ref()?.tag)
    }

    /// The text of a tag's header, which for this answer's own tag is ready.
    pub fn text_of(&self, tag: ETag) -> Bytes {
        match self.entry.as_ref().and_then(|entry| entry.tag.as_ref()) {
            Some(ready) if ready.tag == tag => ready.plain.clone(),
            Some(ready) if ready.tag.gzipped() == tag => ready.gzip.clone(),
            _ => tag.to_string().into(),
        }
    }

    pub fn is_stale(&self) -> bool {
        matches!(self.source, Source::Stale(_))
    }
}
