//! The cells of an .xls workbook.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Write};

use calamine::{Data, Reader, Xls, XlsOptions};
use encoding_rs::{UTF_16LE, WINDOWS_1252};

use super::grid::Grid;
use super::layout::{Layout, Merge};
use super::number_format::Formats;
use super::unreadable;
use crate::domain::Result;
use crate::domain::limits::XLS_CELLS;
use crate::sheets::guard::NO_RESULT;

/// The types of record that the scan reads, as [MS-XLS] numbers them.
mod record {
    pub const FORMULA: u16 = 0x0006;
    pub const END: u16 = 0x000A;
    pub const COLUMNS: u16 = 0x007D;
    pub const SHEET: u16 = 0x0085;
    pub const SHORT_NUMBERS: u16 = 0x00BD;
    pub const STYLE: u16 = 0x00E0;
    pub const NUMBER: u16 = 0x0203;
    pub const ROW: u16 = 0x0208;
    pub const SHORT_NUMBER: u16 = 0x027E;
    pub const FORMAT: u16 = 0x041E;
}
const HIDDEN_ROW_FLAG: usize = 0x20;
const HIDDEN_COLUMN_FLAG: usize = 0x01;
/// The saved result of a formula that is empty text.
const EMPTY_RESULT: [u8; 8] = [3, 0, 0, 0, 0, 0, 0xFF, 0xFF];

pub fn read(file: &[u8], grid: &mut Grid<impl Write>) -> Result<()> {
    let mut options = XlsOptions::default();
    options.max_cells = XLS_CELLS;
    let mut workbook = Xls::new_with_options(Cursor::new(file), options).map_err(unreadable)?;
    let stream = stream_of(file).map_err(unreadable)?;
    let (formats, starts) = scan_workbook(&stream);
    let sheets = workbook.sheets_metadata().to_vec();
    let starts: HashMap<_, _> = sheets
        .iter()
        .map(|sheet| sheet.name.as_str())
        .zip(starts)
        .collect();
    grid.each_sheet(&sheets, |name, grid| {
        let records = starts
            .get(name)
            .and_then(|&start| stream.get(start..))
            .unwrap_or_default();
        let SheetScan {
            mut layout,
            styles,
            uncalculated,
        } = scan_sheet(records);
        for merge in workbook
            .merge_cells_by_sheet_name(name)
            .map_err(unreadable)?
        {
            let ((top, left), (bottom, right)) = (merge.start, merge.end);
            let (rows, columns) = (
                top as usize..bottom as usize + 1,
                left as usize..right as usize + 1,
            );
            layout.merges.push(Merge { rows, columns });
        }
        grid.begin_cells(layout)?;
        let mut range = workbook.worksheet_range(name).map_err(unreadable)?;
        for (row, column) in uncalculated {
            range.set_value((row as u32, column as u32), Data::String(NO_RESULT.into()));
        }
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, data) in range.used_cells() {
            let place = (top as usize + row, left as usize + column);
            let shown = styles
                .get(&place)
                .and_then(|&style| formats.shown(style, data));
            grid.put(place, data, shown.as_deref())?;
        }
        Ok(())
    })
}

/// Files from before 1997 call it `Book`.
fn stream_of(file: &[u8]) -> io::Result<Vec<u8>> {
    let mut container = cfb::CompoundFile::open(Cursor::new(file))?;
    let name = if container.is_stream("Workbook") {
        "Workbook"
    } else {
        "Book"
    };
    let mut stream = Vec::new();
    container.open_stream(name)?.read_to_end(&mut stream)?;
    Ok(stream)
}

/// The formats, and where each sheet's records start.
fn scan_workbook(stream: &[u8]) -> (Formats, Vec<usize>) {
    let mut codes = HashMap::new();
    let mut format_ids = Vec::new();
    let mut starts = Vec::new();
    for (kind, data) in records(stream) {
        match kind {
            record::FORMAT => drop(codes.insert(word(data, 0), format_code(data))),
            record::STYLE => format_ids.push(word(data, 2)),
            record::SHEET => starts.push(word(data, 0) + (word(data, 2) << 16)),
            _ => {}
        }
    }
    let code_of = |id: &usize| {
        codes
            .get(id)
            .map(String::as_str)
            .or(ssfmt::format_code_from_id(*id as u32))
    };
    (
        Formats::new(format_ids.iter().map(|id| code_of(id).unwrap_or(""))),
        starts,
    )
}

/// After its number come its length, whether it is UTF-16, and its text. Files from before 1997
/// have another form.
fn format_code(data: &[u8]) -> String {
    match data.split_at_checked(5) {
        Some(([.., 1], text)) if text.len() == 2 * word(data, 2) => {
            UTF_16LE.decode_without_bom_handling(text).0.into()
        }
        Some(([.., 0], text)) if text.len() == word(data, 2) => {
            WINDOWS_1252.decode_without_bom_handling(text).0.into()
        }
        _ => String::new(),
    }
}

#[derive(Default)]
struct SheetScan {
    layout: Layout,
    /// Of the cells that hold numbers, by row and column.
    styles: HashMap<(usize, usize), usize>,
    uncalculated: Vec<(usize, usize)>,
}

fn scan_sheet(stream: &[u8]) -> SheetScan {
    let mut scan = SheetScan::default();
    let mut has_a_result = false;
    for (kind, data) in records(stream) {
        let (row, column) = (word(data, 0), word(data, 2));
        match kind {
            record::ROW if word(data, 12) & HIDDEN_ROW_FLAG != 0 => {
                scan.layout.hidden_rows.add_one(row)
            }
            record::COLUMNS if word(data, 8) & HIDDEN_COLUMN_FLAG != 0 => {
                scan.layout
                    .hidden_columns
                    .add(word(data, 0)..word(data, 2) + 1);
            }
            record::FORMULA if data.get(6..14) == Some(&EMPTY_RESULT) => {
                scan.uncalculated.push((row, column))
            }
            record::FORMULA | record::NUMBER | record::SHORT_NUMBER => {
                has_a_result |= kind == record::FORMULA;
                scan.styles.insert((row, column), word(data, 4));
            }
            // Six bytes for each cell, between the first cell's place and the last one's column.
            record::SHORT_NUMBERS => {
                for cell in 0..data.len().saturating_sub(6) / 6 {
                    scan.styles
                        .insert((row, column + cell), word(data, 4 + 6 * cell));
                }
            }
            _ => {}
        }
    }
    // Libraries save empty text as the result of every formula. If any has another, the empty ones
    // are true too.
    if has_a_result {
        scan.uncalculated.clear();
    }
    scan
}

/// Each record's type and data, up to the end of this part of the stream.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let (head, rest) = stream.split_at_checked(4)?;
        let (data, rest) = rest.split_at_checked(word(head, 2))?;
        stream = rest;
        let kind = word(head, 0) as u16;
        (kind != record::END).then_some((kind, data))
    })
}

/// Two bytes as a number, or 0 past the end.
fn word(data: &[u8], at: usize) -> usize {
    match data.get(at..at + 2) {
        Some(&[low, high]) => u16::from_le_bytes([low, high]).into(),
        _ => 0,
    }
}
