//! The books. Days are text, such as 2026-03-01.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::Statement;

use crate::tables::{self, Indexes, Tables};

/// More about rows of the first schema. Where there is no row here, all of it is unset.
pub const FACTS: Tables = &[
    (
        "tenant_settings",
        "tenant_id BIGINT NOT NULL, timezone VARCHAR(64) NOT NULL, silent_after_secs BIGINT NOT NULL,
         PRIMARY KEY (tenant_id)",
    ),
    (
        "product_details",
        "product_id BIGINT NOT NULL, unit_cost BIGINT, shelf_life_days BIGINT, PRIMARY KEY (product_id)",
    ),
    (
        "cabinet_tags",
        "cabinet_id BIGINT NOT NULL, tag VARCHAR(64) NOT NULL, tenant_id BIGINT NOT NULL, PRIMARY KEY (cabinet_id, tag)",
    ),
    (
        "fill_levels",
        "cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, fill_to BIGINT, PRIMARY KEY (cabinet_id, product_id)",
    ),
    ("movement_notes", "movement_id BIGINT NOT NULL, visit VARCHAR(128), note TEXT, PRIMARY KEY (movement_id)"),
    // How many of a line's units have each last good day, as a JSON object.
    (
        "line_dates",
        "cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, movement_id BIGINT NOT NULL, dates TEXT NOT NULL,
         PRIMARY KEY (cabinet_id, product_id, movement_id)",
    ),
];

/// All of this can be rebuilt from the ledger.
pub const DERIVED: Tables = &[
    // An item's dated units, just after its last restock or count. `later` is how many of them have later dates.
    (
        "lots",
        "cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, expires_on VARCHAR(10) NOT NULL,
         quantity BIGINT NOT NULL, later BIGINT NOT NULL, stocked_at BIGINT NOT NULL,
         PRIMARY KEY (cabinet_id, product_id, expires_on)",
    ),
    // The same just after each count that left any, as a JSON object. Reckoning can begin again from there.
    (
        "counted_lots",
        "cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL, movement_id BIGINT NOT NULL, dates MEDIUMTEXT NOT NULL,
         PRIMARY KEY (cabinet_id, product_id, movement_id)",
    ),
    // What a count's line did to the balance. One that has always agreed with the books has no row.
    (
        "variances",
        "tenant_id BIGINT NOT NULL, occurred_at BIGINT NOT NULL, cabinet_id BIGINT NOT NULL, product_id BIGINT NOT NULL,
         movement_id BIGINT NOT NULL, units BIGINT NOT NULL, is_opening BOOLEAN NOT NULL,
         PRIMARY KEY (tenant_id, occurred_at, cabinet_id, product_id, movement_id)",
    ),
    ("discrepant_cabinets", "cabinet_id BIGINT NOT NULL, PRIMARY KEY (cabinet_id)"),
    (
        "sales_sums",
        "tenant_id BIGINT NOT NULL, grain VARCHAR(8) NOT NULL, starts_at BIGINT NOT NULL, subject_id BIGINT NOT NULL,
         units BIGINT NOT NULL, revenue BIGINT NOT NULL, PRIMARY KEY (tenant_id, grain, starts_at, subject_id)",
    ),
    (
        "sales_heads",
        "tenant_id BIGINT NOT NULL, summed_to BIGINT NOT NULL, revision BIGINT NOT NULL, PRIMARY KEY (tenant_id)",
    ),
    // A day's sums are out of date while it has a row here.
    (
        "late_sales",
        "tenant_id BIGINT NOT NULL, starts_at BIGINT NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (tenant_id, starts_at, id)",
    ),
    // Has a row until the figures have taken in all that the last release wrote.
    ("pending_rebuild", "id BIGINT NOT NULL, PRIMARY KEY (id)"),
    ("rebuilt_cabinets", "cabinet_id BIGINT NOT NULL, version BIGINT NOT NULL, movement_id BIGINT NOT NULL, PRIMARY KEY (cabinet_id)"),
];

const INDEXES: Indexes = &[("tags_by_name", "cabinet_tags", "tenant_id, tag, cabinet_id")];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        tables::add(manager, FACTS, INDEXES).await?;
        tables::add(manager, DERIVED, &[]).await?;
        let db = manager.get_connection();
        let any_tenant = Statement::from_string(
            manager.get_database_backend(),
            "SELECT id FROM tenants LIMIT 1",
        );
        if db.query_one_raw(any_tenant).await?.is_some() {
            db.execute_unprepared("REPLACE INTO pending_rebuild VALUES (1)")
                .await?;
        }
        Ok(())
    }
}
