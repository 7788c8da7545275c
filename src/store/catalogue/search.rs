//! Searching products and cabinets, in the `search` column that each has.

use crate::domain::Result;
use crate::domain::search::{Word, fold, words};
use crate::store::db::connect::Timeout;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Literal, ROWS_PER_STATEMENT, Sql, joined, list, sql};
use crate::store::handles::Admin;

/// Conditions that begin with `AND`. Only products have barcodes.
pub fn matching(q: Option<&str>, has_barcodes: bool) -> Option<Sql> {
    for_each_word(q, |word| {
        sql!(
            "AND (search LIKE {pattern} ESCAPE '!' {or_barcode})",
            pattern = pattern(&word.folded),
            or_barcode = if has_barcodes { or_barcode(word) } else { None },
        )
    })
}

/// As `matching`, where each word may be found in the cabinet `c` or in the product `p`.
pub fn matching_items(q: Option<&str>) -> Option<Sql> {
    for_each_word(q, |word| {
        sql!(
            "AND (c.search LIKE {pattern} ESCAPE '!' OR p.search LIKE {pattern} ESCAPE '!'
                {or_barcode})",
            pattern = pattern(&word.folded),
            or_barcode = or_barcode(word),
        )
    })
}

fn for_each_word(q: Option<&str>, condition: impl Fn(&Word) -> Sql) -> Option<Sql> {
    let words = words(q?);
    if words.is_empty() {
        return None;
    }
    Some(joined(words.iter().map(condition), " "))
}

fn or_barcode(word: &Word) -> Option<Sql> {
    if word.barcodes.is_empty() {
        return None;
    }
    Some(sql!(
        "OR barcode IN {barcodes}",
        barcodes = list(&word.barcodes)
    ))
}

fn pattern(word: &str) -> String {
    format!(
        "%{}%",
        word.replace('!', "!!")
            .replace('%', "!%")
            .replace('_', "!_")
    )
}

impl Admin {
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
    async fn fold_some(&self, table: &'static str, after: i64) -> Result<Option<i64>> {
        let next = sql!(
            "SELECT id, search FROM {table} WHERE id > {after} ORDER BY id LIMIT {limit}",
            table = Literal(table),
            after,
            limit = ROWS_PER_STATEMENT,
        );
        let rows = self
            .db
            .within(
                Timeout::ORDINARY,
                next.tuples::<(i64, String)>(&self.db.pools.loads),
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
            self.db
                .run_in_background(folded.update(table, self.db.dialect))
                .await?;
        }
        Ok(rows.last().map(|(id, _)| *id))
    }
}
