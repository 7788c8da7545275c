//! What stock is worth. A past balance is today's, less all that has moved it since.

use sea_orm::FromQueryResult;

use super::check_sums;
use super::ranking::Ranking;
use super::scope::{By, ScopeIds, Walk, named, named_after};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{Valuation, ValuationGrouping, ValuationOrder, ValuationQuery};
use crate::domain::reports::stock::Scope;
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Literal, Sql, sql};
use crate::store::handles::Reads;

#[derive(FromQueryResult)]
struct ValueRow {
    code: String,
    name: String,
    quantity: i64,
    cost: i64,
    retail: i64,
    uncosted: i64,
}

impl Reads {
    /// In order of SKU or code. Those with nothing in stock are left out.
    pub async fn value_stock(
        self,
        tenant: TenantId,
        scope: Scope,
        ValuationQuery { group_by, at, sort }: ValuationQuery,
        paging: Paging,
    ) -> Result<Page<Valuation>> {
        let by = subject_of(group_by);
        let page = self.db.within(Timeout::REPORT, async {
            let ids = self
                .resolve(tenant, &scope)
                .await?
                .searched(by, scope.q.as_deref());
            if let Some(order) = sort {
                let rows = named(by, values(&ids, by, at));
                return self.ranked_page(rows, ranking_of(order), &paging).await;
            }
            let after = paging.position::<String>()?.unwrap_or_default();
            let is_stocked =
                sql!("AND (SELECT 1 FROM stock s WHERE s.product_id = x.id LIMIT 1) = 1");
            let walk = Walk {
                only: (by == By::Product).then_some(is_stocked),
                ..Walk::filling(by, &after, &paging)
            };
            let select = |ids: &ScopeIds| named_after(by, values(ids, by, at), &after);
            let rows = self.walk::<ValueRow>(&ids, walk, &paging, select).await?;
            Ok(paging.page(rows, |row| row.code.clone()))
        });
        let page = page.await?;
        check_sums(page.items.iter().flat_map(|row| [row.cost, row.retail]))?;
        Ok(page.map(|row| valuation(by, row)))
    }

    /// All of `value_stock`, for an export. Each page of it would read the whole fleet again.
    pub async fn each_valuation(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ValuationQuery,
        mut visit: impl FnMut(Valuation) -> Result<()>,
    ) -> Result<()> {
        let by = subject_of(query.group_by);
        self.db
            .within(Timeout::BULK, async {
                let ids = self
                    .resolve(tenant, &scope)
                    .await?
                    .searched(by, scope.q.as_deref());
                let values = values(&ids, by, query.at);
                let rows = match query.sort {
                    Some(order) => ranking_of(order).applied_to(named(by, values)),
                    None => named_after(by, values, ""),
                };
                rows.each(&self.connection, |row: ValueRow| {
                    check_sums([row.cost, row.retail])?;
                    visit(valuation(by, row))
                })
                .await
            })
            .await
    }

    pub async fn total_value(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ValuationQuery,
    ) -> Result<Totals> {
        let by = subject_of(query.group_by);
        self.db
            .within(Timeout::REPORT, async {
                let ids = self
                    .resolve(tenant, &scope)
                    .await?
                    .searched(by, scope.q.as_deref());
                self.add_up(values(&ids, by, query.at), figures::VALUATION)
                    .await
            })
            .await
    }
}

fn ranking_of(order: ValuationOrder) -> Ranking {
    let rank = match order {
        ValuationOrder::Retail => "0 - retail",
        ValuationOrder::Cost => "0 - cost",
        ValuationOrder::Quantity => "0 - quantity",
    };
    Ranking {
        rank,
        keys: &["code"],
    }
}

fn valuation(by: By, row: ValueRow) -> Valuation {
    Valuation {
        subject: by.subject(row.code, Some(row.name)),
        quantity: row.quantity,
        cost: row.cost,
        retail: row.retail,
        uncosted: row.uncosted,
    }
}

fn subject_of(grouping: Option<ValuationGrouping>) -> By {
    match grouping.unwrap_or_default() {
        ValuationGrouping::Product => By::Product,
        ValuationGrouping::Cabinet => By::Cabinet,
    }
}

/// Units are summed for each product before its cost and price are looked up.
fn values(ids: &ScopeIds, by: By, at: Option<Time>) -> Sql {
    let groups = Literal(match by {
        By::Product => "product_id",
        By::Cabinet => "cabinet_id, product_id",
    });
    sql!(
        "SELECT i.subject, CAST(SUM(i.units) AS SIGNED) AS quantity,
            CAST(COALESCE(SUM(i.units * p.unit_cost), 0) AS SIGNED) AS cost,
            CAST(SUM(
                COALESCE(i.at_own_prices, 0) + COALESCE(i.at_list_price, 0) * p.price
            ) AS SIGNED) AS retail,
            CAST(SUM(CASE WHEN p.unit_cost IS NULL THEN i.units ELSE 0 END) AS SIGNED) AS uncosted
         FROM (
            SELECT {subject} AS subject, product_id AS product, SUM(balance) AS units,
                SUM(balance * price) AS at_own_prices,
                SUM(CASE WHEN price IS NULL THEN balance END) AS at_list_price
            FROM ({balances}) items WHERE balance > 0 GROUP BY {groups}
         ) i
         STRAIGHT_JOIN products p ON p.id = i.product
         GROUP BY i.subject",
        subject = by.id_column(),
        balances = balances(ids, at),
        groups,
    )
}

/// One statement, so that a sale is in all of it or in none.
fn balances(ids: &ScopeIds, at: Option<Time>) -> Sql {
    // Reading each cabinet's rows in a run is quicker than looking up those of a page's products,
    // which the `+ 0` prevents.
    let now = sql!(
        "SELECT s.cabinet_id, s.product_id, s.balance, s.price
         FROM cabinets c STRAIGHT_JOIN stock s FORCE INDEX (PRIMARY) ON s.cabinet_id = c.id
         WHERE c.tenant_id = {tenant} {of_cabinets} {of_products}",
        tenant = ids.tenant,
        of_cabinets = ids.cabinet_is("c.id"),
        of_products = ids.product_is("s.product_id + 0"),
    );
    let Some(at) = at else { return now };
    let kinds = "'sale', 'waste', 'remove', 'restock'";
    sql!(
        "SELECT cabinet_id, product_id, SUM(balance) AS balance, MAX(price) AS price
         FROM (
            {now}
            UNION ALL
            SELECT l.cabinet_id, l.product_id,
                CASE WHEN l.kind = 'restock' THEN 0 - l.quantity ELSE l.quantity END, NULL
            {from_later_lines}
            UNION ALL
            SELECT l.cabinet_id, l.product_id, 0 - l.units, NULL FROM variances l
            WHERE l.tenant_id = {tenant} AND l.occurred_at >= {at} {in_scope}
         ) parts
         GROUP BY cabinet_id, product_id",
        now,
        from_later_lines = ids.ledger_lines(kinds, &(at..Time::AFTER_ALL), Literal("")),
        tenant = ids.tenant,
        at,
        in_scope = ids.covers_line(),
    )
}
