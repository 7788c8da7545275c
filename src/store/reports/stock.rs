//! Reports on what cabinets hold now.

use sea_orm::FromQueryResult;

use super::{ScopeIds, sum};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{Pick, PickGrouping, PickTotal, Place, Scope, Selection, StockedItem};
use crate::domain::{Error, Result, TenantId};
use crate::store::catalogue::assortments::slots_of;
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, sql};
use crate::store::{Store, Timeout};

const FIRST_CABINETS: usize = 32;

/// A cabinet's code and a SKU.
type Position = (String, String);

impl Store {
    /// In order of cabinet, then SKU.
    ///
    /// No index has that order, so one query would sort the whole fleet for each page. This sorts a few
    /// cabinets at a time, and more of them while matches are rare.
    pub async fn list_stock(
        self,
        tenant: TenantId,
        scope: Scope,
        which: Selection,
        paging: Paging,
    ) -> Result<Page<StockedItem>> {
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let after = paging.position::<Position>()?.unwrap_or_default();
            let mut rows = Vec::new();
            let mut onward = sql!("AND code >= ?", &after.0);
            let mut batch = FIRST_CABINETS;
            while let Some(wanted @ 1..) = paging.rows_to_fetch().checked_sub(rows.len() as u64) {
                let cabinets = self.next_cabinets(&ids, onward.then(sql!("AND NOT deleted")), batch).await?;
                let Some((_, last)) = cabinets.last() else { break };
                let query =
                    self.select_stock(&ids, which).then(sql!("AND c.id IN")).list(cabinets.iter().map(|it| it.0));
                let rest = "AND (c.code > ? OR p.sku > ?) ORDER BY c.code, p.sku LIMIT ?";
                rows.extend(query.then(sql!(rest, &after.0, &after.1, wanted)).all(&self.lists).await?);
                onward = sql!("AND code > ?", last);
                batch = ROWS_PER_STATEMENT.min(2 * batch);
            }
            let rows = rows.into_iter().map(stocked_item).collect::<Result<_>>()?;
            Ok::<_, Error>(paging.page(rows, |row| (row.place.cabinet.clone(), row.place.sku.clone())))
        })
        .await
    }

    pub async fn list_picks(
        self,
        tenant: TenantId,
        scope: Scope,
        grouping: Option<PickGrouping>,
        paging: Paging,
    ) -> Result<Page<Pick>> {
        if grouping == Some(PickGrouping::Product) {
            return Ok(self.sum_picks(tenant, scope, paging).await?.map(Pick::ForVan));
        }
        let items = self.list_stock(tenant, scope, Selection::NotFull, paging).await?;
        Ok(items.map(|item| Pick::ForCabinet(item.into())))
    }

    /// In order of SKU.
    async fn sum_picks(self, tenant: TenantId, scope: Scope, paging: Paging) -> Result<Page<PickTotal>> {
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let join = self.dialect.ordered_join();
            let stock = self.dialect.cabinet_stock();
            let pick = sum("s.capacity - CASE WHEN s.balance > 0 THEN s.balance ELSE 0 END");
            let query = sql!(format!(
                "SELECT p.sku, p.name, t.pick, t.cabinets FROM (
                     SELECT s.product_id, {pick} AS pick, COUNT(*) AS cabinets
                     FROM cabinets c {join} {stock} WHERE {}",
                condition(Selection::NotFull)
            ))
            .then(sql!("AND c.tenant_id = ?", tenant.0))
            .then(ids.cabinet_is("c.id"))
            .then(ids.product_is("s.product_id"))
            .then(sql!(format!("GROUP BY s.product_id) t {join} products p ON p.id = t.product_id")))
            .then(sql!("WHERE p.sku > ?", paging.position::<String>()?.unwrap_or_default()))
            .then(sql!("ORDER BY p.sku LIMIT ?", paging.rows_to_fetch()));
            let rows = query.all(&self.lists).await?;
            let totals =
                rows.into_iter().map(|PickRow { sku, name, pick, cabinets }| PickTotal { sku, name, pick, cabinets });
            Ok::<_, Error>(paging.page(totals.collect(), |total| total.sku.clone()))
        })
        .await
    }

    fn select_stock(&self, ids: &ScopeIds, which: Selection) -> Sql {
        let join = self.dialect.ordered_join();
        let stock = self.dialect.cabinet_stock();
        let condition = condition(which);
        sql!(format!(
            "SELECT c.code AS cabinet, c.name AS cabinet_name, p.sku, p.name,
                    s.balance, s.capacity, s.low_at, s.price, s.slots
             FROM cabinets c {join} {stock} {join} products p ON p.id = s.product_id
             WHERE {condition}"
        ))
        .then(ids.product_is("s.product_id"))
    }
}

fn condition(which: Selection) -> &'static str {
    match which {
        Selection::Carried => "s.carried",
        // As in `low_threshold`, without a division, which the databases round differently.
        Selection::Low => "s.carried AND 5 * s.balance <= COALESCE(5 * s.low_at, s.capacity)",
        Selection::NotFull => "s.carried AND s.balance < s.capacity",
        Selection::Discrepant => "(s.balance < 0 OR (s.balance > 0 AND NOT s.carried))",
    }
}

#[derive(FromQueryResult)]
struct ItemRow {
    cabinet: String,
    cabinet_name: String,
    sku: String,
    name: String,
    balance: i64,
    capacity: i64,
    low_at: Option<i64>,
    price: Option<i64>,
    slots: Option<String>,
}

fn stocked_item(row: ItemRow) -> Result<StockedItem> {
    Ok(StockedItem {
        place: Place { cabinet: row.cabinet, cabinet_name: row.cabinet_name, sku: row.sku, name: row.name },
        balance: row.balance,
        capacity: row.capacity,
        low_at: row.low_at,
        price_override: row.price,
        slots: slots_of(row.slots.as_deref())?,
    })
}

#[derive(FromQueryResult)]
struct PickRow {
    sku: String,
    name: String,
    pick: i64,
    cabinets: i64,
}
