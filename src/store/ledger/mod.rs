//! The ledger. A write loads the books that its requests name, has the domain plan it, and writes the plan.
//!
//! Each step takes a statement or so for each table, however many requests there are.

mod books;
mod emptying;
mod history;
pub mod list;
pub mod standings;
mod write;

use entity::cabinet;

use super::db::sql::sql;
use super::db::tx::Tx;
use super::{Store, Timeout, WriteTurn};
use crate::domain::cached::feed::Written;
use crate::domain::events::event::Draft;
use crate::domain::events::stock::movement_recorded;
use crate::domain::ledger::books::Books;
use crate::domain::ledger::plan::{Plan, plan};
use crate::domain::ledger::planned::Unreckoned;
use crate::domain::ledger::request::{Outcome, Request};
use crate::domain::{Ident, Result, TenantId, Time};

impl Store {
    /// Records a group in one transaction. Requests for a cabinet that is locked elsewhere come back `contended`.
    pub async fn record_group(
        &self,
        _: &WriteTurn,
        tenant: TenantId,
        requests: &[&Request],
    ) -> Result<Written<Vec<Outcome>>> {
        let record = async {
            let mut tx = Tx::begin(&self.pools.writes).await?;
            match tx.record_unless_locked(tenant, requests).await {
                Ok(outcomes) => tx.commit(outcomes).await,
                Err(error) => {
                    // Dropping it would roll back later, and the next try would find its own cabinets locked.
                    tx.db.rollback().await?;
                    Err(error)
                }
            }
        };
        let result = self.within(Timeout::ORDINARY, record).await;
        self.write_health.note_request(&result);
        result
    }
}

/// For requests that have been checked, so that a refusal fails them all.
pub fn events_of(plan: Plan) -> Result<Vec<Draft>> {
    plan.outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    Ok(plan.movements.iter().flat_map(movement_recorded).collect())
}

impl Tx {
    async fn record_unless_locked(&mut self, tenant: TenantId, requests: &[&Request]) -> Result<Vec<Outcome>> {
        let mut codes: Vec<&Ident> = requests.iter().map(|request| &request.cabinet).collect();
        codes.sort();
        codes.dedup();
        let ours = self.live_cabinets(tenant, &codes, "FOR UPDATE SKIP LOCKED").await?;
        let mut books = self.load_books(tenant, &ours, requests).await?;

        // Of the rest, those that exist are locked elsewhere.
        codes.retain(|code| !books.cabinets.contains_key(*code));
        let locked = self.live_cabinets(tenant, &codes, "").await?;
        books.locked.extend(locked.iter().map(|cabinet| Ident::stored(&cabinet.code)));
        let plan = self.record(tenant, books, requests).await?;
        for planned in &plan.movements {
            for event in movement_recorded(planned) {
                self.outbox.add(tenant, event, Some(&planned.movement.recorded_by))?;
            }
        }
        Ok(plan.outcomes)
    }

    /// The books' cabinets must be locked. The caller tells of the plan's movements.
    pub async fn record(&mut self, tenant: TenantId, mut books: Books, requests: &[&Request]) -> Result<Plan> {
        let now = Time::now();
        let plan = self.plan(&mut books, requests, now).await?;
        self.carry_out(tenant, plan, requests, now).await
    }

    /// Writes nothing.
    pub async fn plan(&self, books: &mut Books, requests: &[&Request], now: Time) -> Result<Plan> {
        // This ends, because each round answers for good some of the few questions that the requests can raise.
        loop {
            match plan(books, requests, now) {
                Ok(plan) => return Ok(plan),
                Err(missing) => self.load_history(books, &missing).await?,
            }
        }
    }

    pub async fn carry_out(
        &mut self,
        tenant: TenantId,
        mut plan: Plan,
        requests: &[&Request],
        now: Time,
    ) -> Result<Plan> {
        self.write_plan(tenant, &plan, now).await?;
        let unreckoned = std::mem::take(&mut plan.unreckoned);
        if !unreckoned.is_empty() {
            let reckoned = self.reckon_again(tenant, &Vec::from_iter(unreckoned.iter().map(|it| it.stretch))).await?;
            let expected = reckoned.counts.iter().map(|count| {
                let Unreckoned { cabinet, sku, .. } = &unreckoned[count.place];
                ((cabinet.as_str(), count.id.as_str(), sku.as_str()), count.expected)
            });
            plan.note_expected(requests, &expected.collect());
        }
        Ok(plan)
    }

    pub async fn live_cabinets(
        &self,
        tenant: TenantId,
        codes: &[&Ident],
        lock: &'static str,
    ) -> Result<Vec<cabinet::Model>> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        let by_code = self.dialect.by_key("tenant_id");
        let query = sql!(format!("SELECT * FROM cabinets {by_code} WHERE tenant_id = ? AND code IN"), tenant.0)
            .list(codes.iter().map(|code| code.as_str()))
            .then(sql!(format!("AND NOT deleted {}", self.dialect.lock(lock))));
        Ok(query.all(&self.db).await?)
    }
}
