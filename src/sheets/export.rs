//! Domain rows as CSV for spreadsheets. Products, assortments and stock use the headings that imports read.

use csv::{Terminator, Writer, WriterBuilder};

use super::guard::guarded;
use crate::domain::catalogue::product::Product;
use crate::domain::currency::major_units;
use crate::domain::ledger::movement::Movement;
use crate::domain::reports::stock::{Level, Pick, Place, StockedItem};
use crate::domain::{Error, Result};

/// Without it, Excel takes UTF-8 for the local code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// One kind of export.
pub struct Format<T> {
    headings: &'static str,
    rows: fn(T) -> Vec<Vec<Cell>>,
}

enum Cell {
    Text(String),
    Number(i64),
    Money(i64),
    Empty,
}
use Cell::{Empty, Money, Number, Text};

impl<T> Format<T> {
    pub fn header(&self) -> Vec<u8> {
        format!("{BYTE_ORDER_MARK}{}\r\n", self.headings).into()
    }

    pub fn encode(&self, items: Vec<T>, decimals: u32) -> Result<Vec<u8>> {
        // Naming `;` as the comment mark gets it quoted. Spreadsheets split on it too, and `a;=1+1` would be a formula.
        let mut csv: Writer<_> =
            WriterBuilder::new().terminator(Terminator::CRLF).comment(Some(b';')).from_writer(vec![]);
        for row in items.into_iter().flat_map(self.rows) {
            let cells = row.into_iter().map(|cell| match cell {
                Text(text) => guarded(&text).into_owned(),
                Number(number) => number.to_string(),
                Money(minor) => major_units(minor, decimals),
                Empty => String::new(),
            });
            csv.write_record(cells).map_err(Error::internal)?;
        }
        csv.into_inner().map_err(Error::internal)
    }
}

fn text(value: impl ToString) -> Cell {
    Text(value.to_string())
}

fn or_empty<T>(value: Option<T>, cell: impl FnOnce(T) -> Cell) -> Cell {
    value.map_or(Empty, cell)
}

fn placed(place: &Place, more: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    [&place.cabinet, &place.cabinet_name, &place.sku, &place.name].map(text).into_iter().chain(more).collect()
}

pub const PRODUCTS: Format<Product> = Format {
    headings: "sku,name,price,barcode,category,image_url",
    rows: |Product { sku, name, price, barcode, category, image_url }| {
        let optional = [barcode.map(|it| it.0), category.map(|it| it.0), image_url.map(|it| it.0)];
        vec![
            [text(sku), Text(name.0), Money(price.0)]
                .into_iter()
                .chain(optional.map(|it| or_empty(it, Text)))
                .collect(),
        ]
    },
};

pub const ASSORTMENTS: Format<StockedItem> = Format {
    headings: "cabinet,cabinet_name,sku,name,slot,capacity,low_at,price",
    rows: |item| {
        let row = |slot, capacity| {
            placed(
                &item.place,
                [slot, Number(capacity), or_empty(item.low_at, Number), or_empty(item.price_override, Money)],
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
    rows: |item| vec![placed(&item.place, [item.balance.max(0), item.capacity, item.balance].map(Number))],
};

pub const PICKS_BY_CABINET: Format<Pick> =
    Format { headings: "cabinet,cabinet_name,sku,name,slots,quantity,capacity,pick", rows: pick };
pub const PICKS_BY_PRODUCT: Format<Pick> = Format { headings: "sku,name,cabinets,pick", rows: pick };

fn pick(pick: Pick) -> Vec<Vec<Cell>> {
    vec![match pick {
        Pick::ForCabinet(Level { place, slots, quantity, capacity, pick, .. }) => {
            placed(&place, [Text(slots.join(" ")), Number(quantity), Number(capacity), Number(pick)])
        }
        Pick::ForVan(total) => vec![Text(total.sku), Text(total.name), Number(total.cabinets), Number(total.pick)],
    }]
}

/// A row for each line, or one with no SKU for a movement that has none.
pub const MOVEMENTS: Format<(String, Movement)> = Format {
    headings: "cabinet,id,kind,occurred_at,sku,quantity,price,balance,applied,\
               voids,voided_by,opening,received_at,reported_at,clock_suspect,recorded_by,recorded_by_name",
    rows: |(cabinet, it)| {
        let lines = it.lines.iter().map(|line| {
            [
                text(&line.sku),
                Number(line.quantity),
                or_empty(line.price, Money),
                Number(line.balance),
                text(line.applied),
            ]
        });
        let row = |line| {
            let what = [text(&cabinet), text(&it.id), text(it.kind.name()), text(it.occurred_at)];
            let links = [&it.voids, &it.voided_by, &it.opening].map(|id| or_empty(id.as_ref(), text));
            let when = [text(it.received_at), or_empty(it.reported_at, text), text(it.clock_suspect)];
            let who = [Number(it.recorded_by.id), or_empty(it.recorded_by.name.as_ref(), text)];
            what.into_iter().chain(line).chain(links).chain(when).chain(who).collect()
        };
        lines.chain(it.lines.is_empty().then_some([const { Empty }; 5])).map(row).collect()
    },
};
