//! Walking the keys of everything that can be cached, for the Bloom filter and the warm-up.

use sea_orm::FromQueryResult;

use crate::domain::cached::key::{CacheKey, CacheKind, StoredKey};
use crate::domain::{Result, TenantId};
use crate::store::db::Database;
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Literal, sql};
use crate::store::handles::Loads;

const KEYS_PER_PAGE: i64 = 5_000;

#[derive(FromQueryResult)]
struct ScannedRow {
    id: i64,
    tenant_id: TenantId,
    name: String,
    version: i64,
    deleted: bool,
}

impl Loads {
    /// How many live things there are to cache.
    pub async fn count_keys(&self) -> Result<u64> {
        let mut total = 0;
        for kind in CacheKind::ALL {
            let (table, _) = source_of(kind);
            let count = sql!("SELECT COUNT(*) FROM {table} WHERE NOT deleted", table);
            let count = self
                .db
                .within(Timeout::ORDINARY, count.first::<i64>(&self.db.pools.loads))
                .await?;
            total += count.unwrap_or(0);
        }
        Ok(total.unsigned_abs())
    }

    pub fn scan_keys(&self) -> KeyScan {
        KeyScan {
            db: self.db.clone(),
            kinds: &CacheKind::ALL,
            after: 0,
        }
    }

    /// How many loads can run at once without waiting for a connection.
    pub fn connections(&self) -> usize {
        self.db.pools.load_connections
    }
}

/// Walks the keys of every thing and tombstone, a page at a time.
pub struct KeyScan {
    db: Database,
    kinds: &'static [CacheKind],
    after: i64,
}

impl KeyScan {
    /// A page holds keys of one kind.
    pub async fn next_page(&mut self) -> Result<Option<Vec<StoredKey>>> {
        while let Some((&kind, later_kinds)) = self.kinds.split_first() {
            let (table, name) = source_of(kind);
            let query = sql!(
                "SELECT id, tenant_id, {name} AS name, version, deleted FROM {table}
                 WHERE id > {after} ORDER BY id LIMIT {KEYS_PER_PAGE}",
                name,
                table,
                after = self.after,
                KEYS_PER_PAGE,
            );
            let page = query.all::<ScannedRow>(&self.db.pools.loads);
            let rows = self.db.within(Timeout::ORDINARY, page).await?;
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
pub fn source_of(kind: CacheKind) -> (Literal, Literal) {
    match kind {
        CacheKind::Product => (Literal("products"), Literal("sku")),
        CacheKind::Stock => (Literal("cabinets"), Literal("code")),
        CacheKind::Credential => (Literal("api_keys"), Literal("hash")),
    }
}
