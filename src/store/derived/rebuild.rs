//! Taking in what the last release wrote, which keeps no derived figures.
//!
//! A rebuild is pending from the migration until that release's instances have gone. Meanwhile a cabinet is rebuilt
//! whenever its version has moved, as there is no telling who moved it. After the first time, only its new lines count.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use sea_orm::ConnectionTrait;

use crate::domain::ledger::planned::Stretch;
use crate::domain::page::enough_for;
use crate::domain::{Code, Moment, Result, TenantId, Time};
use crate::store::cached::instances::KEEPS_NO_FIGURES;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// Their cabinets' sales wait for the rebuild, so they are few.
const LINES_AT_ONCE: i64 = 5_000;
const CABINETS_AT_ONCE: i64 = 20;
const LONGEST_WAIT_OF_A_REPORT: Duration = Duration::from_secs(5);
const BEHIND: &str = "FROM cabinets c LEFT JOIN rebuilt_cabinets r ON r.cabinet_id = c.id
    WHERE (r.version IS NULL OR r.version <> c.version)";

/// Of lines `l` and `rebuilt_cabinets r`. A cabinet's movements get their ids under its lock, and so in order.
const IS_NEW: &str = "l.movement_id > COALESCE(r.movement_id, 0)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rebuild {
    NotPending,
    /// The last release is still running.
    Interim,
    /// It has gone, so one more pass will do.
    Last,
}

impl Store {
    /// Brings stored figures in line with this release's rules, before anything is served from them. If it is
    /// interrupted, the next start goes on with it.
    pub(in crate::store) async fn finish_upgrade(&self) -> Result<()> {
        let pending = self.pending_rebuild().await?;
        if pending == Rebuild::NotPending {
            return Ok(());
        }
        tracing::info!("bringing the books up to date");
        self.empty_deleted_cabinets().await?;
        for tenant in self.tenants_to_rebuild().await? {
            let mut after = String::new();
            while let Some(last) = self.rebuild_some(tenant, &after).await? {
                after = last;
            }
        }
        if pending == Rebuild::Last {
            self.fold_search_texts().await?;
            self.end_rebuild().await?;
        }
        Ok(())
    }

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
        if !self.within(Timeout::BRIEF, is_rebuild_pending(&self.pools.loads)).await? {
            return Ok(None);
        }
        let next = format!(
            "SELECT r.id, r.code, (SELECT COUNT(*) FROM movement_lines l {} WHERE l.cabinet_id = r.id AND {IS_NEW})
             FROM (SELECT c.id, c.code, r.movement_id {BEHIND} AND c.tenant_id = ? AND c.code > ? ORDER BY c.code LIMIT ?) r
             ORDER BY r.code",
            self.dialect.by_index("lines_by_item")
        );
        let next = sql!(next, tenant.0, after, CABINETS_AT_ONCE).tuples::<(i64, String, i64)>(&self.pools.loads);
        let next = self.within(Timeout::REPORT, next).await?;
        let fit = enough_for(LINES_AT_ONCE, next.iter().map(|(.., lines)| *lines));
        let (ids, mut codes): (Vec<_>, Vec<_>) = next.into_iter().take(fit).map(|(id, code, _)| (id, code)).unzip();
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
                sql!("DELETE FROM sales_heads").run(&tx.db).await?;
            }
            sql!("DELETE FROM rebuilt_cabinets").run(&tx.db).await?;
            tx.commit(()).await
        })
        .await
    }

    /// Returns once the tenant's figures hold all that had been written when it was called.
    pub async fn await_figures(self, tenant: TenantId) -> Result<()> {
        let until = Moment::now() + LONGEST_WAIT_OF_A_REPORT;
        let mut after = String::new();
        while let Some(last) = self.rebuild_some(tenant, &after).await? {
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
        // A void's line does not say how far back it reaches.
        let items = format!(
            "SELECT l.cabinet_id, l.product_id, CAST(MIN(CASE WHEN l.kind = 'void' THEN ? ELSE l.occurred_at END) AS SIGNED),
                MAX(l.movement_id)
             FROM movement_lines l {} LEFT JOIN rebuilt_cabinets r ON r.cabinet_id = l.cabinet_id
             WHERE {IS_NEW} AND l.cabinet_id IN",
            self.dialect.by_index("lines_by_item")
        );
        let items =
            sql!(items, Time::BEFORE_ALL.0).list(behind.clone()).then(sql!("GROUP BY l.cabinet_id, l.product_id"));
        let last =
            sql!("SELECT cabinet_id, movement_id FROM rebuilt_cabinets WHERE cabinet_id IN").list(behind.clone());
        let mut last_movements = BTreeMap::from_iter(last.tuples::<(i64, i64)>(&self.db).await?);
        let mut stretches = Vec::new();
        for (cabinet_id, product_id, from, movement_id) in items.tuples::<(i64, i64, i64, i64)>(&self.db).await? {
            stretches.push(Stretch { cabinet_id, product_id, from: Time(from) });
            let last = last_movements.entry(cabinet_id).or_default();
            *last = movement_id.max(*last);
        }
        let mut redated = BTreeSet::new();
        for stretches in stretches.chunks(ROWS_PER_STATEMENT) {
            redated.extend(self.reckon_again(tenant, stretches).await?.redated);
        }
        self.note_discrepancies(&behind.into_iter().collect()).await?;

        cabinets.sort_by_key(|cabinet| !redated.contains(&cabinet.id));
        self.save_stock_changes(&mut cabinets[..redated.len()]).await?;
        let rebuilt = Rows::of(&cabinets)
            .number("cabinet_id", |it| it.id)
            .number("version", |it| it.version)
            .number("movement_id", |it| last_movements.get(&it.id).copied().unwrap_or(0));
        let or_update = sql!(self.dialect.or_update(&["version", "movement_id"]));
        rebuilt.insert_into("rebuilt_cabinets", self.dialect).then(or_update).run(&self.db).await?;
        Ok(())
    }
}
