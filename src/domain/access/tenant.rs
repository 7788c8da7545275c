//! Tenants: the operators who share a deployment and never meet.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::calendar::Zone;
use crate::domain::currency::Currency;
use crate::domain::scalar::present;
use crate::domain::{Ident, Time};

/// 1 to 64 characters. Trimmed, with ASCII letters lower-cased.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(from = "Ident")]
pub struct TenantName(pub String);

impl From<Ident> for TenantName {
    fn from(name: Ident) -> Self {
        Self(name.as_str().to_ascii_lowercase())
    }
}

impl FromStr for TenantName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Ident::parse(text).map(Self::from)
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewTenant {
    pub name: TenantName,
    /// USD by default.
    pub currency: Option<Currency>,
    /// UTC by default.
    pub timezone: Option<Zone>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct TenantPatch {
    /// While true, all its keys and tokens are refused.
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub suspended: Option<bool>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Tenant {
    pub name: String,
    pub currency: String,
    pub suspended: bool,
    pub created_at: Time,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CreatedTenant {
    #[serde(flatten)]
    pub tenant: Tenant,
    /// Shown this once.
    pub admin_key: String,
}
