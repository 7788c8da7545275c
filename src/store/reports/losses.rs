//! The losses report: what counts did not find, and what was thrown away.

use std::ops::Range;

use entity::{Owned, api_key};
use sea_orm::{ColumnTrait, FromQueryResult, QueryFilter, QuerySelect};

use super::check_sums;
use super::ranking::Ranking;
use super::scope::{By, ScopeIds, named};
use crate::domain::limits::at_most;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{LossGrouping, LossOrder, Losses, LossesQuery, Subject};
use crate::domain::reports::period::PeriodQuery;
use crate::domain::reports::stock::Scope;
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::search::{fold, words};
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Literal, Sql, list, sql};
use crate::store::handles::Reads;

/// Keeps the statement within SQLite's limit on values.
const MOST_KEYS_FOUND: usize = 16_384;

#[derive(FromQueryResult)]
struct LossRow {
    subject: i64,
    /// Of the key, if that is the subject.
    created_at: Option<i64>,
    code: String,
    name: Option<String>,
    missing: i64,
    surplus: i64,
    waste: i64,
    missing_cost: i64,
    waste_cost: i64,
    uncosted: i64,
}

impl Reads {
    /// In order of SKU or code, or of the keys' age. Those without a loss or a surplus are left
    /// out.
    pub async fn sum_losses(
        self,
        tenant: TenantId,
        scope: Scope,
        query: LossesQuery,
        period: PeriodQuery,
        paging: Paging,
    ) -> Result<Page<Losses>> {
        let by = subject_of(query);
        let page = self.db.within(Timeout::REPORT, async {
            let rows = self.loss_rows(tenant, &scope, by, &period).await?;
            if let Some(order) = query.sort {
                return self.ranked_page(rows, ranking_of(order), &paging).await;
            }
            let limit = paging.rows_to_fetch();
            if by.is_some() {
                let after = paging.position::<String>()?.unwrap_or_default();
                let query = sql!(
                    "SELECT * FROM ({rows}) r WHERE code > {after} ORDER BY code LIMIT {limit}",
                    rows,
                    after,
                    limit
                );
                let rows = query.all::<LossRow>(&self.connection).await?;
                return Ok(paging.page(rows, |row| row.code.clone()));
            }
            let (created_at, id) = paging.position::<(i64, i64)>()?.unwrap_or((i64::MIN, 0));
            let query = sql!(
                "SELECT * FROM ({rows}) r
                 WHERE (COALESCE(created_at, 0), subject) > ({created_at}, {id})
                 ORDER BY created_at, subject LIMIT {limit}",
                rows,
                created_at,
                id,
                limit,
            );
            let rows = query.all::<LossRow>(&self.connection).await?;
            Ok::<_, Error>(paging.page(rows, |row| (row.created_at.unwrap_or(0), row.subject)))
        });
        let page = page.await?;
        check_sums(
            page.items
                .iter()
                .flat_map(|row| [row.missing_cost, row.waste_cost]),
        )?;
        Ok(page.map(|row| losses(by, row)))
    }

    /// All of `sum_losses`, for an export. Each page of it would read the whole period again.
    pub async fn each_loss(
        self,
        tenant: TenantId,
        scope: Scope,
        query: LossesQuery,
        period: PeriodQuery,
        mut visit: impl FnMut(Losses) -> Result<()>,
    ) -> Result<()> {
        let by = subject_of(query);
        self.db
            .within(Timeout::BULK, async {
                let rows = self.loss_rows(tenant, &scope, by, &period).await?;
                let rows = match (query.sort, by) {
                    (Some(order), _) => ranking_of(order).applied_to(rows),
                    (None, Some(_)) => sql!("SELECT * FROM ({rows}) r ORDER BY code", rows),
                    (None, None) => sql!(
                        "SELECT * FROM ({rows}) r ORDER BY created_at, subject",
                        rows
                    ),
                };
                rows.each(&self.connection, |row: LossRow| {
                    check_sums([row.missing_cost, row.waste_cost])?;
                    visit(losses(by, row))
                })
                .await
            })
            .await
    }

    pub async fn total_losses(
        self,
        tenant: TenantId,
        scope: Scope,
        query: LossesQuery,
        period: PeriodQuery,
    ) -> Result<Totals> {
        self.db
            .within(Timeout::REPORT, async {
                self.add_up(
                    self.loss_rows(tenant, &scope, subject_of(query), &period)
                        .await?,
                    figures::LOSSES,
                )
                .await
            })
            .await
    }

    /// Selects all of the report's `LossRow`s.
    async fn loss_rows(
        &self,
        tenant: TenantId,
        scope: &Scope,
        by: Option<By>,
        period: &PeriodQuery,
    ) -> Result<Sql> {
        let times = self.period(tenant, period).await?.times;
        let ids = self.resolve(tenant, scope).await?;
        let q = scope.q.as_deref();
        if let Some(by) = by {
            return Ok(named(
                by,
                loss_totals(&ids.searched(by, q), Some(by), &times),
            ));
        }
        let is_found = self.recorder_is_found(tenant, q).await?;
        Ok(sql!(
            "SELECT CAST(t.subject AS CHAR) AS code, k.name, k.created_at, t.*
             FROM ({totals}) t LEFT JOIN api_keys k ON k.id = t.subject {is_found}",
            totals = loss_totals(&ids, None, &times),
            is_found,
        ))
    }

    /// Keys have no column to search in, so their names are compared here.
    async fn recorder_is_found(&self, tenant: TenantId, q: Option<&str>) -> Result<Option<Sql>> {
        let words = words(q.unwrap_or_default());
        if words.is_empty() {
            return Ok(None);
        }
        let keys = api_key::Entity::find_for(tenant)
            .select_only()
            .columns([api_key::Column::Id, api_key::Column::Name])
            .filter(api_key::Column::Name.is_not_null())
            .into_tuple();
        let is_found =
            |(_, name): &(i64, String)| words.iter().all(|word| fold(name).contains(&word.folded));
        let found: Vec<_> = keys
            .all(&self.connection)
            .await?
            .into_iter()
            .filter(is_found)
            .map(|(id, _)| id)
            .collect();
        at_most("q", found.len(), MOST_KEYS_FOUND)?;
        Ok(Some(if found.is_empty() {
            sql!("WHERE 1 = 0")
        } else {
            sql!("WHERE t.subject IN {found}", found = list(found))
        }))
    }
}

/// None stands for the key that recorded the loss.
fn subject_of(query: LossesQuery) -> Option<By> {
    match query.group_by.unwrap_or_default() {
        LossGrouping::Product => Some(By::Product),
        LossGrouping::Cabinet => Some(By::Cabinet),
        LossGrouping::Recorder => None,
    }
}

fn losses(by: Option<By>, row: LossRow) -> Losses {
    let subject = match by {
        Some(by) => by.subject(row.code, row.name),
        None => Subject {
            recorder: Some(row.subject),
            name: row.name,
            ..Subject::default()
        },
    };
    Losses {
        subject,
        missing: row.missing,
        surplus: row.surplus,
        waste: row.waste,
        missing_cost: row.missing_cost,
        waste_cost: row.waste_cost,
        uncosted: row.uncosted,
    }
}

fn ranking_of(order: LossOrder) -> Ranking {
    let rank = match order {
        LossOrder::Cost => "0 - missing_cost - waste_cost",
        LossOrder::Units => "0 - missing - waste",
        LossOrder::Missing => "0 - missing",
        LossOrder::Waste => "0 - waste",
        LossOrder::Surplus => "0 - surplus",
    };
    Ranking {
        rank,
        keys: &["code"],
    }
}

/// Selects `subject` and the report's figures. Without `by`, the subject is the recorder.
fn loss_totals(ids: &ScopeIds, by: Option<By>, times: &Range<Time>) -> Sql {
    let (subject, joins) = match by {
        Some(by) => (
            sql!("l.{id}", id = by.id_column()),
            Literal("LEFT JOIN products p ON p.id = l.product_id"),
        ),
        None => (
            sql!("r.recorded_by"),
            Literal(
                "STRAIGHT_JOIN movements r ON r.id = l.movement_id
                 LEFT JOIN products p ON p.id = l.product_id",
            ),
        ),
    };
    sql!(
        "SELECT subject,
            CAST(SUM(missing) AS SIGNED) AS missing,
            CAST(SUM(surplus) AS SIGNED) AS surplus,
            CAST(SUM(waste) AS SIGNED) AS waste,
            CAST(COALESCE(SUM(missing_cost), 0) AS SIGNED) AS missing_cost,
            CAST(COALESCE(SUM(waste_cost), 0) AS SIGNED) AS waste_cost,
            CAST(COALESCE(SUM(uncosted), 0) AS SIGNED) AS uncosted
         FROM (
            SELECT {subject} AS subject, SUM({missing}) AS missing,
                SUM(CASE WHEN l.units > 0 THEN l.units ELSE 0 END) AS surplus, 0 AS waste,
                SUM({missing} * p.unit_cost) AS missing_cost, 0 AS waste_cost,
                SUM(CASE WHEN p.unit_cost IS NULL THEN {missing} END) AS uncosted
            FROM variances l FORCE INDEX (PRIMARY) {joins}
            WHERE l.tenant_id = {tenant} AND l.occurred_at >= {start} AND l.occurred_at < {end}
                AND NOT l.is_opening AND l.units <> 0 {in_scope}
            GROUP BY subject
            UNION ALL
            SELECT {subject} AS subject, 0, 0, SUM(l.quantity), 0, SUM(l.quantity * p.unit_cost),
                SUM(CASE WHEN p.unit_cost IS NULL THEN l.quantity END)
            {from_waste}
            GROUP BY subject
         ) parts
         GROUP BY subject",
        subject,
        missing = Literal("CASE WHEN l.units < 0 THEN 0 - l.units ELSE 0 END"),
        joins,
        tenant = ids.tenant,
        start = times.start,
        end = times.end,
        in_scope = ids.covers_line(),
        from_waste = ids.ledger_lines("'waste'", times, joins),
    )
}
