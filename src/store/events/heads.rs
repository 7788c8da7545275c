//! Each tenant's row in `event_heads`. It is made when the tenant's first events are numbered.

use entity::event_head;
use sea_orm::{ConnectionTrait, FromQueryResult};

use crate::domain::events::log::{Cursor, EventHead};
use crate::domain::{Error, Result, TenantId};
use crate::store::db::connect::Timeout;
use crate::store::db::rows::Rows;
use crate::store::db::sql::sql;
use crate::store::handles::{Jobs, Reads};

pub fn head_of(row: event_head::Model) -> Result<(TenantId, EventHead)> {
    let head = EventHead {
        last: Cursor {
            number: row.last_number,
            id: row.last_id,
        },
        pruned: Cursor {
            number: row.pruned_number,
            id: row.pruned_id,
        },
        last_by_type: serde_json::from_str(&row.last_by_type).map_err(Error::internal)?,
    };
    Ok((row.tenant_id, head))
}

pub fn row_of(tenant: TenantId, head: &EventHead) -> event_head::ActiveModel {
    let row = event_head::Model {
        tenant_id: tenant,
        last_number: head.last.number,
        last_id: head.last.id.clone(),
        pruned_number: head.pruned.number,
        pruned_id: head.pruned.id.clone(),
        last_by_type: serde_json::json!(head.last_by_type).to_string(),
    };
    row.into()
}

#[derive(FromQueryResult)]
struct HeadAndEvent {
    #[sea_orm(nested)]
    head: event_head::Model,
    stored_id: Option<String>,
}

/// Also gives the id that the event of this number has now.
pub async fn head_and_id(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    number: i64,
) -> Result<(EventHead, Option<String>)> {
    let query = sql!(
        "SELECT h.*, e.id AS stored_id
         FROM event_heads h LEFT JOIN events e ON e.tenant_id = h.tenant_id AND e.number = {number}
         WHERE h.tenant_id = {tenant}",
        number,
        tenant,
    );
    match query.all::<HeadAndEvent>(db).await?.pop() {
        Some(row) => Ok((head_of(row.head)?.1, row.stored_id)),
        None => Ok((EventHead::default(), None)),
    }
}

impl Reads {
    pub async fn event_head(&self, tenant: TenantId) -> Result<EventHead> {
        Ok(self
            .db
            .within(Timeout::ORDINARY, head_and_id(&self.connection, tenant, 0))
            .await?
            .0)
    }
}

impl Jobs {
    /// The heads whose last event is no longer the one given, in one query.
    pub async fn moved_heads(
        &self,
        known: &[(TenantId, String)],
    ) -> Result<Vec<(TenantId, EventHead)>> {
        let known = Rows::of(known)
            .number("tenant_id", |(tenant, _)| *tenant)
            .text("last_id", |(_, id)| id.as_str());
        let query = sql!(
            "SELECT h.* FROM {known} j
             STRAIGHT_JOIN event_heads h FORCE INDEX (PRIMARY) ON h.tenant_id = j.tenant_id
             WHERE h.last_id <> j.last_id",
            known = known.table(self.db.dialect),
        );
        let rows = self
            .db
            .within(Timeout::BRIEF, query.all(&self.db.pools.loads))
            .await?;
        rows.into_iter().map(head_of).collect()
    }
}
