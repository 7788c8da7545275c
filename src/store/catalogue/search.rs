//! Searching products and cabinets, in the `search` column that each has.

use crate::domain::Result;
use crate::domain::search::{Word, fold, words};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, sql};
use crate::store::{Store, Timeout};

/// Conditions that begin with `AND`. Only products have barcodes.
pub fn matching(q: Option<&str>, has_barcodes: bool) -> Option<Sql> {
    let condition = |Word { folded, barcodes }| {
        let or_barcode =
            (has_barcodes && !barcodes.is_empty()).then(|| sql!("OR barcode IN").list(barcodes));
        sql!("AND (search LIKE ? ESCAPE '!'", pattern(&folded))
            .then(or_barcode)
            .then(sql!(")"))
    };
    words(q?).into_iter().map(condition).reduce(Sql::then)
}

/// As `matching`, where each word may be found in the cabinet `c` or in the product `p`.
pub fn matching_items(q: Option<&str>) -> Option<Sql> {
    let condition = |Word { folded, barcodes }| {
        let or_barcode = (!barcodes.is_empty()).then(|| sql!("OR p.barcode IN").list(barcodes));
        let either = "AND (c.search LIKE ? ESCAPE '!' OR p.search LIKE ? ESCAPE '!'";
        sql!(either, pattern(&folded), pattern(&folded))
            .then(or_barcode)
            .then(sql!(")"))
    };
    words(q?).into_iter().map(condition).reduce(Sql::then)
}

fn pattern(word: &str) -> String {
    format!(
        "%{}%",
        word.replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_")
    )
}

impl Store {
    /// A step of the upgrade: schema `m0001` had that column in lower case, with its accents.
    pub(in crate::store) async fn fold_search_texts(&self) -> Result<()> {
        for table in ["products", "cabinets"] {
            let mut after = 0;
            while let Some(last) = self.fold_some(table, after).await? {
                after = last;
            }
        }
        Ok(())
    }

    /// Returns the id of the last row that it read.
    async fn fold_some(&self, table: &str, after: i64) -> Result<Option<i64>> {
        let next = format!(
            "SELECT id, search FROM {table} WHERE id > ? ORDER BY id LIMIT {ROWS_PER_STATEMENT}"
        );
        let rows = self
            .within(
                Timeout::ORDINARY,
                sql!(next, after).tuples::<(i64, String)>(&self.pools.loads),
            )
            .await?;
        let unfolded: Vec<_> = rows
            .iter()
            .filter(|(_, text)| fold(text) != *text)
            .collect();
        if !unfolded.is_empty() {
            let folded = Rows::of(&unfolded)
                .number("id", |(id, _)| *id)
                .long_text("search", |(_, text)| fold(text));
            self.run_in_background(folded.update(table, self.dialect))
                .await?;
        }
        Ok(rows.last().map(|(id, _)| *id))
    }
}
