//! Which column holds which field.

use super::field::{Field, Form};
use super::header;
use super::heading::{Heading, clipped};
use super::matcher::{Match, Matcher};
use super::table::{Record, Table};
use crate::domain::imports::report::{Column, ImportReport, RowNumber};
use crate::domain::limits::FILE_COLUMNS;
use crate::domain::{Error, Result};

const SAMPLE_ROWS: usize = 5;
/// A column that is empty in this many is taken to be unused.
const ROWS_THAT_TELL: usize = 200;

pub struct Columns<'a> {
    pub table: &'a Table,
    pub matcher: &'a Matcher,
    pub form: &'static Form,
    pub delimiter: u8,
    pub header: Record<'a>,
    /// The row under it, if that has headings too.
    second_header: Option<Record<'a>>,
    pub headings: Vec<Heading>,
    pub matches: Vec<Match>,
}

impl<'a> Columns<'a> {
    pub fn find(
        table: &'a Table,
        matcher: &'a Matcher,
        header_row: Option<RowNumber>,
    ) -> Result<Self> {
        let (delimiter, header) = header::find(table, matcher, header_row)?;
        if header.texts().filter(|text| !text.is_empty()).count() > FILE_COLUMNS {
            return Err(Error::invalid(
                "body",
                format!("the limit is {FILE_COLUMNS} columns"),
            ));
        }
        let mut headings = Heading::all_of(&header);
        let mut second_header = None;
        let neighbours = table
            .records(delimiter)
            .flatten()
            .take_while(|record| record.row <= header.row + 1);
        for record in neighbours {
            if record.row + 1 == header.row {
                header::add_groups(&mut headings, &record);
            } else if record.row == header.row + 1
                && header::is_second_header(&record, &headings, matcher)
            {
                header::add_notes(&mut headings, &record);
                second_header = Some(record);
            }
        }
        let matches = matcher.matches(&headings);
        Ok(Self {
            table,
            matcher,
            form: matcher.form,
            delimiter,
            header,
            second_header,
            headings,
            matches,
        })
    }

    pub fn of(&self, field: &str) -> Option<usize> {
        self.matches
            .iter()
            .find(|found| found.field.name == field)?
            .columns
            .first()
            .copied()
    }

    /// Each field that has a column, with that column.
    pub fn fields(&self) -> impl Iterator<Item = (&'static Field, usize)> {
        self.matches
            .iter()
            .filter_map(|found| Some((found.field, *found.columns.first()?)))
    }

    pub fn heading(&self, column: usize) -> &str {
        self.headings
            .get(column)
            .map_or("", |heading| &heading.written)
    }

    pub fn requires(&self, field: &str) -> bool {
        self.form
            .fields
            .iter()
            .any(|known| known.name == field && known.is_required && self.of(known.or).is_none())
    }

    pub fn are_enough(&self) -> bool {
        self.form
            .fields
            .iter()
            .all(|field| self.of(field.name).is_some() || !self.requires(field.name))
    }

    /// The rows under the headings, but for the repeats of those that paged reports have.
    pub fn data(&self) -> impl Iterator<Item = Result<Record<'a>>> {
        let headers = || [&self.header].into_iter().chain(&self.second_header);
        let is_data = move |record: &Record| {
            record.row > self.header.row && headers().all(|header| header.cells != record.cells)
        };
        self.table
            .records(self.delimiter)
            .filter(move |record| record.as_ref().map_or(true, is_data))
    }

    pub fn is_used(&self, column: usize) -> bool {
        self.data()
            .take(ROWS_THAT_TELL)
            .flatten()
            .any(|record| !record.text(column).is_empty())
    }

    /// A report that says how the file is understood, and nothing else yet.
    pub fn describe(&self) -> ImportReport {
        let first_rows: Vec<_> = self.data().take(SAMPLE_ROWS).flatten().collect();
        let mut report = ImportReport::default();
        report.header_row = Some(self.header.row);
        report.sheet = self.table.sheet.clone();
        report.separator = self
            .table
            .sheet
            .is_none()
            .then(|| char::from(self.delimiter).into());
        for column in self.named() {
            let name = self.heading(column);
            let filled = self
                .matches
                .iter()
                .filter(|found| found.columns == [column] && !found.is_doubtful);
            let fields: Vec<_> = filled.map(|found| found.field.name).collect();
            if let Some(field) = self.resembled_by(column) {
                let advice = format!(
                    "If it holds the {0}, say so with map={0}:{1}",
                    field.name,
                    self.map_as(column)
                );
                report.warn(
                    self.header.row,
                    format!("the column `{name}` is not read. {advice}"),
                );
            }
            report
                .ignored_columns
                .extend(fields.is_empty().then(|| name.to_owned()));
            let sample = first_rows
                .iter()
                .map(|row| clipped(row.text(column)).into())
                .collect();
            report.columns.push(Column {
                name: name.into(),
                map_as: self.map_as(column),
                fields,
                sample,
            });
        }
        if let Some(second) = &self.second_header {
            report.warn(second.row, "is read as a second row of headings");
        }
        report
    }

    /// The field that has no column, and that this unread column's heading hints at.
    pub fn resembled_by(&self, column: usize) -> Option<&'static Field> {
        if self
            .matches
            .iter()
            .any(|found| found.columns.contains(&column))
        {
            return None;
        }
        let mut missing = self
            .matches
            .iter()
            .filter(|found| found.columns.is_empty() && found.mapped.is_none());
        Some(
            missing
                .find(|found| self.headings[column].hints_at(found.field))?
                .field,
        )
    }

    pub fn named(&self) -> impl Iterator<Item = usize> {
        (0..self.headings.len()).filter(|&column| !self.heading(column).is_empty())
    }

    /// What `map` calls it.
    pub fn map_as(&self, column: usize) -> String {
        let name = self.heading(column);
        let among = |headings: &[Heading]| {
            headings
                .iter()
                .filter(|heading| heading.written == name)
                .count()
        };
        if among(&self.headings) == 1 {
            name.into()
        } else {
            format!("{name}#{}", among(&self.headings[..=column]))
        }
    }

    pub fn listed(&self, columns: impl Iterator<Item = usize>) -> String {
        columns
            .map(|column| format!("`{}`", self.map_as(column)))
            .collect::<Vec<_>>()
            .join(", ")
    }
}
