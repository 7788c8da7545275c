//! Tenants: the operators who share a deployment and never meet.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::scalar::present;
use super::{Ident, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TenantId(pub i64);

impl TenantId {
    /// Owns credentials, whose tenant is unknown until they are loaded. No real tenant has this id.
    pub const NOBODY: Self = Self(0);
}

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

/// An ISO 4217 code. It never changes, because every stored price depends on it.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(example = "USD")]
pub struct Currency(pub String);

impl Currency {
    pub fn decimals(&self) -> u32 {
        iso_currency::Currency::from_code(&self.0).and_then(|currency| currency.exponent()).map_or(0, u32::from)
    }

    pub fn symbol(&self) -> String {
        iso_currency::Currency::from_code(&self.0).map(|currency| currency.symbol().to_string()).unwrap_or_default()
    }
}

impl Default for Currency {
    fn default() -> Self {
        Self("USD".into())
    }
}

impl FromStr for Currency {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let code = text.trim().to_ascii_uppercase();
        iso_currency::Currency::from_code(&code).map(|_| Self(code)).ok_or("must be an ISO 4217 code, such as USD")
    }
}

impl TryFrom<String> for Currency {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewTenant {
    pub name: TenantName,
    /// USD by default.
    pub currency: Option<Currency>,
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
