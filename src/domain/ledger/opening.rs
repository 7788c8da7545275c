//! A shopper opens a cabinet's door.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::Time;
use crate::domain::ident::ClientId;

pub const TOKEN_LIFETIME: Duration = Duration::from_secs(10 * 60);

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewOpening {
    /// Makes a retry safe: it gets the same token.
    pub id: Option<ClientId>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Opening {
    pub id: String,
    /// Polls this one cabinet until it expires, a sale names the opening, or the opener's key is revoked.
    pub token: String,
    pub expires_at: Time,
}
