//! A stray quote opens a cell that runs on to the next quote, and takes the cells and rows between with it.

use super::columns::Columns;
use super::field::Holds;
use super::table::Record;
use crate::domain::{Error, Result};

/// Refuses the whole file, as rows that have been swallowed cannot be skipped one by one.
pub fn check(record: &Record, columns: &Columns) -> Result<()> {
    let Some(line) = record.line.filter(|line| line.contains('"')) else { return Ok(()) };
    let delimiter = char::from(columns.delimiter);
    if ends_in_mid_cell(line, delimiter) || holds_rows(line, record.row == columns.header.row, columns) {
        let cause = match line.matches('\n').count() {
            0 => "has a stray quote, which joins cells".into(),
            lines => format!("has a stray quote, which takes the next {lines} lines into one cell"),
        };
        let remedy = "take it out, or double it and put quotes around the cell";
        return Err(Error::invalid(format!("row {}", record.row), format!("{cause}; {remedy}")));
    }
    Ok(())
}

/// Whether quotes enclose a separator or a line end, and the cell goes on after them. No program writes that.
fn ends_in_mid_cell(line: &str, delimiter: char) -> bool {
    let mut rest = line;
    loop {
        if let Some(quoted) = rest.strip_prefix('"') {
            let mut end = 0;
            while let Some(quote) = quoted[end..].find('"') {
                end += quote + 1;
                if !quoted[end..].starts_with('"') {
                    break;
                }
                end += 1;
            }
            rest = &quoted[end..];
            let tail = rest.split(delimiter).next().unwrap_or_default();
            if !tail.trim().is_empty() && quoted[..end].contains([delimiter, '\n']) {
                return true;
            }
        }
        let Some((_, next)) = rest.split_once(delimiter) else { return false };
        rest = next;
    }
}

/// Whether the first line, and one of those that its quotes enclose, would each pass for a row.
fn holds_rows(record: &str, is_header: bool, columns: &Columns) -> bool {
    let lines = Vec::from_iter(record.split('\n').map(|line| cells(line, char::from(columns.delimiter))));
    let [first, middle @ .., last] = &lines[..] else { return false };
    let width = columns.header.cells.len();
    let is_spaced = |cells: &[&str]| cells.iter().skip(1).all(|cell| cell.starts_with(' '));
    let has_spaced_cells = is_spaced(&Vec::from_iter(&columns.header.cells));
    let numbers =
        Vec::from_iter(columns.fields().filter(|(field, _)| matches!(field.holds, Holds::Money | Holds::Units)));
    let is_row = |cells: &Vec<&str>| {
        let given = Vec::from_iter(
            numbers.iter().filter_map(|(_, column)| cells.get(*column)).filter(|cell| !cell.trim().is_empty()),
        );
        let is_prose = given.is_empty() && is_spaced(cells) && !has_spaced_cells;
        let is_long_enough = cells.len() >= if numbers.is_empty() { 2 } else { width } || !given.is_empty();
        given.iter().all(|cell| is_number(cell)) && !is_prose && is_long_enough
    };
    // The last line has the rest of the true row after it, which a wrapped note must not be taken for.
    let is_last_a_row = last.len() >= first.len().min(width) && is_row(last);
    (is_row(first) || (is_header && first.len() >= width)) && (middle.iter().any(is_row) || is_last_a_row)
}

/// It may have a currency's sign.
fn is_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit()) && cell.matches(char::is_alphabetic).count() <= 3
}

/// Splits at every separator, but for those inside a pair of quotes on the line.
fn cells(line: &str, delimiter: char) -> Vec<&str> {
    let mut is_quoted = false;
    let mut quotes_left = line.matches('"').count();
    let splits = |c: char| {
        if c == '"' {
            quotes_left -= 1;
            is_quoted = !is_quoted && quotes_left > 0;
        }
        c == delimiter && !is_quoted
    };
    line.split(splits).collect()
}
