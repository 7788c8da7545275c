//! The pick list, and its sums for the van.

use sea_orm::FromQueryResult;

use super::scope::{By, ScopeIds, named_after};
use super::stock::{QUANTITY, pull};
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{
    Pick, PickGrouping, PickListQuery, PickTotal, Scope, Selection,
};
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Error, Result, TenantId};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Sql, sql};
use crate::store::handles::Reads;

#[derive(FromQueryResult)]
struct PickRow {
    code: String,
    name: String,
    pick: i64,
    pull: i64,
    cabinets: i64,
}

impl Reads {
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
        let rows = self.db.within(Timeout::REPORT, async {
            let totals = self.van_rows(tenant, &scope, by).await?;
            let after = paging.position::<String>()?.unwrap_or_default();
            let query = sql!(
                "{rows} LIMIT {limit}",
                rows = named_after(By::Product, totals, &after),
                limit = paging.rows_to_fetch(),
            );
            Ok::<_, Error>(query.all::<PickRow>(&self.connection).await?)
        });
        Ok(paging
            .page(rows.await?, |row| row.code.clone())
            .map(van_pick))
    }

    /// All of the van's list, for an export. Each page of it would sum the whole fleet again.
    pub async fn each_van_pick(
        self,
        tenant: TenantId,
        scope: Scope,
        by: Option<Day>,
        mut visit: impl FnMut(Pick) -> Result<()>,
    ) -> Result<()> {
        self.db
            .within(Timeout::BULK, async {
                let rows = named_after(By::Product, self.van_rows(tenant, &scope, by).await?, "");
                rows.each(&self.connection, |row| visit(van_pick(row)))
                    .await
            })
            .await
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
        self.db
            .within(Timeout::REPORT, async {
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
        Ok(pick_totals(&ids, self.day_or_today(tenant, by).await?))
    }
}

fn van_pick(row: PickRow) -> Pick {
    Pick::ForVan(PickTotal {
        sku: row.code,
        name: row.name,
        pick: row.pick,
        pull: row.pull,
        cabinets: row.cabinets,
    })
}

/// Most items are simply filled up. Those with units to pull are looked up apart, to correct that
/// sum.
fn pick_totals(ids: &ScopeIds, by: Day) -> Sql {
    let in_scope = sql!(
        "c.tenant_id = {tenant} AND NOT c.deleted {of_cabinets} {of_products}",
        tenant = ids.tenant,
        of_cabinets = ids.cabinet_is("c.id"),
        of_products = ids.product_is("s.product_id"),
    );
    sql!(
        "SELECT product_id AS subject, CAST(SUM(pick) AS SIGNED) AS pick,
            CAST(SUM(pull) AS SIGNED) AS pull, CAST(SUM(cabinets) AS SIGNED) AS cabinets
         FROM (
            SELECT s.product_id, SUM({room}) AS pick, 0 AS pull, COUNT(*) AS cabinets
            FROM cabinets c STRAIGHT_JOIN stock s FORCE INDEX (PRIMARY) ON s.cabinet_id = c.id
            WHERE {in_scope} AND s.carried AND {room} > 0
            GROUP BY s.product_id
            UNION ALL
            SELECT product_id,
                CASE WHEN room + pull > 0 THEN room + pull ELSE 0 END
                    - CASE WHEN room > 0 THEN room ELSE 0 END,
                pull,
                (room > 0 OR pull > 0) - (room > 0)
            FROM (
                SELECT s.product_id, {room} AS room, {pull} AS pull
                FROM (
                    SELECT DISTINCT s.cabinet_id, s.product_id FROM cabinets c
                    STRAIGHT_JOIN lots s FORCE INDEX (PRIMARY) ON s.cabinet_id = c.id
                    WHERE {in_scope} AND s.expires_on <= {by}
                ) due
                STRAIGHT_JOIN stock s FORCE INDEX (PRIMARY)
                    ON s.cabinet_id = due.cabinet_id AND s.product_id = due.product_id
            ) pulled
         ) parts
         GROUP BY product_id HAVING SUM(parts.cabinets) > 0",
        room = sql!("COALESCE(s.fill_to, s.capacity) - {QUANTITY}", QUANTITY),
        in_scope,
        pull = pull(by),
        by,
    )
}
