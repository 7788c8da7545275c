//! Times are microseconds since 1970, which every database stores and compares alike.
//!
//! There are no foreign keys. Referenced rows are never removed, only marked deleted, and a foreign
//! key's shared lock on a product would deadlock a sale against a price edit.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

/// Each table's name and columns. `id SERIAL` stands for the dialect's auto-increment key.
pub const TABLES: &[(&str, &str)] = &[
    (
        "tenants",
        "id SERIAL, name VARCHAR(64) NOT NULL, currency VARCHAR(3) NOT NULL, suspended BOOLEAN NOT NULL,
         created_at BIGINT NOT NULL, UNIQUE (name)",
    ),
    (
        "api_keys",
        "id SERIAL, tenant_id BIGINT NOT NULL, hash VARCHAR(64) NOT NULL, role VARCHAR(16) NOT NULL,
         name VARCHAR(200), cabinet_id BIGINT, created_by BIGINT, created_at BIGINT NOT NULL, expires_at BIGINT,
         last_used_at BIGINT, version BIGINT NOT NULL, deleted BOOLEAN NOT NULL, UNIQUE (hash)",
    ),
    (
        "products",
        "id SERIAL, tenant_id BIGINT NOT NULL, sku VARCHAR(64) NOT NULL, name VARCHAR(200) NOT NULL,
         price BIGINT NOT NULL, barcode VARCHAR(64), category VARCHAR(200), image_url TEXT, search TEXT NOT NULL,
         version BIGINT NOT NULL, deleted BOOLEAN NOT NULL, UNIQUE (tenant_id, sku)",
    ),
    (
        "cabinets",
        "id SERIAL, tenant_id BIGINT NOT NULL, code VARCHAR(64) NOT NULL, name VARCHAR(200) NOT NULL,
         location VARCHAR(200), search TEXT NOT NULL, version BIGINT NOT NULL, revision BIGINT NOT NULL,
         assortment_revision BIGINT NOT NULL, latest_movement_at BIGINT, items BIGINT NOT NULL,
         capacity BIGINT NOT NULL, quantity BIGINT NOT NULL, low_items BIGINT NOT NULL,
         empty_items BIGINT NOT NULL, deleted BOOLEAN NOT NULL, UNIQUE (tenant_id, code)",
    ),
    (
        "stock",
        "cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, carried BOOLEAN NOT NULL,
         capacity BIGINT NOT NULL, low_at BIGINT, price BIGINT, slots TEXT, balance BIGINT NOT NULL,
         counted_at BIGINT, PRIMARY KEY (cabinet_id, product_id)",
    ),
    (
        "movements",
        "id SERIAL, cabinet_id BIGINT NOT NULL, client_id VARCHAR(128) NOT NULL, kind VARCHAR(8) NOT NULL,
         fingerprint VARCHAR(64) NOT NULL, occurred_at BIGINT NOT NULL, reported_at BIGINT,
         received_at BIGINT NOT NULL, clock_suspect BOOLEAN NOT NULL, recorded_by BIGINT NOT NULL,
         voids VARCHAR(128), opening VARCHAR(128), version BIGINT NOT NULL, UNIQUE (cabinet_id, client_id)",
    ),
    (
        "movement_lines",
        "movement_id BIGINT NOT NULL, position BIGINT NOT NULL, tenant_id BIGINT NOT NULL,
         cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, kind VARCHAR(8) NOT NULL,
         occurred_at BIGINT NOT NULL, quantity BIGINT NOT NULL, price BIGINT, balance BIGINT NOT NULL,
         superseded_at BIGINT, PRIMARY KEY (movement_id, position)",
    ),
    ("voids", "movement_id BIGINT NOT NULL, voided_by VARCHAR(128) NOT NULL, PRIMARY KEY (movement_id)"),
    (
        "openings",
        "cabinet_id BIGINT NOT NULL, client_id VARCHAR(128) NOT NULL, opened_at BIGINT NOT NULL,
         opened_by BIGINT NOT NULL, salt VARCHAR(32) NOT NULL, token_id BIGINT NOT NULL,
         expires_at BIGINT NOT NULL, PRIMARY KEY (cabinet_id, client_id)",
    ),
    (
        "changes",
        "id SERIAL, seq BIGINT, kind VARCHAR(8) NOT NULL, tenant_id BIGINT NOT NULL, name VARCHAR(64) NOT NULL,
         version BIGINT NOT NULL, created_at BIGINT NOT NULL",
    ),
    (
        "feed_head",
        "id BIGINT NOT NULL, epoch BIGINT NOT NULL, head BIGINT NOT NULL, pruned BIGINT NOT NULL, PRIMARY KEY (id)",
    ),
    ("instances", "id VARCHAR(32) NOT NULL, seen_at_secs BIGINT NOT NULL, PRIMARY KEY (id)"),
];

/// Each index's name, table and columns.
const INDEXES: &[(&str, &str, &str)] = &[
    ("keys_by_tenant", "api_keys", "tenant_id, id"),
    ("keys_by_cabinet", "api_keys", "cabinet_id, role"),
    ("keys_by_maker", "api_keys", "created_by, role"),
    ("keys_by_expiry", "api_keys", "expires_at"),
    ("stock_by_product", "stock", "product_id"),
    (
        "movements_by_time",
        "movements",
        "cabinet_id, occurred_at, id",
    ),
    (
        "lines_by_item",
        "movement_lines",
        "cabinet_id, product_id, kind, occurred_at",
    ),
    // Covers the sales report, which then never reads the table itself.
    (
        "lines_by_time",
        "movement_lines",
        "tenant_id, kind, occurred_at, cabinet_id, product_id, quantity, price, movement_id",
    ),
    ("changes_by_seq", "changes", "seq"),
];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// MySQL cannot roll DDL back, so every step is safe to repeat after an interruption.
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        let is_mysql = manager.get_database_backend() == DbBackend::MySql;
        for (name, columns) in TABLES {
            let sql = if is_mysql {
                mysql_table(name, columns)
            } else {
                sqlite_table(name, columns)
            };
            db.execute_unprepared(&sql).await?;
        }
        for (name, table, columns) in INDEXES {
            if !manager.has_index(table, name).await? {
                db.execute_unprepared(&format!("CREATE INDEX {name} ON {table} ({columns})"))
                    .await?;
            }
        }
        let random = if is_mysql {
            "FLOOR(RAND() * 281474976710656)"
        } else {
            "random() & 281474976710655"
        };
        db.execute_unprepared(&format!(
            "REPLACE INTO feed_head VALUES (1, {random}, 0, 0)"
        ))
        .await?;
        Ok(())
    }
}

/// The binary collation makes MySQL tell identifiers apart as SQLite, Redis and the Bloom filter do.
fn mysql_table(name: &str, columns: &str) -> String {
    let columns = columns.replace("SERIAL", "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY");
    format!(
        "CREATE TABLE IF NOT EXISTS {name} ({columns}) ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_bin"
    )
}

fn sqlite_table(name: &str, columns: &str) -> String {
    let layout = if columns.contains("SERIAL") {
        ""
    } else {
        "WITHOUT ROWID"
    };
    let columns = columns.replace("SERIAL", "INTEGER PRIMARY KEY AUTOINCREMENT");
    format!("CREATE TABLE IF NOT EXISTS {name} ({columns}) {layout}")
}
