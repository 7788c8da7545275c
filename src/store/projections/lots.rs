//! Items' dated units. They are stored as the latest line other than a sale left them; the balance
//! says how many remain.

use std::collections::{BTreeMap, BTreeSet};

use entity::{Owned, lot};
use sea_orm::{ColumnTrait, IntoActiveModel, QueryFilter};

use crate::domain::calendar::Day;
use crate::domain::ledger::lots::Lots;
use crate::domain::ledger::planned::{LedgerRange, PlannedLots};
use crate::domain::{CabinetId, ProductId, Result, Time};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Literal, padded, sql};
use crate::store::db::tx::Tx;

/// Some of lot `o` remains in stock `s`. This and the next are `Lots::trim_to`.
pub const IS_HELD: Literal =
    Literal("o.cabinet_id = s.cabinet_id AND o.product_id = s.product_id AND o.later < s.balance");
pub const UNITS_HELD: Literal = Literal(
    "CASE WHEN s.balance - o.later < o.quantity THEN s.balance - o.later ELSE o.quantity END",
);

impl Tx {
    pub async fn replace_lots(&self, items: &[&PlannedLots]) -> Result<()> {
        for cabinet_id in BTreeSet::from_iter(items.iter().map(|item| item.cabinet_id)) {
            let products = items
                .iter()
                .filter(|item| item.cabinet_id == cabinet_id)
                .map(|item| item.product_id);
            lot::Entity::delete_for(cabinet_id)
                .filter(lot::Column::ProductId.is_in(padded(products)))
                .exec(&self.db)
                .await?;
        }
        let mut rows = Vec::new();
        for item in items {
            let mut later = item.lots.units();
            for (&day, &quantity) in &item.lots.0 {
                later -= quantity;
                let row = lot::Model {
                    cabinet_id: item.cabinet_id,
                    product_id: item.product_id,
                    expires_on: day.to_string(),
                    quantity,
                    later,
                    stocked_at: item.stocked_at.unwrap_or(Time::BEFORE_ALL).0,
                };
                rows.push(row.into_active_model());
            }
        }
        self.insert(rows).await
    }

    /// By the ids of cabinet and product, for those that have any.
    pub(super) async fn stored_lots(
        &self,
        items: &[LedgerRange],
    ) -> Result<BTreeMap<(CabinetId, ProductId), (Lots, Option<Time>)>> {
        let items = Rows::of(items)
            .number("cabinet_id", |item| item.cabinet_id)
            .number("product_id", |item| item.product_id);
        let query = sql!(
            "SELECT o.cabinet_id, o.product_id, o.expires_on, o.quantity, o.stocked_at
             FROM {items} j STRAIGHT_JOIN lots o FORCE INDEX (PRIMARY)
                ON o.cabinet_id = j.cabinet_id AND o.product_id = j.product_id",
            items = items.table(self.dialect),
        );
        let rows = query.tuples::<(CabinetId, ProductId, String, i64, i64)>(&self.db);
        let mut stored = BTreeMap::new();
        for (cabinet_id, product_id, day, quantity, stocked_at) in rows.await? {
            let (lots, _) = stored
                .entry((cabinet_id, product_id))
                .or_insert((Lots::default(), Some(Time(stocked_at))));
            lots.add(Day::stored(&day)?, quantity);
        }
        Ok(stored)
    }
}
