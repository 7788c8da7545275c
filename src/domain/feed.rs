//! The change feed: how every instance learns what every other has written.

use std::fmt;

use super::cached::Key;

/// Rises with every change to one cached thing.
pub type Version = i64;

/// A position in the feed. Changes that were numbered together share one.
pub type Seq = i64;

/// Random per database, and changed by a flush. Nothing cached under another epoch is ever used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Epoch(pub i64);

impl Epoch {
    pub fn random() -> Self {
        Self(rand::random_range(0..1 << 48))
    }
}

impl fmt::Display for Epoch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:x}", self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub key: Key,
    pub version: Version,
    /// None until the sequencer has numbered it.
    pub seq: Option<Seq>,
}

/// The result of a committed write.
#[derive(Debug)]
pub struct Written<T> {
    pub value: T,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub epoch: Epoch,
    /// The last number given.
    pub last: Seq,
    /// The last number whose changes have been removed.
    pub pruned: Seq,
}

/// One poll of the feed.
#[derive(Debug)]
pub struct FeedPage {
    pub head: Head,
    pub changes: Vec<Change>,
    /// Where the next poll starts.
    pub cursor: Seq,
    /// Whether the reader now knows of all that was committed before this poll began.
    pub complete: bool,
    /// How many instances share the fallback budget.
    pub instances: u32,
}
