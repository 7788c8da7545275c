//! Moving committed events from the outbox into their tenants' logs.
//!
//! Auto-increment ids commit out of order, so a cursor over them would skip a slow transaction's
//! events. Among those that have committed, though, the ids do give each cabinet's order, because
//! its writes hold its lock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use entity::{Owned, Unscoped, event_head, event_outbox};
use sea_orm::{
    ColumnTrait, ConnectionTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect,
};

use super::heads::{head_of, row_of};
use crate::domain::events::event::Sealed;
use crate::domain::events::log::{Cursor, EventHead};
use crate::domain::page::enough_for;
use crate::domain::{Error, Result, TenantId};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, in_statements, list, padded, sql};
use crate::store::db::tx::Tx;
use crate::store::handles::{Jobs, Reads};

/// A round stops growing here, so that it holds the background connection, and SQLite's writer,
/// only briefly.
const ROUND_BYTES: i64 = 1 << 20;
const TENANTS_BYTES: i64 = 200 << 10;
const ROWS_SEEN: i64 = 20_000;

#[derive(FromQueryResult)]
struct UnnumberedRow {
    id: i64,
    tenant_id: TenantId,
    bytes: i64,
    /// Null until the tenant has a head.
    head: Option<i64>,
}

struct Numbered {
    tenant: TenantId,
    number: i64,
    event: Sealed,
}

impl Jobs {
    /// Numbers some events, and says whether more are waiting. Instances that do this at once share
    /// the tenants out.
    ///
    /// Tenants share a transaction for as long as that works. After a failure each gets its own, so
    /// that only the one at fault waits.
    pub async fn number_events(&self) -> Result<bool> {
        let health = &self.outbox_health;
        let paused = health.paused_tenants();
        let not_paused = if paused.is_empty() {
            None
        } else {
            Some(sql!(
                "WHERE o.tenant_id NOT IN {paused}",
                paused = list(paused)
            ))
        };
        let waiting = self.waiting_rows(not_paused).await?;
        let round = in_turn(&waiting);
        let has_more = round.len() < waiting.len();
        let (mut apart, together): (Vec<_>, Vec<_>) = round
            .into_iter()
            .partition(|row| health.is_failing(row.tenant_id));

        let mut has_moved = false;
        match self.number_rows(&together).await {
            Ok(moved) => has_moved = moved,
            Err(_) => apart.extend(together),
        }
        apart.sort_by_key(|row| (row.tenant_id, row.id));
        for rows in apart.chunk_by(|one, next| one.tenant_id == next.tenant_id) {
            let result = self.number_rows(rows).await;
            health.note_attempt(rows[0].tenant_id, &result);
            has_moved |= result.unwrap_or(false);
        }
        Ok(has_more && has_moved)
    }

    /// Returns once all that the tenant has committed by now is in its log.
    pub async fn number_events_of(&self, tenant: TenantId) -> Result<()> {
        let last = last_in_outbox(&self.db.pools.loads, tenant, None);
        let Some(last) = self.db.within(Timeout::BRIEF, last).await? else {
            return Ok(());
        };
        let committed = sql!(
            "WHERE o.tenant_id = {tenant} AND o.id <= {last}",
            tenant,
            last
        );
        loop {
            let waiting = self.waiting_rows(Some(committed.clone())).await?;
            if waiting.is_empty() {
                return Ok(());
            }
            self.number_rows(&in_turn(&waiting)).await?;
        }
    }

    pub async fn look_at_outbox(&self) -> Result<()> {
        let first = event_outbox::Entity::find_unscoped()
            .select_only()
            .expr(event_outbox::Column::Id.min())
            .into_tuple::<Option<i64>>();
        let first = self
            .db
            .within(Timeout::BRIEF, first.one(&self.db.pools.loads))
            .await?;
        self.outbox_health.note_first_row(first.flatten());
        Ok(())
    }

    pub fn outbox_lag(&self) -> Duration {
        self.outbox_health.lag()
    }

    async fn waiting_rows(&self, condition: Option<Sql>) -> Result<Vec<UnnumberedRow>> {
        let rows = sql!(
            "SELECT o.id, o.tenant_id, o.bytes, h.tenant_id AS head
             FROM event_outbox o LEFT JOIN event_heads h ON h.tenant_id = o.tenant_id
             {condition} ORDER BY o.id LIMIT {ROWS_SEEN}",
            condition,
            ROWS_SEEN,
        );
        self.db
            .within(Timeout::BRIEF, rows.all(&self.db.pools.loads))
            .await
    }

    /// One transaction. Returns whether it found anything to do.
    async fn number_rows(&self, rows: &[&UnnumberedRow]) -> Result<bool> {
        if rows.is_empty() {
            return Ok(false);
        }
        self.db
            .background_tx(WriteQueue::Numbering, |tx| async move {
                let has_moved = tx.number(rows).await?;
                tx.commit(has_moved).await
            })
            .await
    }
}

impl Reads {
    /// The outbox's last row of the tenant's, or with `up_to`, its last that is no later than that
    /// one.
    pub async fn last_unnumbered(
        self,
        tenant: TenantId,
        up_to: Option<i64>,
    ) -> Result<Option<i64>> {
        self.db
            .within(
                Timeout::BRIEF,
                last_in_outbox(&self.connection, tenant, up_to),
            )
            .await
    }
}

/// The rows of one round, each tenant's in order. Whoever has had the fewest bytes goes next.
fn in_turn(waiting: &[UnnumberedRow]) -> Vec<&UnnumberedRow> {
    let mut had: BTreeMap<TenantId, i64> = BTreeMap::new();
    let mut rows: Vec<_> = waiting
        .iter()
        .map(|row| {
            let had = had.entry(row.tenant_id).or_default();
            (std::mem::replace(had, *had + row.bytes), row)
        })
        .collect();
    rows.sort_by_key(|(had, row)| (*had, row.id));
    rows.retain(|(had, _)| *had < TENANTS_BYTES);
    let fit = enough_for(ROUND_BYTES, rows.iter().map(|(_, row)| row.bytes));
    rows.into_iter()
        .take(fit.min(ROWS_PER_STATEMENT))
        .map(|(_, row)| row)
        .collect()
}

async fn last_in_outbox(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    up_to: Option<i64>,
) -> Result<Option<i64>> {
    let last = event_outbox::Entity::find_for(tenant)
        .select_only()
        .expr(event_outbox::Column::Id.max())
        .filter(event_outbox::Column::Id.lte(up_to.unwrap_or(i64::MAX)))
        .into_tuple::<Option<i64>>();
    Ok(last.one(db).await?.flatten())
}

impl Tx {
    /// Returns whether it found anything to do.
    async fn number(&self, round: &[&UnnumberedRow]) -> Result<bool> {
        let mut heads = self.lock_heads(round).await?;
        let ours = round
            .iter()
            .filter(|row| heads.contains_key(&row.tenant_id));
        let ids: Vec<_> = ours.map(|row| row.id).collect();
        if ids.is_empty() {
            return Ok(false);
        }
        // Another instance may have taken some since they were seen.
        let rows = event_outbox::Entity::find_unscoped()
            .filter(event_outbox::Column::Id.is_in(padded(ids)))
            .order_by_asc(event_outbox::Column::Id)
            .all(&self.db)
            .await?;
        let mut taken = Vec::new();
        let mut numbered = Vec::new();
        for event_outbox::Model {
            id,
            tenant_id: tenant,
            events,
            ..
        } in rows
        {
            let Some(head) = heads.get_mut(&tenant) else {
                continue;
            };
            for event in serde_json::from_str::<Vec<Sealed>>(&events).map_err(Error::internal)? {
                head.last = Cursor {
                    number: head.last.number + 1,
                    id: event.id.clone(),
                };
                head.last_by_type
                    .insert(event.kind.clone(), head.last.number);
                numbered.push(Numbered {
                    tenant,
                    number: head.last.number,
                    event,
                });
            }
            taken.push(id);
        }
        if !taken.is_empty() {
            for events in in_statements(&numbered, |row| row.event.body.get().len()) {
                self.insert_events(events).await?;
            }
            self.save_heads(&heads).await?;
            event_outbox::Entity::delete_unscoped()
                .filter(event_outbox::Column::Id.is_in(padded(taken)))
                .exec(&self.db)
                .await?;
        }
        Ok(true)
    }

    /// Leaves out those that another instance is numbering.
    async fn lock_heads(&self, round: &[&UnnumberedRow]) -> Result<BTreeMap<TenantId, EventHead>> {
        let newcomers: BTreeSet<_> = round
            .iter()
            .filter(|row| row.head.is_none())
            .map(|row| row.tenant_id)
            .collect();
        let empty_heads = newcomers
            .into_iter()
            .map(|tenant| row_of(tenant, &EventHead::default()));
        self.upsert_columns(empty_heads.collect(), &[event_head::Column::TenantId])
            .await?;

        let tenants: BTreeSet<_> = round.iter().map(|row| row.tenant_id).collect();
        let heads = sql!(
            "SELECT * FROM event_heads FORCE INDEX (PRIMARY) WHERE tenant_id IN {tenants}
             FOR UPDATE SKIP LOCKED",
            tenants = list(tenants),
        );
        heads
            .all(&self.db)
            .await?
            .into_iter()
            .map(head_of)
            .collect()
    }

    async fn insert_events(&self, rows: &[Numbered]) -> Result<()> {
        let events = Rows::of(rows)
            .number("tenant_id", |row| row.tenant)
            .number("number", |row| row.number)
            .text("id", |row| row.event.id.as_str())
            .text("type", |row| row.event.kind.as_str())
            .text("cabinet", |row| row.event.cabinet.as_deref())
            .number("created_at", |row| row.event.created_at)
            .number("bytes", |row| row.event.body.get().len() as i64)
            .long_text("body", |row| row.event.body.get());
        events
            .insert_into("events", self.dialect)
            .run(&self.db)
            .await?;
        let skus: Vec<_> = rows
            .iter()
            .flat_map(|row| row.event.skus.iter().map(move |sku| (row, sku)))
            .collect();
        if !skus.is_empty() {
            let skus = Rows::of(&skus)
                .number("tenant_id", |(row, _)| row.tenant)
                .number("number", |(row, _)| row.number)
                .text("sku", |(_, sku)| sku.as_str())
                .text("type", |(row, _)| row.event.kind.as_str());
            skus.insert_into("event_skus", self.dialect)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }

    async fn save_heads(&self, heads: &BTreeMap<TenantId, EventHead>) -> Result<()> {
        use event_head::Column::{LastByType, LastId, LastNumber};
        let rows = heads.iter().map(|(tenant, head)| row_of(*tenant, head));
        self.upsert_columns(rows.collect(), &[LastNumber, LastId, LastByType])
            .await
    }
}
