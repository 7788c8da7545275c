//! The cells of an .ods workbook.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Read, Write};
use std::ops::Range;

use calamine::{Data, Ods, Reader};
use quick_xml::events::{BytesStart, Event};

use super::grid::Grid;
use super::layout::{Layout, Merge, is_a_total};
use super::number_format::shown_in_any_language;
use super::xml::{Xml, attribute, number};
use super::{Archive, unreadable};
use crate::domain::limits::ODS_CELLS;
use crate::domain::{ErrorCode, Result};
use crate::sheets::guard::NO_RESULT;

pub fn read(file: &[u8], archive: &mut Archive, grid: &mut Grid<impl Write>) -> Result<()> {
    let mut scans = scan(archive.by_name("content.xml").map_err(unreadable)?)?;
    let mut workbook = Ods::new(Cursor::new(file)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().to_vec();
    grid.each_sheet(&sheets, |name, grid| {
        let SheetScan {
            layout,
            shown,
            uncalculated,
            ..
        } = scans.remove(name).unwrap_or_default();
        grid.begin_cells(layout)?;
        let values = workbook.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = values.start().unwrap_or_default();
        let no_result = Data::String(NO_RESULT.into());
        let mut cells = BTreeMap::new();
        cells.extend(
            values
                .used_cells()
                .map(|(row, column, value)| ((top as usize + row, left as usize + column), value)),
        );
        cells.extend(uncalculated.into_iter().map(|place| (place, &no_result)));
        cells.into_iter().try_for_each(|(place, data)| {
            grid.put(place, data, shown.get(&place).map(String::as_str))
        })
    })
}

/// What calamine does not tell of a sheet.
#[derive(Default)]
struct SheetScan {
    layout: Layout,
    /// For the numbers whose format adds to them, by row and column.
    shown: HashMap<(usize, usize), String>,
    uncalculated: Vec<(usize, usize)>,
    /// How many rows and columns it spans.
    size: (usize, usize),
}

/// An element of the file may stand for many rows or cells that are alike.
#[derive(Default)]
struct Scanner {
    sheet: SheetScan,
    name: String,
    cells_of_earlier_sheets: usize,
    described_columns: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    /// The current cell's number, and its text so far.
    number: Option<(f64, Option<String>)>,
    is_in_a_comment: bool,
}

/// By the sheets' names. It refuses a workbook that is too large, before calamine holds all of it.
fn scan(content: impl Read) -> Result<HashMap<String, SheetScan>> {
    let mut xml = Xml::new(content);
    let mut sheets = HashMap::new();
    let mut scanner = Scanner::default();
    while let Some(event) = xml.next_event()? {
        match event {
            Event::Start(element) => scanner.start(&element)?,
            Event::Text(text) => scanner.add_text(&text.xml10_content()),
            Event::End(element) => match element.name().as_ref() {
                "office:annotation" => scanner.is_in_a_comment = false,
                "table:table-cell" => scanner.end_cell(),
                "table:table" => {
                    let cells_of_earlier_sheets = scanner.cells();
                    let done = std::mem::replace(
                        &mut scanner,
                        Scanner {
                            cells_of_earlier_sheets,
                            ..Scanner::default()
                        },
                    );
                    sheets.insert(done.name, done.sheet);
                }
                _ => {}
            },
            _ => {}
        }
    }
    Ok(sheets)
}

impl Scanner {
    fn start(&mut self, element: &BytesStart) -> Result<()> {
        let count =
            |name| Ok::<_, crate::domain::Error>(number::<usize>(element, name)?.unwrap_or(1));
        let next = |after: usize, count: usize| after..after.saturating_add(count);
        let is_hidden = || {
            attribute(element, "visibility")
                .map(|visibility| visibility.is_some_and(|shown| shown != "visible"))
        };
        match element.name().as_ref() {
            "table:table" => self.name = attribute(element, "name")?.unwrap_or_default(),
            "table:table-column" => {
                let columns = next(self.described_columns, count("number-columns-repeated")?);
                self.described_columns = columns.end;
                if is_hidden()? {
                    self.sheet.layout.hidden_columns.add(columns);
                }
            }
            "table:table-row" => {
                self.rows = next(self.rows.end, count("number-rows-repeated")?);
                self.columns = 0..0;
                if is_hidden()? {
                    self.sheet.layout.hidden_rows.add(self.rows.clone());
                }
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.columns = next(self.columns.end, count("number-columns-repeated")?);
                let spans = (
                    count("number-rows-spanned")?,
                    count("number-columns-spanned")?,
                );
                self.start_cell(element, spans)?;
            }
            "office:annotation" => self.is_in_a_comment = true,
            "text:p" => self.add_paragraph(),
            "text:s" => self.add_text(" "),
            _ => {}
        }
        Ok(())
    }

    fn start_cell(
        &mut self,
        element: &BytesStart,
        (rows_spanned, columns_spanned): (usize, usize),
    ) -> Result<()> {
        let formula = attribute(element, "formula")?;
        let has_a_value = attribute(element, "value-type")?.is_some();
        self.number = None;
        if !has_a_value && formula.is_none() {
            return Ok(());
        }
        self.sheet.size = (self.rows.end, self.sheet.size.1.max(self.columns.end));
        if self.cells() > ODS_CELLS {
            let cause = format!(
                "an .ods workbook may span {ODS_CELLS} cells; save this one as .xlsx or CSV"
            );
            return Err(ErrorCode::TooLarge.because(cause));
        }
        if rows_spanned > 1 || columns_spanned > 1 {
            for (row, column) in self.places() {
                let (rows, columns) = (
                    row..row.saturating_add(rows_spanned),
                    column..column.saturating_add(columns_spanned),
                );
                self.sheet.layout.merges.push(Merge { rows, columns });
            }
        }
        if formula.as_deref().is_some_and(is_a_total) {
            self.sheet.layout.totals_rows.add(self.rows.clone());
        }
        if has_a_value {
            self.number = number(element, "value")?.map(|value| (value, None));
        } else {
            self.sheet.uncalculated.extend(self.places());
        }
        Ok(())
    }

    /// A formula whose result is empty text has no type of value, but it does have a paragraph.
    fn add_paragraph(&mut self) {
        if self.is_in_a_comment {
            return;
        }
        if let Some((_, text)) = &mut self.number {
            text.get_or_insert_default();
        }
        let (rows, columns) = (&self.rows, &self.columns);
        while self
            .sheet
            .uncalculated
            .pop_if(|(row, column)| rows.contains(row) && columns.contains(column))
            .is_some()
        {}
    }

    fn add_text(&mut self, more: &str) {
        if let Some((_, Some(text))) = &mut self.number
            && !self.is_in_a_comment
        {
            text.push_str(more);
        }
    }

    fn end_cell(&mut self) {
        if let Some((number, Some(text))) = self.number.take()
            && let Some(shown) = shown_in_any_language(&text, &Data::Float(number))
        {
            self.sheet
                .shown
                .extend(self.places().map(|place| (place, shown.to_owned())));
        }
    }

    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let columns = self.columns.clone();
        self.rows
            .clone()
            .flat_map(move |row| columns.clone().map(move |column| (row, column)))
    }

    fn cells(&self) -> usize {
        let (rows, columns) = self.sheet.size;
        self.cells_of_earlier_sheets
            .saturating_add(rows.saturating_mul(columns))
    }
}
