//! The cells of .xlsx and .xls workbooks.

use std::io::{Cursor, Write};

use calamine::{Data, DataRef, ExcelDateTime, Reader, Sheet, SheetType, SheetVisible, Style, Xls, XlsOptions, Xlsx};

use super::grid::{Grid, shown};
use super::{Value, unreadable};
use crate::domain::Result;
use crate::domain::limits::{FILE_COLUMNS, FILE_ROWS};
use crate::sheets::guard::{NO_RESULT, damage};

/// An .xls workbook is held whole, with the empty cells between its others.
const MOST_XLS_CELLS: usize = 1_500_000;

pub fn read_xlsx(file: &[u8], grid: &mut Grid<impl Write>) -> Result<()> {
    let open = || Xlsx::new(Cursor::new(file)).map_err(unreadable);
    let mut workbook = open()?;
    each_sheet(workbook.sheets_metadata().to_vec(), grid, |name, grid| {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
        let (last_row, last_column) = cells.dimensions().end;
        if last_row as usize > FILE_ROWS && last_column as usize > FILE_COLUMNS {
            return Err(grid.too_large());
        }
        // One reader tells of formulas or of styles, not both, so a second keeps step where styles matter.
        let widths = Vec::from_iter(cells.styles().iter().map(padded_width));
        let mut again = widths.iter().any(|&width| width > 0).then(open).transpose()?;
        let mut styles = again.as_mut().map(|it| it.worksheet_cells_reader(name)).transpose().map_err(unreadable)?;
        while let Some(cell) = cells.next_cell_with_formula_metadata().map_err(unreadable)? {
            let styled = styles.as_mut().map(|it| it.next_cell_with_style_id()).transpose().map_err(unreadable)?;
            let width = styled.flatten().and_then(|(_, style)| widths.get(style).copied()).unwrap_or(0);
            let data = match cell.value {
                DataRef::Empty if cell.formula.is_some() => Data::String(NO_RESULT.into()),
                DataRef::Float(number) if width > 0 && (0.0..1e15).contains(&number) && number.fract() == 0.0 => {
                    Data::String(format!("{number:0>width$}"))
                }
                value => value.into(),
            };
            put(grid, cell.pos.0 as usize, cell.pos.1 as usize, &data)?;
        }
        Ok(())
    })
}

pub fn read_xls(file: &[u8], grid: &mut Grid<impl Write>) -> Result<()> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_XLS_CELLS;
    let mut workbook = Xls::new_with_options(Cursor::new(file), options).map_err(unreadable)?;
    each_sheet(workbook.sheets_metadata().to_vec(), grid, |name, grid| {
        let range = workbook.worksheet_range(name).map_err(unreadable)?;
        let (top, left) = range.start().unwrap_or_default();
        range
            .used_cells()
            .try_for_each(|(row, column, data)| put(grid, top as usize + row, left as usize + column, data))
    })
}

fn each_sheet<W: Write>(
    mut sheets: Vec<Sheet>,
    grid: &mut Grid<W>,
    mut read: impl FnMut(&str, &mut Grid<W>) -> Result<()>,
) -> Result<()> {
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    for Sheet { name, visible, .. } in sheets {
        if grid.begin_sheet(&name, visible == SheetVisible::Visible)? {
            read(&name, grid)?;
        }
    }
    Ok(())
}

/// A format such as `00000` is how people keep a code's zeros in sight. 0 for any other.
fn padded_width(style: &Style) -> usize {
    let code = style.number_format.as_ref().map_or("", |format| &format.format_code);
    if (2..=64).contains(&code.len()) && code.bytes().all(|byte| byte == b'0') { code.len() } else { 0 }
}

fn put(grid: &mut Grid<impl Write>, row: usize, column: usize, data: &Data) -> Result<()> {
    let mut put = |value: Value| grid.put(row, column, value);
    match data {
        Data::Empty => Ok(()),
        Data::String(text) => put(Value::Text(text)),
        Data::Bool(flag) => put(Value::Text(if *flag { "TRUE" } else { "FALSE" })),
        Data::Int(number) => put(Value::Number(&number.to_string())),
        Data::Float(number) => put(Value::Number(&shown(*number))),
        Data::DateTime(time) => put(Value::Date(&written(time))),
        Data::DateTimeIso(text) | Data::DurationIso(text) => put(Value::Date(text)),
        Data::Error(error) => {
            let error = error.to_string();
            put(Value::Text(if damage(&error).is_some() { &error } else { "#VALUE!" }))
        }
    }
}

/// A day alone is stored as its midnight, and a time alone as one on day 0.
fn written(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let day = format!("{year:04}-{month:02}-{day:02}");
    let clock = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    let clock = clock.trim_end_matches(".000");
    match time.as_f64() {
        ..1.0 => clock.into(),
        days if days.fract() == 0.0 => day,
        _ => format!("{day} {clock}"),
    }
}
