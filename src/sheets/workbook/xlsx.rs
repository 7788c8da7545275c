//! The cells of an .xlsx workbook.

use std::io::{self, Cursor, Read, Write};
use std::ops::Range;

use calamine::{Data, Reader, Xlsx};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::grid::Grid;
use super::number_format::Formats;
use super::xlsx_scan::{self, Calculation};
use super::{Archive, unreadable};
use crate::domain::Result;
use crate::sheets::guard::NO_RESULT;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(file: &[u8], archive: &mut Archive, grid: &mut Grid<impl Write>) -> Result<()> {
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(unreadable)?;
    let contents = xlsx_scan::workbook(archive)?;
    let sheets = workbook.sheets_metadata().to_vec();
    grid.each_sheet(&sheets, |name, grid| {
        let part = *contents
            .parts
            .get(name)
            .ok_or_else(|| unreadable("a sheet is missing"))?;
        let scan = xlsx_scan::sheet(archive, part)?;
        grid.begin_cells(scan.layout)?;
        let formulas = Formulas {
            places: scan.formulas,
            calculation: contents.calculation,
        };
        let Some(dimension) = scan.odd_dimension else {
            return put_cells(&mut workbook, name, &formulas, grid);
        };
        let mended = without_bytes(archive, part, dimension).map_err(unreadable)?;
        put_cells(
            &mut Xlsx::new(Cursor::new(&mended[..])).map_err(unreadable)?,
            name,
            &formulas,
            grid,
        )
    })
}

struct Formulas {
    /// Rows and columns, in order.
    places: Vec<(u32, u32)>,
    calculation: Calculation,
}

impl Formulas {
    fn lacks_a_result(&self, place: (u32, u32), saved: &Data) -> bool {
        let is_placeholder = match (self.calculation, saved) {
            (_, Data::Empty) | (Calculation::Unfinished, _) => true,
            (Calculation::LeftToTheReader, Data::Float(number)) => *number == 0.0,
            (Calculation::LeftToTheReader, Data::DateTime(time)) => time.as_f64() == 0.0,
            (Calculation::LeftToTheReader, Data::String(text)) => text.is_empty(),
            _ => false,
        };
        is_placeholder && self.places.binary_search(&place).is_ok()
    }
}

fn put_cells(
    workbook: &mut Workbook,
    name: &str,
    formulas: &Formulas,
    grid: &mut Grid<impl Write>,
) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let codes = cells.styles().iter().map(|style| {
        style
            .number_format
            .as_ref()
            .map_or("", |format| &format.format_code)
    });
    let formats = Formats::new(codes);
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        let mut data = Data::from(cell.get_value().clone());
        if formulas.lacks_a_result((row, column), &data) {
            data = Data::String(NO_RESULT.into());
        }
        grid.put(
            (row as usize, column as usize),
            &data,
            formats.shown(style, &data).as_deref(),
        )?;
    }
    Ok(())
}

/// The same archive, with these bytes cut out of one part.
fn without_bytes(archive: &mut Archive, part: usize, cut: Range<u64>) -> io::Result<Vec<u8>> {
    let mut mended = ZipWriter::new(Cursor::new(Vec::new()));
    for other in (0..archive.len()).filter(|&index| index != part) {
        mended.raw_copy_file(archive.by_index_raw(other)?)?;
    }
    let mut xml = archive.by_index(part)?;
    mended.start_file(
        xml.name()?,
        SimpleFileOptions::default().compression_level(Some(1)),
    )?;
    io::copy(&mut xml.by_ref().take(cut.start), &mut mended)?;
    io::copy(&mut xml.by_ref().take(cut.end - cut.start), &mut io::sink())?;
    io::copy(&mut xml, &mut mended)?;
    Ok(mended.finish()?.into_inner())
}
