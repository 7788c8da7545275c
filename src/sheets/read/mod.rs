//! From a file to what its rows say.

mod columns;
mod commas;
pub(super) mod field;
mod header;
mod matcher;
mod number;
mod quotes;
pub(super) mod row;
mod table;

use columns::Columns;
use field::Form;
use matcher::Matcher;
use row::{Reader, Row};
use table::Table;

use crate::domain::currency::Currency;
use crate::domain::imports::file::{Import, Imported};
use crate::domain::imports::options::ImportOptions;
use crate::domain::imports::report::ImportReport;
use crate::domain::imports::shortfalls::Shortfalls;
use crate::domain::limits::FILE_ROWS;
use crate::domain::{Code, Error, Result};
use crate::sheets::{check, workbook};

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

impl File {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Csv(bytes) => bytes,
            Self::Workbook(text) => text.as_bytes(),
        }
    }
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
    let matcher = Matcher::new(kind.form(), &options.map)?;
    let tables = match file {
        File::Csv(bytes) => vec![Table::decode(&bytes, &options)?],
        File::Workbook(text) => workbook::sheets(&text).map(|(name, text)| Table::of_sheet(name, text)).collect(),
    };
    let (columns, rivals) = choose_table(&tables, &matcher, &options)?;
    // An export is older than what is stored, so its unedited cells would undo all that has changed since.
    options.only_edited.get_or_insert(columns.of(check::HEADING).is_some());
    let mut report = columns.describe(currency);
    report.sheets = tables.iter().map(|table| table.sheet.clone()).collect();
    if let Some(refusal) = rivals.or_else(|| columns.problem(&options)) {
        return Ok(Read::Unmapped(Imported { report, refusal: Some(refusal) }));
    }
    let shortfalls = read_rows(&mut kind, &Reader::new(&columns, &options, currency), &mut report)?;
    drop(columns);
    drop(tables);
    let content = kind.finish(&mut report)?;
    Ok(Read::Understood(Import { content, report, shortfalls, options }))
}

/// The one that has the columns needed, or else the first. With it comes a refusal if several have them.
fn choose_table<'a>(
    tables: &'a [Table],
    matcher: &Matcher,
    options: &ImportOptions,
) -> Result<(Columns<'a>, Option<Error>)> {
    let mut first = None;
    let mut fitting = Vec::new();
    let filled = Vec::from_iter(tables.iter().filter(|table| table.sheet.is_none() || !table.is_empty()));
    if filled.len() > MOST_SHEETS_TRIED {
        return Err(Error::invalid("sheet", format!("the workbook has {}. Choose with sheet=NAME", filled.len())));
    }
    for table in filled {
        match Columns::find(table, matcher, options.header_row) {
            Ok(columns) if columns.are_enough() => fitting.push(columns),
            other => first = first.or(Some(other)),
        }
    }
    // A planogram beside a product list has a product list's columns too.
    if fitting.iter().any(|columns| columns.stranger().is_none()) {
        fitting.retain(|columns| columns.stranger().is_none());
    }
    let rivals = (fitting.len() > 1).then(|| {
        let names =
            Vec::from_iter(fitting.iter().filter_map(|it| it.table.sheet.as_ref()).map(|name| format!("`{name}`")));
        Error::invalid("sheet", format!("could be any of {}. Choose with sheet=NAME", names.join(", ")))
    });
    let chosen = fitting.into_iter().next().map(Ok).or(first);
    Ok((chosen.unwrap_or_else(|| Err(Error::invalid("body", "the sheet is empty")))?, rivals))
}

fn read_rows(kind: &mut impl Kind, reader: &Reader, report: &mut ImportReport) -> Result<Shortfalls> {
    let mut shortfalls = Shortfalls::default();
    let mut previous = None;
    quotes::check(&reader.columns.header, reader.columns)?;
    for (count, record) in reader.columns.data().enumerate() {
        let record = record?;
        if count == FILE_ROWS {
            return Err(Code::TooLarge.because(format!("the file is over the limit of {FILE_ROWS} rows")));
        }
        quotes::check(&record, reader.columns)?;
        let mut row = Row::new(&record, reader, report);
        kind.add(&mut row);
        if row.is_good() {
            row.warn_of_emptied_cells();
        } else {
            row.note_shortfalls(previous.as_ref(), &mut shortfalls);
        }
        previous = Some(record);
    }
    Ok(shortfalls)
}
