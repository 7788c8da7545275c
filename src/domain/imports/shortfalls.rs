//! Rows that repeat a cabinet and SKU add up. If one is skipped, the rest must not pass for the
//! whole.

use ahash::{HashMap, RandomState};

use super::report::RowNumber;

/// Bad rows, by a hash of the item that each may be a part of.
#[derive(Clone, Default)]
pub struct Shortfalls {
    rows: HashMap<u64, RowNumber>,
    hasher: RandomState,
}

impl Shortfalls {
    /// None stands for any cabinet, or any SKU.
    pub fn note(&mut self, cabinet: Option<&str>, sku: Option<&str>, row: RowNumber) {
        self.rows
            .entry(self.hasher.hash_one((cabinet, sku)))
            .or_insert(row);
    }

    /// Why the item's `figure` cannot be trusted, if so.
    pub fn objection(&self, cabinet: &str, sku: &str, figure: &str) -> Option<String> {
        if self.rows.is_empty() {
            return None;
        }
        let bad_row =
            |item: (Option<&str>, Option<&str>)| self.rows.get(&self.hasher.hash_one(item));
        if let Some(row) = bad_row((Some(cabinet), Some(sku))) {
            return Some(format!(
                "is only part of the {figure} of {sku}, whose row {row} is bad"
            ));
        }
        let row = bad_row((Some(cabinet), None)).or_else(|| bad_row((None, Some(sku))))?;
        Some(format!(
            "may be only part of the {figure} of {sku}, as row {row} does not say where it belongs"
        ))
    }
}
