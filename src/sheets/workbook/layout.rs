//! What a sheet does with its cells, besides holding their values. Rows and columns count from 0.

use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Layout {
    pub hidden_rows: Runs,
    pub hidden_columns: Runs,
    /// The rows that a spreadsheet has added for the totals of a table.
    pub totals_rows: Runs,
    /// The grid applies these as it writes the rows, so no reader needs them.
    #[serde(skip)]
    pub merges: Vec<Merge>,
}

pub struct Merge {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

/// A set of rows or of columns, which are added in order.
#[derive(Default, Serialize, Deserialize)]
pub struct Runs(Vec<Range<usize>>);

impl Runs {
    pub fn add(&mut self, run: Range<usize>) {
        match self.0.last_mut() {
            Some(last) if last.end >= run.start => last.end = last.end.max(run.end),
            _ => self.0.push(run),
        }
    }

    pub fn add_one(&mut self, place: usize) {
        self.add(place..place.saturating_add(1));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, place: usize) -> bool {
        let next = self.0.partition_point(|run| run.end <= place);
        self.0.get(next).is_some_and(|run| run.contains(&place))
    }
}

/// Spreadsheets use this function for a table's totals and for subtotals, and people rarely do for
/// anything else.
pub fn is_a_total(formula: &str) -> bool {
    formula
        .trim_start_matches("of:")
        .trim_start_matches('=')
        .starts_with("SUBTOTAL(")
}
