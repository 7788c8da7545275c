//! The losses report: what counts did not find, and what was thrown away.

use std::ops::Range;

use sea_orm::FromQueryResult;

use super::check_sums;
use super::scope::{By, ScopeIds, after_code};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{LossGrouping, Losses, LossesQuery, Subject};
use crate::domain::reports::period::PeriodQuery;
use crate::domain::reports::stock::Scope;
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::{Store, Timeout};

const FIGURES: [&str; 6] = ["missing", "surplus", "waste", "missing_cost", "waste_cost", "uncosted"];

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
        let by = match query.group_by.unwrap_or_default() {
            LossGrouping::Product => Some(By::Product),
            LossGrouping::Cabinet => Some(By::Cabinet),
            LossGrouping::Recorder => None,
        };
        let rows = self.within(Timeout::REPORT, async {
            let times = self.period(tenant, &period).await?.times;
            let totals = self.loss_totals(&self.resolve(tenant, &scope).await?, by, &times);
            let query = match by {
                Some(by) => {
                    self.named(by, totals).then(after_code(by, &paging.position::<String>()?.unwrap_or_default()))
                }
                None => {
                    let (created_at, id) = paging.position::<(i64, i64)>()?.unwrap_or((i64::MIN, 0));
                    let keys = ") t LEFT JOIN api_keys k ON k.id = t.subject
                        WHERE (COALESCE(k.created_at, 0), t.subject) > (?, ?) ORDER BY k.created_at, t.subject";
                    sql!("SELECT '' AS code, k.name, k.created_at, t.* FROM (")
                        .then(totals)
                        .then(sql!(keys, created_at, id))
                }
            };
            Ok::<_, Error>(query.then(sql!("LIMIT ?", paging.rows_to_fetch())).all::<LossRow>(&self.lists).await?)
        });
        let rows = rows.await?;
        check_sums(rows.iter().flat_map(|row| [row.missing_cost, row.waste_cost]))?;
        let page = match by {
            Some(_) => paging.page(rows, |row| row.code.clone()),
            None => paging.page(rows, |row| (row.created_at.unwrap_or(0), row.subject)),
        };
        Ok(page.map(
            |LossRow { subject, code, name, missing, surplus, waste, missing_cost, waste_cost, uncosted, .. }| {
                let subject = match by {
                    Some(by) => by.subject(code, name),
                    None => Subject { recorder: Some(subject), name, ..Subject::default() },
                };
                Losses { subject, missing, surplus, waste, missing_cost, waste_cost, uncosted }
            },
        ))
    }

    /// Selects `subject` and `FIGURES`. Without `by`, the subject is the recorder.
    fn loss_totals(&self, ids: &ScopeIds, by: Option<By>, times: &Range<Time>) -> Sql {
        let subject = by.map_or("r.recorded_by".into(), |by| format!("l.{}", by.id_column()));
        let recorder = format!("{} movements r ON r.id = l.movement_id", self.dialect.ordered_join());
        let joins = format!(
            "{} LEFT JOIN product_details d ON d.product_id = l.product_id",
            if by.is_none() { &recorder } else { "" }
        );
        let select = |missing: &str, surplus: &str, waste: &str| {
            let uncosted = format!("CASE WHEN d.unit_cost IS NULL THEN {missing} + {waste} END");
            let [missing_cost, waste_cost] = [missing, waste].map(|units| format!("{units} * d.unit_cost"));
            let figures = [missing, surplus, waste, &missing_cost, &waste_cost, &uncosted].into_iter().zip(FIGURES);
            let figures = Vec::from_iter(figures.map(|(figure, name)| format!("SUM({figure}) AS {name}")));
            sql!(format!("SELECT {subject} AS subject, {}", figures.join(", ")))
        };
        let variances = format!(
            "FROM variances l {} {joins} WHERE l.tenant_id = ? AND l.occurred_at >= ? AND l.occurred_at < ?
             AND NOT l.is_opening AND l.units <> 0",
            self.dialect.by_key("PRIMARY")
        );
        let counted =
            select("CASE WHEN l.units < 0 THEN 0 - l.units ELSE 0 END", "CASE WHEN l.units > 0 THEN l.units END", "0")
                .then(sql!(variances, ids.tenant.0, times.start.0, times.end.0))
                .then(ids.covers("l"));
        let wasted = select("0", "0", "l.quantity").then(self.ledger_lines(ids, "'waste'", times, &joins));
        let totals = FIGURES.map(|name| format!("{} AS {name}", sum(name))).join(", ");
        sql!(format!("SELECT subject, {totals} FROM ("))
            .then(Sql::union_all([counted, wasted].map(|part| part.then(sql!("GROUP BY subject")))))
            .then(sql!(") parts GROUP BY subject"))
    }
}
