//! A stocktake. Rows that repeat a cabinet and SKU, one for each slot, add up.

use std::collections::BTreeMap;

use super::Sheet;
use super::columns::Field;
use super::row::Row;
use crate::domain::import::{CountEntry, FromRows, ImportReport, RowNumber, check_changes};
use crate::domain::limits::{MOVEMENT_LINES, QUANTITY};
use crate::domain::movement::NewLine;
use crate::domain::scalar::Quantity;
use crate::domain::{Ident, Result};

#[derive(Default)]
pub struct Counts(BTreeMap<Ident, BTreeMap<Ident, (Vec<RowNumber>, i64)>>);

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
        let (cabinet, sku, quantity) = (row.text("cabinet"), row.text("sku"), row.whole::<Quantity>("quantity"));
        let (Some(cabinet), Some(sku), Some(Quantity(quantity))) = (cabinet, sku, quantity) else { return };
        let counted = self.0.entry(cabinet).or_default();
        if counted.len() == MOVEMENT_LINES && !counted.contains_key(&sku) {
            return row.refuse("sku", format!("the limit is {MOVEMENT_LINES} products in one cabinet's count"));
        }
        let (rows, total) = counted.entry(sku).or_default();
        if *total + quantity > QUANTITY {
            return row.refuse("quantity", format!("adds up, with the rows before, to over the limit of {QUANTITY}"));
        }
        rows.push(row.number());
        *total += quantity;
    }

    fn finish(self, _: &mut ImportReport) -> Result<Vec<CountEntry>> {
        check_changes(self.0.len(), "cabinets")?;
        let line =
            |(sku, (rows, total))| FromRows { rows, value: NewLine { sku, quantity: Quantity(total), price: None } };
        let entries = self.0.into_iter().map(|(code, counted)| CountEntry {
            code,
            name: None,
            items: counted.into_iter().map(line).collect(),
        });
        Ok(entries.collect())
    }
}
