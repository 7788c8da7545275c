//! The three numbers that say how new something is.

use std::fmt;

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
