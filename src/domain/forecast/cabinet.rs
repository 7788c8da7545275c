//! One cabinet's forecast: a row for each item, or their sum, and advice on its slots.

use std::ops::Range;

use ahash::HashMap;

use super::rates::Rates;
use super::report::{Advice, CabinetForecast, Expectation, Forecast, ItemForecast, tidy};
use super::rhythm::{Hour, WEEK, time_of};
use super::shelf::{Outlook, Shelf, Terms};
use crate::domain::calendar::Zone;
use crate::domain::catalogue::incident::Blocks;
use crate::domain::reports::stock::Place;
use crate::domain::{CabinetId, ProductId, Time};

/// `sort=risk` goes by what would be lost in this many hours.
pub const RISK_HORIZON: Hour = 48.0;
/// A full slot is far too small if it lasts less than the first, or less than the second and under a
/// quarter as long as its whole cabinet.
const FEWEST_DAYS: f64 = 2.0;
const FEW_DAYS: f64 = 7.0;
const UNSOLD_DAYS: f32 = 21.0;

/// What forecasts need of a product.
pub struct ProductFacts {
    pub sku: String,
    pub name: String,
    pub terms: Terms,
    /// The report's filters let it through.
    pub is_chosen: bool,
    pub search: String,
}

pub type Products = HashMap<ProductId, ProductFacts>;

/// One cabinet, ready to be forecast.
pub struct CabinetOutlook<'a> {
    pub id: CabinetId,
    pub code: &'a str,
    pub name: &'a str,
    pub blocks: Option<Blocks>,
    pub rates: Rates<'a>,
    /// In order of SKU, and each with whether the report covers it.
    pub shelves: Vec<(Shelf, bool)>,
    pub products: &'a Products,
    pub zone: &'a Zone,
    pub now: (Time, Hour),
}

impl CabinetOutlook<'_> {
    pub fn outlook<'s>(&'s self, shelf: &'s Shelf) -> Outlook<'s> {
        let mut terms = self.products[&shelf.product_id].terms;
        terms.price = shelf.own_price.map_or(terms.price, |price| price as f64);
        let is_perishable = terms.shelf_life_days.is_some() || !shelf.lots.is_empty();
        Outlook {
            shelf,
            rate: self.rates.of(shelf.product_id),
            rhythm: self.rates.rhythm(),
            terms,
            is_blocked: self
                .blocks
                .is_some_and(|blocks| blocks.covers(is_perishable)),
            now: self.now.1,
        }
    }

    /// The items that it carries and the report covers, each with its place in `shelves`.
    pub fn items(&self, advice: Option<Advice>) -> impl Iterator<Item = (usize, Outlook<'_>)> {
        let lasts = advice.map(|_| self.days_it_lasts());
        let shelves = self.shelves.iter().enumerate();
        shelves
            .filter(|(_, (shelf, is_covered))| *is_covered && shelf.capacity > 0)
            .map(|(place, (shelf, _))| (place, self.outlook(shelf)))
            .filter(move |(_, outlook)| {
                lasts.is_none_or(|lasts| advice_on(outlook, lasts) == advice)
            })
    }

    pub fn place(&self, shelf: &Shelf) -> Place {
        let product = &self.products[&shelf.product_id];
        Place {
            cabinet: self.code.into(),
            cabinet_name: self.name.into(),
            sku: product.sku.clone(),
            name: product.name.clone(),
        }
    }

    /// Each with its place in `shelves`.
    pub fn item_rows(
        &self,
        advice: Option<Advice>,
        period: &Range<Hour>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Forecast)> {
        let lasts = self.days_it_lasts();
        let row = |outlook: Outlook| ItemForecast {
            place: self.place(outlook.shelf),
            expected: Expectation::of(&outlook, period),
            capacity: outlook.shelf.capacity,
            runs_out_at: self.time(outlook.runs_out_at()),
            expires_first: outlook.expires_first(),
            suggested_fill_to: outlook.suggested_fill_to(period),
            weekdays: Vec::from_iter(
                (0..7).map(|day| tidy(outlook.rate.per_day * outlook.rhythm.day(day))),
            ),
            little_data: outlook.rate.rests_on_little_data(),
            advice: advice_on(&outlook, lasts),
        };
        let wanted = self.items(advice).filter(|(place, _)| is_wanted(*place));
        wanted
            .map(|(place, outlook)| (place, Forecast::Item(row(outlook))))
            .collect()
    }

    pub fn cabinet_row(&self, advice: Option<Advice>, period: &Range<Hour>) -> Forecast {
        let mut row = CabinetForecast {
            cabinet: self.code.into(),
            name: self.name.into(),
            expected: Expectation::default(),
            suggested_fill_to: 0,
            visit_by: None,
            little_data: true,
        };
        let mut ends = Vec::new();
        for (_, outlook) in self.items(advice) {
            row.expected.add(&Expectation::of(&outlook, period));
            let suggested = outlook.suggested_fill_to(period);
            row.suggested_fill_to += suggested;
            row.little_data &= outlook.rate.rests_on_little_data();
            let sells =
                outlook.rate.per_day > 0.0 && outlook.rate.evidence.unsold_days < UNSOLD_DAYS;
            if sells && suggested > 0 {
                ends.extend(outlook.runs_out_at());
            }
        }
        row.visit_by = self.time(ends.into_iter().reduce(f64::min));
        Forecast::Cabinet(row)
    }

    pub fn revenue_at_risk(&self) -> i64 {
        let period = self.now.1..self.now.1 + RISK_HORIZON;
        let lost = self
            .items(None)
            .map(|(_, outlook)| Expectation::of(&outlook, &period).revenue());
        lost.fold(0, i64::saturating_add)
    }

    /// Its capacity over its rate.
    fn days_it_lasts(&self) -> f64 {
        let carried = || {
            self.shelves
                .iter()
                .map(|(shelf, _)| shelf)
                .filter(|shelf| shelf.capacity > 0)
        };
        let per_day: f64 = carried()
            .map(|shelf| self.rates.of(shelf.product_id).per_day)
            .sum();
        carried().map(|shelf| shelf.capacity as f64).sum::<f64>() / per_day
    }

    fn time(&self, hour: Option<Hour>) -> Option<Time> {
        let (now, this_hour) = self.now;
        let hour = hour?;
        if hour <= this_hour {
            return Some(now);
        }
        Some(time_of(hour, self.zone)?.max(now))
    }
}

fn advice_on(outlook: &Outlook, cabinet_lasts: f64) -> Option<Advice> {
    let lasts = outlook.shelf.capacity as f64 / outlook.rate.per_day;
    let is_too_small = lasts < FEWEST_DAYS || lasts < FEW_DAYS.min(cabinet_lasts / 4.0);
    // More room does not help fresh food that would spoil in it.
    let would_be_filled =
        || outlook.suggested_fill_to(&(outlook.now..outlook.now + WEEK)) == outlook.shelf.capacity;
    if outlook.rate.evidence.unsold_days >= UNSOLD_DAYS {
        Some(Advice::NotSelling)
    } else if is_too_small && !outlook.rate.rests_on_little_data() && would_be_filled() {
        Some(Advice::TooSmall)
    } else {
        None
    }
}
