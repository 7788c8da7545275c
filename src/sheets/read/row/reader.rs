//! What holds for all the rows of a file: its columns, and how it writes numbers and dates.

use super::Field;
use crate::domain::Time;
use crate::domain::imports::options::{DecimalMark, ImportOptions};
use crate::sheets::read::columns::Columns;
use crate::sheets::read::date_columns::DateColumn;
use crate::sheets::read::field::Holds;
use crate::sheets::read::number::Notation;
use crate::sheets::read::shifts::Shifts;
use crate::sheets::read::{currencies, shown};
use crate::sheets::workbook::Value;

pub struct RowReader<'a> {
    pub(super) columns: &'a Columns<'a>,
    pub(super) options: &'a ImportOptions,
    pub(super) shifts: Shifts,
    dates: Vec<(Field, DateColumn)>,
    /// For text, and for what a workbook holds as numbers.
    typed: Notation,
    computed: Notation,
}

impl<'a> RowReader<'a> {
    pub fn new(columns: &'a Columns, options: &'a ImportOptions) -> Self {
        let currency = &columns.matcher.currency;
        let [typed, computed] =
            [options.decimal, Some(DecimalMark::Point)].map(|mark| Notation::new(currency, mark));
        let this_year = Time::now().year();
        let dated = columns
            .fields()
            .filter(|(field, _)| field.holds == Holds::Date);
        let dates = dated.map(|(field, at)| {
            (
                field.name,
                DateColumn::new(columns, at, options.date_order, this_year),
            )
        });
        let shifts = Shifts::new(columns, options, currency.decimals() > 0);
        Self {
            columns,
            options,
            shifts,
            dates: dates.collect(),
            typed,
            computed,
        }
    }

    /// The notation that a cell is in, and its text.
    pub(super) fn number<'v>(&self, value: Value<'v>) -> Result<(&Notation, &'v str), String> {
        match value {
            Value::Text(text) => Ok((&self.typed, text)),
            Value::Number { digits, shown } => {
                shown.map_or(Ok(()), |shown| shown::check_amount(digits, shown))?;
                Ok((&self.computed, digits))
            }
            Value::Date(_) => Err(
                "is a date; a spreadsheet makes one of a number with the wrong decimal mark".into(),
            ),
        }
    }

    pub(super) fn check_currency(&self, text: &str) -> Result<(), String> {
        let currency = &self.columns.matcher.currency;
        currencies::foreign_in(text, currency)
            .map_or(Ok(()), |sign| Err(currencies::refusal(&sign, currency)))
    }

    pub(super) fn dates_of(&self, field: Field) -> Option<&DateColumn> {
        self.dates
            .iter()
            .find(|(name, _)| *name == field)
            .map(|(_, column)| column)
    }
}
