//! Groups of cabinets, which are named by tags.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::limits::CABINET_TAGS;
use crate::domain::scalar::null_as_default;
use crate::domain::{Error, Ident, Result};

/// Up to 20, spelt by the rules of codes. They are kept in order, each once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "BTreeSet<Ident>")]
#[schema(value_type = Vec<Ident>)]
pub struct Tags(pub BTreeSet<Ident>);

impl TryFrom<BTreeSet<Ident>> for Tags {
    type Error = String;

    fn try_from(tags: BTreeSet<Ident>) -> Result<Self, String> {
        if tags.len() > CABINET_TAGS {
            return Err(format!(
                "has {} entries; the limit is {CABINET_TAGS}",
                tags.len()
            ));
        }
        Ok(Self(tags))
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Tag {
    pub tag: String,
    /// How many have it.
    pub cabinets: i64,
}

/// It goes to the cabinets that are named, and to those that have any of the tags.
#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct LayoutCopy {
    /// The cabinet whose assortment is copied.
    pub from: Ident,
    #[serde(default, deserialize_with = "null_as_default")]
    #[schema(max_items = 500)]
    pub tags: Vec<Ident>,
    #[serde(default, deserialize_with = "null_as_default")]
    #[schema(max_items = 500)]
    pub cabinets: Vec<Ident>,
    /// Report what would happen, and store nothing.
    #[serde(default, deserialize_with = "null_as_default")]
    pub dry_run: bool,
}

impl LayoutCopy {
    pub fn validate(&self) -> Result<()> {
        if self.tags.is_empty() && self.cabinets.is_empty() {
            return Err(Error::invalid(
                "tags",
                "name at least one, or some `cabinets`",
            ));
        }
        Ok(())
    }
}
