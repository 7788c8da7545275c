//! From bytes to records, numbered as a spreadsheet numbers them.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::{Encoding, UTF_8};

use crate::domain::imports::options::ImportOptions;
use crate::domain::imports::report::RowNumber;
use crate::domain::limits::ROW_BYTES;
use crate::domain::{Error, Result};
use crate::sheets::workbook::{Value, untagged};

const DELIMITERS: &[u8] = b",;\t|";
/// Appended as a last line. A quote that is never closed swallows it, which the parser would not report.
const END: &str = "\0";
/// As many as a spreadsheet has columns. Empty ones take memory too.
const MOST_CELLS: usize = 16_384;

pub struct Table {
    text: String,
    pub delimiters: Vec<u8>,
    /// Its name, if it is part of a workbook.
    pub sheet: Option<String>,
}

pub struct Record<'a> {
    pub row: RowNumber,
    pub cells: StringRecord,
    /// As it stands in the file. None in a workbook, whose cells cannot run into each other.
    pub line: Option<&'a str>,
}

impl Record<'_> {
    /// Trimmed. Past the end of the row it is empty.
    pub fn value(&self, column: usize) -> Value<'_> {
        let cell = self.cells.get(column).unwrap_or_default().trim();
        if self.line.is_some() { Value::Text(cell) } else { untagged(cell) }
    }

    pub fn text(&self, column: usize) -> &str {
        self.value(column).shown()
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.text(column))
    }
}

impl Table {
    pub fn decode(bytes: &[u8], options: &ImportOptions) -> Result<Self> {
        if options.sheet.is_some() {
            return Err(Error::invalid("sheet", "is for workbooks, and this file is not one"));
        }
        let charset = options.charset.as_deref();
        let encoding = charset.map_or(Some(UTF_8), |label| Encoding::for_label_no_replacement(label.as_bytes()));
        let unknown = || Error::invalid("charset", "is not known; try utf-8, gbk or windows-1252");
        let (text, encoding, is_damaged) = encoding.ok_or_else(unknown)?.decode(bytes);
        if is_damaged || text.contains(END) {
            let remedy = "save it as CSV UTF-8, or name its encoding: charset=gbk or charset=windows-1252, for example";
            return Err(Error::invalid("body", format!("is not text in the encoding {}; {remedy}", encoding.name())));
        }
        if ["<?xml", "<html", "<!doc", "<tabl"]
            .contains(&&*text.trim_start().chars().take(5).collect::<String>().to_lowercase())
        {
            return Err(Error::invalid(
                "body",
                "is HTML or XML, whatever its name; open it in a spreadsheet, and save it as .xlsx",
            ));
        }
        if !text.is_empty() && !text.contains(['\r', '\n']) {
            return Err(Error::invalid("body", "is a single line; with curl, send it with --data-binary, not --data"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n" + END;
        let (declared, text) = match declared_delimiter(&text) {
            // A spreadsheet hides that line, so it has no number.
            Some((delimiter, rest)) => (Some(delimiter), rest.into()),
            None => (None, text),
        };
        let given = options.separator.map(|separator| separator.0).or(declared);
        Ok(Self { text, delimiters: given.map_or(DELIMITERS.into(), |given| vec![given]), sheet: None })
    }

    pub fn of_sheet(name: &str, text: &str) -> Self {
        Self { text: format!("{text}\n{END}"), delimiters: vec![b','], sheet: Some(name.into()) }
    }

    pub fn is_empty(&self) -> bool {
        self.text.trim_start() == END
    }

    /// The rows that hold anything. An error is the last item.
    pub fn records(&self, delimiter: u8) -> impl Iterator<Item = Result<Record<'_>>> {
        let bytes = self.text.as_bytes();
        let mut format = ReaderBuilder::new();
        let mut reader = format.has_headers(false).flexible(true).delimiter(delimiter).from_reader(bytes.take(0));
        let mut row = 0;
        let mut is_over = false;
        std::iter::from_fn(move || {
            while !is_over {
                let start = reader.position().byte() as usize;
                // The parser skips empty lines, which a spreadsheet counts.
                let empty_lines = bytes[start..].iter().take_while(|&&byte| byte == b'\n').count();
                row += 1 + empty_lines as RowNumber;
                // One row's worth at a time, or a line of 32 million commas would become as many cells.
                reader.get_mut().set_limit((empty_lines + ROW_BYTES) as u64);
                let mut cells = StringRecord::new();
                let is_whole = reader.read_record(&mut cells).is_ok() && reader.get_ref().limit() > 0;
                is_over = !is_whole || cells.len() > MOST_CELLS || cells.as_slice().ends_with(END);
                if is_over && cells.as_slice() != END {
                    let cause = format!(
                        "has a quote that is never closed, or is over {} KiB or {MOST_CELLS} cells",
                        ROW_BYTES >> 10
                    );
                    return Some(Err(Error::invalid(format!("row {row}"), cause)));
                }
                if !is_over && !cells.as_slice().trim().is_empty() {
                    let line =
                        self.text.get(start..reader.position().byte() as usize).map(|line| line.trim_matches('\n'));
                    return Some(Ok(Record { row, cells, line: line.filter(|_| self.sheet.is_none()) }));
                }
            }
            None
        })
    }
}

/// Excel's `sep=;` line, and what follows it.
fn declared_delimiter(text: &str) -> Option<(u8, &str)> {
    let (first, rest) = text.split_once('\n')?;
    let (word, declared) = first.trim_start_matches('"').split_at_checked(4)?;
    let delimiter = declared.bytes().next().filter(u8::is_ascii);
    word.eq_ignore_ascii_case("sep=").then_some((delimiter?, rest))
}
