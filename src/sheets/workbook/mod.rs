//! Workbooks. A small one may claim any size, so each is unpacked in a process with limits, into text that the CSV
//! reader takes: for each sheet its name and its rows, both ended by a NUL. A first character marks numbers and dates.

mod excel;
mod grid;
mod ods;

use std::io::{Cursor, Write};

use zip::ZipArchive;

use crate::domain::limits::WORKBOOK_UNPACKED_BYTES;
use crate::domain::{Code, Error, Result};
use grid::Grid;

const ZIP: &[u8] = b"PK\x03\x04";
/// Of .xls, and of any workbook that has a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
const NUMBER: char = '\u{1}';
const DATE: char = '\u{2}';
/// Real sheets are packed to a hundredth at best. A small one's fixed parts need more.
const MOST_PACKING: usize = 200;
const FIXED_PARTS_BYTES: usize = 16 << 20;

/// All cells of a CSV file are text.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a str),
    /// With a decimal point, and no other marks.
    Number(&'a str),
    /// Such as `2026-03-01 09:00:00`, or a part of that.
    Date(&'a str),
}

impl<'a> Value<'a> {
    pub fn shown(self) -> &'a str {
        let (Self::Text(text) | Self::Number(text) | Self::Date(text)) = self;
        text
    }
}

pub fn is_workbook(file: &[u8]) -> bool {
    file.starts_with(ZIP) || file.starts_with(COMPOUND_FILE)
}

/// Writes the rows of the sheet that is `wanted`, or else of all that are not hidden.
pub fn unpack(file: &[u8], wanted: Option<&str>, text: impl Write) -> Result<()> {
    let mut grid = Grid::new(text, wanted);
    if file.starts_with(COMPOUND_FILE) {
        excel::read_xls(file, &mut grid)?;
    } else {
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(unreadable)?;
        check_size(&mut archive, file.len())?;
        match archive.by_name("content.xml") {
            Ok(content) => ods::read(content, &mut grid)?,
            Err(_) => excel::read_xlsx(file, &mut grid)?,
        }
    }
    grid.finish()
}

/// Each sheet's name and rows, from what `unpack` wrote.
pub fn sheets(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = text.split('\0');
    std::iter::from_fn(move || parts.next().zip(parts.next()))
}

pub fn untagged(cell: &str) -> Value<'_> {
    let number = cell.strip_prefix(NUMBER).map(Value::Number);
    number.or_else(|| cell.strip_prefix(DATE).map(Value::Date)).unwrap_or(Value::Text(cell))
}

/// A part is never unpacked beyond the size that the archive states for it.
fn check_size(archive: &mut ZipArchive<Cursor<&[u8]>>, packed: usize) -> Result<()> {
    let limit = WORKBOOK_UNPACKED_BYTES.min(FIXED_PARTS_BYTES + MOST_PACKING * packed) as u64;
    let mut size = 0_u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index).map_err(unreadable)?.size());
    }
    if size > limit {
        let cause = format!("the workbook unpacks to over {} MiB, the limit for one of its size", limit >> 20);
        return Err(Code::TooLarge.because(cause));
    }
    Ok(())
}

pub fn unreadable(cause: impl ToString) -> Error {
    let kinds = "is not an .xlsx, .xls or .ods workbook that can be read; it may be damaged, or have a password";
    Error::invalid("body", format!("{kinds} ({:.200})", cause.to_string()))
}
