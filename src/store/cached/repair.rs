//! Putting right what the audit found wrong.

use super::scan::source_of;
use crate::domain::cached::feed::Committed;
use crate::domain::cached::key::{CacheKey, Kind};
use crate::domain::{ProductId, Result};
use crate::store::db::sql::sql;
use crate::store::{Store, Timeout, Writer};

impl Store {
    /// Gives the keys, which share one kind and one tenant, new versions. No cache then serves what it holds of them.
    pub async fn raise_versions(&self, keys: &[CacheKey]) -> Result<Committed<()>> {
        let Some(first) = keys.first() else {
            return Ok(Committed {
                value: (),
                changes: Vec::new(),
            });
        };
        let (kind, tenant) = (first.kind(), first.tenant());
        let (table, name) = source_of(kind);
        let these = &sql!(format!("WHERE {name} IN"))
            .list(keys.iter().map(CacheKey::name))
            .then((kind != Kind::Credential).then(|| sql!("AND tenant_id = ?", tenant)));
        self.write(
            Writer::Catalogue(tenant),
            Timeout::BULK,
            |mut tx| async move {
                if kind != Kind::Credential {
                    tx.lock_catalogue(tenant).await?;
                }
                sql!(format!("UPDATE {table} SET version = version + 1"))
                    .then(these.clone())
                    .run(&tx.db)
                    .await?;
                let raised =
                    sql!(format!("SELECT id, {name}, version FROM {table}")).then(these.clone());
                let mut ids = Vec::new();
                for (id, name, version) in raised.tuples::<(i64, String, i64)>(&tx.db).await? {
                    ids.push(ProductId(id));
                    CacheKey::stored(kind, tenant, &name)
                        .into_iter()
                        .for_each(|key| tx.changed(key, version));
                }
                if kind == Kind::Product {
                    tx.bump_carriers(&ids).await?;
                }
                tx.commit(()).await
            },
        )
        .await
    }
}
