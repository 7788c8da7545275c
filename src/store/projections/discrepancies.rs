//! Which cabinets have a discrepancy, so that the report need not look through all the stock to
//! find none.

use std::collections::BTreeSet;

use entity::Unscoped;
use entity::discrepant_cabinet::{Column, Entity, Model};
use sea_orm::{ColumnTrait, IntoActiveModel, QueryFilter};

use crate::domain::{CabinetId, Result};
use crate::store::db::sql::{Literal, list, padded, sql};
use crate::store::db::tx::Tx;

/// `is_discrepant`, for stock `s`.
pub const IS_DISCREPANT: Literal = Literal("(s.balance < 0 OR (s.balance > 0 AND NOT s.carried))");

impl Tx {
    /// Looks at these locked cabinets again.
    pub async fn note_discrepancies(&self, cabinet_ids: &BTreeSet<CabinetId>) -> Result<()> {
        if cabinet_ids.is_empty() {
            return Ok(());
        }
        let query = sql!(
            "SELECT c.id,
                (SELECT 1 FROM stock s FORCE INDEX (PRIMARY)
                 WHERE s.cabinet_id = c.id AND {IS_DISCREPANT} LIMIT 1) AS has_one,
                (SELECT 1 FROM discrepant_cabinets d WHERE d.cabinet_id = c.id) AS is_listed
             FROM cabinets c FORCE INDEX (PRIMARY) WHERE c.id IN {ids}",
            IS_DISCREPANT,
            ids = list(cabinet_ids.iter().copied()),
        );
        let rows = query
            .tuples::<(CabinetId, Option<i64>, Option<i64>)>(&self.db)
            .await?;
        let mut newly_discrepant = Vec::new();
        let mut settled = Vec::new();
        for (cabinet_id, has_one, is_listed) in rows {
            match (has_one.is_some(), is_listed.is_some()) {
                (true, false) => newly_discrepant.push(Model { cabinet_id }.into_active_model()),
                (false, true) => settled.push(cabinet_id),
                _ => {}
            }
        }
        self.insert(newly_discrepant).await?;
        if !settled.is_empty() {
            Entity::delete_unscoped()
                .filter(Column::CabinetId.is_in(padded(settled)))
                .exec(&self.db)
                .await?;
        }
        Ok(())
    }
}
