//! From a file to what its rows say.

mod columns;
mod currencies;
mod date_columns;
mod doubts;
pub(super) mod field;
mod header;
mod heading;
mod matcher;
mod not_data;
mod number;
mod other_files;
mod quotes;
pub(super) mod row;
mod rows;
mod shifts;
mod shown;
mod table;

use columns::Columns;
use field::Form;
use matcher::Matcher;
use row::Row;
use table::Table;

use crate::domain::currency::Currency;
use crate::domain::imports::file::{Import, Imported};
use crate::domain::imports::options::ImportOptions;
use crate::domain::imports::report::ImportReport;
use crate::domain::imports::row_check;
use crate::domain::{Error, Result};
use crate::sheets::workbook;

const MOST_SHEETS_TRIED: usize = 30;

/// One kind of file. It gathers rows into entries.
pub trait Kind: Send + 'static {
    type Content: Send + 'static;

    fn form(&self) -> &'static Form;
    /// Takes no value from a row that is bad, or turns out so.
    fn add(&mut self, row: &mut Row);
    fn finish(self, report: &mut ImportReport) -> Result<Self::Content>;
}

pub enum File {
    Csv(Vec<u8>),
    /// As `workbook::unpack` writes it.
    Workbook(String),
}

pub enum Read<T> {
    Understood(Import<T>),
    /// The report shows the columns that were found, so that they can be mapped.
    Unmapped(Imported),
}

pub fn read<K: Kind>(
    mut kind: K,
    file: File,
    mut options: ImportOptions,
    currency: &Currency,
) -> Result<Read<K::Content>> {
    let matcher = Matcher::new(kind.form(), &options.map, currency)?;
    let tables = match file {
        File::Csv(bytes) => vec![Table::decode(bytes, &options)?],
        File::Workbook(text) => workbook::sheets(&text)?
            .into_iter()
            .map(|sheet| Table::of_sheet(sheet, &options))
            .collect(),
    };
    let (columns, rivals) = choose_table(&tables, &matcher, &options)?;
    // An export is older than what is stored, so its unedited cells would undo all that has changed
    // since.
    options
        .only_edited
        .get_or_insert(columns.of(row_check::HEADING).is_some());
    let mut report = columns.describe();
    report.sheets = tables.iter().map(|table| table.sheet.clone()).collect();
    if let Some(refusal) = rivals
        .or_else(|| columns.doubt(&options))
        .or_else(|| rows::hidden(&columns, &options))
    {
        return Ok(Read::Unmapped(Imported {
            report,
            refusal: Some(refusal),
        }));
    }
    let (shortfalls, recoded_rows) = rows::read(&mut kind, &columns, &options, &mut report)?;
    drop(columns);
    drop(tables);
    let content = kind.finish(&mut report)?;
    Ok(Read::Understood(Import {
        content,
        report,
        shortfalls,
        options,
        recoded_rows,
    }))
}

/// The one that has the columns needed, or else the first. With it comes a refusal if several have
/// them.
fn choose_table<'a>(
    tables: &'a [Table],
    matcher: &'a Matcher,
    options: &ImportOptions,
) -> Result<(Columns<'a>, Option<Error>)> {
    let mut first = None;
    let mut fitting = Vec::new();
    let filled: Vec<_> = tables
        .iter()
        .filter(|table| table.sheet.is_none() || !table.is_empty())
        .collect();
    if filled.len() > MOST_SHEETS_TRIED {
        return Err(Error::invalid(
            "sheet",
            format!("the workbook has {}. Choose with sheet=NAME", filled.len()),
        ));
    }
    for table in filled {
        match Columns::find(table, matcher, options.header_row) {
            Ok(columns) if columns.are_enough() => fitting.push(columns),
            other => first = first.or(Some(other)),
        }
    }
    // A file of assortments beside a product list has a product list's columns too.
    if fitting.iter().any(|columns| columns.stranger().is_none()) {
        fitting.retain(|columns| columns.stranger().is_none());
    }
    let rivals = (fitting.len() > 1).then(|| {
        let names: Vec<_> = fitting
            .iter()
            .filter_map(|fit| fit.table.sheet.as_ref())
            .map(|name| format!("`{name}`"))
            .collect();
        Error::invalid(
            "sheet",
            format!(
                "could be any of {}. Choose with sheet=NAME",
                names.join(", ")
            ),
        )
    });
    let chosen = fitting.into_iter().next().map(Ok).or(first);
    Ok((
        chosen.unwrap_or_else(|| Err(Error::invalid("body", "the sheet is empty")))?,
        rivals,
    ))
}
