//! Putting right what the audit found wrong.

use super::scan::source_of;
use crate::domain::cached::feed::Committed;
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::{ProductId, Result};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::sql::{list, sql};
use crate::store::handles::Jobs;

impl Jobs {
    /// Gives the keys, which share one kind and one tenant, new versions. No cache then serves what
    /// it holds of them.
    pub async fn raise_versions(&self, keys: &[CacheKey]) -> Result<Committed<()>> {
        let Some(first) = keys.first() else {
            return Ok(Committed {
                value: (),
                changes: Vec::new(),
            });
        };
        let (kind, tenant) = (first.kind(), first.tenant());
        let (table, name) = source_of(kind);
        let names = list(keys.iter().map(CacheKey::name));
        let these = &match kind {
            CacheKind::Credential => sql!("{name} IN {names}", name, names),
            CacheKind::Product | CacheKind::Stock => sql!(
                "tenant_id = {tenant} AND {name} IN {names}",
                tenant,
                name,
                names
            ),
        };
        self.db
            .write(
                WriteQueue::Catalogue(tenant),
                Timeout::BULK,
                |mut tx| async move {
                    if kind != CacheKind::Credential {
                        tx.lock_catalogue(tenant).await?;
                    }
                    let raise = sql!(
                        "UPDATE {table} SET version = version + 1 WHERE {these}",
                        table,
                        these
                    );
                    raise.run(&tx.db).await?;
                    let raised = sql!(
                        "SELECT id, {name}, version FROM {table} WHERE {these}",
                        name,
                        table,
                        these
                    );
                    let raised = raised.tuples::<(i64, String, i64)>(&tx.db).await?;
                    for (_, name, version) in &raised {
                        if let Some(key) = CacheKey::stored(kind, tenant, name) {
                            tx.changed(key, *version);
                        }
                    }
                    if kind == CacheKind::Product {
                        let ids: Vec<_> = raised.iter().map(|(id, ..)| ProductId(*id)).collect();
                        tx.bump_carriers(&ids).await?;
                    }
                    tx.commit(()).await
                },
            )
            .await
    }
}
