//! Summing finished days' sales. A late sale, or a void, marks its day in its own commit, and the
//! day is summed again.

use std::time::Duration;

use entity::{Owned, late_sale, sales_head, sales_sum};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::{Expr, LockBehavior, LockType};
use sea_orm::{
    ColumnTrait, ConnectionTrait, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect,
};
use strum::IntoStaticStr;

use super::entries::STANDS;
use crate::domain::reports::sums::{DAY, QUARTER_HOUR, Summed, finished_by};
use crate::domain::{Error, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::sql::{ROWS_PER_STATEMENT, padded, sql};
use crate::store::db::tx::Tx;
use crate::store::handles::{Jobs, Reads};

const MARKS_AT_ONCE: u64 = 20_000;

/// What a row of `sales_sums` is the sum of.
#[derive(Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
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
        self.into()
    }

    pub fn span(self) -> Duration {
        if self == Self::Time {
            QUARTER_HOUR
        } else {
            DAY
        }
    }
}

impl Tx {
    pub async fn note_late_sales(&self, days: &[(TenantId, &Time)]) -> Result<()> {
        let marks = days.iter().map(|(tenant, day)| late_sale::Model {
            tenant_id: *tenant,
            starts_at: day.0,
            id: rand::random(),
        });
        self.insert(marks.map(IntoActiveModel::into_active_model).collect())
            .await
    }
}

impl Reads {
    /// A day is summed and unmarked in one commit, so a report may read the sums after this.
    pub(in crate::store) async fn summed(&self, tenant: TenantId) -> Result<Summed> {
        let Some(head) = sales_head::Entity::find_for(tenant)
            .one(&self.connection)
            .await?
        else {
            return Ok(Summed::NOTHING);
        };
        let late_days = late_sale::Entity::find_for(tenant)
            .select_only()
            .column(late_sale::Column::StartsAt)
            .distinct()
            .order_by_asc(late_sale::Column::StartsAt)
            .into_tuple::<i64>()
            .all(&self.connection)
            .await?
            .into_iter()
            .map(Time)
            .collect();
        Ok(Summed {
            to: Time(head.summed_to).min(finished_by(Time::now())),
            late_days,
        })
    }
}

impl Jobs {
    pub async fn tenants_to_sum(&self) -> Result<Vec<TenantId>> {
        let due = sql!(
            "SELECT t.id FROM tenants t LEFT JOIN sales_heads h ON h.tenant_id = t.id
             WHERE NOT t.suspended AND (
                h.summed_to IS NULL OR h.summed_to < {finished} OR h.summed_to > {now}
                OR EXISTS (SELECT 1 FROM late_sales m
                    WHERE m.tenant_id = t.id AND m.starts_at < h.summed_to)
             )",
            finished = finished_by(Time::now()),
            now = Time::now(),
        );
        self.db
            .within(Timeout::ORDINARY, due.tuples(&self.db.pools.loads))
            .await
    }

    /// Sums the tenant's first day from this time on that needs it, and returns that day's end.
    pub async fn sum_a_day(&self, tenant: TenantId, from: Time) -> Result<Option<Time>> {
        let reader = self.db.background_reader(TenantId::NOBODY).await?;
        let db = &reader.connection;
        let head = sales_head::Entity::find_for(tenant).one(db);
        let Some(head) = self.db.within(Timeout::ORDINARY, head).await? else {
            self.add_sales_head(tenant).await?;
            return Ok(Some(from));
        };
        let finished = finished_by(Time::now());
        if head.summed_to > Time::now().0 {
            // A clock was ahead. Days that were summed before their end are summed again after it.
            let take_back = sales_head::Entity::update_for(tenant)
                .col_expr(sales_head::Column::SummedTo, Expr::value(finished.0))
                .col_expr(
                    sales_head::Column::Revision,
                    Expr::value(rand::random::<i64>()),
                );
            self.db.execute_in_background(take_back).await?;
            return Ok(None);
        }
        let day = self
            .db
            .within(Timeout::ORDINARY, next_day(db, &head, from, finished))
            .await?;
        let Some(day) = day else {
            if head.summed_to < finished.0 {
                let skip = sales_head::Entity::update_for(tenant)
                    .col_expr(sales_head::Column::SummedTo, Expr::value(finished.0))
                    .filter(sales_head::Column::Revision.eq(head.revision))
                    .filter(sales_head::Column::SummedTo.lt(finished.0));
                self.db.execute_in_background(skip).await?;
            }
            return Ok(None);
        };
        // The marks are read first. One that comes later stays, whether or not its sale is in these
        // sums.
        let marks = late_sale::Entity::find_for(tenant)
            .select_only()
            .column(late_sale::Column::Id)
            .filter(late_sale::Column::StartsAt.eq(day.0))
            .limit(MARKS_AT_ONCE)
            .into_tuple::<i64>()
            .all(db);
        let head = &head;
        let marks = &self.db.within(Timeout::ORDINARY, marks).await?;
        let sums = &self
            .db
            .within(Timeout::REPORT, sums_of(db, tenant, day))
            .await?;
        self.db
            .background_tx(WriteQueue::Jobs, |tx| async move {
                let lock = sales_head::Entity::find_for(tenant)
                    .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
                if lock.one(&tx.db).await?.as_ref() != Some(head) {
                    // Another instance is at it.
                    return tx.commit(None).await;
                }
                let moved_on = sales_head::ActiveModel {
                    tenant_id: NotSet,
                    summed_to: Set(head.summed_to.max((day + DAY).0)),
                    revision: Set(rand::random()),
                };
                sales_head::Entity::update_for(tenant)
                    .set(moved_on)
                    .exec(&tx.db)
                    .await?;
                tx.replace_sums(tenant, day, sums, marks).await?;
                tx.commit(Some(day + DAY)).await
            })
            .await
    }

    /// Unless another instance has just done so.
    async fn add_sales_head(&self, tenant: TenantId) -> Result<()> {
        self.db
            .background_tx(WriteQueue::Jobs, |tx| async move {
                let head = sales_head::Model {
                    tenant_id: tenant,
                    summed_to: Time::BEFORE_ALL.0,
                    revision: rand::random(),
                };
                tx.upsert_columns(
                    vec![head.into_active_model()],
                    &[sales_head::Column::TenantId],
                )
                .await?;
                tx.commit(()).await
            })
            .await
    }
}

impl Tx {
    async fn replace_sums(
        &self,
        tenant: TenantId,
        day: Time,
        sums: &[sales_sum::Model],
        marks: &[i64],
    ) -> Result<()> {
        // Naming every grain lets the primary key find the day.
        let grains = [Grain::Product, Grain::Cabinet, Grain::Time].map(Grain::name);
        sales_sum::Entity::delete_for(tenant)
            .filter(sales_sum::Column::Grain.is_in(grains))
            .filter(sales_sum::Column::StartsAt.gte(day.0))
            .filter(sales_sum::Column::StartsAt.lt((day + DAY).0))
            .exec(&self.db)
            .await?;
        self.insert(
            sums.iter()
                .map(|sum| sum.clone().into_active_model())
                .collect(),
        )
        .await?;
        for marks in marks.chunks(ROWS_PER_STATEMENT) {
            late_sale::Entity::delete_for(tenant)
                .filter(late_sale::Column::StartsAt.eq(day.0))
                .filter(late_sale::Column::Id.is_in(padded(marks.to_vec())))
                .exec(&self.db)
                .await?;
        }
        Ok(())
    }
}

/// Days without a sale are passed over. One that gets a sale afterwards is marked.
async fn next_day(
    db: &impl ConnectionTrait,
    head: &sales_head::Model,
    from: Time,
    finished: Time,
) -> Result<Option<Time>> {
    let (tenant, summed_to) = (head.tenant_id, head.summed_to);
    let late = sql!(
        "SELECT MIN(starts_at) FROM late_sales
         WHERE tenant_id = {tenant} AND starts_at >= {from} AND starts_at < {summed_to}",
        tenant,
        from,
        summed_to,
    );
    let new = sql!(
        "SELECT occurred_at FROM movement_lines FORCE INDEX (lines_by_time)
         WHERE tenant_id = {tenant} AND kind = 'sale'
            AND occurred_at >= {summed_to} AND occurred_at < {finished}
         ORDER BY occurred_at LIMIT 1",
        tenant,
        summed_to,
        finished,
    );
    for query in [late, new] {
        if let Some(time) = query.first::<Option<i64>>(db).await?.flatten() {
            return Ok(Some(Time(time).floor(DAY)));
        }
    }
    Ok(None)
}

async fn sums_of(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    day: Time,
) -> Result<Vec<sales_sum::Model>> {
    let quarter = sql!(
        "(l.occurred_at - {day}) DIV {length}",
        day,
        length = QUARTER_HOUR.as_micros() as i64
    );
    let grains = [
        (Grain::Product, sql!("l.product_id")),
        (Grain::Cabinet, sql!("l.cabinet_id")),
        (Grain::Time, quarter),
    ];
    let mut sums = Vec::new();
    for (grain, subject) in grains {
        let query = sql!(
            "SELECT CAST({subject} AS SIGNED) AS subject, CAST(SUM(l.quantity) AS SIGNED),
                CAST(COALESCE(SUM(l.quantity * l.price), 0) AS SIGNED)
             FROM movement_lines l FORCE INDEX (lines_by_time)
             WHERE l.tenant_id = {tenant} AND l.kind = 'sale'
                AND l.occurred_at >= {day} AND l.occurred_at < {next_day} AND {STANDS}
             GROUP BY subject",
            subject,
            tenant,
            day,
            next_day = day + DAY,
            STANDS,
        );
        for (subject, units, revenue) in query.tuples::<(i64, i64, i64)>(db).await? {
            let (starts_at, subject_id) = match grain {
                Grain::Time => {
                    let quarters = u32::try_from(subject).map_err(Error::internal)?;
                    (day + QUARTER_HOUR * quarters, 0)
                }
                Grain::Product | Grain::Cabinet => (day, subject),
            };
            sums.push(sales_sum::Model {
                tenant_id: tenant,
                grain: grain.name().into(),
                starts_at: starts_at.0,
                subject_id,
                units,
                revenue,
            });
        }
    }
    Ok(sums)
}
