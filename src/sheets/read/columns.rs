//! Which column holds which field, and what to say if that is not certain.

use super::field::{Field, Form, Heading, Holds, Stranger, clipped};
use super::header;
use super::matcher::{Match, Matcher};
use super::table::{Record, Table};
use crate::domain::currency::Currency;
use crate::domain::imports::options::ImportOptions;
use crate::domain::imports::report::{Column, ImportReport, RowNumber};
use crate::domain::limits::FILE_COLUMNS;
use crate::domain::{Error, Result};

const SAMPLE_ROWS: usize = 5;
/// A column that is empty in this many is taken to be unused.
const ROWS_THAT_TELL: usize = 200;

pub struct Columns<'a> {
    pub table: &'a Table,
    pub form: &'static Form,
    pub delimiter: u8,
    pub header: Record<'a>,
    headings: Vec<Heading>,
    matches: Vec<Match>,
}

impl<'a> Columns<'a> {
    pub fn find(table: &'a Table, matcher: &Matcher, header_row: Option<RowNumber>) -> Result<Self> {
        let (delimiter, header) = header::find(table, matcher, header_row)?;
        if header.texts().filter(|text| !text.is_empty()).count() > FILE_COLUMNS {
            return Err(Error::invalid("body", format!("the limit is {FILE_COLUMNS} columns")));
        }
        let headings = Heading::all_of(&header);
        Ok(Self { table, form: matcher.form, delimiter, header, matches: matcher.matches(&headings), headings })
    }

    pub fn of(&self, field: &str) -> Option<usize> {
        self.matches.iter().find(|found| found.field.name == field)?.columns.first().copied()
    }

    /// Each field that has a column, with that column.
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, usize)> {
        self.matches.iter().filter_map(|found| Some((found.field, *found.columns.first()?)))
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings.get(column).map_or("", |heading| &heading.written)
    }

    pub fn requires(&self, field: &str) -> bool {
        self.form.fields.iter().any(|it| it.name == field && it.is_required && self.of(it.or).is_none())
    }

    pub fn are_enough(&self) -> bool {
        self.form.fields.iter().all(|field| self.of(field.name).is_some() || !self.requires(field.name))
    }

    /// The rows under the header, but for the repeats of it that paged reports have.
    pub fn data(&self) -> impl Iterator<Item = Result<Record<'a>>> {
        let is_data = |record: &Record| record.row > self.header.row && record.cells != self.header.cells;
        self.table.records(self.delimiter).filter(move |record| record.as_ref().map_or(true, is_data))
    }

    /// A report that says how the file is understood, and nothing else yet.
    pub fn describe(&self, currency: &Currency) -> ImportReport {
        let first_rows = Vec::from_iter(self.data().take(SAMPLE_ROWS).flatten());
        let mut report = ImportReport::default();
        report.header_row = Some(self.header.row);
        report.sheet = self.table.sheet.clone();
        report.separator = self.table.sheet.is_none().then(|| char::from(self.delimiter).into());
        for column in self.named() {
            let name = self.heading(column);
            let filled = self.matches.iter().filter(|found| found.columns == [column] && !found.is_doubtful);
            let fields = Vec::from_iter(filled.map(|found| found.field.name));
            let resembles = self.resembled_by(column).filter(|_| fields.is_empty());
            if let Some(field) = resembles {
                let advice = format!("If it holds the {field}, say so with map={field}:{}", self.map_as(column));
                report.warn(self.header.row, format!("the column `{name}` is not read. {advice}"));
            }
            report.ignored_columns.extend(fields.is_empty().then(|| name.to_owned()));
            let sample = first_rows.iter().map(|row| clipped(row.text(column)).into()).collect();
            report.columns.push(Column { name: name.into(), map_as: self.map_as(column), fields, sample, resembles });
        }
        for Match { field, columns, passed_over, .. } in self.matches.iter().filter(|it| !it.passed_over.is_empty()) {
            let [taken, left] = [columns, passed_over].map(|columns| self.listed(columns.iter().copied()));
            let name = field.name;
            report.warn(
                self.header.row,
                format!("the {name} is read from {taken}, not {left}. Choose with map={name}:COLUMN"),
            );
        }
        for (_, column) in self.fields().filter(|(field, _)| field.holds == Holds::Money) {
            if self.headings[column].currency().is_some_and(|named| named.0 != currency.0) {
                report.warn(
                    self.header.row,
                    format!("`{}` is read as {}; nothing is converted", self.heading(column), currency.0),
                );
            }
        }
        report
    }

    pub fn problem(&self, options: &ImportOptions) -> Option<Error> {
        let stranger = || {
            let Stranger { is, at_stake, .. } = self.stranger()?;
            let column = self.map_as(self.of(at_stake)?);
            Some(Error::invalid(
                "body",
                format!("looks like {is}. If `{column}` does hold the {at_stake}, say so with map={at_stake}:{column}"),
            ))
        };
        let unchecked = || {
            let needed = self.form.check.needed.iter().find(|field| self.of(field).is_none())?;
            let cause = format!("needs an export's `{needed}` column, which this file lacks");
            Some(Error::invalid("only_edited", format!("{cause}; only_edited=false imports every cell")))
        };
        let unclear = self.matches.iter().find_map(|found| self.unclear(found));
        unclear.or_else(stranger).or_else(|| options.is_only_edited().then(unchecked).flatten())
    }

    /// The other kind of file that this seems to be.
    pub fn stranger(&self) -> Option<&'static Stranger> {
        let is_used = |column| self.data().take(ROWS_THAT_TELL).flatten().any(|record| !record.text(column).is_empty());
        let is_guessed = |field: &str| {
            self.matches
                .iter()
                .any(|found| found.field.name == field && found.mapped.is_none() && !found.columns.is_empty())
        };
        self.form
            .strangers
            .iter()
            .find(|stranger| is_guessed(stranger.at_stake) && stranger.is_shown_by(&self.headings, is_used))
    }

    /// A field that has no column and needs one, or that has several.
    fn unclear(&self, Match { field, mapped, columns, is_doubtful, .. }: &Match) -> Option<Error> {
        let row = self.header.row;
        let name = field.name;
        let mapped = mapped.as_deref().filter(|heading| !heading.is_empty());
        let candidates = self.listed(columns.iter().copied());
        let cause = match columns.len() {
            0 if self.requires(name) || mapped.is_some() => {
                let wanted = mapped.map_or(name, clipped);
                format!("there is no column `{wanted}`; row {row} has {}. Name it with", self.listed(self.named()))
            }
            1 if *is_doubtful => format!("{candidates} in row {row} may be something else. Choose it, or none, with"),
            0 | 1 => return None,
            _ => format!("could be any of {candidates} in row {row}. Rename one, or choose with"),
        };
        Some(Error::invalid(name, format!("{cause} map={name}:COLUMN")))
    }

    fn resembled_by(&self, column: usize) -> Option<&'static str> {
        let mut missing = self.matches.iter().filter(|found| found.columns.is_empty() && found.mapped.is_none());
        Some(missing.find(|found| found.field.is_hinted_at_by(&self.headings[column]))?.field.name)
    }

    fn named(&self) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(|&column| !self.heading(column).is_empty())
    }

    fn map_as(&self, column: usize) -> String {
        let name = self.heading(column);
        let among = |headings: &[Heading]| headings.iter().filter(|heading| heading.written == name).count();
        if among(&self.headings) == 1 { name.into() } else { format!("{name}#{}", among(&self.headings[..=column])) }
    }

    fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        Vec::from_iter(columns.map(|column| format!("`{}`", self.map_as(column)))).join(", ")
    }
}
