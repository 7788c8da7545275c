//! Summing finished days' sales. A late sale, or a void, marks its day in its own commit, and the day is summed again.

use std::collections::BTreeSet;
use std::time::Duration;

use sea_orm::FromQueryResult;

use super::entries::STANDS;
use crate::domain::reports::sums::{DAY, QUARTER_HOUR, Summed, finished_by};
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql, sum};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout};

const MARKS_AT_ONCE: i64 = 20_000;

/// What a row of `sales_sums` is the sum of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grain {
    /// One product's day.
    Product,
    /// One cabinet's day.
    Cabinet,
    /// The whole tenant's quarter of an hour.
    Time,
}

impl Grain {
    pub fn name(self) -> &'static str {
        match self {
            Self::Product => "product",
            Self::Cabinet => "cabinet",
            Self::Time => "time",
        }
    }

    pub fn span(self) -> Duration {
        if self == Self::Time {
            QUARTER_HOUR
        } else {
            DAY
        }
    }
}

/// A tenant's row in `sales_heads`.
#[derive(Clone, Copy, FromQueryResult)]
struct SalesHead {
    summed_to: i64,
    /// Random, and new with each write. Sums are made without a lock, and stored only if it has not changed.
    revision: i64,
}

struct Sum {
    grain: Grain,
    starts_at: Time,
    subject_id: i64,
    units: i64,
    revenue: i64,
}

impl Tx {
    pub async fn note_late_sales(&self, tenant: TenantId, days: &BTreeSet<Time>) -> Result<()> {
        let days = Vec::from_iter(days);
        if !days.is_empty() {
            let marks = Rows::of(&days)
                .number("tenant_id", |_| tenant.0)
                .number("starts_at", |day| day.0)
                .number("id", |_| rand::random::<i64>());
            marks
                .insert_into("late_sales", self.dialect)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }
}

impl Store {
    /// A day is summed and unmarked in one commit, so a report may read the sums after this.
    pub(in crate::store) async fn summed(&self, tenant: TenantId) -> Result<Summed> {
        let Some(head) = self.sales_head(tenant).await? else {
            return Ok(Summed::NOTHING);
        };
        let late = sql!(
            "SELECT DISTINCT starts_at FROM late_sales WHERE tenant_id = ? ORDER BY starts_at",
            tenant.0
        );
        let late_days = late
            .tuples::<i64>(&self.lists)
            .await?
            .into_iter()
            .map(Time)
            .collect();
        Ok(Summed {
            to: Time(head.summed_to),
            late_days,
        })
    }

    pub async fn tenants_to_sum(&self) -> Result<Vec<TenantId>> {
        let due = "SELECT t.id FROM tenants t LEFT JOIN sales_heads h ON h.tenant_id = t.id WHERE NOT t.suspended
            AND (h.summed_to IS NULL OR h.summed_to < ?
                OR EXISTS (SELECT 1 FROM late_sales m WHERE m.tenant_id = t.id AND m.starts_at < h.summed_to))";
        let due = sql!(due, finished_by(Time::now()).0).tuples::<i64>(&self.pools.loads);
        Ok(self
            .within(Timeout::ORDINARY, due)
            .await?
            .into_iter()
            .map(TenantId)
            .collect())
    }

    /// Sums the tenant's first day from this time on that needs it, and returns that day's end.
    pub async fn sum_a_day(self, tenant: TenantId, from: Time) -> Result<Option<Time>> {
        let Some(head) = self
            .within(Timeout::ORDINARY, self.sales_head(tenant))
            .await?
        else {
            let insert = sql!(
                "INSERT INTO sales_heads VALUES (?, ?, ?)",
                tenant.0,
                Time::BEFORE_ALL.0,
                rand::random::<i64>()
            );
            self.run_in_background(insert.then(sql!(self.dialect.or_update(&["tenant_id"]))))
                .await?;
            return Ok(Some(from));
        };
        let finished = finished_by(Time::now());
        let Some(day) = self
            .within(
                Timeout::ORDINARY,
                self.next_day(tenant, head, from, finished),
            )
            .await?
        else {
            if head.summed_to < finished.0 {
                let skip = "UPDATE sales_heads SET summed_to = ? WHERE tenant_id = ? AND revision = ? AND summed_to < ?";
                self.run_in_background(sql!(skip, finished.0, tenant.0, head.revision, finished.0))
                    .await?;
            }
            return Ok(None);
        };
        // The marks are read first. One that comes later stays, whether or not its sale is in these sums.
        let marks = "SELECT id FROM late_sales WHERE tenant_id = ? AND starts_at = ? LIMIT ?";
        let marks = sql!(marks, tenant.0, day.0, MARKS_AT_ONCE).tuples::<i64>(&self.lists);
        let marks = &self.within(Timeout::ORDINARY, marks).await?;
        let sums = &self
            .within(Timeout::REPORT, self.sums_of(tenant, day))
            .await?;
        self.background_tx(|tx| async move {
            let claim = "UPDATE sales_heads SET summed_to = ?, revision = ? WHERE tenant_id = ? AND revision = ? AND summed_to = ?";
            let summed_to = head.summed_to.max((day + DAY).0);
            let claim = sql!(claim, summed_to, rand::random::<i64>(), tenant.0, head.revision, head.summed_to);
            if claim.run(&tx.db).await? == 0 {
                // Another instance is at it.
                return tx.commit(None).await;
            }
            tx.replace_sums(tenant, day, sums, marks).await?;
            tx.commit(Some(day + DAY)).await
        })
        .await
    }

    async fn sales_head(&self, tenant: TenantId) -> Result<Option<SalesHead>> {
        let head = sql!(
            "SELECT summed_to, revision FROM sales_heads WHERE tenant_id = ?",
            tenant.0
        );
        Ok(head.all(&self.lists).await?.pop())
    }

    /// Days without a sale are passed over. One that gets a sale afterwards is marked.
    async fn next_day(
        &self,
        tenant: TenantId,
        head: SalesHead,
        from: Time,
        finished: Time,
    ) -> Result<Option<Time>> {
        let late = "SELECT MIN(starts_at) FROM late_sales WHERE tenant_id = ? AND starts_at >= ? AND starts_at < ?";
        let new = format!(
            "SELECT occurred_at FROM movement_lines {} WHERE tenant_id = ? AND kind = 'sale'
             AND occurred_at >= ? AND occurred_at < ? ORDER BY occurred_at LIMIT 1",
            self.dialect.by_index("lines_by_time")
        );
        for query in [
            sql!(late, tenant.0, from.0, head.summed_to),
            sql!(new, tenant.0, head.summed_to, finished.0),
        ] {
            if let Some(time) = query.first::<Option<i64>>(&self.lists).await?.flatten() {
                return Ok(Some(Time(time).floor(DAY)));
            }
        }
        Ok(None)
    }

    async fn sums_of(&self, tenant: TenantId, day: Time) -> Result<Vec<Sum>> {
        let mut sums = Vec::new();
        let quarter = format!(
            "(l.occurred_at - ?) {} {}",
            self.dialect.div(),
            QUARTER_HOUR.as_micros()
        );
        let grains = [
            (Grain::Product, sql!("l.product_id")),
            (Grain::Cabinet, sql!("l.cabinet_id")),
            (Grain::Time, sql!(quarter, day.0)),
        ];
        for (grain, subject) in grains {
            let totals = format!(
                "AS SIGNED) AS subject, {}, {} FROM movement_lines l {} WHERE l.tenant_id = ? AND l.kind = 'sale'
                 AND l.occurred_at >= ? AND l.occurred_at < ? AND {STANDS} GROUP BY subject",
                sum("l.quantity"),
                sum("l.quantity * l.price"),
                self.dialect.by_index("lines_by_time"),
            );
            let query = sql!("SELECT CAST(").then(subject).then(sql!(
                totals,
                tenant.0,
                day.0,
                (day + DAY).0
            ));
            for (subject, units, revenue) in query.tuples::<(i64, i64, i64)>(&self.lists).await? {
                let (starts_at, subject_id) = match grain {
                    Grain::Time => (
                        day + QUARTER_HOUR * u32::try_from(subject).map_err(Error::internal)?,
                        0,
                    ),
                    _ => (day, subject),
                };
                sums.push(Sum {
                    grain,
                    starts_at,
                    subject_id,
                    units,
                    revenue,
                });
            }
        }
        Ok(sums)
    }
}

impl Tx {
    async fn replace_sums(
        &self,
        tenant: TenantId,
        day: Time,
        sums: &[Sum],
        marks: &[i64],
    ) -> Result<()> {
        let clear =
            "DELETE FROM sales_sums WHERE tenant_id = ? AND grain IN ('product', 'cabinet', 'time')
            AND starts_at >= ? AND starts_at < ?";
        sql!(clear, tenant.0, day.0, (day + DAY).0)
            .run(&self.db)
            .await?;
        for sums in sums.chunks(ROWS_PER_STATEMENT) {
            let rows = Rows::of(sums)
                .number("tenant_id", |_| tenant.0)
                .text("grain", |sum| sum.grain.name())
                .number("starts_at", |sum| sum.starts_at.0)
                .number("subject_id", |sum| sum.subject_id)
                .number("units", |sum| sum.units)
                .number("revenue", |sum| sum.revenue);
            rows.insert_into("sales_sums", self.dialect)
                .run(&self.db)
                .await?;
        }
        for marks in marks.chunks(ROWS_PER_STATEMENT) {
            let unmark = sql!(
                "DELETE FROM late_sales WHERE tenant_id = ? AND starts_at = ? AND id IN",
                tenant.0,
                day.0
            );
            unmark.list(marks.to_vec()).run(&self.db).await?;
        }
        Ok(())
    }
}
