//! Reports on what cabinets hold now.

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
            let (ids, after) =
                (self.resolve(tenant, &scope).await?, paging.position::<Position>()?.unwrap_or_default());
            let (mut rows, mut onward, mut batch) = (Vec::new(), sql!("AND code >= ?", &after.0), FIRST_CABINETS);
            while let Some(wanted @ 1..) = paging.rows_to_fetch().checked_sub(rows.len() as u64) {
                let cabinets = self.next_cabinets(&ids, onward.then(sql!("AND NOT deleted")), batch).await?;
                let Some((_, last)) = cabinets.last() else { break };
                let query =
                    self.select_stock(&ids, which).then(sql!("AND c.id IN")).list(cabinets.iter().map(|it| it.0));
                let rest = "AND (c.code > ? OR p.sku > ?) ORDER BY c.code, p.sku LIMIT ?";
                rows.extend(query.then(sql!(rest, &after.0, &after.1, wanted)).tuples(&self.pools.lists).await?);
                (onward, batch) = (sql!("AND code > ?", last), ROWS_PER_STATEMENT.min(2 * batch));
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
            let (ids, join, stock) = (self.resolve(tenant, &scope).await?, self.ordered_join(), self.cabinet_stock());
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
            let rows = query.tuples(&self.pools.lists).await?;
            let totals = rows.into_iter().map(|(sku, name, pick, cabinets)| PickTotal { sku, name, pick, cabinets });
            Ok::<_, Error>(paging.page(totals.collect(), |total| total.sku.clone()))
        })
        .await
    }

    fn select_stock(&self, ids: &ScopeIds, which: Selection) -> Sql {
        let (join, stock, condition) = (self.ordered_join(), self.cabinet_stock(), condition(which));
        sql!(format!(
            "SELECT c.code, c.name, p.sku, p.name, s.balance, s.capacity, s.low_at, s.price, s.slots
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

type Row = (String, String, String, String, i64, i64, Option<i64>, Option<i64>, Option<String>);

fn stocked_item(
    (cabinet, cabinet_name, sku, name, balance, capacity, low_at, price_override, slots): Row,
) -> Result<StockedItem> {
    let (place, slots) = (Place { cabinet, cabinet_name, sku, name }, slots_of(slots.as_deref())?);
    Ok(StockedItem { place, balance, capacity, low_at, price_override, slots })
}
