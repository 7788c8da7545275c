//! Losses, and what stock is worth.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::Time;

/// What a row is about. It has `sku`, `cabinet` or `recorder`, as the report is grouped.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Subject {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cabinet: Option<String>,
    /// The id of the key that recorded the counts and the waste.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorder: Option<i64>,
    /// Of the product, cabinet or key.
    pub name: Option<String>,
}

impl Subject {
    pub fn code(&self) -> Option<&str> {
        self.sku.as_deref().or(self.cabinet.as_deref())
    }
}

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LossesQuery {
    /// `product` by default.
    #[param(inline)]
    pub group_by: Option<LossGrouping>,
    /// Puts the greatest first. `cost` and `units` are those of the missing and the wasted
    /// together.
    #[param(inline)]
    pub sort: Option<LossOrder>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum LossOrder {
    Cost,
    Units,
    Missing,
    Waste,
    Surplus,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum LossGrouping {
    #[default]
    Product,
    Cabinet,
    Recorder,
}

/// Costs are today's, in minor units.
#[derive(Debug, Serialize, ToSchema)]
pub struct Losses {
    #[serde(flatten)]
    pub subject: Subject,
    /// Units by which counts fell short of `expected`.
    pub missing: i64,
    /// Units by which counts exceeded it.
    pub surplus: i64,
    pub waste: i64,
    pub missing_cost: i64,
    pub waste_cost: i64,
    /// Missing and wasted units that the costs leave out, because their product has no `unit_cost`.
    pub uncosted: i64,
}

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ValuationQuery {
    /// `product` by default.
    #[param(inline)]
    pub group_by: Option<ValuationGrouping>,
    /// What the movements before this time left; now by default.
    #[param(inline)]
    pub at: Option<Time>,
    /// Puts the greatest first. By default rows are in order of SKU or code.
    #[param(inline)]
    pub sort: Option<ValuationOrder>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValuationOrder {
    Retail,
    Cost,
    Quantity,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValuationGrouping {
    #[default]
    Product,
    Cabinet,
}

/// At today's costs and prices, in minor units.
#[derive(Debug, Serialize, ToSchema)]
pub struct Valuation {
    #[serde(flatten)]
    pub subject: Subject,
    pub quantity: i64,
    pub cost: i64,
    pub retail: i64,
    /// Units that `cost` leaves out, because their product has no `unit_cost`.
    pub uncosted: i64,
}
