//! ETags, and the conditions that callers build from them.
//!
//! A tag reads `EPOCH-VERSION.RESOURCE.DIGEST`, and ends in `.gzip` for a compressed body. Devices
//! watch the part before its only `-`. A `GET` compares the digest too, so a tag never confirms
//! other content. An edit passes over it, so a sale, which changes a cabinet's fill, never fails
//! the edit.

use std::fmt;

use sha2::{Digest as _, Sha256};

use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::{Epoch, Version};
use crate::domain::{ErrorCode, Result, TenantId};

/// The start of a SHA-256.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest([u8; 6]);

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let [a, b, c, d, e, f, ..] = <[u8; 32]>::from(Sha256::digest(bytes));
        Self([a, b, c, d, e, f])
    }

    fn parse(text: &str) -> Option<Self> {
        hex::FromHex::from_hex(text).ok().map(Self)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// One thing of one tenant's, in one epoch. Only versions of the same resource can be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    epoch: Epoch,
    identity: Digest,
}

impl Resource {
    pub fn new(epoch: Epoch, tenant: TenantId, kind: &str, name: &str) -> Self {
        Self {
            epoch,
            identity: Digest::of(format!("{}:{kind}:{name}", tenant.0).as_bytes()),
        }
    }

    pub fn of_key(epoch: Epoch, key: &CacheKey) -> Self {
        Self::new(epoch, key.tenant(), key.kind().name(), &key.name())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ETag {
    pub resource: Resource,
    pub version: Version,
    /// Of the body, before any compression.
    pub digest: Digest,
    /// A strong tag stands for one sequence of bytes, so a gzipped body needs its own.
    pub is_gzip: bool,
}

impl ETag {
    pub fn new(resource: Resource, version: Version, digest: Digest) -> Self {
        Self {
            resource,
            version,
            digest,
            is_gzip: false,
        }
    }

    pub fn gzipped(self) -> Self {
        Self {
            is_gzip: true,
            ..self
        }
    }

    /// From the text between the quotes. None if it is not one of ours.
    pub fn parse(text: &str) -> Option<Self> {
        let (epoch, rest) = text.split_once('-')?;
        let (rest, is_gzip) = rest
            .strip_suffix(".gzip")
            .map_or((rest, false), |rest| (rest, true));
        let (version, rest) = rest.split_once('.')?;
        let (identity, digest) = rest.split_once('.')?;
        let epoch = Epoch(i64::from_str_radix(epoch, 16).ok()?);
        let resource = Resource {
            epoch,
            identity: Digest::parse(identity)?,
        };
        Some(Self {
            resource,
            version: version.parse().ok()?,
            digest: Digest::parse(digest)?,
            is_gzip,
        })
    }
}

/// With its quotes.
impl fmt::Display for ETag {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            resource: Resource { epoch, identity },
            version,
            digest,
            is_gzip,
        } = self;
        let coding = if *is_gzip { ".gzip" } else { "" };
        write!(f, "\"{epoch}-{version}.{identity}.{digest}{coding}\"")
    }
}

/// The value of `If-Match` or `If-None-Match`.
#[derive(Clone, Debug)]
pub enum ETags {
    Any,
    Listed(Vec<ETag>),
}

impl ETags {
    pub fn contains(&self, tag: ETag) -> bool {
        self.any(|listed| *listed == tag)
    }

    /// Whether the caller holds this body, compressed or not.
    pub fn covers(&self, tag: ETag) -> bool {
        self.contains(tag) || self.contains(tag.gzipped())
    }

    /// Whether the caller has already seen something newer than `tag`.
    pub fn is_ahead_of(&self, tag: ETag) -> bool {
        match self {
            Self::Any => false,
            Self::Listed(tags) => tags
                .iter()
                .any(|seen| seen.resource == tag.resource && seen.version > tag.version),
        }
    }

    fn any(&self, is_match: impl Fn(&ETag) -> bool) -> bool {
        match self {
            Self::Any => true,
            Self::Listed(tags) => tags.iter().any(is_match),
        }
    }
}

/// An edit's conditions, to be checked under the row's lock.
#[derive(Clone, Debug)]
pub struct Precondition {
    pub resource: Resource,
    pub if_match: Option<ETags>,
    pub if_none_match: Option<ETags>,
}

impl Precondition {
    pub fn check(&self, version: Version) -> Result<()> {
        let names_it =
            |tags: &ETags| tags.any(|tag| tag.resource == self.resource && tag.version == version);
        if self.if_match.as_ref().is_some_and(|tags| !names_it(tags)) {
            let detail = "If-Match: this has changed since you read it, or the tag is weak (W/); read it \
                 again";
            return Err(ErrorCode::PreconditionFailed.because(detail));
        }
        if self.if_none_match.as_ref().is_some_and(names_it) {
            return Err(ErrorCode::PreconditionFailed
                .because("If-None-Match: this exists already, and was left as it is"));
        }
        Ok(())
    }
}

/// A resource with the version of its own fields.
#[derive(Debug)]
pub struct Versioned<T>(pub T, pub Version);
