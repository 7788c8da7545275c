//! Events and webhooks.

use sea_orm_migration::prelude::*;

use crate::tables::{self, Indexes, Tables};

pub const TABLES: Tables = &[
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

const INDEXES: Indexes = &[
    ("events_by_type", "events", "tenant_id, type, number"),
    (
        "events_by_cabinet",
        "events",
        "tenant_id, cabinet, type, number",
    ),
    (
        "events_by_sku",
        "event_skus",
        "tenant_id, sku, type, number",
    ),
    ("webhooks_by_tenant", "webhooks", "tenant_id, id"),
];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        tables::add(manager, TABLES, INDEXES).await?;
        manager
            .get_connection()
            .execute_unprepared("REPLACE INTO silence_watch VALUES (1, 0, NULL, NULL)")
            .await?;
        Ok(())
    }
}
