//! Writes a workbook's cells as text, within the limits of a file.

use std::io::Write;

use super::{DATE, NUMBER, Value, unreadable};
use crate::domain::limits::{FILE_COLUMNS, FILE_ROWS, WORKBOOK_TEXT_BYTES};
use crate::domain::{Code, Error, Result};

const MOST_SHEETS: usize = 500;
const LONGEST_NAME_CHARS: usize = 100;
/// For titles and headers, on top of the limit for data.
const SPARE_ROWS: usize = 1_000;

pub struct Grid<'a, W> {
    out: W,
    wanted: Option<&'a str>,
    names: Vec<String>,
    has_found_wanted: bool,
    /// Of the last cell in this sheet, from 0.
    at: Option<(usize, usize)>,
    rows: usize,
    bytes: usize,
}

impl<'a, W: Write> Grid<'a, W> {
    pub fn new(out: W, wanted: Option<&'a str>) -> Self {
        Self { out, wanted, names: Vec::new(), has_found_wanted: false, at: None, rows: 0, bytes: 0 }
    }

    /// Says whether its cells are wanted.
    pub fn begin_sheet(&mut self, name: &str, is_visible: bool) -> Result<bool> {
        if self.names.len() == MOST_SHEETS {
            return Err(Code::TooLarge.because(format!("the workbook is over the limit of {MOST_SHEETS} sheets")));
        }
        let shown: String = name.chars().filter(|c| !c.is_control()).take(LONGEST_NAME_CHARS).collect();
        let end_of_last = if self.names.is_empty() { "" } else { "\0" };
        self.write(&format!("{end_of_last}{shown}\0"))?;
        self.names.push(shown);
        self.at = None;
        self.rows = 0;
        let Some(wanted) = self.wanted else { return Ok(is_visible) };
        let is_wanted = !self.has_found_wanted && name.trim().to_lowercase() == wanted.trim().to_lowercase();
        self.has_found_wanted |= is_wanted;
        Ok(is_wanted)
    }

    /// Cells come row by row, from the left.
    pub fn put(&mut self, row: usize, column: usize, value: Value) -> Result<()> {
        if value.shown().trim().is_empty() {
            return Ok(());
        }
        if Some((row, column)) <= self.at {
            return Err(unreadable("its cells are out of order"));
        }
        let (last_row, last_column) = self.at.unwrap_or_default();
        self.rows += usize::from(row > last_row);
        if column >= FILE_COLUMNS || self.rows > FILE_ROWS + SPARE_ROWS || row > WORKBOOK_TEXT_BYTES {
            return Err(self.too_large());
        }
        self.write(&"\n".repeat(row - last_row))?;
        self.write(&",".repeat(if row > last_row { column } else { column - last_column }))?;
        self.at = Some((row, column));
        self.write(&match value {
            Value::Text(text) => {
                let text = text.replace("\r\n", "\n").replace('\r', "\n").replace(['\0', NUMBER, DATE], "\u{1a}");
                format!("\"{}\"", text.replace('"', "\"\""))
            }
            Value::Number(number) => format!("{NUMBER}{number}"),
            Value::Date(date) => format!("\"{DATE}{}\"", date.replace(['"', '\0'], "")),
        })
    }

    pub fn too_large(&self) -> Error {
        let name = self.names.last().map_or("", String::as_str);
        Code::TooLarge.because(format!(
            "the sheet `{name}` is over the limit of {FILE_ROWS} rows and {FILE_COLUMNS} columns; \
             delete what lies beyond the table, or choose another with sheet=NAME"
        ))
    }

    pub fn finish(mut self) -> Result<()> {
        if let Some(wanted) = self.wanted.filter(|_| !self.has_found_wanted) {
            let names = Vec::from_iter(self.names.iter().map(|name| format!("`{name}`"))).join(", ");
            return Err(Error::invalid(
                "sheet",
                format!("there is no sheet `{wanted:.100}`; the workbook has {names:.2000}"),
            ));
        }
        self.out.flush().map_err(Error::already_logged)
    }

    fn write(&mut self, text: &str) -> Result<()> {
        self.bytes += text.len();
        if self.bytes > WORKBOOK_TEXT_BYTES {
            let limit = WORKBOOK_TEXT_BYTES >> 20;
            return Err(
                Code::TooLarge.because(format!("the workbook's cells are over the limit of {limit} MiB of text"))
            );
        }
        self.out.write_all(text.as_bytes()).map_err(Error::already_logged)
    }
}

/// To the 15 digits that a spreadsheet shows, which leaves out a float's noise.
pub fn shown(number: f64) -> String {
    let rounded = if number.fract() == 0.0 { number } else { format!("{number:.14e}").parse().unwrap_or(number) };
    // Adding zero takes the sign off a negative one.
    (rounded + 0.0).to_string()
}
