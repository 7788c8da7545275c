//! Quotes in a CSV file that the parser would take in another way than they are meant.

use csv::StringRecord;

use super::columns::Columns;
use super::table::Record;
use crate::domain::{Error, Result};

/// Word processors, and some programs, put these around text.
const OTHER_QUOTES: [(char, char); 4] = [('“', '”'), ('„', '“'), ('‘', '’'), ('\'', '\'')];

/// A cell as it stands in the file.
enum RawCell<'a> {
    Bare(&'a str),
    Quoted {
        has_space_before: bool,
        /// With its quotes still doubled.
        inside: &'a str,
        /// What follows the closing quote. None if there is no such quote.
        after: Option<&'a str>,
    },
}

fn raw_cells(line: &str, delimiter: char) -> Vec<RawCell<'_>> {
    let mut cells = Vec::new();
    let mut rest = Some(line);
    while let Some(text) = rest {
        let unspaced = if delimiter == ' ' {
            text
        } else {
            text.trim_start_matches(' ')
        };
        let Some(quoted) = unspaced.strip_prefix('"') else {
            let (cell, next) = split(text, delimiter);
            cells.push(RawCell::Bare(cell));
            rest = next;
            continue;
        };
        let has_space_before = unspaced.len() < text.len();
        let Some(end) = closing_quote(quoted) else {
            cells.push(RawCell::Quoted {
                has_space_before,
                inside: quoted,
                after: None,
            });
            break;
        };
        let (after, next) = split(&quoted[end + 1..], delimiter);
        cells.push(RawCell::Quoted {
            has_space_before,
            inside: &quoted[..end],
            after: Some(after.trim()),
        });
        rest = next;
    }
    cells
}

fn split(text: &str, delimiter: char) -> (&str, Option<&str>) {
    text.split_once(delimiter)
        .map_or((text, None), |(cell, rest)| (cell, Some(rest)))
}

fn closing_quote(quoted: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + quoted[from..].find('"')?;
        if !quoted[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}

/// People type `A, "Cola",1`, in which the parser takes the quotes for a part of the name. None for
/// any other line.
pub fn cells_with_spaces_before_quotes(line: &str, delimiter: u8) -> Option<StringRecord> {
    if !line.contains(" \"") {
        return None;
    }
    let cells = raw_cells(line, char::from(delimiter));
    if !cells.iter().any(|cell| {
        matches!(
            cell,
            RawCell::Quoted {
                has_space_before: true,
                ..
            }
        )
    }) {
        return None;
    }
    let texts = cells.into_iter().map(|cell| match cell {
        RawCell::Bare(text) => text.to_owned(),
        RawCell::Quoted { inside, after, .. } => {
            inside.replace("\"\"", "\"") + after.unwrap_or_default()
        }
    });
    Some(texts.collect())
}

/// The columns whose text would gain or lose quotes.
pub fn garbled_columns(record: &Record, delimiter: u8) -> Vec<usize> {
    let Some(line) = record
        .line
        .filter(|line| line.contains(['"', '\'', '“', '‘']))
    else {
        return Vec::new();
    };
    let is_garbled = |cell: &RawCell| match cell {
        RawCell::Quoted { after, .. } => after.is_some_and(|after| !after.is_empty()),
        RawCell::Bare(text) => OTHER_QUOTES.iter().any(|&(opening, closing)| {
            let inside = text
                .trim()
                .strip_prefix(opening)
                .and_then(|rest| rest.strip_suffix(closing));
            inside.is_some_and(|inside| !inside.is_empty())
        }),
    };
    let cells = raw_cells(line, char::from(delimiter));
    (0..cells.len())
        .filter(|&column| is_garbled(&cells[column]))
        .collect()
}

/// A stray quote opens a cell that runs on to the next quote, and takes the cells and rows between
/// with it.
///
/// That refuses the whole file, as rows that have been swallowed cannot be skipped one by one.
pub fn check(record: &Record, columns: &Columns) -> Result<()> {
    let Some(line) = record.line.filter(|line| line.contains('"')) else {
        return Ok(());
    };
    let delimiter = char::from(columns.delimiter);
    let is_stray = |cell: &RawCell| match *cell {
        RawCell::Bare(_) => false,
        RawCell::Quoted { after: None, .. } => true,
        // No program writes a cell that goes on after quotes which enclose a separator.
        RawCell::Quoted {
            inside,
            after: Some(after),
            ..
        } if !after.is_empty() => inside.contains([delimiter, '\n']),
        RawCell::Quoted { inside, .. } => {
            inside.contains('\n')
                && has_separators(inside, columns)
                && holds_rows(line, record.row == columns.header.row, columns)
        }
    };
    if raw_cells(line, delimiter).iter().any(is_stray) {
        let cause = match line.matches('\n').count() {
            0 => "has a stray quote, which joins cells".into(),
            lines => format!("has a stray quote, which takes the next {lines} lines into one cell"),
        };
        let remedy = "take it out, or double it and put quotes around the cell";
        return Err(Error::invalid(
            format!("row {}", record.row),
            format!("{cause}; {remedy}"),
        ));
    }
    Ok(())
}

/// In prose, a comma is followed by a space or ends its line.
fn has_separators(text: &str, columns: &Columns) -> bool {
    let has_spaced_cells = is_spaced(&Vec::from_iter(&columns.header.cells));
    let mut parts = text.split(char::from(columns.delimiter)).skip(1);
    parts.any(|after| has_spaced_cells || !after.starts_with([' ', '\n']))
}

fn is_spaced(cells: &[&str]) -> bool {
    cells.iter().skip(1).all(|cell| cell.starts_with(' '))
}

/// Whether the first line, and one of those that its quotes enclose, would each pass for a row.
fn holds_rows(record: &str, is_header: bool, columns: &Columns) -> bool {
    let lines: Vec<_> = record
        .split('\n')
        .map(|line| cells(line, char::from(columns.delimiter)))
        .collect();
    let [first, middle @ .., last] = &lines[..] else {
        return false;
    };
    let width = columns.header.cells.len();
    let has_spaced_cells = is_spaced(&Vec::from_iter(&columns.header.cells));
    let numbers: Vec<_> = columns
        .fields()
        .filter(|(field, _)| field.holds.is_a_number())
        .collect();
    let is_row = |cells: &Vec<&str>| {
        let given: Vec<_> = numbers
            .iter()
            .filter_map(|(_, column)| cells.get(*column))
            .filter(|cell| !cell.trim().is_empty())
            .collect();
        let is_prose = given.is_empty() && is_spaced(cells) && !has_spaced_cells;
        let is_long_enough =
            cells.len() >= if numbers.is_empty() { 2 } else { width } || !given.is_empty();
        given.iter().all(|cell| is_number(cell)) && !is_prose && is_long_enough
    };
    // The last line has the rest of the true row after it, which a wrapped note must not be taken
    // for.
    let is_last_a_row = last.len() >= first.len().min(width) && is_row(last);
    (is_row(first) || (is_header && first.len() >= width))
        && (middle.iter().any(is_row) || is_last_a_row)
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
