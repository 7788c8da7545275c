//! The answer to creating a product or a cabinet.

use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub struct Created<T> {
    #[serde(flatten)]
    pub thing: T,
    /// There, and true, only if this brought a deleted one back, with its history.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub revived: bool,
}
