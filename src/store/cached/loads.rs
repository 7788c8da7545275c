//! What the cache is filled from. A load is one statement, so a version always belongs to its body.

use std::collections::HashMap;
use std::sync::Arc;

use entity::product;

use crate::domain::access::grant::{Grant, Role};
use crate::domain::cached::key::{CacheKey, Kind};
use crate::domain::cached::value::{Purpose, Snapshot, Value};
use crate::domain::catalogue::stock::{Stock, StockItem};
use crate::domain::{Ident, Result, TenantId, Time};
use crate::store::catalogue::assortments::slots_of;
use crate::store::catalogue::products::product_of;
use crate::store::db::sql::{Sql, sql};
use crate::store::{Store, Timeout};

const KEYS_PER_PAGE: i64 = 5_000;

/// Snapshots by `CacheKey::name`.
type Loaded = HashMap<String, Snapshot>;

impl Store {
    /// A snapshot for each key, in order. The keys share one kind and one tenant.
    pub async fn load(self, keys: Vec<CacheKey>, purpose: Purpose) -> Result<Vec<Snapshot>> {
        let Some(first) = keys.first() else { return Ok(Vec::new()) };
        let names: Vec<String> = keys.iter().map(CacheKey::name).collect();
        let comment = sql!(format!("/* {} {} */", purpose.name(), first.kind().name()));
        let load = async {
            match first.kind() {
                Kind::Stock => self.load_stock(comment, first.tenant(), &names).await,
                Kind::Product => self.load_products(comment, first.tenant(), &names).await,
                Kind::Credential => self.load_credentials(comment, &names).await,
            }
        };
        let mut loaded = self.within(Timeout::BRIEF, load).await?;
        Ok(names.iter().map(|name| loaded.remove(name).unwrap_or(Snapshot::NEVER_EXISTED)).collect())
    }

    async fn load_stock(&self, comment: Sql, tenant: TenantId, codes: &[String]) -> Result<Loaded> {
        type Row = (String, i64, bool, String, Option<String>, Option<String>, i64, i64, i64, Option<String>);
        let stock = self.cabinet_stock();
        let query = comment.then(sql!(
            format!(
                "SELECT c.code, c.version, c.deleted, t.currency, p.sku, p.name, COALESCE(s.price, p.price, 0),
                    COALESCE(s.balance, 0), COALESCE(s.capacity, 0), s.slots
             FROM cabinets c JOIN tenants t ON t.id = c.tenant_id
             LEFT JOIN {stock} AND s.carried LEFT JOIN products p ON p.id = s.product_id
             WHERE c.tenant_id = ? AND c.code IN"
            ),
            tenant.0
        ));
        let mut cabinets: HashMap<String, (bool, Stock)> = HashMap::new();
        for row in query.list(codes).tuples::<Row>(&self.pools.loads).await? {
            let (code, version, deleted, currency, sku, name, price, balance, capacity, slots) = row;
            let empty =
                |code: &String| (deleted, Stock { cabinet: code.clone(), version, currency, items: Vec::new() });
            let (_, stock) = cabinets.entry(code).or_insert_with_key(empty);
            if let Some((sku, name)) = sku.zip(name) {
                let slots = slots_of(slots.as_deref())?.iter().map(|slot| slot.slot.to_string()).collect();
                stock.items.push(StockItem { sku, name, price, quantity: balance.max(0), capacity, slots });
            }
        }
        let snapshots = cabinets.into_iter().map(|(code, (deleted, mut stock))| {
            stock.items.sort_by(|a, b| a.sku.cmp(&b.sku));
            Ok((code, snapshot(stock.version, deleted, Value::json(&stock)?)))
        });
        snapshots.collect()
    }

    async fn load_products(&self, comment: Sql, tenant: TenantId, skus: &[String]) -> Result<Loaded> {
        let query = comment.then(sql!("SELECT * FROM products WHERE tenant_id = ? AND sku IN", tenant.0)).list(skus);
        let rows = query.all::<product::Model>(&self.pools.loads).await?;
        let load = |row: product::Model| {
            let value = Value::json(&product_of(&row))?;
            Ok((row.sku, snapshot(row.version, row.deleted, value)))
        };
        rows.into_iter().map(load).collect()
    }

    async fn load_credentials(&self, comment: Sql, hashes: &[String]) -> Result<Loaded> {
        type Row =
            (String, i64, bool, i64, Option<String>, String, Option<String>, Option<i64>, i64, String, String, bool);
        let query = comment.then(sql!(
            "SELECT k.hash, k.version, k.deleted, k.id, k.name, k.role, c.code, k.expires_at,
                    t.id, t.name, t.currency, t.suspended
             FROM api_keys k JOIN tenants t ON t.id = k.tenant_id LEFT JOIN cabinets c ON c.id = k.cabinet_id
             WHERE k.hash IN"
        ));
        let load = |row: Row| {
            let (
                hash,
                version,
                deleted,
                key_id,
                key_name,
                role,
                code,
                expiry,
                tenant,
                tenant_name,
                currency,
                suspended,
            ) = row;
            let (role, cabinet) = (Role::stored(&role)?, code.as_deref().map(Ident::stored));
            let (expires_at, tenant) = (expiry.map(Time), TenantId(tenant));
            let grant = Grant { key_id, key_name, role, cabinet, expires_at, tenant, tenant_name, currency, suspended };
            Ok((hash, snapshot(version, deleted, Value::Grant(Arc::new(grant)))))
        };
        query.list(hashes).tuples(&self.pools.loads).await?.into_iter().map(load).collect()
    }

    /// How many live things there are to cache.
    pub async fn count_keys(&self) -> Result<u64> {
        let mut total = 0;
        for kind in Kind::ALL {
            let count = sql!(format!("SELECT COUNT(*) FROM {} WHERE NOT deleted", source_of(kind).0));
            total += self.within(Timeout::ORDINARY, count.first::<i64>(&self.pools.loads)).await?.unwrap_or(0);
        }
        Ok(total.unsigned_abs())
    }

    pub fn scan_keys(&self) -> KeyScan {
        KeyScan { store: self.clone(), kinds: &Kind::ALL, after: 0 }
    }
}

/// Walks the keys of every live thing, a page at a time.
pub struct KeyScan {
    store: Store,
    kinds: &'static [Kind],
    after: i64,
}

impl KeyScan {
    /// A page holds keys of one kind.
    pub async fn next_page(&mut self) -> Result<Option<Vec<CacheKey>>> {
        while let Some((&kind, later_kinds)) = self.kinds.split_first() {
            let (table, name) = source_of(kind);
            let query = sql!(format!("SELECT id, tenant_id, {name} FROM {table}")).then(sql!(
                "WHERE id > ? AND NOT deleted ORDER BY id LIMIT ?",
                self.after,
                KEYS_PER_PAGE
            ));
            let page = query.tuples::<(i64, i64, String)>(&self.store.pools.loads);
            let rows = self.store.within(Timeout::ORDINARY, page).await?;
            if let Some(&(last, ..)) = rows.last() {
                self.after = last;
                let keys = rows.iter().filter_map(|(_, tenant, name)| CacheKey::stored(kind, TenantId(*tenant), name));
                return Ok(Some(keys.collect()));
            }
            (self.kinds, self.after) = (later_kinds, 0);
        }
        Ok(None)
    }
}

/// The table, and the column that holds `CacheKey::name`.
fn source_of(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Product => ("products", "sku"),
        Kind::Stock => ("cabinets", "code"),
        Kind::Credential => ("api_keys", "hash"),
    }
}

/// A tombstone's null marker keeps its version, so that it outranks the value it replaces.
fn snapshot(version: i64, deleted: bool, value: Value) -> Snapshot {
    Snapshot { version, value: if deleted { Value::Absent } else { value } }
}
