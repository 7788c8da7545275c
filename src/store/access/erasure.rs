//! Deleting a tenant, in small transactions with pauses between, so that the others never wait long.
//!
//! Its own row goes last. Until then it is suspended, and an interrupted deletion can be run again.

use std::time::Duration;

use crate::domain::cached::key::{CacheKey, Kind};
use crate::domain::page::enough_for;
use crate::domain::{Instant, Result, TenantId};
use crate::store::cached::scan::source_of;
use crate::store::db::dialect::Dialect;
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, sql};
use crate::store::ledger::list::line_count;
use crate::store::{Store, Timeout, Writer};

const ROWS_AT_ONCE: usize = 2 * ROWS_PER_STATEMENT;
/// For loads that are under way. One that found a row gone would take the database for restored.
const LOADS_END_WITHIN: Duration = Duration::from_secs(2);

/// Each table, and its primary key.
type Tables = &'static [(&'static str, &'static str)];

const BY_CABINET: Tables = &[
    ("stock", "cabinet_id, product_id"),
    ("former_slots", "cabinet_id, product_id, ended_at"),
    ("lots", "cabinet_id, product_id, expires_on"),
    ("counted_lots", "cabinet_id, product_id, movement_id"),
    ("openings", "cabinet_id, client_id"),
    ("cabinet_tags", "cabinet_id, tag"),
    ("silences", "cabinet_id"),
    ("discrepant_cabinets", "cabinet_id"),
];
const BY_TENANT: Tables = &[
    ("webhooks", "id"),
    ("events", "tenant_id, number"),
    ("event_skus", "tenant_id, number, sku"),
    ("event_heads", "tenant_id"),
    (
        "variances",
        "tenant_id, occurred_at, cabinet_id, product_id, movement_id",
    ),
    ("sales_heads", "tenant_id"),
    ("sales_sums", "tenant_id, grain, starts_at, subject_id"),
    ("late_sales", "tenant_id, starts_at, id"),
];

impl Store {
    pub async fn erase_tenant(&self, tenant: TenantId, on_progress: impl Fn(u64)) -> Result<()> {
        let erasure = Erasure {
            store: self,
            tenant,
            on_progress,
        };
        erasure
            .run(vec![sql!(
                "UPDATE tenants SET suspended = TRUE WHERE id = ?",
                tenant
            )])
            .await?;
        // A write that was admitted before its key was revoked may still add something.
        loop {
            for kind in Kind::ALL.into_iter().rev() {
                erasure.withdraw(kind).await?;
            }
            tokio::time::sleep(LOADS_END_WITHIN).await;
            self.number_events_of(tenant).await?;
            erasure
                .empty(BY_TENANT, &sql!("tenant_id = ?", tenant))
                .await?;
            erasure.remove_things().await?;
            if erasure.remove_tenant().await? {
                return Ok(());
            }
        }
    }
}

struct Erasure<'a, F> {
    store: &'a Store,
    tenant: TenantId,
    on_progress: F,
}

impl<F: Fn(u64)> Erasure<'_, F> {
    /// Marks its things of this kind deleted, so that no cache serves them.
    async fn withdraw(&self, kind: Kind) -> Result<()> {
        let tenant = self.tenant;
        let (table, name) = source_of(kind);
        loop {
            let ids = &self
                .some_ids(table, "NOT deleted", ROWS_PER_STATEMENT)
                .await?;
            if ids.is_empty() {
                return Ok(());
            }
            let began = Instant::now();
            let withdraw = self
                .store
                .write(Writer::Jobs, Timeout::ORDINARY, |mut tx| async move {
                    let update = format!(
                        "UPDATE {table} SET deleted = TRUE, version = version + 1 WHERE id IN"
                    );
                    sql!(update).list(ids.clone()).run(&tx.db).await?;
                    let rows = sql!(format!("SELECT {name}, version FROM {table} WHERE id IN"))
                        .list(ids.clone());
                    for (name, version) in rows.tuples::<(String, i64)>(&tx.db).await? {
                        CacheKey::stored(kind, tenant, &name)
                            .into_iter()
                            .for_each(|key| tx.changed(key, version));
                    }
                    tx.commit(()).await
                });
            withdraw.await?;
            pause_after(began).await;
        }
    }

    async fn remove_things(&self) -> Result<()> {
        let delete = |table, column, ids: &[i64]| {
            sql!(format!("DELETE FROM {table} WHERE {column} IN")).list(ids.to_vec())
        };
        while let ids @ [_, ..] = &self.some_ids("cabinets", "deleted", 200).await?[..] {
            while let movements @ [_, ..] = &self.some_movements(ids).await?[..] {
                let parts = ["movement_lines", "voids"]
                    .map(|table| delete(table, "movement_id", movements));
                self.run(
                    parts
                        .into_iter()
                        .chain([delete("movements", "id", movements)])
                        .collect(),
                )
                .await?;
            }
            self.empty(BY_CABINET, &sql!("cabinet_id IN").list(ids.to_vec()))
                .await?;
            self.run(vec![delete("cabinets", "id", ids)]).await?;
        }
        while let ids @ [_, ..] = &self
            .some_ids("products", "deleted", ROWS_PER_STATEMENT)
            .await?[..]
        {
            self.run(vec![delete("products", "id", ids)]).await?;
        }
        while let ids @ [_, ..] = &self
            .some_ids("api_keys", "deleted", ROWS_PER_STATEMENT)
            .await?[..]
        {
            self.run(vec![delete("api_keys", "id", ids)]).await?;
        }
        Ok(())
    }

    /// Returns false if something has been added meanwhile.
    async fn remove_tenant(&self) -> Result<bool> {
        let tenant = self.tenant;
        let remove = self
            .store
            .write(Writer::Jobs, Timeout::ORDINARY, |tx| async move {
                tx.lock_catalogue(tenant).await?;
                for table in ["cabinets", "products", "api_keys", "event_outbox"]
                    .iter()
                    .chain(BY_TENANT.iter().map(|table| &table.0))
                {
                    let any = sql!(
                        format!("SELECT tenant_id FROM {table} WHERE tenant_id = ? LIMIT 1"),
                        tenant
                    );
                    if any.first::<i64>(&tx.db).await?.is_some() {
                        return tx.commit(false).await;
                    }
                }
                sql!("DELETE FROM tenants WHERE id = ?", tenant)
                    .run(&tx.db)
                    .await?;
                tx.commit(true).await
            });
        Ok(remove.await?.value)
    }

    async fn some_ids(&self, table: &str, condition: &str, most: usize) -> Result<Vec<i64>> {
        let query = format!("SELECT id FROM {table} WHERE tenant_id = ? AND {condition} LIMIT ?");
        self.store
            .within(
                Timeout::REPORT,
                sql!(query, self.tenant, most as i64).tuples(&self.store.lists),
            )
            .await
    }

    async fn some_movements(&self, cabinets: &[i64]) -> Result<Vec<i64>> {
        let (lines, index) = (
            line_count(self.store.dialect),
            self.store.dialect.by_index("movements_by_time"),
        );
        let query = sql!(format!(
            "SELECT m.id, {lines} FROM movements m {index} WHERE m.cabinet_id IN"
        ));
        let query = query.list(cabinets.to_vec()).then(sql!("LIMIT 500"));
        let rows = self
            .store
            .within(
                Timeout::REPORT,
                query.tuples::<(i64, i64)>(&self.store.lists),
            )
            .await?;
        let fit = enough_for(ROWS_AT_ONCE as i64, rows.iter().map(|(_, lines)| *lines));
        Ok(rows.into_iter().take(fit).map(|(id, _)| id).collect())
    }

    async fn empty(&self, tables: Tables, condition: &Sql) -> Result<()> {
        for (table, key) in tables {
            let (before, after) = match self.store.dialect {
                Dialect::MySql => (String::new(), ""),
                Dialect::Sqlite => (format!("({key}) IN (SELECT {key} FROM {table} WHERE"), ")"),
            };
            let delete =
                sql!(format!("DELETE FROM {table} WHERE {before}")).then(condition.clone());
            let delete = delete.then(sql!(format!("LIMIT {ROWS_AT_ONCE}{after}")));
            while self.run(vec![delete.clone()]).await? == ROWS_AT_ONCE as u64 {}
        }
        Ok(())
    }

    /// One transaction. Returns how many rows it touched.
    async fn run(&self, statements: Vec<Sql>) -> Result<u64> {
        let statements = &statements;
        let began = Instant::now();
        let run = self
            .store
            .write(Writer::Jobs, Timeout::REPORT, |tx| async move {
                let mut rows = 0;
                for statement in statements {
                    rows += statement.clone().run(&tx.db).await?;
                }
                tx.commit(rows).await
            });
        let rows = run.await?.value;
        (self.on_progress)(rows);
        pause_after(began).await;
        Ok(rows)
    }
}

/// On SQLite, another process can write only in these gaps.
async fn pause_after(began: Instant) {
    tokio::time::sleep(began.elapsed()).await;
}
