//! A planogram: a row for each slot, or for each item.

use std::collections::{BTreeMap, HashMap};

use super::Sheet;
use super::columns::Field;
use super::row::{Row, agrees, listed};
use crate::domain::catalogue::assortment::{AssortmentItem, Slot};
use crate::domain::imports::file::{AssortmentEntry, FromRows, ImportReport, RowNumber, check_changes};
use crate::domain::limits::ASSORTMENT_ITEMS;
use crate::domain::scalar::{Capacity, Name, Price, Quantity};
use crate::domain::{Ident, Result};

#[derive(Default)]
pub struct Assortments(BTreeMap<Ident, Vec<Line>>);

struct Line {
    row: RowNumber,
    sku: Ident,
    slot: Option<Ident>,
    capacity: Capacity,
    low_at: Option<Quantity>,
    fill_to: Option<Quantity>,
    price: Option<Price>,
    cabinet_name: Option<Name>,
}

/// A field, and what is wrong with it.
type Flaw = (&'static str, String);

impl Sheet for Assortments {
    type Entry = AssortmentEntry;
    const FIELDS: &'static [Field] = &[
        Field::CABINET,
        Field::SKU,
        Field::required(
            "capacity",
            "max|maximum|max capacity|max quantity|max qty|max stock|容量|货道容量|最大容量|最大库存/par|par level",
        ),
        Field::optional(
            "slot",
            "slot no|slot number|slot id|slot code|selection|coil|spiral|lane|货道|货道号|货道编号/position",
        ),
        Field::optional(
            "low_at",
            "low|low stock|min|minimum|min stock|reorder point|reorder level|threshold|预警值|库存预警|预警库存|最低库存|安全库存",
        ),
        Field::PRICE,
        Field::optional("cabinet_name", "machine name|device name|货柜名称|设备名称|机器名称|售货机名称"),
        Field::literal("fill_to"),
    ];

    fn add(&mut self, row: &mut Row) {
        let cabinet = row.text("cabinet");
        let sku = row.text("sku");
        let capacity = row.whole("capacity");
        let slot = row.text("slot");
        let low_at = row.whole("low_at");
        let fill_to = row.whole("fill_to");
        let price = row.price("price");
        let cabinet_name = row.name("cabinet_name");
        if let (Some(cabinet), Some(sku), Some(capacity), true) = (cabinet, sku, capacity, row.is_good()) {
            let line = Line { row: row.number(), sku, slot, capacity, low_at, fill_to, price, cabinet_name };
            self.0.entry(cabinet).or_default().push(line);
        }
    }

    fn finish(self, report: &mut ImportReport) -> Result<Vec<AssortmentEntry>> {
        check_changes(self.0.len(), "cabinets")?;
        Ok(self.0.into_iter().filter_map(|(code, lines)| cabinet(code, lines, report)).collect())
    }
}

fn cabinet(code: Ident, mut lines: Vec<Line>, report: &mut ImportReport) -> Option<AssortmentEntry> {
    drop_contested_slots(&code, &mut lines, report);
    let mut name = None;
    if let Some(dissenter) = lines.iter().find(|line| !agrees(&mut name, line.cabinet_name.clone())) {
        let cause = format!("row {} gives {code} another name than the rows before it", dissenter.row);
        report.reject(&rows_of(&lines), "cabinet_name", &cause);
        return None;
    }
    lines.sort_by(|a, b| a.sku.cmp(&b.sku));
    let by_sku: Vec<_> = lines.chunk_by(|a, b| a.sku == b.sku).collect();
    if by_sku.len() > ASSORTMENT_ITEMS {
        let cause = format!("{code} is given {} products; the limit is {ASSORTMENT_ITEMS}", by_sku.len());
        report.reject(&rows_of(&lines), "sku", &cause);
        return None;
    }
    let items = by_sku.into_iter().filter_map(|lines| {
        let rows = rows_of(lines);
        let value = item(lines).map_err(|(field, cause)| report.reject(&rows, field, &cause)).ok()?;
        Some(FromRows { rows, value })
    });
    Some(AssortmentEntry { code, name, items: items.collect() })
}

fn drop_contested_slots(code: &Ident, lines: &mut Vec<Line>, report: &mut ImportReport) {
    let mut claims: HashMap<Ident, Vec<RowNumber>> = HashMap::new();
    for (slot, row) in lines.iter().filter_map(|line| Some((line.slot.clone()?, line.row))) {
        claims.entry(slot).or_default().push(row);
    }
    claims.retain(|_, rows| rows.len() > 1);
    for (slot, rows) in &claims {
        report.reject(rows, "slot", &format!("{} all fill slot {slot} of {code}; a slot has one row", listed(rows)));
    }
    lines.retain(|line| line.slot.as_ref().is_none_or(|slot| !claims.contains_key(slot)));
}

/// `lines` share one SKU.
fn item(lines: &[Line]) -> Result<AssortmentItem, Flaw> {
    let sku = lines[0].sku.clone();
    let disagree = |field, what| Err((field, format!("{} disagree about {what} {sku}", listed(&rows_of(lines)))));
    let mut price = None;
    let mut low_at = None;
    let mut fill_to = None;
    if !lines.iter().all(|line| agrees(&mut price, line.price)) {
        return disagree("price", "the price of");
    }
    if !lines.iter().all(|line| agrees(&mut low_at, line.low_at)) {
        return disagree("low_at", "the low_at of");
    }
    if !lines.iter().all(|line| agrees(&mut fill_to, line.fill_to)) {
        return disagree("fill_to", "the fill_to of");
    }
    let slots = lines.iter().filter_map(|line| Some(Slot { slot: line.slot.clone()?, capacity: line.capacity }));
    let mut slots: Vec<_> = slots.collect();
    // A list starts with room for four, which over half a million rows matters.
    slots.shrink_to_fit();
    if !slots.is_empty() && slots.len() < lines.len() {
        return disagree("slot", "whether there are slots for");
    }
    let capacity = Some(Capacity(lines.iter().map(|line| line.capacity.0).sum()));
    let item = AssortmentItem { sku, capacity, low_at, fill_to, price, slots: Some(slots) };
    item.validate().map_err(|(field, cause)| (if field == "slots" { "slot" } else { field }, cause))?;
    Ok(item)
}

fn rows_of(lines: &[Line]) -> Vec<RowNumber> {
    lines.iter().map(|line| line.row).collect()
}
