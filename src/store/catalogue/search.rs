//! Searching products and cabinets, in the `search` column that each has.

use crate::domain::Result;
use crate::domain::search::{Word, fold, words};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, sql};
use crate::store::derived::rebuild::is_rebuild_pending;
use crate::store::{Store, Timeout};

/// Conditions that begin with `AND`. Only products have barcodes.
pub fn matching(q: Option<&str>, has_barcodes: bool) -> Option<Sql> {
    let condition = |Word { folded, barcodes }| {
        let or_barcode = (has_barcodes && !barcodes.is_empty()).then(|| sql!("OR barcode IN").list(barcodes));
        sql!("AND (search LIKE ? ESCAPE '!'", pattern(&folded)).then(or_barcode).then(sql!(")"))
    };
    words(q?).into_iter().map(condition).reduce(Sql::then)
}

/// As `matching`, where each word may be found in the cabinet `c` or in the product `p`.
pub fn matching_items(q: Option<&str>) -> Option<Sql> {
    let condition = |Word { folded, barcodes }| {
        let or_barcode = (!barcodes.is_empty()).then(|| sql!("OR p.barcode IN").list(barcodes));
        let either = "AND (c.search LIKE ? ESCAPE '!' OR p.search LIKE ? ESCAPE '!'";
        sql!(either, pattern(&folded), pattern(&folded)).then(or_barcode).then(sql!(")"))
    };
    words(q?).into_iter().map(condition).reduce(Sql::then)
}

fn pattern(word: &str) -> String {
    format!("%{}%", word.replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

impl Store {
    /// The first release only lower-cased that column. What it wrote is folded while a rebuild is pending.
    pub async fn fold_search_texts(&self) -> Result<()> {
        if !self.within(Timeout::ORDINARY, is_rebuild_pending(&self.pools.loads)).await? {
            return Ok(());
        }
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
        let next = format!("SELECT id, search FROM {table} WHERE id > ? ORDER BY id LIMIT {ROWS_PER_STATEMENT}");
        let rows = self.within(Timeout::ORDINARY, sql!(next, after).tuples::<(i64, String)>(&self.pools.loads)).await?;
        let stale = &Vec::from_iter(rows.iter().filter(|(_, text)| fold(text) != *text).map(|(id, _)| *id));
        if !stale.is_empty() {
            self.background_tx(|tx| async move {
                let locked = sql!(format!("SELECT id, search FROM {table} WHERE id IN")).list(stale.clone());
                let locked = locked.then(sql!("ORDER BY id")).then(sql!(tx.dialect.lock("FOR UPDATE")));
                let rows = locked.tuples::<(i64, String)>(&tx.db).await?;
                if !rows.is_empty() {
                    let folded =
                        Rows::of(&rows).number("id", |(id, _)| *id).long_text("search", |(_, text)| fold(text));
                    folded.update(table, tx.dialect).run(&tx.db).await?;
                }
                tx.commit(()).await
            })
            .await?;
        }
        Ok(rows.last().map(|(id, _)| *id))
    }
}
