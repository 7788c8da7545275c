//! Removing old events.

use crate::domain::page::enough_for;
use crate::domain::{Result, TenantId, Time};
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::{Store, Timeout};

const BYTES_AT_ONCE: i64 = 1 << 20;

impl Store {
    /// Removes some of the events made before `cutoff`, and says whether there may be more.
    pub async fn prune_events(&self, cutoff: Time) -> Result<bool> {
        let oldest = format!(
            "SELECT h.tenant_id FROM event_heads h {} events e {}
             ON e.tenant_id = h.tenant_id AND e.number = h.pruned_number + 1 WHERE e.created_at < ?",
            self.dialect.ordered_join(),
            self.dialect.by_key("PRIMARY"),
        );
        let tenants = self
            .within(
                Timeout::ORDINARY,
                sql!(oldest, cutoff.0).tuples::<i64>(&self.pools.loads),
            )
            .await?;
        let mut has_more = false;
        for tenant in tenants {
            has_more |= self.prune_log(TenantId(tenant), cutoff).await?;
        }
        Ok(has_more)
    }

    async fn prune_log(&self, tenant: TenantId, cutoff: Time) -> Result<bool> {
        self.background_tx(|tx| async move {
            let lock = tx.dialect.lock("FOR UPDATE SKIP LOCKED");
            let pruned = sql!(
                format!("SELECT pruned_number FROM event_heads WHERE tenant_id = ? {lock}"),
                tenant.0
            );
            let Some(pruned) = pruned.first::<i64>(&tx.db).await? else {
                return tx.commit(false).await;
            };
            let range = "WHERE tenant_id = ? AND number > ? AND number <= ?";
            let oldest =
                format!("SELECT number, id, created_at, bytes FROM events {range} ORDER BY number");
            let oldest = sql!(oldest, tenant.0, pruned, pruned + ROWS_PER_STATEMENT as i64);
            let oldest = oldest.tuples::<(i64, String, i64, i64)>(&tx.db).await?;
            let fit = enough_for(BYTES_AT_ONCE, oldest.iter().map(|(.., bytes)| *bytes));
            let last = oldest
                .into_iter()
                .take(fit)
                .take_while(|(_, _, created_at, _)| *created_at < cutoff.0)
                .last();
            let Some((number, id, ..)) = last else {
                return tx.commit(false).await;
            };
            for table in ["events", "event_skus"] {
                sql!(
                    format!("DELETE FROM {table} {range}"),
                    tenant.0,
                    pruned,
                    number
                )
                .run(&tx.db)
                .await?;
            }
            let mark =
                "UPDATE event_heads SET pruned_number = ?, pruned_id = ? WHERE tenant_id = ?";
            sql!(mark, number, id, tenant.0).run(&tx.db).await?;
            tx.commit(true).await
        })
        .await
    }
}
