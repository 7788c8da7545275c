//! Walking the keys of everything that can be cached, for the Bloom filter and the warm-up.

use sea_orm::FromQueryResult;

use crate::domain::cached::key::{CacheKey, Kind, StoredKey};
use crate::domain::{Result, TenantId};
use crate::store::db::sql::sql;
use crate::store::{Store, Timeout};

const KEYS_PER_PAGE: i64 = 5_000;

#[derive(FromQueryResult)]
struct KeyRow {
    id: i64,
    tenant_id: TenantId,
    name: String,
    version: i64,
    deleted: bool,
}

impl Store {
    /// How many live things there are to cache.
    pub async fn count_keys(&self) -> Result<u64> {
        let mut total = 0;
        for kind in Kind::ALL {
            let count = sql!(format!(
                "SELECT COUNT(*) FROM {} WHERE NOT deleted",
                source_of(kind).0
            ));
            total += self
                .within(Timeout::ORDINARY, count.first::<i64>(&self.pools.loads))
                .await?
                .unwrap_or(0);
        }
        Ok(total.unsigned_abs())
    }

    pub fn scan_keys(&self) -> KeyScan {
        KeyScan {
            store: self.clone(),
            kinds: &Kind::ALL,
            after: 0,
        }
    }
}

/// Walks the keys of every thing and tombstone, a page at a time.
pub struct KeyScan {
    store: Store,
    kinds: &'static [Kind],
    after: i64,
}

impl KeyScan {
    /// A page holds keys of one kind.
    pub async fn next_page(&mut self) -> Result<Option<Vec<StoredKey>>> {
        while let Some((&kind, later_kinds)) = self.kinds.split_first() {
            let (table, name) = source_of(kind);
            let query = sql!(format!(
                "SELECT id, tenant_id, {name} AS name, version, deleted FROM {table}"
            ))
            .then(sql!(
                "WHERE id > ? ORDER BY id LIMIT ?",
                self.after,
                KEYS_PER_PAGE
            ));
            let page = query.all::<KeyRow>(&self.store.pools.loads);
            let rows = self.store.within(Timeout::ORDINARY, page).await?;
            if let Some(last) = rows.last() {
                self.after = last.id;
                let keys = rows.iter().filter_map(|row| {
                    let key = CacheKey::stored(kind, row.tenant_id, &row.name)?;
                    Some(StoredKey {
                        key,
                        version: row.version,
                        is_live: !row.deleted,
                    })
                });
                return Ok(Some(keys.collect()));
            }
            self.kinds = later_kinds;
            self.after = 0;
        }
        Ok(None)
    }
}

/// The table, and the column that holds `CacheKey::name`.
pub fn source_of(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Product => ("products", "sku"),
        Kind::Stock => ("cabinets", "code"),
        Kind::Credential => ("api_keys", "hash"),
    }
}
