//! The pick list, and its sums for the van.

use sea_orm::FromQueryResult;

use super::scope::{By, ScopeIds, after_code};
use super::stock::{QUANTITY, pull};
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{
    Pick, PickGrouping, PickListQuery, PickTotal, Scope, Selection,
};
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Error, Result, TenantId};
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::{Store, Timeout};

#[derive(FromQueryResult)]
struct PickRow {
    code: String,
    name: String,
    pick: i64,
    pull: i64,
    cabinets: i64,
}

impl Store {
    pub async fn list_picks(
        self,
        tenant: TenantId,
        scope: Scope,
        PickListQuery { group_by, by }: PickListQuery,
        paging: Paging,
    ) -> Result<Page<Pick>> {
        if group_by != Some(PickGrouping::Product) {
            let items = self
                .list_stock(tenant, scope, Selection::ToPick(by), None, paging)
                .await?;
            return Ok(items.map(|item| Pick::ForCabinet(item.into())));
        }
        let rows = self.within(Timeout::REPORT, async {
            let totals = self.van_rows(tenant, &scope, by).await?;
            let after = after_code(
                By::Product,
                &paging.position::<String>()?.unwrap_or_default(),
            );
            let query = self
                .named(By::Product, totals)
                .then(after)
                .then(sql!("LIMIT ?", paging.rows_to_fetch()));
            Ok::<_, Error>(query.all::<PickRow>(&self.lists).await?)
        });
        Ok(paging.page(rows.await?, |row| row.code.clone()).map(
            |PickRow {
                 code,
                 name,
                 pick,
                 pull,
                 cabinets,
             }| {
                Pick::ForVan(PickTotal {
                    sku: code,
                    name,
                    pick,
                    pull,
                    cabinets,
                })
            },
        ))
    }

    pub async fn total_picks(
        self,
        tenant: TenantId,
        scope: Scope,
        query: PickListQuery,
    ) -> Result<Totals> {
        if query.group_by != Some(PickGrouping::Product) {
            return self
                .total_stock(tenant, scope, Selection::ToPick(query.by), figures::LEVELS)
                .await;
        }
        self.within(Timeout::REPORT, async {
            self.add_up(self.van_rows(tenant, &scope, query.by).await?, figures::VAN)
                .await
        })
        .await
    }

    async fn van_rows(&self, tenant: TenantId, scope: &Scope, by: Option<Day>) -> Result<Sql> {
        let ids = self
            .resolve(tenant, scope)
            .await?
            .searched(By::Product, scope.q.as_deref());
        Ok(self.pick_totals(&ids, self.day_or_today(tenant, by).await?))
    }

    /// Most items are simply filled up. Those with units to pull are looked up apart, to correct that sum.
    fn pick_totals(&self, ids: &ScopeIds, by: Day) -> Sql {
        let join = self.dialect.ordered_join();
        let by_key = self.dialect.by_key("PRIMARY");
        let rows_of = |table: &str| {
            sql!(format!(
                "FROM cabinets c {join} {table} s {by_key} ON s.cabinet_id = c.id"
            ))
            .then(sql!("WHERE c.tenant_id = ? AND NOT c.deleted", ids.tenant))
            .then(ids.cabinet_is("c.id"))
            .then(ids.product_is("s.product_id"))
        };
        let room = format!("COALESCE(s.fill_to, s.capacity) - {QUANTITY}");
        let plain = sql!(format!(
            "SELECT s.product_id, SUM({room}) AS pick, 0 AS pull, COUNT(*) AS cabinets"
        ))
        .then(rows_of("stock"))
        .then(sql!(format!(
            "AND s.carried AND {room} > 0 GROUP BY s.product_id"
        )));

        let due = sql!("SELECT DISTINCT s.cabinet_id, s.product_id")
            .then(rows_of("lots"))
            .then(sql!("AND s.expires_on <= ?", by.to_string()));
        let pulled = sql!(format!("SELECT s.product_id, {room} AS room,"))
            .then(pull(by))
            .then(sql!("AS pull FROM ("))
            .then(due)
            .then(sql!(format!(
                ") i {join} stock s {by_key} ON s.cabinet_id = i.cabinet_id AND s.product_id = i.product_id"
            )));
        let corrections = sql!(
            "SELECT product_id,
                CASE WHEN room + pull > 0 THEN room + pull ELSE 0 END - CASE WHEN room > 0 THEN room ELSE 0 END,
                pull, (room > 0 OR pull > 0) - (room > 0) FROM ("
        );
        let corrections = corrections.then(pulled).then(sql!(") pulled"));

        let [pick, pull, cabinets] = ["pick", "pull", "cabinets"].map(sum);
        sql!(format!("SELECT product_id AS subject, {pick} AS pick, {pull} AS pull, {cabinets} AS cabinets FROM ("))
            .then(Sql::union_all([plain, corrections]))
            .then(sql!(") parts GROUP BY product_id HAVING SUM(parts.cabinets) > 0"))
    }
}
