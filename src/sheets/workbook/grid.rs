//! Writes a workbook's cells as text, within the limits of a file.

use std::cmp::Reverse;
use std::io::Write;

use calamine::{Data, ExcelDateTime, Sheet, SheetType, SheetVisible};

use super::cell::{Value, encode_merged_above, encode_merged_left};
use super::layout::{Layout, Merge};
use super::unreadable;
use crate::domain::limits::{FILE_COLUMNS, FILE_ROWS, WORKBOOK_TEXT_BYTES};
use crate::domain::{Error, ErrorCode, Result};
use crate::sheets::guard::damage;

const MOST_SHEETS: usize = 500;
const LONGEST_NAME_CHARS: usize = 100;
/// For titles and headers, on top of the limit for data.
const SPARE_ROWS: usize = 1_000;

pub struct Grid<'a, W> {
    out: W,
    wanted: Option<&'a str>,
    names: Vec<String>,
    has_found_wanted: bool,
    bytes: usize,
    sheet: SheetProgress,
}

/// How far the current sheet has been written.
#[derive(Default)]
struct SheetProgress {
    /// The row whose cells are being gathered, and those cells by column.
    row: usize,
    cells: Vec<String>,
    last_written_row: usize,
    rows_written: usize,
    /// The topmost is last.
    merges_to_come: Vec<Merge>,
    /// Each with the value of its first cell.
    open_merges: Vec<(Merge, String)>,
}

impl<'a, W: Write> Grid<'a, W> {
    pub fn new(out: W, wanted: Option<&'a str>) -> Self {
        Self {
            out,
            wanted,
            names: Vec::new(),
            has_found_wanted: false,
            bytes: 0,
            sheet: SheetProgress::default(),
        }
    }

    /// Names every sheet. For each one that is wanted, `read` calls `begin_cells`, and then `put`
    /// for each cell.
    pub fn each_sheet(
        &mut self,
        sheets: &[Sheet],
        mut read: impl FnMut(&str, &mut Self) -> Result<()>,
    ) -> Result<()> {
        for sheet in sheets
            .iter()
            .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        {
            if self.names.len() == MOST_SHEETS {
                return Err(ErrorCode::TooLarge.because(format!(
                    "the workbook is over the limit of {MOST_SHEETS} sheets"
                )));
            }
            let name: String = sheet
                .name
                .chars()
                .filter(|c| !c.is_control())
                .take(LONGEST_NAME_CHARS)
                .collect();
            self.write(&format!("{name}\0"))?;
            self.names.push(name);
            if self.is_wanted(sheet) {
                read(&sheet.name, self)?;
                self.write_row()?;
            } else {
                self.begin_cells(Layout::default())?;
            }
            self.write("\0")?;
        }
        Ok(())
    }

    fn is_wanted(&mut self, sheet: &Sheet) -> bool {
        let Some(wanted) = self.wanted else {
            return sheet.visible == SheetVisible::Visible;
        };
        let is_wanted = !self.has_found_wanted
            && sheet.name.trim().to_lowercase() == wanted.trim().to_lowercase();
        self.has_found_wanted |= is_wanted;
        is_wanted
    }

    pub fn begin_cells(&mut self, mut layout: Layout) -> Result<()> {
        self.write(&(serde_json::to_string(&layout).map_err(Error::internal)? + "\0"))?;
        layout.merges.sort_by_key(|merge| Reverse(merge.rows.start));
        self.sheet = SheetProgress {
            merges_to_come: layout.merges,
            ..SheetProgress::default()
        };
        Ok(())
    }

    /// Cells come row by row. `shown` is what the cell's format makes of a number.
    pub fn put(
        &mut self,
        (row, column): (usize, usize),
        data: &Data,
        shown: Option<&str>,
    ) -> Result<()> {
        let Some(cell) = encoded(data, shown) else {
            return Ok(());
        };
        if row < self.sheet.row {
            return Err(unreadable("its cells are out of order"));
        }
        if row > self.sheet.row {
            self.write_row()?;
            self.sheet.row = row;
        }
        if column >= FILE_COLUMNS
            || self.sheet.rows_written > FILE_ROWS + SPARE_ROWS
            || row > WORKBOOK_TEXT_BYTES
        {
            return Err(self.too_large());
        }
        self.sheet.set(column, cell);
        Ok(())
    }

    fn write_row(&mut self) -> Result<()> {
        self.sheet.apply_merges();
        let cells = std::mem::take(&mut self.sheet.cells);
        if cells.is_empty() {
            return Ok(());
        }
        let mut line = "\n".repeat(self.sheet.row - self.sheet.last_written_row);
        for (column, cell) in cells.iter().enumerate() {
            if column > 0 {
                line.push(',');
            }
            if cell.contains([',', '"', '\n']) {
                line += &format!("\"{}\"", cell.replace('"', "\"\""));
            } else {
                line += cell;
            }
        }
        self.sheet.last_written_row = self.sheet.row;
        self.sheet.rows_written += 1;
        self.write(&line)
    }

    fn too_large(&self) -> Error {
        let name = self.names.last().map_or("", String::as_str);
        ErrorCode::TooLarge.because(format!(
            "the sheet `{name}` is over the limit of {FILE_ROWS} rows and {FILE_COLUMNS} columns; \
             delete what lies beyond the table, or choose another with sheet=NAME"
        ))
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(wanted) = self.wanted
            && !self.has_found_wanted
        {
            let names = self
                .names
                .iter()
                .map(|name| format!("`{name}`"))
                .collect::<Vec<_>>()
                .join(", ");
            let cause =
                format!("there is no sheet `{wanted:.100}`; the workbook has {names:.2000}");
            return Err(Error::invalid("sheet", cause));
        }
        self.out.flush().map_err(Error::already_logged)
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len();
        if self.bytes > WORKBOOK_TEXT_BYTES {
            let limit = WORKBOOK_TEXT_BYTES >> 20;
            let cause = format!("the workbook's cells are over the limit of {limit} MiB of text");
            return Err(ErrorCode::TooLarge.because(cause));
        }
        self.out
            .write_all(text.as_bytes())
            .map_err(Error::already_logged)
    }
}

impl SheetProgress {
    fn set(&mut self, column: usize, cell: String) {
        if self.cells.len() <= column {
            self.cells.resize(column + 1, String::new());
        }
        self.cells[column] = cell;
    }

    /// Gives the current row's covered cells what the sheet shows in their place.
    fn apply_merges(&mut self) {
        let row = self.row;
        while let Some(merge) = self.merges_to_come.pop_if(|merge| merge.rows.start <= row) {
            let first = if merge.rows.start == row {
                self.cells.get(merge.columns.start)
            } else {
                None
            };
            self.open_merges
                .push((merge, first.cloned().unwrap_or_default()));
        }
        self.open_merges
            .retain(|(merge, _)| merge.rows.contains(&row));

        let mut covered = Vec::new();
        for (merge, value) in &self.open_merges {
            for column in merge.columns.start..merge.columns.end.min(FILE_COLUMNS) {
                let is_first_column = column == merge.columns.start;
                let shown = match is_first_column {
                    true if row == merge.rows.start => continue,
                    _ if value.is_empty() => String::new(),
                    true => encode_merged_above(value),
                    false => encode_merged_left(),
                };
                covered.push((column, shown));
            }
        }
        // A covered cell may still hold a value from before it was merged.
        for (column, _) in &covered {
            if let Some(cell) = self.cells.get_mut(*column) {
                cell.clear();
            }
        }
        // With nothing of its own, this is only the lower part of a tall row.
        if self.cells.iter().all(String::is_empty) {
            self.cells.clear();
            return;
        }
        for (column, shown) in covered {
            self.set(column, shown);
        }
    }
}

/// None for an empty cell.
fn encoded(data: &Data, shown: Option<&str>) -> Option<String> {
    let cell = match data {
        Data::Empty => return None,
        Data::String(text) if text.trim().is_empty() => return None,
        Data::String(text) => Value::Text(text).encode(),
        Data::Bool(flag) => Value::Text(if *flag { "TRUE" } else { "FALSE" }).encode(),
        Data::Int(number) => Value::Number {
            digits: &number.to_string(),
            shown,
        }
        .encode(),
        Data::Float(number) => Value::Number {
            digits: &digits_of(*number),
            shown,
        }
        .encode(),
        Data::DateTime(time) => Value::Date(&written(time)).encode(),
        Data::DateTimeIso(text) | Data::DurationIso(text) => Value::Date(text).encode(),
        Data::Error(error) => {
            let error = error.to_string();
            Value::Text(if damage(&error).is_some() {
                &error
            } else {
                "#VALUE!"
            })
            .encode()
        }
    };
    Some(cell)
}

/// To the 15 digits that a spreadsheet shows, which leaves out a float's noise.
pub fn digits_of(number: f64) -> String {
    let rounded = if number.fract() == 0.0 {
        number
    } else {
        format!("{number:.14e}").parse().unwrap_or(number)
    };
    // Adding zero takes the sign off a negative one.
    (rounded + 0.0).to_string()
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
