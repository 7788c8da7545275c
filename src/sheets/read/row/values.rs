//! A row's cells as typed values.

use super::{Field, Row};
use crate::domain::calendar::Day;
use crate::domain::catalogue::group::Tags;
use crate::domain::cost::UnitCost;
use crate::domain::imports::counted_at::CountedAt;
use crate::domain::imports::given::Given;
use crate::domain::imports::lookalikes::KEPT_DIGITS;
use crate::domain::scalar::{Barcode, Name, Price};
use crate::domain::search::is_invisible;
use crate::sheets::guard::{LOST_DIGITS, damage, is_null, may_be_null, unguarded};
use crate::sheets::read::number::Notation;
use crate::sheets::tags;
use crate::sheets::workbook::{Merged, Value};

const DITTO_MARKS: [&str; 7] = ["〃", "\"", "''", "”", "„", "-\"-", "同上"];
const BECAME_A_DATE: &str =
    "a spreadsheet turned this into a date; format the column as text, and enter it again";

const GARBLED: &str = "has quotes that would be lost or kept by mistake. Take them out, or put straight double quotes \
    around the whole cell, and double any of those inside";

impl Row<'_> {
    pub fn text<T: TryFrom<String, Error = String>>(&mut self, field: Field) -> Option<T> {
        self.words(field, |text| T::try_from(text.to_owned()))
    }

    /// A name that was wrapped in its cell reads as one plain line.
    pub fn name(&mut self, field: Field) -> Option<Name> {
        self.words(field, |text| {
            Name::try_from(text.replace(['\n', '\t'], " "))
        })
    }

    /// No barcode is called `N/A`, unless it was exported so.
    pub fn given_barcode(&mut self, field: Field) -> Given<Barcode> {
        let read = |row: &mut Self, field| {
            row.read(field, |value| {
                Barcode::try_from(as_text(value)?.replace(is_invisible, ""))
            })
        };
        let cell = self
            .reader
            .columns
            .of(field)
            .map_or("", |column| self.record.text(column));
        match self.given(field, read) {
            Given::Value(_) if may_be_null(cell) || cell.bytes().all(|digit| digit == b'0') => {
                self.note_null(field, cell);
                Given::Nothing
            }
            given => given,
        }
    }

    pub fn tags(&mut self, field: Field) -> Option<Tags> {
        self.words(field, tags::parsed)
            .filter(|tags| !tags.0.is_empty())
    }

    pub fn whole<T: TryFrom<i64, Error = String>>(&mut self, field: Field) -> Option<T> {
        let reader = self.reader;
        self.read(field, |value| {
            reader
                .number(value)
                .and_then(|(notation, text)| T::try_from(notation.whole(text)?))
        })
    }

    /// A whole number that adds up over rows. Merged over several, it may be each one's or their
    /// total.
    pub fn amount<T: TryFrom<i64, Error = String>>(&mut self, field: Field) -> Option<T> {
        if self.record.cell(self.reader.columns.of(field)?).merged == Merged::WithCellAbove {
            self.refuse(
                field,
                "is merged with the cell above, so it may be each row's or their total; unmerge \
                 them",
            );
            return None;
        }
        self.whole(field)
    }

    pub fn price(&mut self, field: Field) -> Option<Price> {
        self.money(field, Notation::price)
    }

    pub fn cost(&mut self, field: Field) -> Option<UnitCost> {
        self.money(field, Notation::cost)
    }

    fn money<T: TryFrom<i64, Error = String>>(
        &mut self,
        field: Field,
        parse: fn(&Notation, &str) -> Result<i64, String>,
    ) -> Option<T> {
        let reader = self.reader;
        self.read(field, |value| {
            if let Value::Number {
                shown: Some(shown), ..
            } = value
                && !shown
                    .bytes()
                    .all(|byte| byte.is_ascii_digit() || byte == b'.')
            {
                reader.check_currency(shown)?;
            }
            let (notation, text) = reader.number(value)?;
            T::try_from(parse(notation, text)?).map_err(|range| range + " minor units")
        })
    }

    /// For a column that names each row's currency.
    pub fn check_currency(&mut self, field: Field) {
        let reader = self.reader;
        self.read(field, |value| reader.check_currency(value.text()));
    }

    pub fn time(&mut self, field: Field) -> Option<CountedAt> {
        let dates = self.reader.dates_of(field)?;
        let time = self.read(field, |value| dates.time(value))?;
        Some(if self.says_utc(field) {
            time.in_utc()
        } else {
            time
        })
    }

    /// A time whose day and clock may have a column each. One column of either may hold both.
    pub fn time_or_noon(&mut self, day: Field, clock: Field) -> Option<CountedAt> {
        let columns = self.reader.columns;
        let (field, clock_text) = match (columns.of(day), columns.of(clock)) {
            (Some(_), Some(column)) => (day, self.record.text(column)),
            (Some(_), None) => (day, ""),
            (None, _) => (clock, ""),
        };
        let dates = self.reader.dates_of(field)?;
        let time = self.read(field, |value| dates.time_or_noon(value, clock_text))?;
        Some(if self.says_utc(day) || self.says_utc(clock) {
            time.in_utc()
        } else {
            time
        })
    }

    fn says_utc(&self, field: Field) -> bool {
        self.reader
            .dates_of(field)
            .is_some_and(|dates| dates.is_in_utc)
    }

    pub fn day(&mut self, field: Field) -> Option<Day> {
        let dates = self.reader.dates_of(field)?;
        self.read(field, |value| dates.day(value))
    }

    fn words<T>(
        &mut self,
        field: Field,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Option<T> {
        let value = self.read(field, |value| parse(as_text(value)?))?;
        let cell = self.record.text(self.reader.columns.of(field)?);
        if may_be_null(cell) {
            let detail =
                || format!("`{cell}` is stored as the {field}. For none, leave the cell empty");
            self.report
                .warn_once(self.record.row, (field, "may be null"), detail);
        }
        Some(value)
    }

    /// None if the cell is empty, absent or bad.
    fn read<T>(
        &mut self,
        field: Field,
        parse: impl FnOnce(Value) -> Result<T, String>,
    ) -> Option<T> {
        let columns = self.reader.columns;
        let column = columns.of(field)?;
        if self.record.cell(column).merged == Merged::WithCellToTheLeft {
            self.refuse(
                field,
                "is merged with the cell to its left; unmerge them, or delete the row if it is \
                 a title",
            );
            return None;
        }
        if self.garbled_columns.contains(&column) {
            self.refuse(field, GARBLED);
            return None;
        }
        let value = self.record.value(column);
        let cell = value.text();
        let text = unguarded(cell);
        if text.is_empty() || is_null(cell) {
            if columns.requires(field) {
                let null = if text.is_empty() {
                    String::new()
                } else {
                    format!(": `{cell}` stands for nothing")
                };
                self.refuse(field, &format!("is empty{null}"));
            } else if !text.is_empty() {
                self.note_null(field, cell);
            }
            return None;
        }
        let value = if let Value::Text(_) = value {
            Value::Text(text)
        } else {
            value
        };
        let parsed = damage(cell).map_or_else(|| parse(value), |damage| Err(damage.into()));
        parsed
            .map_err(|cause| self.refuse(field, &format!("`{text:.40}`: {cause}")))
            .ok()
    }

    fn note_null(&mut self, field: Field, word: &str) {
        let detail = || format!("`{word}` is read as no {field}, here and in any later row");
        self.report
            .warn_once(self.record.row, (field, "null"), detail);
    }
}

pub(super) fn as_text(value: Value<'_>) -> Result<&str, String> {
    match value {
        Value::Number { digits, .. } if digits.len() > KEPT_DIGITS => Err(LOST_DIGITS.into()),
        Value::Date(_) => Err(BECAME_A_DATE.into()),
        Value::Text(mark) if DITTO_MARKS.contains(&mark) => {
            Err("stands for the cell above; write that out".into())
        }
        Value::Text(text) => Ok(text),
        Value::Number {
            shown: Some(""), ..
        } => Err("has a format that hides it".into()),
        Value::Number { digits, shown } => Ok(shown.unwrap_or(digits)),
    }
}
