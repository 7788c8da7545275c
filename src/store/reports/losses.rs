//! The losses report: what counts did not find, and what was thrown away.

use std::ops::Range;

use sea_orm::FromQueryResult;

use super::check_sums;
use super::ranking::Ranking;
use super::scope::{By, ScopeIds};
use crate::domain::limits::at_most;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{LossGrouping, LossOrder, Losses, LossesQuery, Subject};
use crate::domain::reports::period::PeriodQuery;
use crate::domain::reports::stock::Scope;
use crate::domain::reports::totals::{Totals, figures};
use crate::domain::search::{fold, words};
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::{Store, Timeout};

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

impl Store {
    /// In order of SKU or code, or of the keys' age. Those without a loss or a surplus are left out.
    pub async fn sum_losses(
        self,
        tenant: TenantId,
        scope: Scope,
        query: LossesQuery,
        period: PeriodQuery,
        paging: Paging,
    ) -> Result<Page<Losses>> {
        let by = subject_of(query);
        let page = self.within(Timeout::REPORT, async {
            let rows = self.loss_rows(tenant, &scope, by, &period).await?;
            if let Some(order) = query.sort {
                return self
                    .ranked_page(
                        rows,
                        Ranking {
                            rank: rank_of(order),
                            keys: &["code"],
                        },
                        &paging,
                    )
                    .await;
            }
            let rows = sql!("SELECT * FROM (").then(rows).then(sql!(") r"));
            let limit = sql!("LIMIT ?", paging.rows_to_fetch());
            if by.is_some() {
                let after = sql!(
                    "WHERE code > ? ORDER BY code",
                    paging.position::<String>()?.unwrap_or_default()
                );
                let rows = rows
                    .then(after)
                    .then(limit)
                    .all::<LossRow>(&self.lists)
                    .await?;
                return Ok(paging.page(rows, |row| row.code.clone()));
            }
            let (created_at, id) = paging.position::<(i64, i64)>()?.unwrap_or((i64::MIN, 0));
            let after =
                "WHERE (COALESCE(created_at, 0), subject) > (?, ?) ORDER BY created_at, subject";
            let rows = rows
                .then(sql!(after, created_at, id))
                .then(limit)
                .all::<LossRow>(&self.lists)
                .await?;
            Ok::<_, Error>(paging.page(rows, |row| (row.created_at.unwrap_or(0), row.subject)))
        });
        let page = page.await?;
        check_sums(
            page.items
                .iter()
                .flat_map(|row| [row.missing_cost, row.waste_cost]),
        )?;
        Ok(page.map(
            |LossRow {
                 subject,
                 code,
                 name,
                 missing,
                 surplus,
                 waste,
                 missing_cost,
                 waste_cost,
                 uncosted,
                 ..
             }| {
                let subject = match by {
                    Some(by) => by.subject(code, name),
                    None => Subject {
                        recorder: Some(subject),
                        name,
                        ..Subject::default()
                    },
                };
                Losses {
                    subject,
                    missing,
                    surplus,
                    waste,
                    missing_cost,
                    waste_cost,
                    uncosted,
                }
            },
        ))
    }

    pub async fn total_losses(
        self,
        tenant: TenantId,
        scope: Scope,
        query: LossesQuery,
        period: PeriodQuery,
    ) -> Result<Totals> {
        self.within(Timeout::REPORT, async {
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
            return Ok(self.named(by, self.loss_totals(&ids.searched(by, q), Some(by), &times)));
        }
        Ok(
            sql!("SELECT CAST(t.subject AS CHAR) AS code, k.name, k.created_at, t.* FROM (")
                .then(self.loss_totals(&ids, None, &times))
                .then(sql!(") t LEFT JOIN api_keys k ON k.id = t.subject"))
                .then(self.recorder_is_found(tenant, q).await?),
        )
    }

    /// Keys have no column to search in, so their names are compared here.
    async fn recorder_is_found(&self, tenant: TenantId, q: Option<&str>) -> Result<Option<Sql>> {
        let words = words(q.unwrap_or_default());
        if words.is_empty() {
            return Ok(None);
        }
        let keys = sql!(
            "SELECT id, name FROM api_keys WHERE tenant_id = ? AND name IS NOT NULL",
            tenant
        );
        let is_found =
            |(_, name): &(i64, String)| words.iter().all(|word| fold(name).contains(&word.folded));
        let found: Vec<_> = keys
            .tuples(&self.lists)
            .await?
            .into_iter()
            .filter(is_found)
            .map(|(id, _)| id)
            .collect();
        at_most("q", found.len(), MOST_KEYS_FOUND)?;
        Ok(Some(if found.is_empty() {
            sql!("WHERE 1 = 0")
        } else {
            sql!("WHERE t.subject IN").list(found)
        }))
    }

    /// Selects `subject` and the report's figures. Without `by`, the subject is the recorder.
    fn loss_totals(&self, ids: &ScopeIds, by: Option<By>, times: &Range<Time>) -> Sql {
        let subject = by.map_or("r.recorded_by".into(), |by| format!("l.{}", by.id_column()));
        let recorder = format!(
            "{} movements r ON r.id = l.movement_id",
            self.dialect.ordered_join()
        );
        let joins = format!(
            "{} LEFT JOIN products p ON p.id = l.product_id",
            if by.is_none() { &recorder } else { "" }
        );
        let select = |missing: &str, surplus: &str, waste: &str| {
            let uncosted = format!("CASE WHEN p.unit_cost IS NULL THEN {missing} + {waste} END");
            let [missing_cost, waste_cost] =
                [missing, waste].map(|units| format!("{units} * p.unit_cost"));
            let figures = [
                missing,
                surplus,
                waste,
                &missing_cost,
                &waste_cost,
                &uncosted,
            ]
            .into_iter()
            .zip(figures::LOSSES);
            let figures: Vec<_> = figures
                .map(|(figure, name)| format!("SUM({figure}) AS {name}"))
                .collect();
            sql!(format!(
                "SELECT {subject} AS subject, {}",
                figures.join(", ")
            ))
        };
        let variances = format!(
            "FROM variances l {} {joins} WHERE l.tenant_id = ? AND l.occurred_at >= ? AND l.occurred_at < ?
             AND NOT l.is_opening AND l.units <> 0",
            self.dialect.by_key("PRIMARY")
        );
        let counted = select(
            "CASE WHEN l.units < 0 THEN 0 - l.units ELSE 0 END",
            "CASE WHEN l.units > 0 THEN l.units END",
            "0",
        )
        .then(sql!(variances, ids.tenant, times.start.0, times.end.0))
        .then(ids.covers("l"));
        let wasted =
            select("0", "0", "l.quantity").then(self.ledger_lines(ids, "'waste'", times, &joins));
        let totals = figures::LOSSES
            .iter()
            .map(|name| format!("{} AS {name}", sum(name)))
            .collect::<Vec<_>>()
            .join(", ");
        sql!(format!("SELECT subject, {totals} FROM ("))
            .then(Sql::union_all(
                [counted, wasted].map(|part| part.then(sql!("GROUP BY subject"))),
            ))
            .then(sql!(") parts GROUP BY subject"))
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

fn rank_of(order: LossOrder) -> &'static str {
    match order {
        LossOrder::Cost => "0 - missing_cost - waste_cost",
        LossOrder::Units => "0 - missing - waste",
        LossOrder::Missing => "0 - missing",
        LossOrder::Waste => "0 - waste",
        LossOrder::Surplus => "0 - surplus",
    }
}
