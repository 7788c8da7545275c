//! The types of event.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};

use crate::domain::access::grant::{Grant, Permission};
use crate::domain::{Code, Result};

macro_rules! types {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum EventType { $(#[serde(rename = $name)] $variant),* }

        impl EventType {
            const NAMES: &[&str] = &[$($name),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }
        }
    };
}

types! {
    MovementRecorded = "movement.recorded",
    StockLow = "stock.low",
    StockOut = "stock.out",
    StockRecovered = "stock.recovered",
    CabinetSilent = "cabinet.silent",
    CabinetBack = "cabinet.back",
    ProductCreated = "product.created",
    ProductUpdated = "product.updated",
    ProductDeleted = "product.deleted",
    CabinetCreated = "cabinet.created",
    CabinetUpdated = "cabinet.updated",
    CabinetDeleted = "cabinet.deleted",
    AssortmentUpdated = "assortment.updated",
    KeyCreated = "key.created",
    KeyRevoked = "key.revoked",
    WebhookCreated = "webhook.created",
    WebhookUpdated = "webhook.updated",
    WebhookDeleted = "webhook.deleted",
    WebhookTest = "webhook.test",
}

impl EventType {
    pub fn is_stock_level(self) -> bool {
        matches!(self, Self::StockLow | Self::StockOut | Self::StockRecovered)
    }
}

impl utoipa::ToSchema for EventType {}

// The derive would not see the names that a macro gives.
impl utoipa::PartialSchema for EventType {
    fn schema() -> RefOr<Schema> {
        ObjectBuilder::new()
            .schema_type(Type::String)
            .enum_values(Some(Self::NAMES.iter().copied()))
            .into()
    }
}

/// The types that a follower or a webhook takes. They are judged by name, as a newer release may have stored others.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    All,
    AllButAdmins,
    Only(BTreeSet<EventType>),
}

impl Wanted {
    /// No types means all.
    pub fn types(types: &BTreeSet<EventType>) -> Self {
        if types.is_empty() {
            Self::All
        } else {
            Self::Only(types.clone())
        }
    }

    /// Of those that this key may see.
    pub fn by(grant: &Grant, types: &BTreeSet<EventType>) -> Result<Self> {
        if grant.allow(Permission::Administer).is_ok() {
            return Ok(Self::types(types));
        }
        match types
            .iter()
            .map(|kind| kind.name())
            .find(|name| is_for_admins(name))
        {
            Some(name) => {
                Err(Code::Forbidden.because(format!("type: only an admin key sees {name}")))
            }
            None if types.is_empty() => Ok(Self::AllButAdmins),
            None => Ok(Self::types(types)),
        }
    }

    pub fn includes(&self, name: &str) -> bool {
        match self {
            Self::All => true,
            Self::AllButAdmins => !is_for_admins(name),
            Self::Only(types) => types.iter().any(|kind| kind.name() == name),
        }
    }
}

fn is_for_admins(name: &str) -> bool {
    name.starts_with("key.") || name.starts_with("webhook.")
}
