//! What is cached, and where it came from.

use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use strum::{EnumDiscriminants, IntoStaticStr, VariantNames};

use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::Digest;
use crate::domain::cached::version::Version;
use crate::domain::catalogue::product::Product;
use crate::domain::catalogue::single_item::cut_item;
use crate::domain::{Error, Ident, Result};

/// Ready to use: a hit parses and serialises nothing.
#[derive(Clone, Debug)]
pub enum Value {
    Json(Arc<Document>),
    Grant(Arc<Grant>),
    /// The null marker.
    Absent,
}

impl Value {
    pub fn json(body: &impl Serialize) -> Result<Self> {
        Ok(Self::raw_json(
            &serde_json::to_vec(body).map_err(Error::internal)?,
        ))
    }

    pub fn raw_json(json: &[u8]) -> Self {
        Self::Json(Arc::new(Document::new(json, None)))
    }

    pub fn product(product: Product) -> Result<Self> {
        let encode = |product: &Product| serde_json::to_vec(product).map_err(Error::internal);
        let with_cost = product.unit_cost.map(|_| encode(&product)).transpose()?;
        Ok(Self::Json(Arc::new(Document::new(
            &encode(&product.without_cost())?,
            with_cost.as_deref(),
        ))))
    }

    /// The body of the poll of one item.
    pub fn item_of_stock(&self, sku: &Ident) -> Option<Bytes> {
        let Self::Json(document) = self else {
            return None;
        };
        cut_item(&document.json, sku).map(Bytes::from)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

/// A response body, which any key that reaches it may see.
#[derive(Debug)]
pub struct Document {
    pub json: Bytes,
    pub digest: Digest,
    /// What those who may see costs get instead.
    pub with_cost: Option<Box<Document>>,
    gzip: OnceLock<Option<Bytes>>,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json && self.with_cost == other.with_cost
    }
}

impl Document {
    /// Copies, so that the cache holds exactly the bytes it accounts for.
    pub fn new(json: &[u8], with_cost: Option<&[u8]>) -> Self {
        let with_cost = with_cost.map(|json| Box::new(Self::new(json, None)));
        Self {
            json: Bytes::copy_from_slice(json),
            digest: Digest::of(json),
            with_cost,
            gzip: OnceLock::new(),
        }
    }

    pub fn shown_to(&self, grant: &Grant) -> &Self {
        match &self.with_cost {
            Some(with_cost) if grant.sees_costs() => with_cost,
            _ => self,
        }
    }

    pub fn bytes(&self) -> usize {
        self.json.len() + self.with_cost.as_deref().map_or(0, Self::bytes)
    }

    /// Compressed for the first caller who asks. None where it would not be smaller.
    pub fn gzip(&self) -> Option<&Bytes> {
        let compress = || {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::new(2));
            let gzip = encoder
                .write_all(&self.json)
                .and_then(|()| encoder.finish())
                .ok()?;
            (gzip.len() < self.json.len()).then(|| Bytes::copy_from_slice(&gzip))
        };
        self.gzip.get_or_init(compress).as_ref()
    }
}

/// A value and its version, read in one statement.
#[derive(Clone, Debug)]
pub struct VersionedValue {
    pub version: Version,
    pub value: Value,
}

impl VersionedValue {
    pub const NEVER_EXISTED: Self = Self {
        version: 0,
        value: Value::Absent,
    };
}

/// Who answered: the `X-Cache` header.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumDiscriminants, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Source {
    Bloom,
    L1,
    Redis,
    Sql,
    /// With the time since the value was last known to be good.
    Stale(Duration),
}

impl Source {
    /// Its place in `VARIANTS`.
    pub fn index(self) -> usize {
        SourceDiscriminants::from(self) as usize
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// Why a load runs. Its statement carries this as a comment, for whoever reads the database's logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Purpose {
    Miss,
    WarmUp,
    AfterWrite,
    Audit,
}

impl Purpose {
    pub fn name(self) -> &'static str {
        self.into()
    }
}
