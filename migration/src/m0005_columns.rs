//! Makes each fact about a row a column of that row, and lists the upgrade's remaining steps.
//!
//! MySQL cannot roll DDL back, so every step is safe to repeat: a table is dropped only once it has
//! been copied.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

use crate::tables::{self, Tables};

/// A table whose columns move into another.
struct SideTable {
    name: &'static str,
    into: &'static str,
    /// Joins `side` to `main`.
    join: &'static str,
    /// Each column's name and type.
    columns: &'static [(&'static str, &'static str)],
}

const SIDE_TABLES: [SideTable; 5] = [
    SideTable {
        name: "tenant_settings",
        into: "tenants",
        join: "main.id = side.tenant_id",
        columns: &[
            ("timezone", "VARCHAR(64) NOT NULL DEFAULT 'UTC'"),
            ("silent_after_secs", "BIGINT NOT NULL DEFAULT 3600"),
        ],
    },
    SideTable {
        name: "product_details",
        into: "products",
        join: "main.id = side.product_id",
        columns: &[("unit_cost", "BIGINT"), ("shelf_life_days", "BIGINT")],
    },
    SideTable {
        name: "fill_levels",
        into: "stock",
        join: "main.cabinet_id = side.cabinet_id AND main.product_id = side.product_id",
        columns: &[("fill_to", "BIGINT")],
    },
    SideTable {
        name: "movement_notes",
        into: "movements",
        join: "main.id = side.movement_id",
        columns: &[("visit", "VARCHAR(128)"), ("note", "TEXT")],
    },
    SideTable {
        name: "line_dates",
        into: "movement_lines",
        join: "main.movement_id = side.movement_id AND main.product_id = side.product_id",
        columns: &[("dates", "TEXT")],
    },
];

/// Work that needs the service's own rules, and that it does before it serves. A step's row goes
/// when it is done.
pub const TABLES: Tables = &[(
    "upgrade_steps",
    "name VARCHAR(32) NOT NULL, done_to_id BIGINT NOT NULL, PRIMARY KEY (name)",
)];

const STEPS: [&str; 3] = [
    "fold_search_texts",
    "empty_deleted_cabinets",
    "rebuild_books",
];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        let db = manager.get_connection();
        for side_table in &SIDE_TABLES {
            side_table.move_columns(manager).await?;
        }
        tables::add(manager, TABLES, &[]).await?;
        for step in STEPS {
            // A new database has no tenant, and needs none of them.
            db.execute_unprepared(&format!(
                "REPLACE INTO upgrade_steps SELECT '{step}', 0 FROM tenants LIMIT 1"
            ))
            .await?;
        }
        for table in ["pending_rebuild", "rebuilt_cabinets"] {
            db.execute_unprepared(&format!("DROP TABLE IF EXISTS {table}"))
                .await?;
        }
        Ok(())
    }
}

impl SideTable {
    async fn move_columns(&self, manager: &SchemaManager<'_>) -> Result<(), DbErr> {
        let Self {
            name,
            into,
            join,
            columns,
        } = self;
        for (column, of_type) in *columns {
            tables::add_column(manager, into, column, of_type).await?;
        }
        if !manager.has_table(name).await? {
            return Ok(());
        }
        let assignments = |prefix: &str| {
            let each = columns
                .iter()
                .map(|(column, _)| format!("{prefix}{column} = side.{column}"));
            each.collect::<Vec<_>>().join(", ")
        };
        let copy = match manager.get_database_backend() {
            DbBackend::MySql => {
                format!(
                    "UPDATE {name} side STRAIGHT_JOIN {into} main ON {join} SET {}",
                    assignments("main.")
                )
            }
            _ => format!(
                "UPDATE {into} AS main SET {} FROM {name} AS side WHERE {join}",
                assignments("")
            ),
        };
        let db = manager.get_connection();
        db.execute_unprepared(&copy).await?;
        db.execute_unprepared(&format!("DROP TABLE {name}")).await?;
        Ok(())
    }
}
