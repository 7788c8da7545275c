//! CSV to domain rows and back. No I/O.

mod assortments;
mod columns;
mod counts;
pub mod export;
pub mod formats;
mod guard;
mod number;
mod products;
mod row;
mod table;

pub use assortments::Assortments;
pub use counts::Counts;
pub use products::Products;

use columns::{Field, Layout};
use row::Row;
use table::Table;

use crate::domain::currency::Currency;
use crate::domain::imports::file::{Import, ImportOptions, ImportReport, Imported};
use crate::domain::limits::CSV_ROWS;
use crate::domain::{Code, Result};

/// One kind of file. It gathers rows into entries.
pub trait Sheet: Default {
    type Entry: Send + 'static;
    const FIELDS: &'static [Field];

    /// Takes no value from a row that is bad, or turns out so.
    fn add(&mut self, row: &mut Row);
    fn finish(self, report: &mut ImportReport) -> Result<Vec<Self::Entry>>;
}

pub enum Read<T> {
    Understood(Import<T>),
    /// The report shows the columns that were found, so that they can be mapped.
    Unmapped(Imported),
}

pub fn read<S: Sheet>(bytes: &[u8], options: &ImportOptions, currency: &Currency) -> Result<Read<S::Entry>> {
    let table = Table::decode(bytes, options.charset.as_deref())?;
    let layout = Layout::find(&table, S::FIELDS, &options.map)?;
    let mut report = layout.describe(&table);
    if let Some(refusal) = layout.problem() {
        return Ok(Read::Unmapped(Imported { report, refusal: Some(refusal) }));
    }
    let mut sheet = S::default();
    let mut rows = 0;
    let notation = number::Notation::new(currency, options.decimal);
    for record in layout.data(&table) {
        let record = record?;
        rows += 1;
        if rows > CSV_ROWS {
            return Err(Code::TooLarge.because(format!("the file is over the limit of {CSV_ROWS} rows")));
        }
        sheet.add(&mut Row::new(&record, &layout, &notation, &mut report));
    }
    drop(table);
    let entries = sheet.finish(&mut report)?;
    Ok(Read::Understood(Import { entries, report, dry_run: options.dry_run, skip_invalid: options.skip_invalid }))
}
