//! A stocktake. Rows that repeat a cabinet and SKU, one for each slot, add up.

use std::collections::BTreeMap;

use super::headings::*;
use crate::domain::imports::counted_at::CountedAt;
use crate::domain::imports::counts::{CountEntry, CountedItem};
use crate::domain::imports::file::{Origin, check_changes};
use crate::domain::imports::report::ImportReport;
use crate::domain::limits::{MOVEMENT_LINES, QUANTITY as MOST_UNITS};
use crate::domain::scalar::Quantity;
use crate::domain::{Ident, Result};
use crate::sheets::check;
use crate::sheets::read::Kind;
use crate::sheets::read::field::{Field, Form, Stranger};
use crate::sheets::read::row::Row;

const FORM: Form = Form {
    fields: &[CABINET, SKU, QUANTITY, COUNTED_AT, ROW_CHECK],
    check: &check::STOCK,
    empty_resets: false,
    strangers: &[
        Stranger {
            has: &[Field::telltale("kind"), Field::telltale("occurred_at")],
            is: "a ledger",
            at_stake: "quantity",
        },
        Stranger { has: &[Field::telltale("revenue")], is: "a sales report", at_stake: "quantity" },
        Stranger { has: &[Field::telltale("slots"), Field::telltale("pick")], is: "a pick list", at_stake: "quantity" },
        Stranger {
            has: &[Field::telltale("cabinet_name"), Field::telltale("name"), Field::telltale("expires_on")],
            is: "the list of what expires, which is only a part of the stock",
            at_stake: "quantity",
        },
    ],
};

#[derive(Default)]
pub struct Counts {
    cabinets: BTreeMap<Ident, BTreeMap<Ident, Tally>>,
}

#[derive(Default)]
struct Tally {
    origin: Origin,
    total: i64,
    counted_at: Option<CountedAt>,
    /// Its rows may then be a count and a recount, and not two slots.
    has_two_times: bool,
}

impl Kind for Counts {
    type Content = Vec<CountEntry>;

    fn form(&self) -> &'static Form {
        &FORM
    }

    fn add(&mut self, row: &mut Row) {
        let cabinet = row.text("cabinet");
        let sku = row.text("sku");
        row.identify(&[&cabinet, &sku]);
        let quantity = row.given::<Quantity>("quantity", Row::whole).value(false);
        let counted_at = row.time("counted_at");
        let (Some(cabinet), Some(sku), Some(quantity), true) = (cabinet, sku, quantity, row.is_good()) else { return };
        let counted = self.cabinets.entry(cabinet).or_default();
        if counted.len() == MOVEMENT_LINES && !counted.contains_key(&sku) {
            return row.refuse("sku", &format!("the limit is {MOVEMENT_LINES} products in one cabinet's count"));
        }
        let tally = counted.entry(sku).or_default();
        if tally.total + quantity.0 > MOST_UNITS {
            return row
                .refuse("quantity", &format!("adds up, with the rows before, to over the limit of {MOST_UNITS}"));
        }
        let is_first = tally.origin.rows.is_empty();
        // An export has one row for an item, so a second is an edit even if it is a copy.
        tally.origin.add(row.number(), row.is_unedited() && is_first);
        tally.total += quantity.0;
        tally.has_two_times |= !is_first && tally.counted_at != counted_at;
        tally.counted_at = counted_at;
    }

    fn finish(self, report: &mut ImportReport) -> Result<Self::Content> {
        check_changes(self.cabinets.len(), "cabinets")?;
        let entries = self.cabinets.into_iter().map(|(code, counted)| {
            let items = counted.into_iter().filter_map(|(sku, tally)| item(sku, tally, report)).collect();
            CountEntry { code, items }
        });
        Ok(entries.collect())
    }
}

fn item(
    sku: Ident,
    Tally { origin, total, counted_at, has_two_times }: Tally,
    report: &mut ImportReport,
) -> Option<CountedItem> {
    if has_two_times {
        let cause = format!("{} count {sku} at different times; give them one time, or keep the last", origin.listed());
        report.reject(&origin.rows, "counted_at", &cause);
        return None;
    }
    Some(CountedItem { origin, sku, quantity: total, counted_at })
}
