//! What must come out of the cabinets, by its date.

use sea_orm::FromQueryResult;

use super::ranking::Ranking;
use super::scope::{By, ScopeIds, Walk};
use super::stock::FIRST_CABINETS;
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{
    Expiring, ExpiringDay, ExpiringOrder, ExpiringQuery, Place, Scope,
};
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Error, Result, TenantId};
use crate::store::catalogue::search::matching_items;
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::projections::lots::{IS_HELD, UNITS_HELD};
use crate::store::{Store, Timeout};

#[derive(FromQueryResult)]
struct LotRow {
    cabinet: String,
    cabinet_name: String,
    sku: String,
    name: String,
    expires_on: String,
    quantity: i64,
}

impl Store {
    /// By default in order of cabinet, SKU and date. Goods that are no longer carried go off too.
    pub async fn list_expiring(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ExpiringQuery,
        order: Option<ExpiringOrder>,
        paging: Paging,
    ) -> Result<Page<Expiring>> {
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let by = self.day_or_today(tenant, query.by).await?;
            let page = if let Some(order) = order {
                let rank = match order {
                    ExpiringOrder::Soonest => "CAST(REPLACE(expires_on, '-', '') AS SIGNED)",
                    ExpiringOrder::Quantity => "0 - quantity",
                };
                let ranking = Ranking { rank, keys: &["cabinet", "sku", "expires_on"] };
                self.ranked_page(self.select_lots(&ids, &scope, by), ranking, &paging).await?
            } else {
                let (code, sku, day) = paging.position::<(String, String, String)>()?.unwrap_or_default();
                let rest = "AND (c.code, p.sku, o.expires_on) > (?, ?, ?) ORDER BY c.code, p.sku, o.expires_on";
                let select = |ids: &ScopeIds| self.select_lots(ids, &scope, by).then(sql!(rest, &code, &sku, &day));
                let only = Some(sql!("AND NOT x.deleted"));
                let walk = Walk { by: By::Cabinet, from: &code, only, first_batch: FIRST_CABINETS };
                let rows = self.walk::<LotRow>(&ids, walk, &paging, select).await?;
                paging.page(rows, |row| (row.cabinet.clone(), row.sku.clone(), row.expires_on.clone()))
            };
            let expiring = |LotRow { cabinet, cabinet_name, sku, name, expires_on, quantity }| {
                let place = Place { cabinet, cabinet_name, sku, name };
                Ok(Expiring { place, expires_on: Day::stored(&expires_on)?, quantity })
            };
            Ok::<_, Error>(Page {
                items: page.items.into_iter().map(expiring).collect::<Result<_>>()?,
                next: page.next,
            })
        })
        .await
    }

    pub async fn total_expiring(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ExpiringQuery,
    ) -> Result<Totals> {
        self.within(Timeout::REPORT, async {
            self.add_up(
                self.all_lots(tenant, &scope, query).await?,
                figures::EXPIRING,
            )
            .await
        })
        .await
    }

    /// The earliest first.
    pub async fn list_expiring_days(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ExpiringQuery,
        paging: Paging,
    ) -> Result<Page<ExpiringDay>> {
        self.within(Timeout::REPORT, async {
            let after = paging.position::<String>()?.unwrap_or_default();
            let days =
                sql!("SELECT * FROM (").then(by_day(self.all_lots(tenant, &scope, query).await?));
            let days = days.then(sql!(
                ") d WHERE expires_on > ? ORDER BY expires_on LIMIT ?",
                after,
                paging.rows_to_fetch()
            ));
            let day = |(day, quantity): (String, i64)| {
                Ok(ExpiringDay {
                    expires_on: Day::stored(&day)?,
                    quantity,
                })
            };
            let days = days
                .tuples(&self.lists)
                .await?
                .into_iter()
                .map(day)
                .collect::<Result<_>>()?;
            Ok::<_, Error>(paging.page(days, |row: &ExpiringDay| row.expires_on))
        })
        .await
    }

    pub async fn total_expiring_days(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ExpiringQuery,
    ) -> Result<Totals> {
        self.within(Timeout::REPORT, async {
            self.add_up(
                by_day(self.all_lots(tenant, &scope, query).await?),
                figures::EXPIRING,
            )
            .await
        })
        .await
    }

    async fn all_lots(&self, tenant: TenantId, scope: &Scope, query: ExpiringQuery) -> Result<Sql> {
        Ok(self.select_lots(
            &self.resolve(tenant, scope).await?,
            scope,
            self.day_or_today(tenant, query.by).await?,
        ))
    }

    fn select_lots(&self, ids: &ScopeIds, scope: &Scope, by: Day) -> Sql {
        let join = self.dialect.ordered_join();
        let by_key = self.dialect.by_key("PRIMARY");
        let lots = format!(
            "SELECT c.code AS cabinet, c.name AS cabinet_name, p.sku, p.name, o.expires_on, {UNITS_HELD} AS quantity
             FROM cabinets c {join} lots o {by_key} ON o.cabinet_id = c.id {join} stock s {by_key} ON {IS_HELD}
             {join} products p ON p.id = o.product_id
             WHERE c.tenant_id = ? AND NOT c.deleted AND o.expires_on <= ?"
        );
        sql!(lots, ids.tenant, by.to_string())
            .then(ids.cabinet_is("c.id"))
            .then(ids.product_is("o.product_id"))
            .then(matching_items(scope.q.as_deref()))
    }
}

fn by_day(lots: Sql) -> Sql {
    let sums = format!("SELECT expires_on, {} AS quantity FROM (", sum("quantity"));
    sql!(sums).then(lots).then(sql!(") l GROUP BY expires_on"))
}
