//! Rows of a CSV file whose cells are not under their headings.
//!
//! Where commas separate, `3,50` without quotes is two cells, and shifts the rest of its row. If
//! the row also leaves out its last cell, it is as long as any other, and only its values give it
//! away.

use super::columns::Columns;
use super::field::{Field, Holds};
use super::table::Record;
use crate::domain::imports::options::{DecimalMark, ImportOptions};
use crate::domain::imports::row_check;

const SAMPLE_ROWS: usize = 200;

/// A column of numbers that a comma may split, and what is known of its neighbours.
struct Watched {
    column: usize,
    /// It holds money, which may be written with a decimal comma.
    may_have_cents: bool,
    next: Option<Holds>,
    /// Other rows show that the next column has such numbers of its own, or it must have.
    is_followed_by_numbers: bool,
    is_followed_by_prices: bool,
    /// Other rows write out a zero, as in `1.50`, so a whole amount would be written `3.00`.
    has_fixed_decimals: bool,
    is_followed_by_cost: bool,
    follows_a_name: bool,
}

#[derive(Default)]
pub struct Shifts {
    watched: Vec<Watched>,
    width: usize,
    /// Some rows leave out their last cells, so a shift need not make a row too long.
    is_ragged: bool,
    row_check: Option<usize>,
    /// Each column of text that a column of money comes after, with that column.
    texts_before_money: Vec<(usize, usize)>,
}

impl Shifts {
    pub fn new(columns: &Columns, options: &ImportOptions, has_decimals: bool) -> Self {
        let width = columns.header.cells.len();
        let sample: Vec<_> = columns.data().take(SAMPLE_ROWS).flatten().collect();
        let may_have_cents = has_decimals && options.decimal != Some(DecimalMark::Point);
        let numbers = columns
            .fields()
            .filter(|(field, _)| columns.delimiter == b',' && field.holds.is_a_number());
        let holding = |holds| {
            columns
                .fields()
                .filter(move |(field, _)| field.holds == holds)
                .map(|(_, column)| column)
        };
        let money_after = |text| {
            Some((
                text,
                holding(Holds::Money).filter(|&money| money > text).min()?,
            ))
        };
        Self {
            watched: numbers
                .map(|number| Watched::new(number, columns, &sample, may_have_cents))
                .collect(),
            width,
            is_ragged: sample.iter().any(|record| record.cells.len() < width),
            row_check: columns.of(row_check::HEADING),
            texts_before_money: holding(Holds::Text).filter_map(money_after).collect(),
        }
    }

    /// Why the row's cells cannot be trusted to be under their headings, if so.
    pub fn flaw(&self, record: &Record) -> Option<String> {
        // A workbook's cells cannot run into each other.
        record.line?;
        if self.has_spare_cells(record) {
            return Some(
                "has more cells than the header; a value that holds the separator needs \
                 quotes around it"
                    .into(),
            );
        }
        // An export's last cell is in its place, and so are all before it.
        if self
            .row_check
            .is_some_and(|column| record.text(column).starts_with(char::is_alphabetic))
        {
            return None;
        }
        let is_longer_than_others = self.is_ragged && record.cells.len() >= self.width;
        let split = |watched: &Watched| {
            watched
                .split_number(record, is_longer_than_others)
                .or_else(|| watched.split_name(record))
        };
        self.watched
            .iter()
            .find_map(split)
            .or_else(|| self.missing_cell(record))
    }

    /// Spare cells are harmless if they are empty, unless `3,50` was split in two and pushed an
    /// empty one out.
    fn has_spare_cells(&self, record: &Record) -> bool {
        let is_split = |watched: &Watched| {
            watched.may_have_cents && is_a_number_of(1..=2, record.text(watched.column + 1))
        };
        let has_text_in_them = || record.texts().skip(self.width).any(|cell| !cell.is_empty());
        record.cells.len() > self.width && (self.watched.iter().any(is_split) || has_text_in_them())
    }

    fn missing_cell(&self, record: &Record) -> Option<String> {
        let has_slipped = |&&(text, money): &&(usize, usize)| {
            record.cells.len() <= money && looks_like_a_price(record.text(text))
        };
        let &(text, _) = self.texts_before_money.iter().find(has_slipped)?;
        Some(format!(
            "has fewer cells than the header, and `{}` is not under the price; a cell is missing",
            record.text(text)
        ))
    }
}

impl Watched {
    fn new(
        (field, column): (&Field, usize),
        columns: &Columns,
        sample: &[Record],
        may_have_cents: bool,
    ) -> Self {
        let may_have_cents = may_have_cents && field.holds == Holds::Money;
        let field_at = |wanted| {
            columns
                .fields()
                .find(|&(_, other)| other == wanted)
                .map(|(field, _)| field)
        };
        let next = field_at(column + 1);
        let has_a_number_of_its_own = |record: &Record| {
            let (number, next) = (record.text(column), record.text(column + 1));
            match (may_have_cents, number.contains(['.', ','])) {
                (true, true) => is_a_number_of(1..=3, next),
                (true, false) => is_a_number_of(3..=3, next),
                (false, _) => is_a_number_of(1..=2, next),
            }
        };
        let must_have_numbers = next.is_some_and(|next| {
            next.is_required
                || next.name == "capacity"
                || (!may_have_cents && next.holds != Holds::Text)
        });
        let is_before_a_price = |record: &Record| {
            looks_like_a_price(record.text(column)) && looks_like_a_price(record.text(column + 1))
        };
        Self {
            column,
            may_have_cents,
            next: next.map(|next| next.holds),
            is_followed_by_numbers: must_have_numbers || sample.iter().any(has_a_number_of_its_own),
            is_followed_by_prices: next.is_some_and(|next_field| next_field.holds == Holds::Money)
                || sample.iter().any(is_before_a_price),
            has_fixed_decimals: sample
                .iter()
                .map(|record| record.text(column))
                .any(|number| looks_like_a_price(number) && number.ends_with('0')),
            is_followed_by_cost: next.is_some_and(|next| next.name == "unit_cost"),
            follows_a_name: field.holds == Holds::Money
                && column
                    .checked_sub(1)
                    .and_then(field_at)
                    .is_some_and(|before| before.holds == Holds::Text),
        }
    }

    /// As in `Cola,3,50` or `Safe,1,234.50`.
    fn split_number(&self, record: &Record, is_longer_than_others: bool) -> Option<String> {
        let (number, next) = (record.text(self.column), record.text(self.column + 1));
        if !number.ends_with(|c: char| c.is_ascii_digit()) || number.contains(['.', ',']) {
            return None;
        }
        let (digits, rest) = next.split_at(leading_digits(next));
        let has_only_a_sign =
            rest.chars().count() <= 4 && !rest.contains(|c: char| c.is_ascii_digit());
        let may_be_thousands = (1..=3)
            .contains(&number.matches(|c: char| c.is_ascii_digit()).count())
            && number != "0";
        let continues = match digits.len() {
            1 => self.may_have_cents && has_only_a_sign && !self.is_a_likely_digit(number, next),
            2 => self.may_have_cents && has_only_a_sign,
            3 if self.may_have_cents && self.next == Some(Holds::Units) => rest.starts_with('.'),
            3 => may_be_thousands && (rest.is_empty() || rest.starts_with('.')),
            _ => false,
        };
        let is_padded = digits.len() > 1
            && digits.starts_with('0')
            && self.next.is_some_and(Holds::is_a_number);
        let costs_more_than_its_price =
            self.is_followed_by_cost && digits.parse::<u32>().ok() > number.parse().ok();
        let looks_like_cents =
            digits.len() == 2 && (self.has_fixed_decimals || costs_more_than_its_price);
        let is_unusual =
            !self.is_followed_by_numbers || is_longer_than_others || is_padded || looks_like_cents;
        let remedy = match self.may_have_cents {
            true if digits.len() < 3 => {
                format!("send decimal=point, or write the first as `{number}.0`")
            }
            _ => format!("write the first as `{number}.0`"),
        };
        (continues && is_unusual).then(|| {
            format!(
                "`{number}` and `{next:.12}` may be one number that its comma has split. \
                 If so, put it in quotes; if they are two, {remedy}"
            )
        })
    }

    /// Few people write one decimal, so a lone digit is taken as the next field's, unless it would
    /// be a cost above the price.
    fn is_a_likely_digit(&self, number: &str, digit: &str) -> bool {
        match self.next {
            Some(Holds::Units) => true,
            Some(Holds::Money) => digit.parse::<u32>().ok() <= number.parse().ok(),
            _ => false,
        }
    }

    /// As in `Cola 0,5,1.20`, where the price has moved on by a column.
    fn split_name(&self, record: &Record) -> Option<String> {
        if !self.follows_a_name {
            return None;
        }
        let [name, number, next] =
            [self.column - 1, self.column, self.column + 1].map(|column| record.text(column));
        let last_word = name.rsplit(' ').next().unwrap_or_default();
        let is_split = is_a_number_of(1..=1, last_word)
            && is_a_number_of(1..=3, number)
            && looks_like_a_price(next);
        (is_split && (last_word == "0" || !self.is_followed_by_prices)).then(|| {
            format!(
                "`{name:.40}` and `{number}` may be one name that its comma has split. \
                 If so, put it in quotes; if not, write the price as `{number}.0`"
            )
        })
    }
}

fn leading_digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn is_a_number_of(digits: std::ops::RangeInclusive<usize>, text: &str) -> bool {
    digits.contains(&text.len()) && leading_digits(text) == text.len()
}

fn looks_like_a_price(text: &str) -> bool {
    text.split_once(['.', ','])
        .is_some_and(|(whole, cents)| is_a_number_of(1..=4, whole) && is_a_number_of(2..=2, cents))
}
