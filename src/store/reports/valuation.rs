//! What stock is worth. A past balance is today's, less all that has moved it since.

use sea_orm::FromQueryResult;

use super::check_sums;
use super::ranking::Ranking;
use super::scope::{By, ScopeIds, Walk, after_code};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{Valuation, ValuationGrouping, ValuationOrder, ValuationQuery};
use crate::domain::reports::stock::Scope;
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Result, TenantId, Time};
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::{Store, Timeout};

#[derive(FromQueryResult)]
struct ValueRow {
    code: String,
    name: String,
    quantity: i64,
    cost: i64,
    retail: i64,
    uncosted: i64,
}

impl Store {
    /// In order of SKU or code. Those with nothing in stock are left out.
    pub async fn value_stock(
        self,
        tenant: TenantId,
        scope: Scope,
        ValuationQuery { group_by, at, sort }: ValuationQuery,
        paging: Paging,
    ) -> Result<Page<Valuation>> {
        let by = subject_of(group_by);
        let page = self.within(Timeout::REPORT, async {
            let ids = self
                .resolve(tenant, &scope)
                .await?
                .searched(by, scope.q.as_deref());
            if let Some(order) = sort {
                let rank = match order {
                    ValuationOrder::Retail => "0 - retail",
                    ValuationOrder::Cost => "0 - cost",
                    ValuationOrder::Quantity => "0 - quantity",
                };
                let rows = self.named(by, self.values(&ids, by, at));
                return self
                    .ranked_page(
                        rows,
                        Ranking {
                            rank,
                            keys: &["code"],
                        },
                        &paging,
                    )
                    .await;
            }
            let after = paging.position::<String>()?.unwrap_or_default();
            let is_stocked =
                sql!("AND (SELECT 1 FROM stock s WHERE s.product_id = x.id LIMIT 1) = 1");
            let walk = Walk {
                only: (by == By::Product).then_some(is_stocked),
                ..Walk::filling(by, &after, &paging)
            };
            let select = |ids: &ScopeIds| {
                self.named(by, self.values(ids, by, at))
                    .then(after_code(by, &after))
            };
            let rows = self.walk::<ValueRow>(&ids, walk, &paging, select).await?;
            Ok(paging.page(rows, |row| row.code.clone()))
        });
        let page = page.await?;
        check_sums(page.items.iter().flat_map(|row| [row.cost, row.retail]))?;
        Ok(page.map(
            |ValueRow {
                 code,
                 name,
                 quantity,
                 cost,
                 retail,
                 uncosted,
             }| Valuation {
                subject: by.subject(code, Some(name)),
                quantity,
                cost,
                retail,
                uncosted,
            },
        ))
    }

    pub async fn total_value(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ValuationQuery,
    ) -> Result<Totals> {
        let by = subject_of(query.group_by);
        self.within(Timeout::REPORT, async {
            let ids = self
                .resolve(tenant, &scope)
                .await?
                .searched(by, scope.q.as_deref());
            self.add_up(self.values(&ids, by, query.at), figures::VALUATION)
                .await
        })
        .await
    }

    /// Units are summed for each product before its cost and price are looked up.
    fn values(&self, ids: &ScopeIds, by: By, at: Option<Time>) -> Sql {
        let totals = format!(
            "SELECT i.subject, {} AS quantity, {} AS cost, {} AS retail, {} AS uncosted FROM (
                SELECT {} AS subject, product_id AS product, SUM(balance) AS units, SUM(balance * price) AS at_own_prices,
                    SUM(CASE WHEN price IS NULL THEN balance END) AS at_list_price FROM (",
            sum("i.units"),
            sum("i.units * p.unit_cost"),
            sum("COALESCE(i.at_own_prices, 0) + COALESCE(i.at_list_price, 0) * p.price"),
            sum("CASE WHEN p.unit_cost IS NULL THEN i.units END"),
            by.id_column(),
        );
        let prices = format!(
            ") items WHERE balance > 0 GROUP BY {}) i {} products p ON p.id = i.product
             GROUP BY i.subject",
            if by == By::Product {
                "product_id"
            } else {
                "cabinet_id, product_id"
            },
            self.dialect.ordered_join()
        );
        sql!(totals).then(self.balances(ids, at)).then(sql!(prices))
    }

    /// One statement, so that a sale is in all of it or in none.
    fn balances(&self, ids: &ScopeIds, at: Option<Time>) -> Sql {
        // Reading each cabinet's rows in a run is quicker than looking up those of a page's products.
        let now = format!(
            "SELECT s.cabinet_id, s.product_id, s.balance, s.price FROM cabinets c {} {} WHERE c.tenant_id = ?",
            self.dialect.ordered_join(),
            self.dialect.cabinet_stock()
        );
        let now = sql!(now, ids.tenant)
            .then(ids.cabinet_is("c.id"))
            .then(ids.product_is("s.product_id + 0"));
        let Some(at) = at else { return now };
        let moved = "SELECT l.cabinet_id, l.product_id, CASE WHEN l.kind = 'restock' THEN 0 - l.quantity ELSE l.quantity END, NULL";
        let kinds = "'sale', 'waste', 'remove', 'restock'";
        let moved = sql!(moved).then(self.ledger_lines(ids, kinds, &(at..Time(i64::MAX)), ""));
        let counted = "SELECT x.cabinet_id, x.product_id, 0 - x.units, NULL FROM variances x
            WHERE x.tenant_id = ? AND x.occurred_at >= ?";
        let counted = sql!(counted, ids.tenant, at.0).then(ids.covers("x"));
        sql!("SELECT cabinet_id, product_id, SUM(balance) AS balance, MAX(price) AS price FROM (")
            .then(Sql::union_all([now, moved, counted]))
            .then(sql!(") parts GROUP BY cabinet_id, product_id"))
    }
}

fn subject_of(grouping: Option<ValuationGrouping>) -> By {
    match grouping.unwrap_or_default() {
        ValuationGrouping::Product => By::Product,
        ValuationGrouping::Cabinet => By::Cabinet,
    }
}
