//! The kinds of movement, and what each does to a balance.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use utoipa::ToSchema;

use crate::domain::{Error, Result, Time};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum MovementKind {
    Sale,
    Waste,
    /// Goes back to the van.
    Remove,
    Restock,
    /// The whole quantity of each SKU that it names.
    Count,
    Void,
}

impl MovementKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn stored(name: &str) -> Result<Self> {
        name.parse()
            .map_err(|_| Error::internal(format!("unknown kind {name}")))
    }

    pub fn subtracts(self) -> bool {
        matches!(self, Self::Sale | Self::Waste | Self::Remove)
    }

    /// What `quantity` units of this kind add to a balance.
    pub fn delta(self, quantity: i64) -> i64 {
        match self {
            Self::Sale | Self::Waste | Self::Remove => -quantity,
            Self::Restock => quantity,
            Self::Count | Self::Void => 0,
        }
    }

    /// Its place within one instant.
    pub fn rank(self) -> u8 {
        match self {
            Self::Sale | Self::Waste | Self::Remove => 0,
            Self::Count => 1,
            Self::Restock => 2,
            Self::Void => 3,
        }
    }

    /// Whether a count taken at `counted_at` already covers a movement of this kind at `at`.
    pub fn precedes_count(self, at: Time, counted_at: Time) -> bool {
        (at, self.rank()) < (counted_at, Self::Count.rank())
    }
}
