//! Taking out of the books what a deleted cabinet held.

use entity::cabinet;

use super::events_of;
use crate::domain::events::kind::EventType;
use crate::domain::ledger::dating::on_arrival;
use crate::domain::ledger::emptying::movements_that_empty;
use crate::domain::ledger::movement::Recorder;
use crate::domain::ledger::request::Request;
use crate::domain::{CabinetId, Error, Ident, Result, TenantId, Time};
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

impl Store {
    /// A step of the upgrade: up to version 0.1.0, a cabinet kept its balances when it was deleted.
    pub(in crate::store) async fn empty_deleted_cabinets(&self) -> Result<()> {
        let stocked = sql!(
            "SELECT c.tenant_id, c.id FROM cabinets c
             WHERE c.deleted AND EXISTS (SELECT 1 FROM stock s WHERE s.cabinet_id = c.id AND s.balance <> 0)"
        );
        for (tenant, id) in self
            .within(
                Timeout::REPORT,
                stocked.tuples::<(TenantId, CabinetId)>(&self.lists),
            )
            .await?
        {
            self.write(
                Writer::Cabinets(tenant),
                Timeout::BULK,
                |mut tx| async move {
                    let cabinet = tx.lock_cabinet_by_id(id).await?;
                    if cabinet.deleted {
                        let deleted_at =
                            tx.deletion_time(&cabinet).await?.unwrap_or_else(Time::now);
                        tx.empty_cabinet(cabinet, &Recorder::upgrade(), deleted_at)
                            .await?;
                    }
                    tx.commit(()).await
                },
            )
            .await?;
        }
        Ok(())
    }
}

impl Tx {
    /// Records the movements that leave the locked cabinet with nothing, at this time or just after its latest.
    pub async fn empty_cabinet(
        &mut self,
        cabinet: cabinet::Model,
        by: &Recorder,
        at: Time,
    ) -> Result<()> {
        let tenant = cabinet.tenant_id;
        let code = Ident::stored(&cabinet.code);
        let held = self.held_by(cabinet.id).await?;
        let balances = held
            .iter()
            .map(|item| (Ident::stored(&item.sku), item.row.balance));
        let at = on_arrival(at, cabinet.latest_movement_at.map(Time));
        let mut requests = Vec::new();
        for movement in movements_that_empty(balances.collect(), at) {
            requests.push(Request::movement(code.clone(), by.clone(), movement)?);
        }
        if requests.is_empty() {
            return Ok(());
        }
        let requests = Vec::from_iter(&requests);
        let snapshot = self.load_snapshot(tenant, &[cabinet], &requests).await?;
        let events = events_of(self.record(tenant, snapshot, &requests).await?)?;
        self.emit(tenant, events).await
    }

    pub async fn lock_cabinet_by_id(&self, id: CabinetId) -> Result<cabinet::Model> {
        self.lock_cabinets(&[id])
            .await?
            .pop()
            .ok_or_else(|| Error::not_found("cabinet", id))
    }

    /// None unless the event of its deletion is still kept.
    async fn deletion_time(&self, cabinet: &cabinet::Model) -> Result<Option<Time>> {
        let query = sql!(
            "SELECT created_at FROM events WHERE tenant_id = ? AND cabinet = ? AND type = ? ORDER BY number DESC LIMIT 1",
            cabinet.tenant_id,
            cabinet.code.as_str(),
            EventType::CabinetDeleted.name(),
        );
        Ok(query.first(&self.db).await?.map(Time))
    }
}
