//! Taking in what the last release wrote, which keeps no derived figures.
//!
//! A rebuild is pending from the migration until that release's instances have gone. Meanwhile a cabinet is rebuilt
//! whenever its version has moved, as there is no telling who moved it.

use std::collections::BTreeSet;
use std::time::Duration;

use sea_orm::ConnectionTrait;

use crate::domain::ledger::planned::Stretch;
use crate::domain::{Code, Moment, Result, TenantId, Time};
use crate::store::cached::instances::KEEPS_NO_FIGURES;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// Their sales wait for the rebuild, so they are few.
const CABINETS_AT_ONCE: i64 = 10;
const LONGEST_WAIT_OF_A_REPORT: Duration = Duration::from_secs(5);
const BEHIND: &str = "FROM cabinets c LEFT JOIN rebuilt_cabinets r ON r.cabinet_id = c.id
    WHERE (r.version IS NULL OR r.version <> c.version)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rebuild {
    NotPending,
    /// The last release is still running.
    Interim,
    /// It has gone, so one more pass will do.
    Last,
}

impl Store {
    /// An instance of the last release that turns up again makes it pending again.
    pub async fn pending_rebuild(&self) -> Result<Rebuild> {
        let state = format!(
            "SELECT (SELECT COUNT(*) FROM pending_rebuild), (SELECT COUNT(*) FROM instances WHERE {KEEPS_NO_FIGURES})"
        );
        match self.within(Timeout::BRIEF, sql!(state).first::<(i64, i64)>(&self.pools.loads)).await?.unwrap_or_default()
        {
            (0, 0) => Ok(Rebuild::NotPending),
            (_, 0) => Ok(Rebuild::Last),
            (0, _) => {
                self.run_in_background(sql!("REPLACE INTO pending_rebuild VALUES (1)")).await.map(|()| Rebuild::Interim)
            }
            _ => Ok(Rebuild::Interim),
        }
    }

    pub async fn tenants_to_rebuild(&self) -> Result<Vec<TenantId>> {
        let tenants = sql!(format!("SELECT DISTINCT c.tenant_id {BEHIND}")).tuples::<i64>(&self.pools.loads);
        Ok(self.within(Timeout::ORDINARY, tenants).await?.into_iter().map(TenantId).collect())
    }

    /// Rebuilds the next few cabinets that are behind, in order of code. Returns the last one's, unless there were none.
    pub async fn rebuild_some(&self, tenant: TenantId, after: &str) -> Result<Option<String>> {
        let next = format!("SELECT c.id, c.code {BEHIND} AND c.tenant_id = ? AND c.code > ? ORDER BY c.code LIMIT ?");
        let next = sql!(next, tenant.0, after, CABINETS_AT_ONCE).tuples::<(i64, String)>(&self.pools.loads);
        let (ids, mut codes): (Vec<_>, Vec<_>) = self.within(Timeout::ORDINARY, next).await?.into_iter().unzip();
        if !ids.is_empty() {
            let ids = &ids;
            self.write(Writer::Cabinets(tenant), Timeout::BULK, |mut tx| async move {
                tx.rebuild(tenant, ids).await?;
                tx.commit(()).await
            })
            .await?;
        }
        Ok(codes.pop())
    }

    /// Sales were not summed meanwhile, and any sums from before are made again.
    pub async fn end_rebuild(&self) -> Result<()> {
        self.background_tx(|tx| async move {
            if sql!("DELETE FROM pending_rebuild").run(&tx.db).await? > 0 {
                sql!("DELETE FROM rebuilt_cabinets").run(&tx.db).await?;
                sql!("DELETE FROM sales_heads").run(&tx.db).await?;
            }
            tx.commit(()).await
        })
        .await
    }

    /// Returns once the tenant's figures hold all that had been written when it was called.
    pub async fn await_figures(self, tenant: TenantId) -> Result<()> {
        let until = Moment::now() + LONGEST_WAIT_OF_A_REPORT;
        let mut after = String::new();
        while self.within(Timeout::BRIEF, is_rebuild_pending(&self.pools.loads)).await?
            && let Some(last) = self.rebuild_some(tenant, &after).await?
        {
            if Moment::now() > until {
                return Err(
                    Code::Unavailable.because("the books are being brought up to date after an upgrade; try again")
                );
            }
            after = last;
        }
        Ok(())
    }
}

pub async fn is_rebuild_pending(db: &impl ConnectionTrait) -> Result<bool> {
    Ok(sql!("SELECT id FROM pending_rebuild").first::<i64>(db).await?.is_some())
}

impl Tx {
    async fn rebuild(&mut self, tenant: TenantId, ids: &[i64]) -> Result<()> {
        let cabinets = self.lock_cabinets(ids).await?;
        // Another instance may have done some while this one waited.
        let behind =
            sql!(format!("SELECT c.id {BEHIND} AND c.id IN")).list(ids.to_vec()).tuples::<i64>(&self.db).await?;
        let mut cabinets = Vec::from_iter(cabinets.into_iter().filter(|cabinet| behind.contains(&cabinet.id)));
        if cabinets.is_empty() {
            return Ok(());
        }
        let by_item = self.dialect.by_index("lines_by_item");
        let items =
            sql!(format!("SELECT DISTINCT cabinet_id, product_id FROM movement_lines {by_item} WHERE cabinet_id IN"));
        let items = items.list(behind.clone()).tuples::<(i64, i64)>(&self.db).await?;
        let whole = |&(cabinet_id, product_id)| Stretch { cabinet_id, product_id, from: Time::BEFORE_ALL };
        let mut redated = BTreeSet::new();
        for items in items.chunks(ROWS_PER_STATEMENT) {
            redated.extend(self.reckon_again(tenant, &Vec::from_iter(items.iter().map(whole))).await?.redated);
        }
        self.note_discrepancies(&behind.into_iter().collect()).await?;

        cabinets.sort_by_key(|cabinet| !redated.contains(&cabinet.id));
        self.save_stock_changes(&mut cabinets[..redated.len()]).await?;
        let rebuilt = Rows::of(&cabinets).number("cabinet_id", |it| it.id).number("version", |it| it.version);
        let or_update = sql!(self.dialect.or_update(&["version"]));
        rebuilt.insert_into("rebuilt_cabinets", self.dialect).then(or_update).run(&self.db).await?;
        Ok(())
    }
}
