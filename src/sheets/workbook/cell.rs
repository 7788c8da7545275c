//! A workbook's cell, and how it is written in the text that the CSV reader takes.

/// These characters begin a cell and say what it is. They are taken out of the workbook's own text.
const NUMBER: char = '\u{1}';
const DATE: char = '\u{2}';
const MERGED_ABOVE: char = '\u{3}';
const MERGED_LEFT: char = '\u{4}';
/// Stands between a number and what the sheet shows for it.
const SHOWN_AS: char = '\u{5}';

/// All cells of a CSV file are text.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    Text(&'a str),
    Number {
        /// With a decimal point, and no other marks.
        digits: &'a str,
        /// What its format makes of it, if that is more than the number.
        shown: Option<&'a str>,
    },
    /// Such as `2026-03-01 09:00:00`, or a part of that.
    Date(&'a str),
}

/// Whether a cell is covered by another that it is merged with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merged {
    No,
    /// It has the value of that cell.
    WithCellAbove,
    /// It is empty.
    WithCellToTheLeft,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub value: Value<'a>,
    pub merged: Merged,
}

impl<'a> Value<'a> {
    pub fn text(self) -> &'a str {
        let (Self::Text(text) | Self::Number { digits: text, .. } | Self::Date(text)) = self;
        text
    }

    pub(super) fn encode(self) -> String {
        match self {
            Self::Text(text) => harmless(text),
            Self::Number {
                digits,
                shown: None,
            } => format!("{NUMBER}{digits}"),
            Self::Number {
                digits,
                shown: Some(shown),
            } => format!("{NUMBER}{digits}{SHOWN_AS}{}", harmless(shown)),
            Self::Date(date) => format!("{DATE}{}", harmless(date)),
        }
    }

    fn decode(text: &'a str) -> Self {
        if let Some(number) = text.strip_prefix(NUMBER) {
            return match number.split_once(SHOWN_AS) {
                Some((digits, shown)) => Self::Number {
                    digits,
                    shown: Some(shown),
                },
                None => Self::Number {
                    digits: number,
                    shown: None,
                },
            };
        }
        text.strip_prefix(DATE)
            .map_or(Self::Text(text.trim()), Self::Date)
    }
}

impl<'a> Cell<'a> {
    pub fn of_text(text: &'a str) -> Self {
        Self {
            value: Value::Text(text.trim()),
            merged: Merged::No,
        }
    }

    pub fn decode(text: &'a str) -> Self {
        if text.starts_with(MERGED_LEFT) {
            return Self {
                value: Value::Text(""),
                merged: Merged::WithCellToTheLeft,
            };
        }
        match text.strip_prefix(MERGED_ABOVE) {
            Some(copied) => Self {
                value: Value::decode(copied),
                merged: Merged::WithCellAbove,
            },
            None => Self {
                value: Value::decode(text),
                merged: Merged::No,
            },
        }
    }
}

pub(super) fn encode_merged_above(encoded_value: &str) -> String {
    format!("{MERGED_ABOVE}{encoded_value}")
}

pub(super) fn encode_merged_left() -> String {
    MERGED_LEFT.into()
}

fn harmless(text: &str) -> String {
    if !text.contains(char::is_control) {
        return text.into();
    }
    text.replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace(|c| c <= SHOWN_AS, "\u{1a}")
}
