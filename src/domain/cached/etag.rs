//! ETags, and the conditions that callers build from them.

use std::fmt;

use sha2::{Digest, Sha256};

use crate::domain::cached::version::{Epoch, Version};
use crate::domain::{Code, Result};

/// A version, with the epoch that keeps a restored database from confirming a different body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ETag {
    pub epoch: Epoch,
    pub version: Version,
}

impl ETag {
    /// A strong tag stands for one sequence of bytes, so a gzipped body needs its own. A zero before the version keeps
    /// the shape that devices and older instances rely on.
    pub fn of_gzip(self) -> String {
        format!("\"{}-0{}\"", self.epoch, self.version)
    }

    /// For a product as it is shown to those who may not see its cost.
    pub fn without_cost(self, is_gzip: bool) -> String {
        let tag = if is_gzip { self.of_gzip() } else { self.to_string() };
        format!("{}-public\"", tag.trim_end_matches('"'))
    }

    /// For a body that the version alone does not determine.
    pub fn with_digest(self, body: &[u8]) -> String {
        format!("\"{}-{}-{}\"", self.epoch, self.version, hex::encode(&Sha256::digest(body)[..6]))
    }

    /// Whatever follows the version is passed over, so that a sale never fails an edit.
    fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim_matches('"').split('-');
        let epoch = Epoch(i64::from_str_radix(parts.next()?, 16).ok()?);
        Some(Self { epoch, version: parts.next()?.parse().ok()? })
    }
}

impl fmt::Display for ETag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\"{}-{}\"", self.epoch, self.version)
    }
}

/// The value of `If-Match` or `If-None-Match`.
#[derive(Clone, Debug)]
pub enum ETags {
    Any,
    Listed(Vec<ETag>),
}

impl ETags {
    /// A tag that is not ours matches nothing.
    pub fn parse<'a>(listed: impl Iterator<Item = &'a str>) -> Self {
        let mut tags = Vec::new();
        for text in listed {
            if text == "*" {
                return Self::Any;
            }
            tags.extend(ETag::parse(text));
        }
        Self::Listed(tags)
    }

    pub fn contains(&self, tag: ETag) -> bool {
        match self {
            Self::Any => true,
            Self::Listed(tags) => tags.contains(&tag),
        }
    }

    /// Whether the caller has already seen something newer than `tag`.
    pub fn is_ahead_of(&self, tag: ETag) -> bool {
        matches!(self, Self::Listed(tags) if tags.iter().any(|seen| seen.epoch == tag.epoch && seen.version > tag.version))
    }
}

/// An edit's `If-Match`, to be checked under the row's lock.
#[derive(Clone, Debug)]
pub struct Precondition {
    pub epoch: Epoch,
    pub tags: ETags,
}

impl Precondition {
    pub fn check(&self, version: Version) -> Result<()> {
        if self.tags.contains(ETag { epoch: self.epoch, version }) {
            return Ok(());
        }
        Err(Code::PreconditionFailed.because("If-Match: this has changed since you read it; read it again"))
    }
}

/// A resource with the version of its own fields.
#[derive(Debug)]
pub struct Versioned<T>(pub T, pub Version);

/// A resource with its ETag.
#[derive(Debug)]
pub struct WithETag<T>(pub T, pub ETag);
