//! A stocktake. Rows that repeat a cabinet and SKU, one for each slot, add up.

use std::collections::BTreeMap;

use super::Sheet;
use super::columns::Field;
use super::row::Row;
use crate::domain::imports::file::{CountEntry, FromRows, ImportReport, RowNumber, check_changes};
use crate::domain::ledger::new_movement::NewLine;
use crate::domain::limits::{MOVEMENT_LINES, QUANTITY};
use crate::domain::scalar::Quantity;
use crate::domain::{Ident, Result};

#[derive(Default)]
pub struct Counts(BTreeMap<Ident, BTreeMap<Ident, Tally>>);

#[derive(Default)]
struct Tally {
    rows: Vec<RowNumber>,
    total: i64,
    /// The rest would pass for the whole quantity.
    bad_row: Option<RowNumber>,
}

impl Sheet for Counts {
    type Entry = CountEntry;
    const FIELDS: &'static [Field] = &[
        Field::CABINET,
        Field::SKU,
        Field::required(
            "quantity",
            "qty|count|counted|数量|盘点数量|实盘数量|數量/stock|in stock|on hand|current stock|units|库存|库存数量|当前库存|庫存",
        ),
    ];

    fn add(&mut self, row: &mut Row) {
        let cabinet = row.text("cabinet");
        let sku = row.text("sku");
        let quantity = row.whole::<Quantity>("quantity");
        let (Some(cabinet), Some(sku)) = (cabinet, sku) else { return };
        let counted = self.0.entry(cabinet).or_default();
        if counted.len() == MOVEMENT_LINES && !counted.contains_key(&sku) {
            return row.refuse("sku", format!("the limit is {MOVEMENT_LINES} products in one cabinet's count"));
        }
        let tally = counted.entry(sku).or_default();
        let quantity = quantity.map_or(0, |quantity| quantity.0);
        if tally.total + quantity > QUANTITY {
            row.refuse("quantity", format!("adds up, with the rows before, to over the limit of {QUANTITY}"));
        }
        if row.is_good() {
            tally.rows.push(row.number());
            tally.total += quantity;
        } else {
            tally.bad_row = Some(row.number());
        }
    }

    fn finish(self, report: &mut ImportReport) -> Result<Vec<CountEntry>> {
        check_changes(self.0.len(), "cabinets")?;
        let entries = self.0.into_iter().map(|(code, counted)| {
            let items = counted.into_iter().filter_map(|(sku, tally)| line(sku, tally, report)).collect();
            CountEntry { code, name: None, items }
        });
        Ok(entries.collect())
    }
}

fn line(sku: Ident, Tally { rows, total, bad_row }: Tally, report: &mut ImportReport) -> Option<FromRows<NewLine>> {
    if let Some(bad_row) = bad_row {
        report.reject(&rows, "quantity", &format!("is only part of the count of {sku}, whose row {bad_row} is bad"));
        return None;
    }
    Some(FromRows { rows, value: NewLine::new(sku, Quantity(total)) })
}
