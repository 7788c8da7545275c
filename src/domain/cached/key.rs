//! What things are cached under.

use strum::{EnumString, IntoStaticStr};

use crate::domain::access::secret::SecretHash;
use crate::domain::cached::version::Version;
use crate::domain::{Ident, TenantId};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CacheKey {
    Stock(TenantId, Ident),
    Product(TenantId, Ident),
    Credential(SecretHash),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum CacheKind {
    Product,
    Stock,
    #[strum(serialize = "key")]
    Credential,
}

impl CacheKind {
    /// Least valuable first: a warm-up in this order leaves the right things in a full L1.
    pub const ALL: [Self; 3] = [Self::Product, Self::Stock, Self::Credential];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl CacheKey {
    /// The inverse of `kind`, `tenant` and `name`.
    pub fn stored(kind: CacheKind, tenant: TenantId, name: &str) -> Option<Self> {
        match kind {
            CacheKind::Product => Some(Self::Product(tenant, Ident::stored(name))),
            CacheKind::Stock => Some(Self::Stock(tenant, Ident::stored(name))),
            CacheKind::Credential => SecretHash::from_hex(name).map(Self::Credential),
        }
    }

    pub fn kind(&self) -> CacheKind {
        match self {
            Self::Product(..) => CacheKind::Product,
            Self::Stock(..) => CacheKind::Stock,
            Self::Credential(_) => CacheKind::Credential,
        }
    }

    pub fn tenant(&self) -> TenantId {
        match self {
            Self::Product(tenant, _) | Self::Stock(tenant, _) => *tenant,
            Self::Credential(_) => TenantId::NOBODY,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Product(_, name) | Self::Stock(_, name) => name.to_string(),
            Self::Credential(hash) => hash.to_hex(),
        }
    }
}

/// What a scan of the database finds.
pub struct StoredKey {
    pub key: CacheKey,
    pub version: Version,
    /// False for a tombstone.
    pub is_live: bool,
}
