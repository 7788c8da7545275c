//! A report's figures over all of its rows, which a page of them does not show.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

/// The fields of each report's rows that add up.
pub mod figures {
    pub const NONE: &[&str] = &[];
    pub const LEVELS: &[&str] = &["quantity", "capacity", "pull", "pick"];
    pub const SHELVES: &[&str] = &["quantity", "capacity", "pull", "pick", "balance"];
    pub const VAN: &[&str] = &["pull", "pick"];
    pub const DISCREPANCIES: &[&str] = &["balance"];
    pub const EXPIRING: &[&str] = &["quantity"];
    pub const SALES: &[&str] = &["units", "revenue"];
    pub const LOSSES: &[&str] = &[
        "missing",
        "surplus",
        "waste",
        "missing_cost",
        "waste_cost",
        "uncosted",
    ];
    pub const VALUATION: &[&str] = &["quantity", "cost", "retail", "uncosted"];
}

/// `rows` is how many rows match the filters. The others are the sums of those rows' fields of the
/// same names.
#[derive(Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Totals(BTreeMap<String, i64>);

#[derive(Debug, Serialize, ToSchema)]
pub struct Report<T> {
    pub items: Vec<T>,
    /// Pass as `after` for the next page; null on the last one.
    pub next: Option<String>,
    /// On the first page only. It is left out if a sum would not fit in 63 bits.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub totals: Option<Totals>,
}

impl Totals {
    /// `sums` are in the order of `figures`.
    pub fn new(rows: i64, figures: &[&str], sums: impl IntoIterator<Item = i64>) -> Self {
        let named = figures.iter().copied().zip(sums).chain([("rows", rows)]);
        Self(named.map(|(name, sum)| (name.to_owned(), sum)).collect())
    }

    /// None if a sum is too large.
    pub fn of_rows(rows: &[impl Serialize], figures: &[&str]) -> Option<Self> {
        let mut sums = vec![0_i64; figures.len()];
        for row in rows {
            let fields = serde_json::to_value(row).ok()?;
            for (sum, figure) in sums.iter_mut().zip(figures) {
                *sum = sum.checked_add(fields[figure].as_i64()?)?;
            }
        }
        Some(Self::new(rows.len() as i64, figures, sums))
    }
}
