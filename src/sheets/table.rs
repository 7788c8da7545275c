//! From bytes to records, numbered as a spreadsheet numbers them.

use std::io::Read;

use csv::{ReaderBuilder, StringRecord};
use encoding_rs::{Encoding, UTF_8};

use crate::domain::imports::file::RowNumber;
use crate::domain::limits::CSV_ROW_BYTES;
use crate::domain::{Error, Result};

const DELIMITERS: &[u8] = b",;\t|";
/// How .xlsx, .ods and .numbers files begin, and .xls files.
const WORKBOOKS: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];
/// Appended as a last line. A quote that is never closed swallows it, which the parser would not report.
const END: &str = "\0";

pub struct Table {
    text: String,
    pub delimiters: Vec<u8>,
}

pub struct Record {
    pub row: RowNumber,
    pub cells: StringRecord,
}

impl Table {
    pub fn decode(bytes: &[u8], charset: Option<&str>) -> Result<Self> {
        if WORKBOOKS.iter().any(|magic| bytes.starts_with(magic)) {
            return Err(Error::invalid("body", "is a workbook, not CSV; in the spreadsheet, save it as CSV UTF-8"));
        }
        let encoding = charset.map_or(Some(UTF_8), |label| Encoding::for_label_no_replacement(label.as_bytes()));
        let unknown = || Error::invalid("charset", "is not known; try utf-8, gbk or windows-1252");
        let (text, encoding, is_damaged) = encoding.ok_or_else(unknown)?.decode(bytes);
        if is_damaged || text.contains(END) {
            let remedy = "save it as CSV UTF-8, or name its encoding: charset=gbk or charset=windows-1252, for example";
            return Err(Error::invalid("body", format!("is not text in the encoding {}; {remedy}", encoding.name())));
        }
        if !text.is_empty() && !text.contains(['\r', '\n']) {
            return Err(Error::invalid("body", "is a single line; with curl, send it with --data-binary, not --data"));
        }
        let text = text.replace("\r\n", "\n").replace('\r', "\n") + "\n" + END;
        Ok(match declared_delimiter(&text) {
            // A spreadsheet hides that line, so it has no number.
            Some((delimiter, rest)) => Self { text: rest.into(), delimiters: vec![delimiter] },
            None => Self { text, delimiters: DELIMITERS.into() },
        })
    }

    /// The rows that hold anything. An error is the last item.
    pub fn records(&self, delimiter: u8) -> impl Iterator<Item = Result<Record>> {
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
                reader.get_mut().set_limit((empty_lines + CSV_ROW_BYTES) as u64);
                let mut cells = StringRecord::new();
                let is_whole = reader.read_record(&mut cells).is_ok() && reader.get_ref().limit() > 0;
                is_over = !is_whole || cells.as_slice().ends_with(END);
                if is_over && cells.as_slice() != END {
                    let cause = format!("has a quote that is never closed, or is over {} KiB", CSV_ROW_BYTES >> 10);
                    return Some(Err(Error::invalid(format!("row {row}"), cause)));
                }
                if !is_over && !cells.as_slice().trim().is_empty() {
                    return Some(Ok(Record { row, cells }));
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
