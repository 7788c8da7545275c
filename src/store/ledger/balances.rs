//! Balances: the part of a cabinet's `stock` rows that the ledger decides.

use std::collections::HashMap;

use entity::{cabinet, stock};
use sea_orm::IntoActiveModel;

use crate::domain::ledger::kind::MovementKind;
use crate::domain::{Ident, Result, Time};
use crate::store::catalogue::assortments::item_fill;
use crate::store::catalogue::cabinets::{fill_of, set_fill};
use crate::store::db::sql::{Sql, sql};
use crate::store::db::tx::Tx;

/// A product's place in one cabinet, whether or not the cabinet has ever had it.
pub struct Holding {
    pub row: stock::Model,
    /// The price in force in this cabinet.
    pub price: i64,
    stored: stock::Model,
}

/// By SKU. Deleted products are included, because goods that left the cabinet are a fact.
pub type Holdings = HashMap<String, Holding>;

impl Holding {
    /// The time of the count, if any, that already covers a movement of `kind` at `at`.
    pub fn superseding_count(&self, kind: MovementKind, at: Time) -> Option<Time> {
        self.row.counted_at.map(Time).filter(|&counted_at| kind.precedes_count(at, counted_at))
    }
}

impl Tx {
    pub async fn holdings(&self, cabinet: &cabinet::Model, skus: Vec<&Ident>) -> Result<Holdings> {
        type Row = (String, i64, i64, Option<bool>, i64, Option<i64>, Option<i64>, Option<String>, i64, Option<i64>);
        if skus.is_empty() {
            return Ok(Holdings::new());
        }
        let query = sql!(
            "SELECT p.sku, p.id, p.price, s.carried, COALESCE(s.capacity, 0), s.low_at, s.price, s.slots,
                    COALESCE(s.balance, 0), s.counted_at
             FROM products p LEFT JOIN stock s ON s.cabinet_id = ? AND s.product_id = p.id
             WHERE p.tenant_id = ? AND p.sku IN",
            cabinet.id,
            cabinet.tenant_id,
        );
        let rows = query.list(skus.into_iter().map(Ident::as_str)).tuples::<Row>(&self.db).await?;
        let holdings = rows.into_iter().map(|row| {
            let (sku, product_id, list_price, carried, capacity, low_at, price, slots, balance, counted_at) = row;
            let cabinet_id = cabinet.id;
            let carried = carried.unwrap_or(false);
            let row =
                stock::Model { cabinet_id, product_id, carried, capacity, low_at, price, slots, balance, counted_at };
            (sku, Holding { price: price.unwrap_or(list_price), stored: row.clone(), row })
        });
        Ok(holdings.collect())
    }

    pub async fn save_holdings(&self, cabinet: &mut cabinet::Model, holdings: Holdings) -> Result<()> {
        let mut changed: Vec<_> = holdings.into_values().filter(|holding| holding.row != holding.stored).collect();
        changed.sort_by_key(|holding| holding.row.product_id);
        for holding in &changed {
            set_fill(cabinet, fill_of(cabinet) + item_fill(&holding.row) - item_fill(&holding.stored));
        }
        self.upsert(changed.into_iter().map(|holding| holding.row.into_active_model()).collect()).await
    }

    /// The time, id and quantity of the latest count that stands.
    pub async fn latest_count(&self, row: &stock::Model) -> Result<Option<(Time, String, i64)>> {
        let query = sql!("SELECT l.occurred_at, m.client_id, l.quantity FROM movement_lines l")
            .then(sql!("JOIN movements m ON m.id = l.movement_id"))
            .then(standing_lines(row))
            .then(sql!("AND l.kind = 'count' ORDER BY l.occurred_at DESC, m.client_id DESC LIMIT 1"));
        Ok(query.first::<(i64, String, i64)>(&self.db).await?.map(|(at, id, quantity)| (Time(at), id, quantity)))
    }

    /// Starts the balance again from a count, or from nothing, and adds what the ledger has after it.
    pub async fn rebalance(&self, row: &mut stock::Model, count: Option<(Time, i64)>) -> Result<()> {
        let since = count.map_or(i64::MIN, |(at, _)| at.0);
        let query = sql!("SELECT l.kind, CAST(SUM(l.quantity) AS SIGNED) FROM movement_lines l")
            .then(standing_lines(row))
            .then(sql!("AND l.kind IN ('sale', 'waste', 'remove', 'restock') AND l.occurred_at >= ?", since))
            // As in `MovementKind::precedes_count`.
            .then(sql!("AND (l.occurred_at > ? OR l.kind = 'restock') GROUP BY l.kind", since));
        (row.counted_at, row.balance) = count.map_or((None, 0), |(at, quantity)| (Some(at.0), quantity));
        for (kind, quantity) in query.tuples::<(String, i64)>(&self.db).await? {
            row.balance += MovementKind::stored(&kind)?.delta(quantity);
        }
        Ok(())
    }
}

fn standing_lines(row: &stock::Model) -> Sql {
    sql!(
        "LEFT JOIN voids v ON v.movement_id = l.movement_id
         WHERE v.movement_id IS NULL AND l.cabinet_id = ? AND l.product_id = ?",
        row.cabinet_id,
        row.product_id,
    )
}
