//! One row's cells as typed values. A cell that cannot be read goes into the report, and makes the row bad.

use serde::Serialize;

use super::columns::Columns;
use super::commas::Commas;
use super::number::Notation;
use super::table::Record;
use crate::domain::Ident;
use crate::domain::catalogue::group::Tags;
use crate::domain::currency::Currency;
use crate::domain::imports::counted_at::CountedAt;
use crate::domain::imports::given::Given;
use crate::domain::imports::lookalikes::KEPT_DIGITS;
use crate::domain::imports::options::{DecimalMark, ImportOptions};
use crate::domain::imports::report::{ImportReport, RowNumber};
use crate::domain::imports::shortfalls::Shortfalls;
use crate::domain::scalar::{Barcode, Name, Price};
use crate::domain::search::is_invisible;
use crate::sheets::check::{self, RowHasher};
use crate::sheets::guard::{LOST_DIGITS, damage, is_null, may_be_null, unguarded};
use crate::sheets::tags;
use crate::sheets::workbook::Value;

type Field = &'static str;

const DITTO_MARKS: [&str; 7] = ["〃", "\"", "''", "”", "„", "-\"-", "同上"];
const BECAME_A_DATE: &str = "a spreadsheet turned this into a date; format the column as text, and enter it again";

/// What holds for all the rows of a file.
pub struct Reader<'a> {
    pub columns: &'a Columns<'a>,
    options: &'a ImportOptions,
    commas: Commas,
    /// For text, and for what a workbook holds as numbers.
    typed: Notation,
    computed: Notation,
}

impl<'a> Reader<'a> {
    pub fn new(columns: &'a Columns, options: &'a ImportOptions, currency: &Currency) -> Self {
        let [typed, computed] = [options.decimal, Some(DecimalMark::Point)].map(|mark| Notation::new(currency, mark));
        Self { columns, options, commas: Commas::new(columns, currency.decimals() > 0), typed, computed }
    }

    /// The notation that a cell is in, and its text.
    fn number<'v>(&self, value: Value<'v>) -> Result<(&Notation, &'v str), String> {
        match value {
            Value::Text(text) => Ok((&self.typed, text)),
            Value::Number(text) => Ok((&self.computed, text)),
            Value::Date(_) => Err("is a date; a spreadsheet makes one of a number with the wrong decimal mark".into()),
        }
    }
}

pub struct Row<'a> {
    record: &'a Record<'a>,
    reader: &'a Reader<'a>,
    report: &'a mut ImportReport,
    /// Its `row_check`, once `identify` has found one.
    check: Option<(&'a str, RowHasher)>,
    /// Some field matches the check, and so the row is no copy with other codes.
    is_exported: bool,
    is_edited: bool,
    emptied: Vec<Field>,
    is_good: bool,
    is_shifted: bool,
}

impl<'a> Row<'a> {
    pub fn new(record: &'a Record, reader: &'a Reader, report: &'a mut ImportReport) -> Self {
        let is_shifted = reader.commas.has_shifted(record);
        if is_shifted {
            let cause = "has more cells than the header; a value that holds the separator needs quotes around it";
            report.note_error(record.row, None, cause);
        } else if let Some(suspicion) = reader.commas.suspicion(record) {
            report.warn(record.row, suspicion);
        }
        Self {
            record,
            reader,
            report,
            check: None,
            is_exported: false,
            is_edited: false,
            emptied: Vec::new(),
            is_good: !is_shifted,
            is_shifted,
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

    pub fn is_exported(&self) -> bool {
        self.is_exported && self.reader.options.is_only_edited()
    }

    pub fn warn(&mut self, detail: &str) {
        self.report.warn(self.record.row, detail);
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
        let check = self.reader.columns.of(check::HEADING).map_or("", |column| self.record.text(column));
        if self.reader.columns.form.check.is_well_formed(check) {
            self.check = Some((check, RowHasher::new(codes)));
        } else if !check.is_empty() && self.reader.options.is_only_edited() {
            self.refuse(
                check::HEADING,
                "has been changed, or is of another kind of export; empty it to import the row",
            );
        }
    }

    /// Reads a field, and holds it against the `row_check`.
    pub fn given<T: Serialize>(&mut self, field: Field, read: impl FnOnce(&mut Self, Field) -> Option<T>) -> Given<T> {
        let value = read(self, field);
        let Reader { columns, options, .. } = self.reader;
        let is_as_exported = self.check.as_ref().and_then(|(check, hasher)| match columns.of(field) {
            Some(_) => columns.form.check.matches(check, hasher, field, &value),
            None => Some(true),
        });
        self.is_edited |= is_as_exported == Some(false);
        self.is_exported |=
            is_as_exported == Some(true) && columns.of(field).is_some() && field != check::OF_THE_CABINET;
        match (is_as_exported.filter(|_| options.is_only_edited()), value) {
            (Some(true), value) => Given::Unedited(value),
            (_, Some(value)) => Given::Value(value),
            (Some(false), None) => {
                self.emptied.push(field);
                Given::Emptied
            }
            (None, None) => Given::Nothing,
        }
    }

    /// Whoever empties a cell of an export means to take the value away.
    pub fn warn_of_emptied_cells(&mut self) {
        for &field in self.emptied.iter().filter(|_| self.is_exported && !self.reader.columns.form.empty_resets) {
            let detail = || format!("the {field} is empty, which leaves the stored one as it is");
            self.report.warn_once(self.record.row, (field, "emptied"), detail);
        }
    }

    pub fn text<T: TryFrom<String, Error = String>>(&mut self, field: Field) -> Option<T> {
        self.words(field, |text| T::try_from(text.to_owned()))
    }

    /// A name that was wrapped in its cell reads as one plain line.
    pub fn name(&mut self, field: Field) -> Option<Name> {
        self.words(field, |text| Name::try_from(text.replace(['\n', '\t'], " ")))
    }

    /// No barcode is called `N/A`, unless it was exported so.
    pub fn given_barcode(&mut self, field: Field) -> Given<Barcode> {
        let read = |row: &mut Self, field| {
            row.read(field, |value| Barcode::try_from(as_text(value)?.replace(is_invisible, "")))
        };
        let cell = self.reader.columns.of(field).map_or("", |column| self.record.text(column));
        match self.given(field, read) {
            Given::Value(_) if may_be_null(cell) || cell.bytes().all(|digit| digit == b'0') => {
                self.note_null(field, cell);
                Given::Nothing
            }
            given => given,
        }
    }

    pub fn tags(&mut self, field: Field) -> Option<Tags> {
        self.words(field, tags::parsed).filter(|tags| !tags.0.is_empty())
    }

    pub fn whole<T: TryFrom<i64, Error = String>>(&mut self, field: Field) -> Option<T> {
        let reader = self.reader;
        self.read(field, |value| reader.number(value).and_then(|(notation, text)| T::try_from(notation.whole(text)?)))
    }

    pub fn price(&mut self, field: Field) -> Option<Price> {
        let reader = self.reader;
        self.read(field, |value| {
            let (notation, text) = reader.number(value)?;
            Price::try_from(notation.price(text)?).map_err(|range| range + " minor units")
        })
    }

    pub fn time(&mut self, field: Field) -> Option<CountedAt> {
        self.read(field, |value| CountedAt::try_from(value.shown().to_owned()))
    }

    fn words<T>(&mut self, field: Field, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let value = self.read(field, |value| parse(as_text(value)?))?;
        let cell = self.record.text(self.reader.columns.of(field)?);
        if may_be_null(cell) {
            let detail = || format!("`{cell}` is stored as the {field}. For none, leave the cell empty");
            self.report.warn_once(self.record.row, (field, "may be null"), detail);
        }
        Some(value)
    }

    /// None if the cell is empty, absent or bad.
    fn read<T>(&mut self, field: Field, parse: impl FnOnce(Value) -> Result<T, String>) -> Option<T> {
        let columns = self.reader.columns;
        let value = self.record.value(columns.of(field)?);
        let cell = value.shown();
        let text = unguarded(cell);
        if text.is_empty() || is_null(cell) {
            if columns.requires(field) {
                let null = if text.is_empty() { String::new() } else { format!(": `{cell}` stands for nothing") };
                self.refuse(field, &format!("is empty{null}"));
            } else if !text.is_empty() {
                self.note_null(field, cell);
            }
            return None;
        }
        let value = if let Value::Text(_) = value { Value::Text(text) } else { value };
        let parsed = damage(cell).map_or_else(|| parse(value), |damage| Err(damage.into()));
        parsed.map_err(|cause| self.refuse(field, &format!("`{text:.40}`: {cause}"))).ok()
    }

    fn note_null(&mut self, field: Field, word: &str) {
        let detail = || format!("`{word}` is read as no {field}, here and in any later row");
        self.report.warn_once(self.record.row, (field, "null"), detail);
    }

    /// Notes each item that this bad row may be a part of.
    pub fn note_shortfalls(&self, previous: Option<&Record>, shortfalls: &mut Shortfalls) {
        let Reader { columns, options, .. } = self.reader;
        let owners = Vec::from_iter(["cabinet", "tag"].into_iter().filter_map(|field| columns.of(field)));
        let Some(sku_column) = columns.of("sku").filter(|_| !owners.is_empty()) else { return };
        let item = |record: &Record, [owner_shift, sku_shift]: [isize; 2]| {
            let owner = owners.iter().find_map(|&column| code_at(record, column, owner_shift));
            (owner, code_at(record, sku_column, sku_shift))
        };
        // Cells that are spare, or missing, may lie before either code.
        let spare =
            self.record.line.map_or(0, |_| self.record.cells.len() as isize - columns.header.cells.len() as isize);
        for shifts in [[0, 0], [0, spare], [spare, 0], [spare, spare]] {
            let (owner, sku) = match item(self.record, shifts) {
                // Empty cells may stand for those above.
                (None, None) => previous.map(|previous| item(previous, [0, 0])).unwrap_or_default(),
                item => item,
            };
            // Unless rows may be skipped, doubts about many would only hide the one that is bad.
            if options.skip_invalid || (owner.is_some() && sku.is_some()) {
                shortfalls.note(owner.as_ref().map(Ident::as_str), sku.as_ref().map(Ident::as_str), self.record.row);
            }
        }
    }
}

fn code_at(record: &Record, column: usize, shift: isize) -> Option<Ident> {
    let cell = as_text(record.value(column.checked_add_signed(shift)?)).ok()?;
    Ident::parse(unguarded(cell)).ok().filter(|_| damage(cell).is_none() && !is_null(cell))
}

fn as_text(value: Value<'_>) -> Result<&str, String> {
    match value {
        Value::Number(digits) if digits.len() > KEPT_DIGITS => Err(LOST_DIGITS.into()),
        Value::Date(_) => Err(BECAME_A_DATE.into()),
        Value::Text(mark) if DITTO_MARKS.contains(&mark) => Err("stands for the cell above; write that out".into()),
        Value::Text(text) | Value::Number(text) => Ok(text),
    }
}
