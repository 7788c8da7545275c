//! The change feed: how every instance learns what every other has written.

use crate::domain::TenantId;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::{Epoch, Seq, Version};

#[derive(Clone, Debug)]
pub struct Change {
    pub key: CacheKey,
    pub version: Version,
    /// None until the sequencer has numbered it.
    pub seq: Option<Seq>,
}

/// The result of a committed write.
#[derive(Debug)]
pub struct Committed<T> {
    pub value: T,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, Debug)]
pub struct FeedHead {
    pub epoch: Epoch,
    /// The last number given.
    pub last: Seq,
    /// The last number whose changes have been removed.
    pub pruned: Seq,
}

/// Whose changes a read of the feed reads. Only a read of them all moves the cursor.
#[derive(Clone, Copy)]
pub enum Whose<'a> {
    All,
    AllBut(&'a [TenantId]),
    /// With those of all credentials.
    Only(&'a [TenantId]),
}

/// One read of the feed.
#[derive(Debug)]
pub struct FeedPage {
    pub head: FeedHead,
    pub changes: Vec<Change>,
    /// Where the next read starts.
    pub cursor: Seq,
    /// Whether the reader now knows of all that it asked for and that was committed before this
    /// read began.
    pub complete: bool,
    /// How many instances share the fallback budget.
    pub instances: u32,
}
