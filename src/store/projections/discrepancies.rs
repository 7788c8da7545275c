//! Which cabinets have a discrepancy, so that the report need not look through all the stock to find none.

use std::collections::BTreeSet;

use crate::domain::{CabinetId, Result};
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;

/// `is_discrepant`, for stock `s`.
pub const IS_DISCREPANT: &str = "(s.balance < 0 OR (s.balance > 0 AND NOT s.carried))";

impl Tx {
    /// Looks at these locked cabinets again.
    pub async fn note_discrepancies(&self, cabinet_ids: &BTreeSet<CabinetId>) -> Result<()> {
        if cabinet_ids.is_empty() {
            return Ok(());
        }
        let ids = cabinet_ids.iter().copied();
        let by_key = self.dialect.by_key("PRIMARY");
        let has_one = format!(
            "(SELECT 1 FROM stock s {by_key} WHERE s.cabinet_id = c.id AND {IS_DISCREPANT} LIMIT 1) = 1"
        );
        let is_listed =
            "(SELECT 1 FROM discrepant_cabinets d WHERE d.cabinet_id = c.id) IS NOT NULL";
        let query = format!(
            "SELECT c.id, CASE WHEN {has_one} THEN 1 ELSE 0 END - CASE WHEN {is_listed} THEN 1 ELSE 0 END
             FROM cabinets c {by_key} WHERE c.id IN"
        );
        let differences = sql!(query)
            .list(ids)
            .tuples::<(CabinetId, i64)>(&self.db)
            .await?;
        let insert = "INSERT INTO discrepant_cabinets SELECT id FROM cabinets WHERE id IN";
        for (statement, wanted) in [
            (insert, 1),
            ("DELETE FROM discrepant_cabinets WHERE cabinet_id IN", -1),
        ] {
            let ids: Vec<_> = differences
                .iter()
                .filter(|(_, difference)| *difference == wanted)
                .map(|(id, _)| *id)
                .collect();
            if !ids.is_empty() {
                sql!(statement).list(ids).run(&self.db).await?;
            }
        }
        Ok(())
    }
}
