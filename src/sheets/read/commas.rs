//! In a file that commas separate, `3,50` without quotes is two cells, and shifts the rest of its row.

use super::columns::Columns;
use super::field::Holds;
use super::table::Record;
use crate::sheets::check;

const SAMPLE_ROWS: usize = 200;

/// A column of numbers, and what is known of the next.
struct Watched {
    column: usize,
    is_money: bool,
    /// Other rows show that the next column has such numbers of its own, or it must have.
    is_followed_by_numbers: bool,
}

pub struct Commas {
    watched: Vec<Watched>,
    width: usize,
    /// Some rows leave out their last cells, so a shift need not make a row too long.
    is_ragged: bool,
    row_check: Option<usize>,
}

impl Commas {
    pub fn new(columns: &Columns, has_decimals: bool) -> Self {
        let width = columns.header.cells.len();
        let sample = Vec::from_iter(columns.data().take(SAMPLE_ROWS).flatten());
        let can_split = columns.delimiter == b',' && columns.header.line.is_some();
        let numbers =
            columns.fields().filter(|(field, _)| can_split && matches!(field.holds, Holds::Money | Holds::Units));
        let watched = numbers.map(|(field, column)| {
            let is_money = field.holds == Holds::Money && has_decimals;
            let next = columns.fields().find(|&(_, other)| other == column + 1).map(|(field, _)| field);
            let is_a_number_of_its_own = |record: &Record| {
                let (number, next) = (record.text(column), record.text(column + 1));
                let is_whole = if is_money { number.contains(['.', ',']) } else { next.len() != 3 };
                is_whole && (1..=3).contains(&next.len()) && leading_digits(next) == next.len()
            };
            let must_be_filled = next.is_some_and(|next| next.is_required || (!is_money && next.holds != Holds::Text));
            let is_followed_by_numbers = must_be_filled || sample.iter().any(is_a_number_of_its_own);
            Watched { column, is_money, is_followed_by_numbers }
        });
        let is_ragged = sample.iter().any(|record| record.cells.len() < width);
        Self { watched: watched.collect(), width, is_ragged, row_check: columns.of(check::HEADING) }
    }

    /// Spare cells are harmless if they are empty, unless `3,50` was split in two and pushed an empty one out.
    pub fn has_shifted(&self, record: &Record) -> bool {
        let is_split = |it: &Watched| {
            let cents = record.text(it.column + 1);
            it.is_money && (1..=2).contains(&cents.len()) && leading_digits(cents) == cents.len()
        };
        let has_spare_cells = record.line.is_some() && record.cells.len() > self.width;
        has_spare_cells
            && (self.watched.iter().any(is_split) || record.texts().skip(self.width).any(|cell| !cell.is_empty()))
    }

    /// A warning, if two cells may be the halves of one number.
    pub fn suspicion(&self, record: &Record) -> Option<String> {
        if self.row_check.is_some_and(|column| record.text(column).starts_with(char::is_alphabetic)) {
            return None;
        }
        let is_longer_than_others = self.is_ragged && record.cells.len() >= self.width;
        self.watched.iter().find_map(|it| {
            let (number, next) = (record.text(it.column), record.text(it.column + 1));
            let is_open = number.ends_with(|c: char| c.is_ascii_digit()) && !number.contains(['.', ',']);
            let (digits, rest) = next.split_at(leading_digits(next));
            let has_only_a_sign = rest.chars().count() <= 4 && !rest.contains(|c: char| c.is_ascii_digit());
            let continues = match digits.len() {
                1 | 2 => it.is_money && has_only_a_sign,
                3 => rest.is_empty() || rest.starts_with('.'),
                _ => false,
            };
            let is_unusual = !it.is_followed_by_numbers || is_longer_than_others;
            (is_open && continues && is_unusual).then(|| {
                format!("`{number}` and `{next:.12}` are read as two cells. If they are one number, put it in quotes")
            })
        })
    }
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}
