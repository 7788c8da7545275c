//! Each export's columns. Those with a check import back, and use the headings that imports read. New columns go last.

use super::Cell::{self, Empty, Money, Number, Text};
use super::{Format, or_empty, text};
use crate::domain::catalogue::cabinet::Cabinet;
use crate::domain::catalogue::product::Product;
use crate::domain::imports::row_check;
use crate::domain::ledger::movement::{Line, Movement};
use crate::domain::reports::books::{LossGrouping, Losses, Subject, Valuation, ValuationGrouping};
use crate::domain::reports::sales::{Sales, SalesGrouping};
use crate::domain::reports::stock::{Expiring, Level, Pick, PickGrouping, Place, StockedItem};

fn placed(place: &Place, more: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    [&place.cabinet, &place.cabinet_name, &place.sku, &place.name].map(text).into_iter().chain(more).collect()
}

pub const PRODUCTS: Format<Product> = Format {
    headings: "sku,name,price,barcode,category,image_url,shelf_life_days,unit_cost",
    check: Some(&row_check::PRODUCTS),
    rows: |it| {
        vec![vec![
            text(it.sku),
            Text(it.name.0),
            Money(it.price.0),
            or_empty(it.barcode, |it| Text(it.0)),
            or_empty(it.category, |it| Text(it.0)),
            or_empty(it.image_url, |it| Text(it.0)),
            or_empty(it.shelf_life_days, |it| Number(it.0)),
            or_empty(it.unit_cost, |it| Money(it.0)),
        ]]
    },
};

pub const CABINETS: Format<Cabinet> = Format {
    headings: "cabinet,name,location,tags",
    check: Some(&row_check::CABINETS),
    rows: |it| {
        let tags = if it.tags.0.is_empty() { Empty } else { Cell::Tags(it.tags) };
        vec![vec![Text(it.code), Text(it.name), or_empty(it.location, Text), tags]]
    },
};

pub const ASSORTMENTS: Format<StockedItem> = Format {
    headings: "cabinet,cabinet_name,sku,name,slot,capacity,low_at,price,fill_to",
    check: Some(&row_check::ASSORTMENTS),
    rows: |item| {
        let row = |slot, capacity| {
            placed(
                &item.place,
                [
                    slot,
                    Number(capacity),
                    or_empty(item.low_at, Number),
                    or_empty(item.price_override, Money),
                    or_empty(item.fill_to, Number),
                ],
            )
        };
        if item.slots.is_empty() {
            return vec![row(Empty, item.capacity)];
        }
        item.slots.iter().map(|slot| row(text(&slot.slot), slot.capacity.0)).collect()
    },
};

pub const STOCK: Format<StockedItem> = Format {
    headings: "cabinet,cabinet_name,sku,name,quantity,capacity,balance",
    check: Some(&row_check::STOCK),
    rows: |item| vec![placed(&item.place, [item.balance.max(0), item.capacity, item.balance].map(Number))],
};

pub fn picks(grouping: Option<PickGrouping>) -> Format<Pick> {
    let headings = match grouping {
        Some(PickGrouping::Product) => "sku,name,cabinets,pick,pull",
        _ => "cabinet,cabinet_name,sku,name,slots,quantity,capacity,pick,pull,fill_to",
    };
    let rows = |pick| match pick {
        Pick::ForCabinet(Level { place, slots, quantity, capacity, pick, pull, fill_to, .. }) => {
            let figures = [quantity, capacity, pick, pull, fill_to].map(Number);
            vec![placed(&place, [Text(slots.join(" "))].into_iter().chain(figures))]
        }
        Pick::ForVan(it) => {
            vec![vec![Text(it.sku), Text(it.name), Number(it.cabinets), Number(it.pick), Number(it.pull)]]
        }
    };
    Format { headings, check: None, rows }
}

pub const EXPIRING: Format<Expiring> = Format {
    headings: "cabinet,cabinet_name,sku,name,expires_on,quantity",
    check: None,
    rows: |it| vec![placed(&it.place, [Cell::Day(it.expires_on), Number(it.quantity)])],
};

pub fn sales(grouping: Option<SalesGrouping>) -> Format<Sales> {
    let headings = match grouping {
        None | Some(SalesGrouping::Day) => "day,units,revenue",
        Some(SalesGrouping::Product) => "sku,name,units,revenue",
        Some(SalesGrouping::Cabinet) => "cabinet,name,units,revenue",
    };
    let rows = |it: Sales| {
        let names = [it.sku, it.cabinet, it.name].into_iter().flatten().map(Text);
        let subject = it.day.map(Cell::Day).into_iter().chain(names);
        vec![subject.chain([Number(it.units), Money(it.revenue)]).collect()]
    };
    Format { headings, check: None, rows }
}

pub fn losses(grouping: Option<LossGrouping>) -> Format<Losses> {
    let headings = match grouping.unwrap_or_default() {
        LossGrouping::Product => "sku,name,missing,surplus,waste,missing_cost,waste_cost,uncosted",
        LossGrouping::Cabinet => "cabinet,name,missing,surplus,waste,missing_cost,waste_cost,uncosted",
        LossGrouping::Recorder => "recorder,name,missing,surplus,waste,missing_cost,waste_cost,uncosted",
    };
    let rows = |it: Losses| {
        let units = [it.missing, it.surplus, it.waste].map(Number).into_iter();
        vec![about(it.subject, units.chain([Money(it.missing_cost), Money(it.waste_cost), Number(it.uncosted)]))]
    };
    Format { headings, check: None, rows }
}

pub fn valuation(grouping: Option<ValuationGrouping>) -> Format<Valuation> {
    let headings = match grouping.unwrap_or_default() {
        ValuationGrouping::Product => "sku,name,quantity,cost,retail,uncosted",
        ValuationGrouping::Cabinet => "cabinet,name,quantity,cost,retail,uncosted",
    };
    let rows = |it: Valuation| {
        vec![about(it.subject, [Number(it.quantity), Money(it.cost), Money(it.retail), Number(it.uncosted)])]
    };
    Format { headings, check: None, rows }
}

fn about(subject: Subject, figures: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let key = subject.recorder.map_or_else(|| or_empty(subject.code(), text), text);
    [key, or_empty(subject.name, Text)].into_iter().chain(figures).collect()
}

/// A row for each line, or one with no SKU for a movement that has none.
pub const MOVEMENTS: Format<(String, Movement)> = Format {
    headings: "cabinet,id,kind,occurred_at,sku,quantity,price,balance,applied,\
               voids,voided_by,opening,received_at,reported_at,clock_suspect,recorded_by,recorded_by_name,\
               expires_on,expected,visit,note",
    check: None,
    rows: |(cabinet, it)| {
        let row = |line: Option<&Line>| {
            let what = [text(&cabinet), text(&it.id), text(it.kind.name()), Cell::Time(it.occurred_at)];
            let goods = line.map_or([const { Empty }; 5], |line| {
                let price = or_empty(line.price, Money);
                [text(&line.sku), Number(line.quantity), price, Number(line.balance), text(line.applied)]
            });
            let links = [&it.voids, &it.voided_by, &it.opening].map(|id| or_empty(id.as_ref(), text));
            let when = [Cell::Time(it.received_at), or_empty(it.reported_at, Cell::Time), text(it.clock_suspect)];
            let who = [text(it.recorded_by.id), or_empty(it.recorded_by.name.as_ref(), text)];
            let expires_on = or_empty(line.and_then(|line| line.expires_on), Cell::Day);
            let expected = or_empty(line.and_then(|line| line.expected.balance()), Number);
            let more = [expires_on, expected, or_empty(it.visit.as_ref(), text), or_empty(it.note.as_ref(), text)];
            what.into_iter().chain(goods).chain(links).chain(when).chain(who).chain(more).collect()
        };
        it.lines.iter().map(Some).chain(it.lines.is_empty().then_some(None)).map(row).collect()
    },
};
