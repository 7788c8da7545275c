//! Finding the separator and the header: by the headings that are known, or else by the table's
//! shape.

use std::cmp::Reverse;

use super::currencies;
use super::heading::Heading;
use super::matcher::Matcher;
use super::table::{Record, Table};
use crate::domain::imports::report::RowNumber;
use crate::domain::limits::FILE_COLUMNS;
use crate::domain::{Error, Result};
use crate::sheets::workbook::Merged;

/// Titles and notes may fill this many rows above the header.
const ROWS_ABOVE_HEADER: usize = 50;
/// Under the last row that may be the header, these show the table's shape.
const ROWS_OF_SHAPE: usize = 20;

/// What the headings say for a row's being the header. The fields are in order of weight.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    /// The fields that it names and the cells that it fills, if it names all that are needed.
    complete: Option<(usize, usize)>,
    mapped: usize,
    /// One heading alone proves nothing: a product may be called `Max`.
    names_several: bool,
}

struct HeaderCandidate<'a> {
    delimiter: u8,
    header: Record<'a>,
    evidence: Evidence,
    /// How many tenths of the rows under it have as many cells.
    regularity: usize,
}

pub fn find<'a>(
    table: &'a Table,
    matcher: &Matcher,
    header_row: Option<RowNumber>,
) -> Result<(u8, Record<'a>)> {
    let candidates = table
        .delimiters
        .iter()
        .filter_map(|&delimiter| best_row(table, delimiter, matcher, header_row));
    // Commas come in text and in numbers by themselves; the other separators do not.
    let merit = |candidate: &HeaderCandidate| {
        let is_a_table = candidate.regularity > 0;
        (
            candidate.evidence,
            is_a_table && !has_numbers(&candidate.header),
            candidate.regularity,
            is_a_table && candidate.delimiter != b',',
            filled(&candidate.header),
        )
    };
    if let Some(best) = candidates.min_by_key(|candidate| Reverse(merit(candidate))) {
        return Ok((best.delimiter, best.header));
    }
    table
        .records(table.delimiters[0])
        .try_for_each(|record| record.map(drop))?;
    Err(match header_row {
        Some(row) => Error::invalid(
            "header_row",
            format!("row {row} is empty, or not in the file"),
        ),
        None => Error::invalid("body", "the file is empty"),
    })
}

fn best_row<'a>(
    table: &'a Table,
    delimiter: u8,
    matcher: &Matcher,
    header_row: Option<RowNumber>,
) -> Option<HeaderCandidate<'a>> {
    let records = table
        .records(delimiter)
        .flatten()
        .skip_while(|record| Some(record.row) < header_row);
    let mut rows: Vec<_> = records
        .take(ROWS_ABOVE_HEADER + 1 + ROWS_OF_SHAPE)
        .collect();
    let mut widths: Vec<_> = rows[rows.len() / 2..].iter().map(filled).collect();
    widths.sort_unstable();
    let width = *widths.get((widths.len().checked_sub(1)?) / 2)?;
    let shape = |record: &Record| {
        (
            !has_numbers(record) && 3 * filled(record) >= 2 * width,
            filled(record).min(width),
        )
    };
    let allowed = rows
        .iter()
        .take(ROWS_ABOVE_HEADER + 1)
        .filter(|record| header_row.is_none_or(|row| row == record.row));
    let weighed = allowed
        .enumerate()
        .map(|(place, record)| (place, evidence(record, matcher), shape(record)));
    let (place, evidence, _) =
        weighed.min_by_key(|&(_, evidence, shape)| Reverse((evidence, shape)))?;
    let below = rows.split_off(place + 1);
    let header = rows.pop()?;
    let alike = below
        .iter()
        .filter(|record| {
            (header.cells.len()..=header.cells.len() + 1).contains(&record.cells.len())
                && record.text(header.cells.len()).is_empty()
        })
        .count();
    let regularity = if filled(&header) > 1 {
        1 + 10 * alike / below.len().max(1)
    } else {
        0
    };
    Some(HeaderCandidate {
        delimiter,
        header,
        evidence,
        regularity,
    })
}

fn evidence(record: &Record, matcher: &Matcher) -> Evidence {
    let headings = if filled(record) <= FILE_COLUMNS {
        Heading::all_of(record)
    } else {
        Vec::new()
    };
    let matches = matcher.matches(&headings);
    let named: Vec<_> = matches
        .iter()
        .filter(|found| !found.columns.is_empty())
        .collect();
    let is_named = |field: &str| named.iter().any(|found| found.field.name == field);
    let has_all = matches.iter().all(|found| {
        !found.field.is_required || is_named(found.field.name) || is_named(found.field.or)
    });
    Evidence {
        complete: (has_all && named.len() > 1).then(|| (named.len(), filled(record))),
        mapped: named.iter().filter(|found| found.mapped.is_some()).count(),
        names_several: named.len() > 1 && !has_numbers(record),
    }
}

/// Gives each heading the one above it, if the row above the header groups the columns and is not a
/// title.
pub fn add_groups(headings: &mut [Heading], above: &Record) {
    let first_named = headings
        .iter()
        .position(|heading| !heading.written.is_empty())
        .unwrap_or_default();
    let is_a_title = above.texts().skip(first_named + 1).all(str::is_empty);
    let is_a_label = above.texts().any(|text| text.ends_with(':'));
    if is_a_title || is_a_label || has_numbers(above) {
        return;
    }
    // Where cells are merged they show how far a group reaches. Elsewhere it reaches to the next.
    let has_merges =
        (0..above.cells.len()).any(|column| above.cell(column).merged == Merged::WithCellToTheLeft);
    let mut group = "";
    for (column, heading) in headings.iter_mut().enumerate() {
        let cell = above.cell(column);
        if !cell.value.text().is_empty() || (has_merges && cell.merged != Merged::WithCellToTheLeft)
        {
            group = cell.value.text();
        }
        if !group.is_empty() && group != heading.written {
            heading.add_group(group);
        }
    }
}

/// Whether the row under the header goes on with the headings: with units, a translation, or the
/// parts of a group.
pub fn is_second_header(below: &Record, headings: &[Heading], matcher: &Matcher) -> bool {
    if has_numbers(below) {
        return false;
    }
    let mut translated = 0;
    let mut has_a_code = false;
    let mut has_a_qualifier = false;
    for (heading, text) in headings
        .iter()
        .zip(below.texts())
        .filter(|(_, text)| !text.is_empty())
    {
        let lower = Heading::new(text);
        let (field, lower_field) = (matcher.field_named(heading), matcher.field_named(&lower));
        let is_the_same = field
            .zip(lower_field)
            .is_some_and(|(field, other)| field.name == other.name);
        translated += usize::from(is_the_same);
        has_a_code |= !is_the_same
            && field.is_some_and(|field| field.is_required && !field.holds.is_a_number());
        has_a_qualifier |= match field {
            Some(field) if field.holds.is_a_number() => {
                lower.speaks_against(field) || currencies::is_named_in(text)
            }
            Some(_) => false,
            None => lower_field.is_some(),
        };
    }
    !has_a_code && (translated > 1 || has_a_qualifier)
}

/// A heading that is missing above its note is that of the column before: it spans both.
pub fn add_notes(headings: &mut Vec<Heading>, below: &Record) {
    headings.resize_with(headings.len().max(below.cells.len()), || Heading::new(""));
    let mut last_written = String::new();
    for (heading, note) in headings.iter_mut().zip(below.texts()) {
        if !heading.written.is_empty() {
            last_written.clone_from(&heading.written);
        }
        if note.is_empty() || note == heading.written {
            continue;
        }
        if heading.written.is_empty() {
            *heading = Heading::new(note);
            heading.add_group(&last_written);
        } else {
            heading.add_note(note);
        }
    }
}

fn filled(record: &Record) -> usize {
    record.texts().filter(|text| !text.is_empty()).count()
}

/// A year may well be a heading.
pub fn has_numbers(record: &Record) -> bool {
    record
        .texts()
        .filter(|text| !matches!(text.parse(), Ok(2000..2100)))
        .any(|text| {
            text.chars()
                .find(|c| c.is_alphanumeric())
                .is_some_and(char::is_numeric)
        })
}
