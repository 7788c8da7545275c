//! The sales report.

use std::ops::Range;

use sea_orm::FromQueryResult;

use super::{ScopeIds, sum};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::sales::{Day, Sales, SalesGrouping, SalesQuery};
use crate::domain::reports::stock::Scope;
use crate::domain::{Result, TenantId, Time};
use crate::store::db::fault::sum_too_large;
use crate::store::db::sql::{Sql, sql};
use crate::store::{Store, Timeout};

/// The sales of one product or cabinet.
#[derive(FromQueryResult)]
struct SalesRow {
    code: String,
    name: String,
    units: i64,
    revenue: i64,
}

impl Store {
    /// In order of day, SKU or code. Deleted products and cabinets keep their sales.
    pub async fn sum_sales(
        self,
        tenant: TenantId,
        scope: Scope,
        query: SalesQuery,
        paging: Paging,
    ) -> Result<Page<Sales>> {
        let days = query.days(Time::now())?;
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let rows = match query.group_by.unwrap_or(SalesGrouping::Day) {
                SalesGrouping::Day => self.sales_by_day(&ids, &days, &paging).await?,
                SalesGrouping::Product => {
                    let rows = self.sales_by(("product", "sku"), &ids, &days, &paging).await?;
                    rows.into_iter().map(|(sku, sales)| Sales { sku: Some(sku), ..sales }).collect()
                }
                SalesGrouping::Cabinet => {
                    let rows = self.sales_by(("cabinet", "code"), &ids, &days, &paging).await?;
                    rows.into_iter().map(|(code, sales)| Sales { cabinet: Some(code), ..sales }).collect()
                }
            };
            // MySQL stops at the largest number without a word.
            if rows.iter().any(|row| row.revenue == i64::MAX) {
                return Err(sum_too_large());
            }
            Ok(paging.page(rows, |row| row.day.clone().or(row.sku.clone()).or(row.cabinet.clone())))
        })
        .await
    }

    /// A query for each day: together they read the index once, and the database needs no time zones.
    async fn sales_by_day(&self, ids: &ScopeIds, days: &[Day], paging: &Paging) -> Result<Vec<Sales>> {
        let after = paging.position::<String>()?.unwrap_or_default();
        let mut rows = Vec::new();
        for day in days.iter().filter(|day| day.date.to_string() > after).take(paging.rows_to_fetch() as usize) {
            let query = sql!("SELECT").then(self.totals(ids, day.times.clone()));
            let (units, revenue) = query.first(&self.lists).await?.unwrap_or_default();
            rows.push(Sales { day: Some(day.date.to_string()), units, revenue, ..Default::default() });
        }
        Ok(rows)
    }

    async fn sales_by(
        &self,
        (what, key): (&str, &str),
        ids: &ScopeIds,
        days: &[Day],
        paging: &Paging,
    ) -> Result<Vec<(String, Sales)>> {
        let Some((first, last)) = days.first().zip(days.last()) else { return Ok(Vec::new()) };
        let query = sql!(format!("SELECT x.{key} AS code, x.name, t.units, t.revenue FROM (SELECT l.{what}_id AS id,"))
            .then(self.totals(ids, first.times.start..last.times.end))
            .then(sql!(format!("GROUP BY l.{what}_id) t {} {what}s x ON x.id = t.id", self.dialect.ordered_join())))
            .then(sql!(format!("WHERE x.{key} > ?"), paging.position::<String>()?.unwrap_or_default()))
            .then(sql!(format!("ORDER BY x.{key} LIMIT ?"), paging.rows_to_fetch()));
        let rows = query.all(&self.lists).await?.into_iter();
        Ok(rows
            .map(|SalesRow { code, name, units, revenue }| {
                (code, Sales { name: Some(name), units, revenue, ..Default::default() })
            })
            .collect())
    }

    /// Left to choose, a planner may walk the whole ledger in another index, to spare itself a sort.
    fn totals(&self, ids: &ScopeIds, times: Range<Time>) -> Sql {
        let index = self.dialect.by_index("lines_by_time");
        let units = sum("l.quantity");
        let revenue = sum("l.quantity * l.price");
        sql!(format!("{units} AS units, {revenue} AS revenue FROM movement_lines l {index}"))
            .then(sql!("LEFT JOIN voids v ON v.movement_id = l.movement_id WHERE v.movement_id IS NULL"))
            .then(sql!("AND l.tenant_id = ? AND l.kind = 'sale'", ids.tenant.0))
            .then(sql!("AND l.occurred_at >= ? AND l.occurred_at < ?", times.start.0, times.end.0))
            .then(ids.cabinet_is("l.cabinet_id"))
            .then(ids.product_is("l.product_id"))
    }
}
