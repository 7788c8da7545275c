//! The sales report. It reads days' sums where they will do, and the ledger for the rest.

use std::collections::HashMap;
use std::ops::Range;

use sea_orm::FromQueryResult;

use super::check_sums;
use super::ranking::Ranking;
use super::scope::{By, ChosenCabinets, ScopeIds, Walk, named, named_after};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::period::{Period, PeriodQuery};
use crate::domain::reports::sales::{Sales, SalesGrouping, SalesOrder, SalesQuery};
use crate::domain::reports::stock::Scope;
use crate::domain::reports::sums::{Part, Summed};
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::fault::sum_too_large;
use crate::store::db::sql::{Literal, Sql, sql, union_all};
use crate::store::handles::Reads;
use crate::store::projections::sales::Grain;

/// The sales of one product or cabinet.
#[derive(FromQueryResult)]
struct SalesRow {
    code: String,
    name: String,
    units: i64,
    revenue: i64,
}

#[derive(Clone, Copy)]
enum Grouping {
    By(By),
    /// Days of this many microseconds, numbered from 0.
    Days(i64),
}

/// What a page begins after: `Sales::position`.
type Position = (i64, String);

impl Reads {
    /// Deleted products and cabinets keep their sales.
    pub async fn sum_sales(
        self,
        tenant: TenantId,
        scope: Scope,
        SalesQuery { group_by, sort }: SalesQuery,
        period: PeriodQuery,
        paging: Paging,
    ) -> Result<Page<Sales>> {
        let after = match sort {
            None => (0, paging.position::<String>()?.unwrap_or_default()),
            Some(_) => paging
                .position::<Position>()?
                .unwrap_or((i64::MIN, String::new())),
        };
        let rows = self.db.within(Timeout::REPORT, async {
            let period = self.period(tenant, &period).await?;
            let ids = self
                .resolve(tenant, &scope)
                .await?
                .searched(searched_by(group_by), scope.q.as_deref());
            let by = match group_by.unwrap_or(SalesGrouping::Day) {
                SalesGrouping::Day => {
                    let mut days = self.sales_by_day(&ids, &period).await?;
                    days.retain(|day| day.position(sort) > after);
                    days.sort_by_cached_key(|day| day.position(sort));
                    return Ok(days);
                }
                SalesGrouping::Product => By::Product,
                SalesGrouping::Cabinet => By::Cabinet,
            };
            let rows = self
                .sales_by(by, &ids, period.times, sort, &after, &paging)
                .await?;
            Ok::<_, Error>(rows.into_iter().map(|row| sales(by, row)).collect())
        });
        let rows = rows.await?;
        check_sums(rows.iter().map(|row| row.revenue))?;
        Ok(match sort {
            None => paging.page(rows, |row| row.position(sort).1),
            Some(_) => paging.page(rows, |row| row.position(sort)),
        })
    }

    /// All of `sum_sales`, for an export. Each page of it would read the whole period again.
    pub async fn each_sale_sum(
        self,
        tenant: TenantId,
        scope: Scope,
        SalesQuery { group_by, sort }: SalesQuery,
        period: PeriodQuery,
        mut visit: impl FnMut(Sales) -> Result<()>,
    ) -> Result<()> {
        let mut checked_visit = |row: Sales| {
            check_sums([row.revenue])?;
            visit(row)
        };
        self.db
            .within(Timeout::BULK, async {
                let period = self.period(tenant, &period).await?;
                let by = searched_by(group_by);
                let ids = self
                    .resolve(tenant, &scope)
                    .await?
                    .searched(by, scope.q.as_deref());
                if let None | Some(SalesGrouping::Day) = group_by {
                    let mut days = self.sales_by_day(&ids, &period).await?;
                    days.sort_by_cached_key(|day| day.position(sort));
                    return days.into_iter().try_for_each(checked_visit);
                }
                let totals = totals(
                    &ids,
                    Grouping::By(by),
                    period.times,
                    &self.summed(tenant).await?,
                );
                let rank = match sort {
                    None => {
                        return named_after(by, totals, "")
                            .each(&self.connection, |row| checked_visit(sales(by, row)))
                            .await;
                    }
                    Some(SalesOrder::Units) => "0 - units",
                    Some(SalesOrder::Revenue) => "0 - revenue",
                };
                let rows = Ranking {
                    rank,
                    keys: &["code"],
                }
                .applied_to(named(by, totals));
                rows.each(&self.connection, |row| checked_visit(sales(by, row)))
                    .await
            })
            .await
    }

    pub async fn total_sales(
        self,
        tenant: TenantId,
        scope: Scope,
        SalesQuery { group_by, .. }: SalesQuery,
        period: PeriodQuery,
    ) -> Result<Totals> {
        self.db
            .within(Timeout::REPORT, async {
                let period = self.period(tenant, &period).await?;
                let by = searched_by(group_by);
                let ids = self
                    .resolve(tenant, &scope)
                    .await?
                    .searched(by, scope.q.as_deref());
                if let None | Some(SalesGrouping::Day) = group_by {
                    let days = self.sales_by_day(&ids, &period).await?;
                    return Totals::of_rows(&days, figures::SALES).ok_or_else(sum_too_large);
                }
                let summed = self.summed(tenant).await?;
                self.add_up(
                    totals(&ids, Grouping::By(by), period.times, &summed),
                    figures::SALES,
                )
                .await
            })
            .await
    }

    /// A query for each run of days of one length, so that the database needs no time zones.
    async fn sales_by_day(&self, ids: &ScopeIds, period: &Period) -> Result<Vec<Sales>> {
        let summed = self.summed(ids.tenant).await?;
        let length = |times: &Range<Time>| times.end.0 - times.start.0;
        let runs = Vec::from_iter(
            period
                .days
                .chunk_by(|(_, one), (_, next)| length(one) == length(next)),
        );
        let mut rows = Vec::new();
        for days in runs {
            let (first, last) = (&days[0].1, &days[days.len() - 1].1);
            // A zone may skip a whole day.
            let totals = totals(
                ids,
                Grouping::Days(length(first).max(1)),
                first.start..last.end,
                &summed,
            );
            let totals = totals.tuples::<(i64, i64, i64)>(&self.connection).await?;
            let totals: HashMap<_, _> = totals
                .into_iter()
                .map(|(number, units, revenue)| (number, (units, revenue)))
                .collect();
            for (number, (day, _)) in (0..).zip(days) {
                let (units, revenue) = totals.get(&number).copied().unwrap_or_default();
                rows.push(Sales {
                    day: Some(*day),
                    units,
                    revenue,
                    ..Default::default()
                });
            }
        }
        Ok(rows)
    }

    async fn sales_by(
        &self,
        by: By,
        ids: &ScopeIds,
        times: Range<Time>,
        sort: Option<SalesOrder>,
        (rank, code): &Position,
        paging: &Paging,
    ) -> Result<Vec<SalesRow>> {
        let summed = self.summed(ids.tenant).await?;
        let totals = |ids: &ScopeIds| totals(ids, Grouping::By(by), times.clone(), &summed);
        let rows = match sort {
            None if by == By::Cabinet => {
                let walk = Walk::filling(by, code, paging);
                return self
                    .walk(ids, walk, paging, |ids| named_after(by, totals(ids), code))
                    .await;
            }
            None => named_after(by, totals(ids), code),
            Some(order) => sql!(
                "{rows} WHERE (0 - t.{figure}, x.{column}) > ({rank}, {code})
                 ORDER BY t.{figure} DESC, x.{column}",
                rows = named(by, totals(ids)),
                figure = Literal(match order {
                    SalesOrder::Units => "units",
                    SalesOrder::Revenue => "revenue",
                }),
                column = by.code_column(),
                rank,
                code,
            ),
        };
        let query = sql!("{rows} LIMIT {limit}", rows, limit = paging.rows_to_fetch());
        Ok(query.all(&self.connection).await?)
    }
}

fn sales(by: By, row: SalesRow) -> Sales {
    let subject = by.subject(row.code, Some(row.name));
    Sales {
        day: None,
        sku: subject.sku,
        cabinet: subject.cabinet,
        name: subject.name,
        units: row.units,
        revenue: row.revenue,
    }
}

fn searched_by(grouping: Option<SalesGrouping>) -> By {
    if let Some(SalesGrouping::Cabinet) = grouping {
        By::Cabinet
    } else {
        By::Product
    }
}

/// The sums that can answer, if any. A few cabinets' own ledgers are quicker than all cabinets'
/// sums.
fn grain_for(ids: &ScopeIds, grouping: Grouping, start: Time) -> Option<Grain> {
    let by_product = !ids.has_all_products() || matches!(grouping, Grouping::By(By::Product));
    let by_cabinet = !ids.has_all_cabinets() || matches!(grouping, Grouping::By(By::Cabinet));
    let grain = match (by_product, by_cabinet) {
        _ if matches!(ids.cabinets, ChosenCabinets::Few(_)) => return None,
        (true, true) => return None,
        (true, false) => Grain::Product,
        (false, true) => Grain::Cabinet,
        (false, false) => Grain::Time,
    };
    let is_aligned = |time: Time| time.floor(grain.span()) == time;
    match grouping {
        Grouping::Days(length) if !(is_aligned(start) && is_aligned(Time(length))) => None,
        _ => Some(grain),
    }
}

/// Selects `subject`, `units` and `revenue`.
fn totals(ids: &ScopeIds, grouping: Grouping, times: Range<Time>, summed: &Summed) -> Sql {
    let start = times.start;
    let (line_subject, sum_subject) = match grouping {
        Grouping::By(by) => (sql!("l.{id}", id = by.id_column()), sql!("subject_id")),
        Grouping::Days(length) => (
            sql!("(l.occurred_at - {start}) DIV {length}", start, length),
            sql!("(starts_at - {start}) DIV {length}", start, length),
        ),
    };
    let from_ledger = |times: &Range<Time>| {
        sql!(
            "SELECT {line_subject} AS subject, SUM(l.quantity) AS units,
                SUM(l.quantity * l.price) AS revenue
             {from_sales} GROUP BY subject",
            line_subject,
            from_sales = ids.ledger_lines("'sale'", times, Literal("")),
        )
    };
    let from_sums = |grain: Grain, times: &Range<Time>| {
        sql!(
            "SELECT {sum_subject} AS subject, SUM(units) AS units, SUM(revenue) AS revenue
             FROM sales_sums
             WHERE tenant_id = {tenant} AND grain = {grain}
                AND starts_at >= {start} AND starts_at < {end} {of_cabinets} {of_products}
             GROUP BY subject",
            sum_subject,
            tenant = ids.tenant,
            grain = grain.name(),
            start = times.start,
            end = times.end,
            of_cabinets = ids.cabinet_is("subject_id"),
            of_products = ids.product_is("subject_id"),
        )
    };
    let parts = match grain_for(ids, grouping, start) {
        None => from_ledger(&times),
        Some(grain) => {
            let parts = summed.split(times, grain.span());
            union_all(parts.iter().map(|part| match part {
                Part::Ledger(times) => from_ledger(times),
                Part::Sums(times) => from_sums(grain, times),
            }))
        }
    };
    sql!(
        "SELECT CAST(subject AS SIGNED) AS subject, CAST(SUM(units) AS SIGNED) AS units,
            CAST(COALESCE(SUM(revenue), 0) AS SIGNED) AS revenue
         FROM ({parts}) parts GROUP BY parts.subject",
        parts,
    )
}
