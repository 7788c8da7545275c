//! The sales report, whose days are those of the caller's time zone.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::limits::SALES_REPORT_DAYS;
use crate::domain::{Error, Result, Time};

const DEFAULT_DAYS: i64 = 30;

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SalesQuery {
    /// `day` by default.
    #[param(inline)]
    pub group_by: Option<SalesGrouping>,
    /// The first day; by default the one that makes 30 days. At most 366 days are reported at once.
    #[param(format = Date)]
    pub from: Option<String>,
    /// The last day, which is included; today by default.
    #[param(format = Date)]
    pub to: Option<String>,
    /// A time zone's IANA name, such as `Asia/Shanghai`; `UTC` by default.
    pub tz: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum SalesGrouping {
    Day,
    Product,
    Cabinet,
}

/// Not always 24 hours long.
#[derive(Debug)]
pub struct Day {
    pub date: Date,
    pub times: Range<Time>,
}

impl SalesQuery {
    /// In order, and never none.
    pub fn days(&self, now: Time) -> Result<Vec<Day>> {
        let zone = TimeZone::get(self.tz.as_deref().unwrap_or("UTC"));
        let zone = zone.map_err(|_| Error::invalid("tz", "must be a time zone's IANA name, such as Asia/Shanghai"))?;
        let last = parse_day("to", self.to.as_deref())?.unwrap_or_else(|| zone.to_datetime(now.timestamp()).date());
        let first = parse_day("from", self.from.as_deref())?.unwrap_or(last.saturating_sub((DEFAULT_DAYS - 1).days()));
        if first > last {
            return Err(Error::invalid("from", format!("is after the last day, {last}")));
        }
        if first.saturating_add(SALES_REPORT_DAYS.days()) <= last {
            return Err(Error::invalid("from", format!("the limit is {SALES_REPORT_DAYS} days in one report")));
        }
        let start = |date: Date| date.to_zoned_datetime(zone.clone()).map(|start| Time::from(start.timestamp()));
        let day = |date: Date| Ok(Day { date, times: start(date)?..start(date.tomorrow()?)? });
        let days = first.series(1.day()).take_while(|&date| date <= last).map(day);
        days.collect::<Result<_, jiff::Error>>().map_err(|_| Error::invalid("to", "is too far away"))
    }
}

/// A time of day is refused, because it would be dropped without a word.
fn parse_day(field: &str, text: Option<&str>) -> Result<Option<Date>> {
    let parse = |text| Date::strptime("%Y-%m-%d", text).ok().filter(|date| date.year() > 0);
    text.map(|text| parse(text).ok_or_else(|| Error::invalid(field, "must be a day, such as 2026-03-01"))).transpose()
}

/// Sales that were not voided. It has `day`, `sku` or `cabinet`, as the report is grouped.
#[derive(Debug, Default, Serialize, ToSchema)]
pub struct Sales {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub day: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sku: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cabinet: Option<String>,
    /// Of the product or cabinet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub units: i64,
    /// At the prices charged, in minor units.
    pub revenue: i64,
}
