//! Each tenant's row in `event_heads`. It is made when the tenant's first events are numbered.

use entity::event_head;
use sea_orm::{ConnectionTrait, FromQueryResult};

use crate::domain::events::log::{Cursor, EventHead};
use crate::domain::{Error, Result, TenantId};
use crate::store::db::rows::Rows;
use crate::store::db::sql::sql;
use crate::store::{Store, Timeout};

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
        "SELECT h.*, e.id AS stored_id FROM event_heads h
         LEFT JOIN events e ON e.tenant_id = h.tenant_id AND e.number = ? WHERE h.tenant_id = ?",
        number,
        tenant
    );
    match query.all::<HeadAndEvent>(db).await?.pop() {
        Some(row) => Ok((head_of(row.head)?.1, row.stored_id)),
        None => Ok((EventHead::default(), None)),
    }
}

impl Store {
    pub async fn event_head(&self, tenant: TenantId) -> Result<EventHead> {
        Ok(self
            .within(Timeout::ORDINARY, head_and_id(&self.lists, tenant, 0))
            .await?
            .0)
    }

    /// The heads whose last event is no longer the one given, in one query.
    pub async fn moved_heads(
        &self,
        known: &[(TenantId, String)],
    ) -> Result<Vec<(TenantId, EventHead)>> {
        let known = Rows::of(known)
            .number("tenant_id", |(tenant, _)| *tenant)
            .text("last_id", |(_, id)| id.as_str());
        let heads = format!(
            "{} event_heads h {} ON h.tenant_id = j.tenant_id WHERE h.last_id <> j.last_id",
            self.dialect.ordered_join(),
            self.dialect.by_key("PRIMARY")
        );
        let query = sql!("SELECT h.* FROM")
            .then(known.table(self.dialect))
            .then(sql!(heads));
        self.within(Timeout::BRIEF, query.all(&self.pools.loads))
            .await?
            .into_iter()
            .map(head_of)
            .collect()
    }
}
