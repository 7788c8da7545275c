//! What a tenant sets for itself.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::calendar::Zone;
use crate::domain::scalar::{SilentAfterSecs, present};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct TenantSettings {
    /// Says when days begin, for reports and expiry dates.
    pub timezone: Zone,
    pub silent_after_secs: SilentAfterSecs,
}

/// Only the fields sent are changed.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct SettingsPatch {
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub timezone: Option<Zone>,
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub silent_after_secs: Option<SilentAfterSecs>,
}

impl TenantSettings {
    pub fn patched(&self, patch: &SettingsPatch) -> Self {
        Self {
            timezone: patch.timezone.as_ref().unwrap_or(&self.timezone).clone(),
            silent_after_secs: patch.silent_after_secs.unwrap_or(self.silent_after_secs),
        }
    }
}

impl Default for SilentAfterSecs {
    fn default() -> Self {
        Self(3_600)
    }
}

impl SilentAfterSecs {
    pub fn duration(self) -> Duration {
        Duration::from_secs(self.0.unsigned_abs())
    }
}
