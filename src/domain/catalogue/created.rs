//! Creating a product or a cabinet.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Lookalikes {
    /// Let a new code, tag or slot through that looks like a stored one, such as `731` beside
    /// `00731`.
    #[serde(default)]
    pub allow_lookalikes: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Created<T> {
    #[serde(flatten)]
    pub thing: T,
    /// There, and true, only if this brought a deleted one back, with its history.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub revived: bool,
}
