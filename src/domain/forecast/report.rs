//! What the forecast report is asked, and the rows that it answers with.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::{IntoParams, ToSchema};

use super::rhythm::Hour;
use super::shelf::Outlook;
use crate::domain::limits::REPORT_DAYS;
use crate::domain::reports::stock::Place;
use crate::domain::{Error, Result, Time};

const DEFAULT_HORIZON: Duration = Duration::from_hours(7 * 24);

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ForecastQuery {
    /// Demand and losses count from then, and not from now: they are what a visit then could save.
    #[param(inline)]
    pub from: Option<Time>,
    /// When the next visit would be; a week later by default, and at most 366 days from now.
    #[param(inline)]
    pub until: Option<Time>,
    /// `item` by default.
    #[param(inline)]
    pub group_by: Option<ForecastGrouping>,
    /// Only the items that have this advice.
    #[param(inline)]
    pub advice: Option<Advice>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ForecastGrouping {
    #[default]
    Item,
    Cabinet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Advice {
    /// Even when full it sells out within days, and long before the rest of its cabinet.
    TooSmall,
    /// It has been in stock for three weeks without a sale.
    NotSelling,
}

/// The figures that add up.
#[derive(Clone, Copy, Debug, Default, Serialize, ToSchema)]
pub struct Expectation {
    pub quantity: i64,
    /// Units in an average day while it is in stock.
    pub per_day: f64,
    /// The units that are expected to be wanted until `until`.
    pub demand: f64,
    /// Those of them that will find it sold out, past its date or blocked.
    pub lost_units: f64,
    /// Left out for a driver.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub lost_revenue: Option<i64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ItemForecast {
    #[serde(flatten)]
    pub place: Place,
    #[serde(flatten)]
    pub expected: Expectation,
    pub capacity: i64,
    /// Now, if it has. Null if that is over a year away.
    pub runs_out_at: Option<Time>,
    /// It runs out because its units pass their date before they are sold.
    pub expires_first: bool,
    /// The level with the best expected margin, if it is filled now, or at `from`, and again at `until`.
    pub suggested_fill_to: i64,
    /// Units on each day of the week, from Monday.
    pub weekdays: Vec<f64>,
    /// It has been in stock for less than about a week, so its rate leans on other cabinets'.
    pub little_data: bool,
    pub advice: Option<Advice>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct CabinetForecast {
    pub cabinet: String,
    pub name: String,
    #[serde(flatten)]
    pub expected: Expectation,
    pub suggested_fill_to: i64,
    /// When the first of its items that are worth stocking runs out.
    #[schema(required)]
    pub visit_by: Option<Time>,
    /// All its items rest on little data.
    pub little_data: bool,
}

#[derive(Debug, Serialize, ToSchema)]
#[serde(untagged)]
pub enum Forecast {
    Item(ItemForecast),
    Cabinet(CabinetForecast),
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ForecastReport {
    pub items: Vec<Forecast>,
    /// Pass as `after` for the next page; null on the last one.
    pub next: Option<String>,
    /// On the first page only.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub totals: Option<ForecastTotals>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ForecastTotals {
    pub rows: usize,
    #[serde(flatten)]
    pub expected: Expectation,
}

/// A time that may be at most a year away. One that has passed is now.
pub fn ahead(field: &str, time: Time, now: Time) -> Result<Time> {
    if time > now + Duration::from_hours(24 * REPORT_DAYS as u64) {
        return Err(Error::invalid(
            field,
            format!("is over the limit of {REPORT_DAYS} days ahead"),
        ));
    }
    Ok(time.max(now))
}

impl ForecastQuery {
    pub fn period(&self, now: Time) -> Result<Range<Time>> {
        let from = ahead("from", self.from.unwrap_or(now), now)?;
        let until = ahead("until", self.until.unwrap_or(from + DEFAULT_HORIZON), now)?;
        if until < from {
            return Err(Error::invalid("until", "is before `from`"));
        }
        Ok(from..until)
    }

    pub fn grouping(&self) -> ForecastGrouping {
        self.group_by.unwrap_or_default()
    }
}

impl Expectation {
    /// It is rounded here, so that sums are those of the rows that are shown.
    pub fn of(outlook: &Outlook, period: &Range<Hour>) -> Self {
        let (mut demand, mut lost) = (outlook.demand(period.end), outlook.lost(period.end));
        if period.start > outlook.now {
            demand -= outlook.demand(period.start);
            lost = (lost - outlook.lost(period.start)).max(0.0).min(demand);
        }
        Self {
            quantity: outlook.shelf.quantity,
            per_day: tidy(outlook.rate.per_day),
            demand: tidy(demand),
            lost_units: tidy(lost),
            lost_revenue: Some((lost * outlook.terms.price).round() as i64),
        }
    }

    pub fn add(&mut self, more: &Self) {
        self.quantity += more.quantity;
        self.per_day = tidy(self.per_day + more.per_day);
        self.demand = tidy(self.demand + more.demand);
        self.lost_units = tidy(self.lost_units + more.lost_units);
        self.lost_revenue = Some(self.revenue().saturating_add(more.revenue()));
    }

    pub fn revenue(&self) -> i64 {
        self.lost_revenue.unwrap_or(0)
    }
}

/// To three decimals.
pub fn tidy(value: f64) -> f64 {
    (value * 1_000.0).round() / 1_000.0 + 0.0
}

impl Forecast {
    pub fn without_money(mut self) -> Self {
        let (Self::Item(ItemForecast { expected, .. })
        | Self::Cabinet(CabinetForecast { expected, .. })) = &mut self;
        expected.lost_revenue = None;
        self
    }
}

impl ForecastReport {
    pub fn without_money(mut self) -> Self {
        self.items = self
            .items
            .into_iter()
            .map(Forecast::without_money)
            .collect();
        if let Some(totals) = &mut self.totals {
            totals.expected.lost_revenue = None;
        }
        self
    }
}
