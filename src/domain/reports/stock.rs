//! Reports on stock: what to load on the van, and where the books are off.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::catalogue::assortment::Slot;
use crate::domain::catalogue::cabinet::CabinetFilter;
use crate::domain::catalogue::stock::low_threshold;
use crate::domain::scalar::SilentSecs;
use crate::domain::{Ident, Time};

pub const DEFAULT_SILENT_SECS: u64 = 3_600;

/// The part of the fleet that a report covers.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default)]
#[into_params(parameter_in = Query)]
pub struct Scope {
    /// Only these cabinets; may be repeated up to 500 times.
    #[param(inline, max_items = 500)]
    pub cabinet: Vec<Ident>,
    /// Only this product.
    #[param(inline)]
    pub sku: Option<Ident>,
}

#[derive(Clone, Copy, Debug)]
pub enum Selection {
    Carried,
    Low,
    NotFull,
    Discrepant,
}

/// One product in one cabinet. Each report shows a part of it.
#[derive(Debug)]
pub struct StockedItem {
    pub place: Place,
    pub balance: i64,
    pub capacity: i64,
    pub low_at: Option<i64>,
    pub price_override: Option<i64>,
    pub slots: Vec<Slot>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Place {
    pub cabinet: String,
    pub cabinet_name: String,
    pub sku: String,
    pub name: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Level {
    #[serde(flatten)]
    pub place: Place,
    pub slots: Vec<String>,
    pub quantity: i64,
    pub capacity: i64,
    /// The threshold in force: the item's own, or a fifth of its capacity.
    pub low_at: i64,
    /// How many fill it up.
    pub pick: i64,
}

impl From<StockedItem> for Level {
    fn from(StockedItem { place, balance, capacity, low_at, slots, .. }: StockedItem) -> Self {
        let quantity = balance.max(0);
        let slots = slots.iter().map(|slot| slot.slot.to_string()).collect();
        let low_at = low_threshold(capacity, low_at);
        let pick = (capacity - quantity).max(0);
        Self { place, slots, quantity, capacity, low_at, pick }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Discrepancy {
    #[serde(flatten)]
    pub place: Place,
    pub balance: i64,
    /// `negative`: more left than the books held. `not_carried`: left over from an earlier assortment.
    pub reason: &'static str,
}

impl From<StockedItem> for Discrepancy {
    fn from(StockedItem { place, balance, .. }: StockedItem) -> Self {
        Self { place, balance, reason: if balance < 0 { "negative" } else { "not_carried" } }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PickListQuery {
    /// A row for each item of each cabinet (the default), or a sum for each product.
    #[param(inline)]
    pub group_by: Option<PickGrouping>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum PickGrouping {
    Cabinet,
    Product,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Pick {
    ForCabinet(Level),
    ForVan(PickTotal),
}

#[derive(Debug, Serialize, ToSchema)]
pub struct PickTotal {
    pub sku: String,
    pub name: String,
    pub pick: i64,
    /// How many cabinets need it.
    pub cabinets: i64,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Silence {
    #[param(inline)]
    pub for_secs: Option<SilentSecs>,
    /// Part of a code, name or location, in any case.
    pub q: Option<String>,
}

impl Silence {
    pub fn into_filter(self, now: Time) -> CabinetFilter {
        let secs = self.for_secs.map_or(DEFAULT_SILENT_SECS, |secs| secs.0.unsigned_abs());
        CabinetFilter { q: self.q, sort: None, unseen_since: Some(now - Duration::from_secs(secs)) }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FleetSummary {
    pub cabinets: i64,
    pub with_low_items: i64,
    pub with_empty_items: i64,
    pub capacity: i64,
    pub quantity: i64,
}
