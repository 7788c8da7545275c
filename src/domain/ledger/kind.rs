//! The kinds of movement, and what each does to a balance.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::{Error, Result, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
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
        match self {
            Self::Sale => "sale",
            Self::Waste => "waste",
            Self::Remove => "remove",
            Self::Restock => "restock",
            Self::Count => "count",
            Self::Void => "void",
        }
    }

    pub fn stored(name: &str) -> Result<Self> {
        let all = [
            Self::Sale,
            Self::Waste,
            Self::Remove,
            Self::Restock,
            Self::Count,
            Self::Void,
        ];
        all.into_iter()
            .find(|kind| kind.name() == name)
            .ok_or_else(|| Error::internal(format!("unknown kind {name}")))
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
