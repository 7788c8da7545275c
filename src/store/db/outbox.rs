//! A transaction's events, which wait in `event_outbox` until they are numbered.
//!
//! Many share a row. A group of sales then costs one plain insert, and a long import leaves few
//! uncommitted rows for the numbering to step over.

use entity::event_outbox;
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{DatabaseTransaction, EntityTrait};

use crate::domain::events::event::{Draft, Sealed};
use crate::domain::ledger::movement::Recorder;
use crate::domain::{Error, Result, TenantId, Time};

const FULL_ROW_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Outbox {
    rows: Vec<OutboxRow>,
}

struct OutboxRow {
    tenant: TenantId,
    bytes: usize,
    events: Vec<Sealed>,
}

impl Outbox {
    /// Returns the event's id.
    pub fn add(
        &mut self,
        tenant: TenantId,
        event: Draft,
        actor: Option<&Recorder>,
    ) -> Result<String> {
        let event = event.seal(actor, Time::now())?;
        let (id, bytes) = (event.id.clone(), event.body.get().len());
        match self
            .rows
            .last_mut()
            .filter(|row| row.tenant == tenant && row.bytes + bytes <= FULL_ROW_BYTES)
        {
            Some(row) => {
                row.bytes += bytes;
                row.events.push(event);
            }
            None => self.rows.push(OutboxRow {
                tenant,
                bytes,
                events: vec![event],
            }),
        }
        Ok(id)
    }

    pub async fn store_full_rows(&mut self, db: &DatabaseTransaction) -> Result<()> {
        let rows = self
            .rows
            .drain(..self.rows.len().saturating_sub(1))
            .collect();
        Self { rows }.store(db).await
    }

    pub async fn store(self, db: &DatabaseTransaction) -> Result<()> {
        for OutboxRow {
            tenant,
            bytes,
            events,
        } in self.rows
        {
            let events = serde_json::to_string(&events).map_err(Error::internal)?;
            let row = event_outbox::ActiveModel {
                id: NotSet,
                tenant_id: Set(tenant),
                bytes: Set(bytes as i64),
                events: Set(events),
            };
            event_outbox::Entity::insert(row)
                .exec_without_returning(db)
                .await?;
        }
        Ok(())
    }
}
