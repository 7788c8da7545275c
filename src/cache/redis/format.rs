//! How records are named and written in Redis: plainly, so that SCAN, GET and TTL can inspect them.

use std::sync::Arc;

use bytes::Bytes;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::cache::entry::Record;
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::cached::value::{Document, Value, VersionedValue};
use crate::domain::cached::version::{Epoch, Seq, Version};
use crate::domain::{TenantId, Time};

/// Part of every name. Raise it when a cached body changes, so that no release reads another's
/// records.
const FORMAT: u32 = 1;

/// The fill script reads the first two fields by their position.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    version: Version,
    filled_at_seq: Seq,
    expires_at: Time,
    /// `null` is the null marker.
    #[serde(borrow)]
    value: &'a RawValue,
    /// A product as those see it who may know its cost.
    #[serde(borrow, skip_serializing_if = "Option::is_none")]
    with_cost: Option<&'a RawValue>,
}

/// The braces put an entry and its lock in one hash slot, even if the identifier holds a brace
/// itself. An entry's name ends with one and a lock's never does, so no identifier can pose as a
/// lock.
pub fn name(epoch: Epoch, key: &CacheKey) -> String {
    format!(
        "{}{}:{{{}:{}}}",
        prefix(epoch),
        key.kind().name(),
        key.tenant().0,
        key.name()
    )
}

pub fn prefix(epoch: Epoch) -> String {
    format!("stockade:v{FORMAT}:{epoch}:")
}

/// The inverse of `name`. None for anything but an entry's.
pub fn key_of(epoch: Epoch, name: &str) -> Option<CacheKey> {
    let (kind, rest) = name.strip_prefix(&prefix(epoch))?.split_once(":{")?;
    let (tenant, name) = rest.strip_suffix('}')?.split_once(':')?;
    CacheKey::stored(
        CacheKind::try_from(kind).ok()?,
        TenantId(tenant.parse().ok()?),
        name,
    )
}

pub fn encode(record: &Record) -> Option<Bytes> {
    let grant;
    let mut with_cost = None;
    let value = match &record.versioned.value {
        Value::Json(document) => {
            with_cost = document
                .with_cost
                .as_ref()
                .map(|document| serde_json::from_slice(&document.json))
                .transpose()
                .ok()?;
            serde_json::from_slice(&document.json).ok()?
        }
        Value::Grant(held) => {
            grant = serde_json::value::to_raw_value(held).ok()?;
            &*grant
        }
        Value::Absent => RawValue::NULL,
    };
    let &Record {
        filled_at_seq,
        expires_at,
        ..
    } = record;
    let stored = Stored {
        version: record.versioned.version,
        filled_at_seq,
        expires_at,
        value,
        with_cost,
    };
    serde_json::to_vec(&stored).ok().map(Bytes::from)
}

pub fn decode(kind: CacheKind, stored: &[u8]) -> Option<Record> {
    let stored = serde_json::from_slice::<Stored>(stored).ok()?;
    let Stored {
        version,
        filled_at_seq,
        expires_at,
        value,
        with_cost,
    } = stored;
    let value = match (value.get(), kind) {
        ("null", _) => Value::Absent,
        (json, CacheKind::Credential) => Value::Grant(Arc::new(serde_json::from_str(json).ok()?)),
        (json, _) if json.starts_with('{') => Value::Json(Arc::new(Document::new(
            json.as_bytes(),
            with_cost.map(|raw| raw.get().as_bytes()),
        ))),
        _ => return None,
    };
    Some(Record {
        versioned: VersionedValue { version, value },
        filled_at_seq,
        expires_at,
    })
}
