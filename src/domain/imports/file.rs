//! A file that has been read, on its way to be stored.

use ahash::HashSet;

use super::options::ImportOptions;
use super::report::{ImportReport, RowNumber};
use super::shortfalls::Shortfalls;
use crate::domain::limits::{COPIED_ITEMS, IMPORT_CHANGES};
use crate::domain::{Error, ErrorCode, Result};

/// What its good rows say, and the report so far.
pub struct Import<T> {
    pub content: T,
    pub report: ImportReport,
    pub shortfalls: Shortfalls,
    pub options: ImportOptions,
    /// Rows of an export that match their `row_check` nowhere, and are no copy of a row that does.
    /// If they name something new, their code has been overwritten.
    pub recoded_rows: HashSet<RowNumber>,
}

/// A file that was turned down still has a report, which says why.
pub struct Imported {
    pub report: ImportReport,
    pub refusal: Option<Error>,
}

/// The rows that an entry was gathered from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub rows: Vec<RowNumber>,
    /// It is one row or more of an export, and they all match their `row_check`.
    pub is_unedited: bool,
}

/// A field, and what is wrong with it.
pub type Flaw = (&'static str, String);

impl<T> Import<T> {
    /// Whether, for all that is known so far, it is to be stored.
    pub fn is_real(&self, report: &ImportReport) -> bool {
        !self.options.dry_run
            && report.doubt.is_none()
            && (report.skipped == 0 || self.options.skip_invalid)
    }

    pub fn leaves_alone(&self, origin: &Origin) -> bool {
        self.options.is_only_edited() && origin.is_unedited
    }

    /// For an entry that would create something. An import would add the new code, and leave the
    /// old one in place.
    pub fn objection_to_renaming(&self, origin: &Origin) -> Option<String> {
        let cause = "has been changed since the export, but an import renames nothing. \
            To add it beside the old one, empty the row's row_check";
        origin
            .rows
            .iter()
            .any(|row| self.recoded_rows.contains(row))
            .then(|| cause.into())
    }

    pub fn outcome(&self, report: ImportReport) -> Imported {
        let first = if self.options.skip_invalid {
            None
        } else {
            report.errors.listed().into_iter().next()
        };
        let bad_rows = first.map(|first| {
            let column = first
                .column
                .as_ref()
                .map(|column| format!(", column {column}"))
                .unwrap_or_default();
            ErrorCode::InvalidRows.because(format!(
                "nothing was stored; bad rows: {}, the first being row {}{column}: {}",
                report.skipped, first.row, first.detail
            ))
        });
        Imported {
            refusal: report.doubt.clone().or(bad_rows),
            report,
        }
    }
}

impl Origin {
    pub fn add(&mut self, row: RowNumber, is_unedited: bool) {
        self.is_unedited = is_unedited && (self.is_unedited || self.rows.is_empty());
        self.rows.push(row);
    }

    pub fn first_row(&self) -> RowNumber {
        self.rows.first().copied().unwrap_or_default()
    }

    /// Such as "rows 4, 5".
    pub fn listed(&self) -> String {
        listed(&self.rows)
    }
}

pub fn listed(rows: &[RowNumber]) -> String {
    let first: Vec<_> = rows.iter().take(5).map(ToString::to_string).collect();
    format!(
        "rows {}{}",
        first.join(", "),
        if rows.len() > first.len() {
            " and more"
        } else {
            ""
        }
    )
}

/// One transaction holds all that an import changes, and every instance must hear of it within a
/// second.
pub fn check_changes(count: usize, what: &str) -> Result<()> {
    if count > IMPORT_CHANGES {
        return Err(Error::invalid(
            "body",
            format!("sets {count} {what}; the limit is {IMPORT_CHANGES}, so split it"),
        ));
    }
    Ok(())
}

/// For an assortment that goes to many cabinets.
pub fn check_items(count: usize) -> Result<()> {
    if count > COPIED_ITEMS {
        return Err(Error::invalid(
            "body",
            format!("sets {count} items; the limit is {COPIED_ITEMS}, so split it"),
        ));
    }
    Ok(())
}
