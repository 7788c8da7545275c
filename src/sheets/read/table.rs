//! From bytes to records, numbered as a spreadsheet numbers them.

use std::borrow::Cow;
use std::io::Read;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::{Encoding, UTF_8};

use super::{other_files, quotes};
use crate::domain::imports::options::{HiddenRows, ImportOptions};
use crate::domain::imports::report::RowNumber;
use crate::domain::limits::ROW_BYTES;
use crate::domain::{Error, Result};
use crate::sheets::workbook::{Cell, Layout, Sheet, Value};

const DELIMITERS: &[u8] = b",;\t|";
/// Appended as a last line. A quote that is never closed swallows it, which the parser would not
/// report.
const END: &str = "\0";
/// As many as a spreadsheet has columns. Empty ones take memory too.
const MOST_CELLS: usize = 16_384;

pub struct Table {
    text: String,
    pub delimiters: Vec<u8>,
    /// Its name, if it is part of a workbook.
    pub sheet: Option<String>,
    pub layout: Layout,
    skips_hidden_rows: bool,
}

pub struct Record<'a> {
    pub row: RowNumber,
    pub cells: StringRecord,
    /// As it stands in the file. None in a workbook, whose cells cannot run into each other.
    pub line: Option<&'a str>,
}

impl Record<'_> {
    /// Trimmed. Past the end of the row it is empty.
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let text = self.cells.get(column).unwrap_or_default();
        if self.line.is_some() {
            Cell::of_text(text)
        } else {
            Cell::decode(text)
        }
    }

    pub fn value(&self, column: usize) -> Value<'_> {
        self.cell(column).value
    }

    pub fn text(&self, column: usize) -> &str {
        self.value(column).text()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.text(column))
    }
}

impl Table {
    pub fn decode(bytes: Vec<u8>, options: &ImportOptions) -> Result<Self> {
        other_files::refuse(&bytes)?;
        if options.sheet.is_some() {
            return Err(Error::invalid(
                "sheet",
                "is for workbooks, and this file is not one",
            ));
        }
        let mut text = with_plain_line_ends(text_of(bytes, options.charset.as_deref())?)?;
        if !text.is_empty() && !text.contains('\n') {
            return Err(Error::invalid(
                "body",
                "is a single line; with curl, send it with --data-binary, not --data",
            ));
        }
        text.reserve_exact(1 + END.len());
        text.extend(["\n", END]);
        let mut delimiter = options.separator.map(|separator| separator.0);
        if let Some((declared, line_bytes)) = declared_delimiter(&text) {
            delimiter = delimiter.or(Some(declared));
            // A spreadsheet hides that line, so it has no number.
            text.drain(..line_bytes);
        }
        let delimiters = delimiter.map_or(DELIMITERS.into(), |given| vec![given]);
        Ok(Self {
            text,
            delimiters,
            sheet: None,
            layout: Layout::default(),
            skips_hidden_rows: false,
        })
    }

    pub fn of_sheet(Sheet { name, layout, rows }: Sheet, options: &ImportOptions) -> Self {
        let skips_hidden_rows = options.hidden_rows == Some(HiddenRows::Skip);
        Self {
            text: [rows, "\n", END].concat(),
            delimiters: vec![b','],
            sheet: Some(name.into()),
            layout,
            skips_hidden_rows,
        }
    }

    pub fn is_hidden(&self, row: RowNumber) -> bool {
        self.layout.hidden_rows.contains(row as usize - 1)
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim_start() == END
    }

    /// The rows that hold anything. An error is the last item.
    pub fn records(&self, delimiter: u8) -> impl Iterator<Item = Result<Record<'_>>> {
        let bytes = self.text.as_bytes();
        let mut format = ReaderBuilder::new();
        let mut reader = format
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .from_reader(bytes.take(0));
        let mut row = 0;
        let mut is_over = false;
        std::iter::from_fn(move || {
            while !is_over {
                let start = reader.position().byte() as usize;
                // The parser skips empty lines, which a spreadsheet counts.
                let empty_lines = bytes[start..]
                    .iter()
                    .take_while(|&&byte| byte == b'\n')
                    .count();
                row += 1 + empty_lines as RowNumber;
                // One row's worth at a time, or a line of 32 million commas would become as many
                // cells.
                reader.get_mut().set_limit((empty_lines + ROW_BYTES) as u64);
                let mut cells = StringRecord::new();
                let is_whole =
                    reader.read_record(&mut cells).is_ok() && reader.get_ref().limit() > 0;
                is_over = !is_whole || cells.len() > MOST_CELLS || cells.as_slice().ends_with(END);
                if is_over && cells.as_slice() != END {
                    let cause = format!(
                        "has a quote that is never closed, or is over {} KiB or {MOST_CELLS} cells",
                        ROW_BYTES >> 10
                    );
                    return Some(Err(Error::invalid(format!("row {row}"), cause)));
                }
                let is_skipped = self.skips_hidden_rows && self.is_hidden(row);
                if is_over || is_skipped || cells.as_slice().trim().is_empty() {
                    continue;
                }
                if self.sheet.is_some() {
                    return Some(Ok(Record {
                        row,
                        cells,
                        line: None,
                    }));
                }
                let line = self
                    .text
                    .get(start..reader.position().byte() as usize)
                    .unwrap_or_default()
                    .trim_matches('\n');
                let cells =
                    quotes::cells_with_spaces_before_quotes(line, delimiter).unwrap_or(cells);
                return Some(Ok(Record {
                    row,
                    cells,
                    line: Some(line),
                }));
            }
            None
        })
    }
}

/// UTF-8 stays in the same memory, which matters for a large file.
fn text_of(mut bytes: Vec<u8>, charset: Option<&str>) -> Result<String> {
    let encoding = charset.map_or(Some(UTF_8), |label| {
        Encoding::for_label_no_replacement(label.as_bytes())
    });
    let unknown = || Error::invalid("charset", "is not known; try utf-8, gbk or windows-1252");
    let (text, encoding, is_damaged) = encoding.ok_or_else(unknown)?.decode(&bytes);
    if is_damaged || text.contains(END) {
        let remedy = "save it as CSV UTF-8, or name its encoding: charset=gbk or charset=windows-1252, \
             for example";
        return Err(Error::invalid(
            "body",
            format!("is not text in the encoding {}; {remedy}", encoding.name()),
        ));
    }
    match text {
        Cow::Owned(text) => Ok(text),
        Cow::Borrowed(text) => {
            let byte_order_mark = bytes.len() - text.len();
            bytes.drain(..byte_order_mark);
            String::from_utf8(bytes).map_err(Error::internal)
        }
    }
}

fn with_plain_line_ends(text: String) -> Result<String> {
    let mut bytes = text.into_bytes();
    let mut follows_a_return = false;
    bytes.retain_mut(|byte| {
        let is_kept = !(follows_a_return && *byte == b'\n');
        follows_a_return = *byte == b'\r';
        if follows_a_return {
            *byte = b'\n';
        }
        is_kept
    });
    String::from_utf8(bytes).map_err(Error::internal)
}

/// Excel's `sep=;` line, and its length.
fn declared_delimiter(text: &str) -> Option<(u8, usize)> {
    let (first, _) = text.split_once('\n')?;
    let (word, declared) = first.trim_start_matches('"').split_at_checked(4)?;
    let delimiter = declared.bytes().next().filter(u8::is_ascii);
    word.eq_ignore_ascii_case("sep=")
        .then_some((delimiter?, first.len() + 1))
}
