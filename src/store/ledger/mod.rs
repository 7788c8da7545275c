//! The ledger. A write loads a snapshot of what its requests name, has the domain plan it, and
//! writes the plan.
//!
//! Each step takes a statement or so for each table, however many requests there are.

mod emptying;
mod history;
pub mod list;
pub mod running_balances;
mod snapshot;
mod write;

use std::time::Duration;

use entity::cabinet;

use crate::domain::cached::feed::Committed;
use crate::domain::events::event::Draft;
use crate::domain::events::stock::movement_recorded;
use crate::domain::ledger::plan::{Plan, plan};
use crate::domain::ledger::planned::ItemToRecompute;
use crate::domain::ledger::request::{Outcome, Request};
use crate::domain::ledger::snapshot::LedgerSnapshot;
use crate::domain::{Ident, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Literal, list, sql};
use crate::store::db::tx::{Tx, WritePermit, WriteQueue};
use crate::store::handles::Writes;

impl Writes {
    /// Records a group in one transaction. Requests for a cabinet that is locked elsewhere come
    /// back `contended`.
    pub async fn record_group(
        &self,
        _: &WritePermit,
        tenant: TenantId,
        requests: &[&Request],
    ) -> Result<Committed<Vec<Outcome>>> {
        let record = async {
            let mut tx = Tx::begin(&self.db.pools.writes).await?;
            match tx.record_unless_locked(tenant, requests).await {
                Ok(outcomes) => tx.commit(outcomes).await,
                Err(error) => {
                    // Dropping it would roll back later, and the next try would find its own
                    // cabinets locked.
                    tx.db.rollback().await?;
                    Err(error)
                }
            }
        };
        let result = self.db.within(Timeout::ORDINARY, record).await;
        self.db.write_health.note_request(&result);
        result
    }

    pub async fn ledger_permit(&self, tenant: TenantId) -> Result<WritePermit> {
        self.db.write_permit(WriteQueue::Ledger(tenant)).await
    }

    pub fn longest_wait(&self) -> Duration {
        self.db.longest_write_wait()
    }
}

/// For requests that have been checked, so that a refusal fails them all.
pub fn events_of(plan: Plan) -> Result<Vec<Draft>> {
    plan.outcomes
        .into_iter()
        .try_for_each(|outcome| outcome.map(drop))?;
    Ok(plan.movements.iter().flat_map(movement_recorded).collect())
}

impl Tx {
    async fn record_unless_locked(
        &mut self,
        tenant: TenantId,
        requests: &[&Request],
    ) -> Result<Vec<Outcome>> {
        let mut codes: Vec<&Ident> = requests.iter().map(|request| &request.cabinet).collect();
        codes.sort();
        codes.dedup();
        let ours = self.lock_free_cabinets(tenant, &codes).await?;
        let mut snapshot = self.load_snapshot(tenant, &ours, requests).await?;

        // Of the rest, those that exist are locked elsewhere.
        codes.retain(|code| !snapshot.cabinets.contains_key(*code));
        let locked = self.live_cabinets(tenant, &codes).await?;
        snapshot
            .locked
            .extend(locked.iter().map(|cabinet| Ident::stored(&cabinet.code)));
        let plan = self.plan_and_write(tenant, snapshot, requests).await?;
        for planned in &plan.movements {
            for event in movement_recorded(planned) {
                self.outbox
                    .add(tenant, event, Some(&planned.movement.recorded_by))?;
            }
        }
        Ok(plan.outcomes)
    }

    /// The snapshot's cabinets must be locked. The caller emits the events of the plan's movements.
    pub async fn plan_and_write(
        &mut self,
        tenant: TenantId,
        mut snapshot: LedgerSnapshot,
        requests: &[&Request],
    ) -> Result<Plan> {
        let now = Time::now();
        let plan = self.plan(&mut snapshot, requests, now).await?;
        self.apply_plan(tenant, plan, requests, now).await
    }

    /// Writes nothing.
    pub async fn plan(
        &self,
        snapshot: &mut LedgerSnapshot,
        requests: &[&Request],
        now: Time,
    ) -> Result<Plan> {
        // This ends, because each round answers for good some of the few questions that the
        // requests can raise.
        loop {
            match plan(snapshot, requests, now) {
                Ok(plan) => return Ok(plan),
                Err(missing) => self.load_history(snapshot, &missing).await?,
            }
        }
    }

    pub async fn apply_plan(
        &mut self,
        tenant: TenantId,
        mut plan: Plan,
        requests: &[&Request],
        now: Time,
    ) -> Result<Plan> {
        self.write_plan(tenant, &plan, now).await?;
        let to_recompute = std::mem::take(&mut plan.to_recompute);
        if !to_recompute.is_empty() {
            let recomputed = self
                .recompute(
                    tenant,
                    &to_recompute
                        .iter()
                        .map(|item| item.range)
                        .collect::<Vec<_>>(),
                )
                .await?;
            let expected = recomputed.counts.iter().map(|count| {
                let ItemToRecompute { cabinet, sku, .. } = &to_recompute[count.place];
                (
                    (cabinet.as_str(), count.id.as_str(), sku.as_str()),
                    count.expected,
                )
            });
            plan.note_expected(requests, &expected.collect());
        }
        Ok(plan)
    }

    pub async fn live_cabinets(
        &self,
        tenant: TenantId,
        codes: &[&Ident],
    ) -> Result<Vec<cabinet::Model>> {
        self.select_live_cabinets(tenant, codes, Literal("")).await
    }

    /// Leaves out those that are locked elsewhere.
    async fn lock_free_cabinets(
        &self,
        tenant: TenantId,
        codes: &[&Ident],
    ) -> Result<Vec<cabinet::Model>> {
        self.select_live_cabinets(tenant, codes, Literal("FOR UPDATE SKIP LOCKED"))
            .await
    }

    async fn select_live_cabinets(
        &self,
        tenant: TenantId,
        codes: &[&Ident],
        lock: Literal,
    ) -> Result<Vec<cabinet::Model>> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(
            "SELECT * FROM cabinets FORCE INDEX (tenant_id)
             WHERE tenant_id = {tenant} AND code IN {codes} AND NOT deleted {lock}",
            tenant,
            codes = list(codes.iter().map(|code| code.as_str())),
            lock,
        );
        Ok(query.all(&self.db).await?)
    }
}
