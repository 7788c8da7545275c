//! One row of a file, and what its `row_check` says of its cells. A cell that cannot be read goes
//! into the report, and makes the row bad.

mod reader;
mod shortfalls;
mod values;

pub use reader::RowReader;
use serde::Serialize;

use super::quotes;
use super::table::Record;
use crate::domain::Ident;
use crate::domain::imports::given::Given;
use crate::domain::imports::report::{ImportReport, RowNumber};
use crate::domain::imports::row_check::{self, RowHasher};

type Field = &'static str;

pub struct Row<'a> {
    record: &'a Record<'a>,
    reader: &'a RowReader<'a>,
    report: &'a mut ImportReport,
    /// Its `row_check`, once `identify` has found one.
    check: Option<(&'a str, RowHasher)>,
    /// Some field matches the check, and so the row is no copy with other codes.
    is_exported: bool,
    is_edited: bool,
    garbled_columns: Vec<usize>,
    is_good: bool,
    is_shifted: bool,
    /// It has the label of a total, which may also be the code of a product.
    pub may_be_totals: bool,
}

impl<'a> Row<'a> {
    pub fn new(record: &'a Record, reader: &'a RowReader, report: &'a mut ImportReport) -> Self {
        let shift = reader.shifts.flaw(record);
        if let Some(cause) = &shift {
            report.note_error(record.row, None, cause);
        }
        let is_shifted = shift.is_some();
        // An export quotes only what it must, so its other quotes are a part of the text.
        let has_a_check = reader
            .columns
            .of(row_check::HEADING)
            .is_some_and(|column| !record.text(column).is_empty());
        let garbled_columns = if has_a_check {
            Vec::new()
        } else {
            quotes::garbled_columns(record, reader.columns.delimiter)
        };
        Self {
            record,
            reader,
            report,
            check: None,
            is_exported: false,
            is_edited: false,
            garbled_columns,
            is_good: !is_shifted,
            is_shifted,
            may_be_totals: false,
        }
    }

    pub fn number(&self) -> RowNumber {
        self.record.row
    }

    pub fn is_good(&self) -> bool {
        self.is_good
    }

    /// Whether all that has been `given` is as it was exported.
    pub fn is_unedited(&self) -> bool {
        self.check.is_some() && !self.is_edited
    }

    /// Its `row_check`, if only edits count.
    pub fn check(&self) -> Option<&'a str> {
        let (check, _) = self.check.as_ref()?;
        self.reader.options.is_only_edited().then_some(check)
    }

    /// Its `row_check`, if the row also has the codes that it was exported with.
    pub fn exported_check(&self) -> Option<&'a str> {
        if self.is_exported { self.check() } else { None }
    }

    /// All that it holds, to tell whether another row is the same. A row number in front is left out.
    pub fn cells(&self) -> Vec<&str> {
        let is_first_read = self.reader.columns.fields().any(|(_, column)| column == 0);
        let is_numbered = !is_first_read && self.record.text(0).parse::<u32>().is_ok();
        self.record.texts().skip(usize::from(is_numbered)).collect()
    }

    /// As it stands. None if the field has no column.
    pub fn cell(&self, field: Field) -> Option<&'a str> {
        Some(self.record.text(self.reader.columns.of(field)?))
    }

    /// The cell under a heading that is no field.
    pub fn unread_cell(&self, heading: &str) -> Option<&'a str> {
        let column = self
            .reader
            .columns
            .headings
            .iter()
            .position(|other| other.written == heading)?;
        Some(self.record.text(column))
    }

    pub fn refuse(&mut self, field: Field, cause: &str) {
        self.is_good = false;
        // In a shifted row, the cell may not be that field's at all.
        if !self.is_shifted {
            self.report.note_error(self.record.row, Some(field), cause);
        }
    }

    /// Readies the row's `row_check`, for `given`. The codes are in that check's order.
    pub fn identify(&mut self, codes: &[&Option<Ident>]) {
        let check = self
            .reader
            .columns
            .of(row_check::HEADING)
            .map_or("", |column| self.record.text(column));
        if self
            .reader
            .columns
            .form
            .check
            .is_some_and(|kind| kind.is_well_formed(check))
        {
            self.check = Some((check, RowHasher::new(codes)));
        } else if !check.is_empty() && self.reader.options.is_only_edited() {
            self.refuse(
                row_check::HEADING,
                "has been changed, or is of another kind of export; empty it to import the row",
            );
        }
    }

    /// Reads a field, and holds it against the `row_check`.
    pub fn given<T: Serialize>(
        &mut self,
        field: Field,
        read: impl FnOnce(&mut Self, Field) -> Option<T>,
    ) -> Given<T> {
        let value = read(self, field);
        let RowReader {
            columns, options, ..
        } = self.reader;
        let matches = self
            .check
            .as_ref()
            .and_then(|(check, hasher)| columns.form.check?.matches(check, hasher, field, &value));
        self.is_exported |= matches == Some(true) && field != row_check::OF_THE_CABINET;
        // A column that has been deleted is no edit.
        let is_as_exported = matches.map(|matches| matches || columns.of(field).is_none());
        self.is_edited |= is_as_exported == Some(false);
        let is_unedited = if options.is_only_edited() {
            is_as_exported
        } else {
            None
        };
        match (is_unedited, value) {
            (Some(true), value) => Given::Unedited(value),
            (_, Some(value)) => Given::Value(value),
            (Some(false), None) => Given::Emptied,
            (None, None) => Given::Nothing,
        }
    }

    /// For a field that may have no value, once all are `given`. In a copy of a row with other
    /// codes no cell matches the check, so its empty cells have not been emptied.
    pub fn optional<T>(&self, given: Given<T>) -> Given<T> {
        match given {
            Given::Emptied if !self.is_exported => Given::Nothing,
            given => given,
        }
    }

    /// Like `optional`, for a field whose value cannot be taken away.
    pub fn needed<T>(&mut self, field: Field, given: Given<T>) -> Given<T> {
        let given = self.optional(given);
        if self.is_good && matches!(given, Given::Emptied) {
            self.refuse(field, "has been emptied, but it cannot be without a value");
        }
        given
    }
}
