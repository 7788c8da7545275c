//! Only tables are added, so the last release goes on working beside this one.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

/// Each table's name and columns. `id SERIAL` stands for the dialect's auto-increment key.
const TABLES: &[(&str, &str)] = &[
    // A transaction's events, as a JSON list, until they are numbered.
    ("event_outbox", "id SERIAL, tenant_id BIGINT NOT NULL, bytes BIGINT NOT NULL, events MEDIUMTEXT NOT NULL"),
    (
        "events",
        "tenant_id BIGINT NOT NULL, number BIGINT NOT NULL, id VARCHAR(32) NOT NULL, type VARCHAR(32) NOT NULL,
         cabinet VARCHAR(64), created_at BIGINT NOT NULL, bytes BIGINT NOT NULL, body MEDIUMTEXT NOT NULL,
         PRIMARY KEY (tenant_id, number)",
    ),
    (
        "event_skus",
        "tenant_id BIGINT NOT NULL, number BIGINT NOT NULL, sku VARCHAR(64) NOT NULL, type VARCHAR(32) NOT NULL,
         PRIMARY KEY (tenant_id, number, sku)",
    ),
    (
        "event_heads",
        "tenant_id BIGINT NOT NULL, last_number BIGINT NOT NULL, last_id VARCHAR(32) NOT NULL,
         pruned_number BIGINT NOT NULL, pruned_id VARCHAR(32) NOT NULL, last_by_type TEXT NOT NULL,
         PRIMARY KEY (tenant_id)",
    ),
    (
        "webhooks",
        "id BIGINT NOT NULL, tenant_id BIGINT NOT NULL, url TEXT NOT NULL, types TEXT NOT NULL,
         secret VARCHAR(64) NOT NULL, old_secret VARCHAR(64), rotated_at BIGINT, disabled BOOLEAN NOT NULL,
         revision BIGINT NOT NULL, holder VARCHAR(32), progress MEDIUMTEXT NOT NULL, PRIMARY KEY (id)",
    ),
    ("silences", "cabinet_id BIGINT NOT NULL, last_seen_at BIGINT NOT NULL, PRIMARY KEY (cabinet_id)"),
    (
        "silence_watch",
        "id BIGINT NOT NULL, after_cabinet BIGINT NOT NULL, looked_at BIGINT, resumed_at BIGINT, PRIMARY KEY (id)",
    ),
];

/// Each index's name, table and columns.
const INDEXES: &[(&str, &str, &str)] = &[
    ("events_by_type", "events", "tenant_id, type, number"),
    ("events_by_cabinet", "events", "tenant_id, cabinet, type, number"),
    ("events_by_sku", "event_skus", "tenant_id, sku, type, number"),
    ("webhooks_by_tenant", "webhooks", "tenant_id, id"),
];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    /// MySQL cannot roll DDL back, so every step is safe to repeat after an interruption.
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        for (name, columns) in TABLES {
            db.execute_unprepared(&create_table(manager.get_database_backend(), name, columns)).await?;
        }
        for (name, table, columns) in INDEXES {
            if !manager.has_index(table, name).await? {
                db.execute_unprepared(&format!("CREATE INDEX {name} ON {table} ({columns})")).await?;
            }
        }
        db.execute_unprepared("REPLACE INTO silence_watch VALUES (1, 0, NULL, NULL)").await?;
        Ok(())
    }
}

fn create_table(backend: DbBackend, name: &str, columns: &str) -> String {
    let (serial, options) = match backend {
        DbBackend::MySql => {
            ("BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY", "ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_bin")
        }
        _ if columns.contains("SERIAL") => ("INTEGER PRIMARY KEY AUTOINCREMENT", ""),
        _ => ("", "WITHOUT ROWID"),
    };
    format!("CREATE TABLE IF NOT EXISTS {name} ({}) {options}", columns.replace("SERIAL", serial))
}
