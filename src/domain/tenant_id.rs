//! Whose something is.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TenantId(pub i64);

impl TenantId {
    /// Owns credentials, whose tenant is unknown until they are loaded. No real tenant has this id.
    pub const NOBODY: Self = Self(0);
}
