//! Imports: what a file asks for, and what became of it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::domain::catalogue::assortment::AssortmentItem;
use crate::domain::catalogue::product::ProductPatch;
use crate::domain::ledger::new_movement::NewLine;
use crate::domain::limits::{IMPORT_CHANGES, LISTED_ROW_ERRORS};
use crate::domain::scalar::Name;
use crate::domain::{Code, Error, Ident, Result};

const HINTED_COLUMNS: usize = 20;

/// As a spreadsheet shows it.
pub type RowNumber = u32;

// A misspelt `dry_run` must not store the file.
#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(default, deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Report what would happen, and store nothing.
    pub dry_run: bool,
    /// Store the good rows and list the rest.
    pub skip_invalid: bool,
    /// `FIELD:COLUMN` names a column that is not recognised; `FIELD:` leaves a field out. May be repeated.
    pub map: Vec<String>,
    /// Such as `gbk` or `windows-1252`. A byte order mark overrides it. UTF-8 by default.
    pub charset: Option<String>,
    /// The file's decimal mark, which settles numbers such as `1,234`.
    #[param(inline)]
    pub decimal: Option<DecimalMark>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

/// A file that has been read: its good entries, and the report so far.
pub struct Import<T> {
    pub entries: Vec<T>,
    pub report: ImportReport,
    pub dry_run: bool,
    pub skip_invalid: bool,
}

impl<T> Import<T> {
    /// The problem to answer with, if `report` has bad rows that may not be skipped.
    pub fn refusal(&self, report: &mut ImportReport) -> Option<Error> {
        report.sort_errors();
        let first = report.errors.first().filter(|_| !self.skip_invalid)?;
        let column = first.column.as_ref().map(|column| format!(", column {column}")).unwrap_or_default();
        Some(Code::InvalidRows.because(format!(
            "nothing was stored; bad rows: {}, the first being row {}{column}: {}",
            report.skipped, first.row, first.detail
        )))
    }
}

/// A value, and the rows that it was gathered from.
#[derive(Clone, Debug)]
pub struct FromRows<T> {
    pub rows: Vec<RowNumber>,
    pub value: T,
}

pub type ProductEntry = FromRows<(Ident, ProductPatch)>;
pub type AssortmentEntry = CabinetEntry<AssortmentItem>;
pub type CountEntry = CabinetEntry<NewLine>;

/// All that a file says about one cabinet.
#[derive(Clone, Debug)]
pub struct CabinetEntry<T> {
    pub code: Ident,
    pub name: Option<Name>,
    pub items: Vec<FromRows<T>>,
}

/// A file that was turned down still has a report, which says why.
pub struct Imported {
    pub report: ImportReport,
    pub refusal: Option<Error>,
}

/// The first four figures count products, or else pairs of cabinet and SKU.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct ImportReport {
    pub created: u64,
    pub updated: u64,
    pub unchanged: u64,
    /// Items that a cabinet carried, and that the file does not give it.
    pub removed: u64,
    pub cabinets_created: u64,
    /// Bad rows.
    pub skipped: u64,
    pub ignored_columns: Vec<String>,
    /// The first 1,000, in order of row.
    pub errors: Vec<RowError>,
    /// How the file was understood.
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RowError {
    /// As a spreadsheet shows it.
    pub row: u32,
    /// The column's heading; null if the whole row is at fault.
    pub column: Option<String>,
    pub detail: String,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Column {
    pub name: String,
    /// The fields that it fills.
    pub fields: Vec<&'static str>,
    /// Its cells in the first few rows.
    pub sample: Vec<String>,
}

impl ImportReport {
    /// Skips rows that have not been skipped before.
    pub fn reject(&mut self, rows: &[RowNumber], field: &str, detail: &str) {
        self.skipped += rows.len() as u64;
        rows.iter().for_each(|&row| self.note_error(row, Some(field), detail.into()));
    }

    pub fn has_column(&self, field: &str) -> bool {
        self.columns.iter().any(|column| column.fields.contains(&field))
    }

    /// The end of a message about a field that is missing, if that is because no column fills it.
    pub fn mapping_hint(&self, field: &str) -> Option<String> {
        let is_unmapped = !self.has_column(field);
        let found = self.columns.iter().take(HINTED_COLUMNS).map(|column| format!("`{}`", column.name));
        is_unmapped
            .then(|| format!("; the file has {}. Name it with map={field}:COLUMN", Vec::from_iter(found).join(", ")))
    }

    pub fn note_error(&mut self, row: RowNumber, field: Option<&str>, detail: String) {
        let heading = |field| {
            let column = self.columns.iter().find(|column| column.fields.contains(&field));
            column.map_or(field, |column| &column.name).to_owned()
        };
        self.errors.push(RowError { row, column: field.map(heading), detail });
        if self.errors.len() >= 2 * LISTED_ROW_ERRORS {
            self.sort_errors();
        }
    }

    fn sort_errors(&mut self) {
        self.errors.sort_by_key(|error| error.row);
        self.errors.truncate(LISTED_ROW_ERRORS);
    }
}

/// One transaction holds all that an import changes, and every instance must hear of it within a second.
pub fn check_changes(count: usize, what: &str) -> Result<()> {
    if count > IMPORT_CHANGES {
        return Err(Error::invalid("body", format!("sets {count} {what}; the limit is {IMPORT_CHANGES}, so split it")));
    }
    Ok(())
}
