//! The in-process cache. It only holds entries: whether one may be served is the reader's test.

use std::sync::Arc;

use ahash::RandomState;
use moka::ops::compute::Op;
use moka::policy::EvictionPolicy;
use moka::sync::Cache;

use super::entry::{Entry, Lifetimes};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Value;

/// Roughly what moka, the key and the entry take, besides the body.
const ENTRY_OVERHEAD_BYTES: usize = 700;
/// Null markers get this share of the space, apart from values, which they therefore cannot crowd
/// out.
const MARKERS_SHARE: u64 = 32;

type Partition = Cache<CacheKey, Arc<Entry>, RandomState>;

pub struct L1 {
    values: Partition,
    markers: Partition,
}

impl L1 {
    pub fn new(max_bytes: u64, lifetimes: &Lifetimes) -> Self {
        // LRU, because moka's default policy may refuse the entry that a reader has just paid for.
        let partition = |bytes, kept_for| {
            let sized = Cache::builder()
                .max_capacity(bytes)
                .weigher(|_, entry: &Arc<Entry>| weigh(entry));
            sized
                .eviction_policy(EvictionPolicy::lru())
                .time_to_live(kept_for)
                .build_with_hasher(RandomState::new())
        };
        let for_markers = max_bytes / MARKERS_SHARE;
        Self {
            values: partition(max_bytes - for_markers, lifetimes.longest_in_l1()),
            markers: partition(for_markers, lifetimes.null_ttl),
        }
    }

    pub fn get(&self, key: &CacheKey, is_good: impl Fn(&Entry) -> bool) -> Option<Arc<Entry>> {
        let find = |partition: &Partition| partition.get(key).filter(|entry| is_good(entry));
        find(&self.values).or_else(|| find(&self.markers))
    }

    /// Stores the entry unless a newer one is held: a slow fill must not undo a fast one.
    pub fn fill(&self, key: &CacheKey, mut entry: Entry) -> Arc<Entry> {
        let held = self.values.get(key);
        held.iter().for_each(|held| entry.inherit_from(held));
        if let Some(held) = held.filter(|held| {
            held.epoch == entry.epoch && held.versioned.version == entry.versioned.version
        }) {
            // Or the held `filled_at_seq` would turn away this renewal from Redis, and every later
            // one.
            entry.filled_at_seq = entry.filled_at_seq.max(held.filled_at_seq);
            if let (Value::Json(held), Value::Json(new)) =
                (&held.versioned.value, &mut entry.versioned.value)
                && held.json == new.json
            {
                // Keeps the gzip that has been made of it.
                *new = held.clone();
            }
        }
        let entry = Arc::new(entry);
        let is_newer = |held: &Entry| held.epoch == entry.epoch && held.rank() > entry.rank();
        let is_marker = entry.versioned.value.is_absent();
        let (own, other) = if is_marker {
            (&self.markers, &self.values)
        } else {
            (&self.values, &self.markers)
        };
        own.entry_by_ref(key).and_compute_with(|held| match held {
            Some(held) if is_newer(held.value()) => Op::Nop,
            held => {
                held.inspect(|held| held.value().note_replaced());
                Op::Put(entry.clone())
            }
        });
        if let Some(held) = other.get(key).filter(|held| !is_newer(held)) {
            held.note_replaced();
            other.invalidate(key);
        }
        entry
    }

    pub fn keys(&self) -> Vec<CacheKey> {
        self.values
            .iter()
            .chain(&self.markers)
            .map(|(key, _)| (*key).clone())
            .collect()
    }

    pub fn clear(&self) {
        self.values.invalidate_all();
        self.markers.invalidate_all();
    }

    pub fn bytes(&self) -> u64 {
        self.values.run_pending_tasks();
        self.values.weighted_size() + self.markers.weighted_size()
    }

    pub fn is_nearly_full(&self) -> bool {
        self.values
            .policy()
            .max_capacity()
            .is_some_and(|capacity| self.bytes() > capacity / 10 * 9)
    }
}

/// A body counts a quarter more, for the gzip that may be made of it.
fn weigh(entry: &Entry) -> u32 {
    let body = if let Value::Json(document) = &entry.versioned.value {
        document.bytes()
    } else {
        0
    };
    u32::try_from(ENTRY_OVERHEAD_BYTES + body + body / 4).unwrap_or(u32::MAX)
}
