//! Reading workbooks.
//!
//! A small workbook may claim any size, so each is unpacked in a process with limits. That process
//! writes text which the CSV reader takes. For each sheet it has the name, the `Layout` as JSON,
//! and the rows, with a NUL after each.
//!
//! calamine reads the values. It does not say which rows are hidden, nor always how a cell is
//! shown, so each format has a scan of its own for that.

mod cell;
mod grid;
mod layout;
mod number_format;
mod ods;
mod xls;
mod xlsx;
mod xlsx_scan;
mod xml;

use std::io::{Cursor, Write};

use zip::ZipArchive;

use crate::domain::limits::WORKBOOK_UNPACKED_BYTES;
use crate::domain::{Error, ErrorCode, Result};
pub use cell::{Cell, Merged, Value};
use grid::Grid;
pub use layout::Layout;

const ZIP: &[u8] = b"PK\x03\x04";
/// Of .xls, and of any workbook that has a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// Real sheets are packed to a hundredth at best. A small one's fixed parts need more.
const MOST_PACKING: usize = 200;
const FIXED_PARTS_BYTES: usize = 16 << 20;

/// Archives that are no workbook of ours, by the end of the name of a part.
const OTHER_ARCHIVES: [(&str, &str); 7] = [
    ("workbook.bin", "a binary .xlsb workbook; save it as .xlsx"),
    (".iwa", "an Apple Numbers document; export it to Excel"),
    (
        "word/document.xml",
        "a Word document; copy its table into a spreadsheet",
    ),
    (".csv", "a ZIP archive; unpack it, and send the file inside"),
    (
        ".xlsx",
        "a ZIP archive; unpack it, and send the file inside",
    ),
    (".xls", "a ZIP archive; unpack it, and send the file inside"),
    (".ods", "a ZIP archive; unpack it, and send the file inside"),
];

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

/// One sheet of what `unpack` wrote.
pub struct Sheet<'a> {
    pub name: &'a str,
    pub layout: Layout,
    pub rows: &'a str,
}

pub fn is_workbook(file: &[u8]) -> bool {
    file.starts_with(ZIP) || file.starts_with(COMPOUND_FILE)
}

/// Whether its reader holds all of it in memory. An .ods file begins with a part called `mimetype`.
pub fn is_read_whole(file: &[u8]) -> bool {
    file.starts_with(COMPOUND_FILE) || file.get(30..38) == Some(b"mimetype")
}

/// Writes the rows of the sheet that is `wanted`, or else of all that are not hidden.
pub fn unpack(file: &[u8], wanted: Option<&str>, text: impl Write) -> Result<()> {
    let mut grid = Grid::new(text, wanted);
    if file.starts_with(COMPOUND_FILE) {
        xls::read(file, &mut grid)?;
        return grid.finish();
    }
    let mut archive = ZipArchive::new(Cursor::new(file)).map_err(unreadable)?;
    check_size(&mut archive, file.len())?;
    if archive.index_for_name("content.xml").is_some() {
        ods::read(file, &mut archive, &mut grid)?;
    } else {
        refuse_other_archives(&archive)?;
        xlsx::read(file, &mut archive, &mut grid)?;
    }
    grid.finish()
}

pub fn sheets(text: &str) -> Result<Vec<Sheet<'_>>> {
    let parts = Vec::from_iter(text.split('\0'));
    let mut sheets = Vec::new();
    for &[name, layout, rows] in parts.as_chunks().0 {
        sheets.push(Sheet {
            name,
            layout: serde_json::from_str(layout).map_err(Error::internal)?,
            rows,
        });
    }
    Ok(sheets)
}

/// A part is never unpacked beyond the size that the archive states for it.
fn check_size(archive: &mut Archive, packed: usize) -> Result<()> {
    let limit = WORKBOOK_UNPACKED_BYTES.min(FIXED_PARTS_BYTES + MOST_PACKING * packed) as u64;
    let mut size = 0_u64;
    for index in 0..archive.len() {
        size = size.saturating_add(archive.by_index_raw(index).map_err(unreadable)?.size());
    }
    if size > limit {
        let cause = format!(
            "the workbook unpacks to over {} MiB, the limit for one of its size",
            limit >> 20
        );
        return Err(ErrorCode::TooLarge.because(cause));
    }
    Ok(())
}

fn refuse_other_archives(archive: &Archive) -> Result<()> {
    let names: Vec<_> = archive
        .file_names()
        .flatten()
        .map(|name| name.to_lowercase())
        .collect();
    let has_part = |ending: &str| names.iter().any(|name| name.ends_with(ending));
    if has_part("workbook.xml") {
        return Ok(());
    }
    match OTHER_ARCHIVES.iter().find(|(ending, _)| has_part(ending)) {
        Some((_, what)) => Err(Error::invalid("body", format!("is {what}"))),
        None => Ok(()),
    }
}

pub fn unreadable(cause: impl ToString) -> Error {
    let kinds = "is not an .xlsx, .xls or .ods workbook that can be read; it may be damaged, or have a \
         password";
    Error::invalid("body", format!("{kinds} ({:.200})", cause.to_string()))
}
