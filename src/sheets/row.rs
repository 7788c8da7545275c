//! One row's cells as typed values. A cell that cannot be read goes into the report, and makes the row bad.

use super::columns::Layout;
use super::guard::{damage, unguarded};
use super::number::Notation;
use super::table::Record;
use crate::domain::imports::file::{ImportReport, RowNumber};
use crate::domain::scalar::{Name, Price};

const QUOTED_CHARS: usize = 40;

pub struct Row<'a> {
    record: &'a Record,
    layout: &'a Layout,
    notation: &'a Notation,
    report: &'a mut ImportReport,
    is_good: bool,
    is_shifted: bool,
}

impl<'a> Row<'a> {
    pub fn new(record: &'a Record, layout: &'a Layout, notation: &'a Notation, report: &'a mut ImportReport) -> Self {
        let mut row = Self { record, layout, notation, report, is_good: true, is_shifted: false };
        if row.has_spare_cells() {
            let cause = "has more cells than the header; a value that holds the separator needs quotes around it";
            row.note_error(None, cause.into());
            row.is_shifted = true;
        }
        row
    }

    /// Spare cells are harmless if they are empty, unless `3,50` was split in two and pushed an empty one out.
    fn has_spare_cells(&self) -> bool {
        let cells = &self.record.cells;
        let width = self.layout.header.cells.len();
        let after_price = self.layout.column("price").and_then(|price| cells.get(price + 1));
        let is_split_price = self.layout.delimiter == b','
            && after_price.is_some_and(|cents| cents.len() <= 2 && cents.parse::<u8>().is_ok());
        cells.len() > width && (is_split_price || cells.iter().skip(width).any(|cell| !cell.trim().is_empty()))
    }

    pub fn number(&self) -> RowNumber {
        self.record.row
    }

    pub fn is_good(&self) -> bool {
        self.is_good
    }

    pub fn refuse(&mut self, field: &str, cause: String) {
        // In a shifted row, the cell may not be that field's at all.
        if !self.is_shifted {
            self.note_error(Some(field), cause);
        }
    }

    fn note_error(&mut self, field: Option<&str>, cause: String) {
        self.report.skipped += u64::from(std::mem::take(&mut self.is_good));
        self.report.note_error(self.record.row, field, cause);
    }

    pub fn text<T: TryFrom<String, Error = String>>(&mut self, field: &str) -> Option<T> {
        self.read(field, |text| T::try_from(text.to_owned()))
    }

    /// A name that was wrapped in its cell reads as one plain line.
    pub fn name(&mut self, field: &str) -> Option<Name> {
        self.read(field, |text| Name::try_from(text.replace(['\n', '\t'], " ")))
    }

    pub fn whole<T: TryFrom<i64, Error = String>>(&mut self, field: &str) -> Option<T> {
        let notation = self.notation;
        self.read(field, |text| T::try_from(notation.whole(text)?))
    }

    pub fn price(&mut self, field: &str) -> Option<Price> {
        let notation = self.notation;
        self.read(field, |text| Price::try_from(notation.price(text)?).map_err(|range| range + " minor units"))
    }

    /// None if the cell is empty, absent or bad.
    fn read<T>(&mut self, field: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let cell = self.record.cells.get(self.layout.column(field)?).unwrap_or_default().trim();
        let text = unguarded(cell);
        if text.is_empty() {
            if self.layout.requires(field) {
                self.refuse(field, "is empty".into());
            }
            return None;
        }
        let parsed = damage(cell).map_or_else(|| parse(text), |damage| Err(damage.into()));
        let quoted = || text.chars().take(QUOTED_CHARS).collect::<String>();
        parsed.map_err(|cause| self.refuse(field, format!("`{}`: {cause}", quoted()))).ok()
    }
}

/// Fills `held` if it is empty, and says whether it then agrees with what a later row says.
pub fn agrees<T: PartialEq>(held: &mut Option<T>, later: Option<T>) -> bool {
    match (&held, later) {
        (Some(held), Some(later)) => *held == later,
        (None, later) => {
            *held = later;
            true
        }
        (Some(_), None) => true,
    }
}

/// Such as "rows 4, 5".
pub fn listed(rows: &[RowNumber]) -> String {
    let first: Vec<_> = rows.iter().take(5).map(ToString::to_string).collect();
    format!("rows {}{}", first.join(", "), if rows.len() > first.len() { " and more" } else { "" })
}
