//! Domain rows as CSV for spreadsheets.

use csv::{Terminator, Writer, WriterBuilder};

use super::guard::guarded;
use crate::domain::currency::major_units;
use crate::domain::{Error, Result};

/// Without it, Excel takes UTF-8 for the local code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// One kind of export.
pub struct Format<T> {
    pub(super) headings: &'static str,
    pub(super) rows: fn(T) -> Vec<Vec<Cell>>,
}

pub(super) enum Cell {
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

pub(super) fn text(value: impl ToString) -> Cell {
    Text(value.to_string())
}

pub(super) fn or_empty<T>(value: Option<T>, cell: impl FnOnce(T) -> Cell) -> Cell {
    value.map_or(Empty, cell)
}
