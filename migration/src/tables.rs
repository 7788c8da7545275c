//! Adding tables and columns.
//!
//! Released migrations run this, so what it makes must never change.

use sea_orm_migration::prelude::*;
use sea_orm_migration::sea_orm::DbBackend;

/// Each table's name and columns. `id SERIAL` stands for the dialect's auto-increment key.
pub type Tables = &'static [(&'static str, &'static str)];
/// Each index's name, table and columns.
pub type Indexes = &'static [(&'static str, &'static str, &'static str)];

/// MySQL cannot roll DDL back, so every step is safe to repeat after an interruption.
pub async fn add(
    manager: &SchemaManager<'_>,
    tables: Tables,
    indexes: Indexes,
) -> Result<(), DbErr> {
    let db = manager.get_connection();
    for (name, columns) in tables {
        db.execute_unprepared(&create_table(manager.get_database_backend(), name, columns))
            .await?;
    }
    for (name, table, columns) in indexes {
        if !manager.has_index(table, name).await? {
            db.execute_unprepared(&format!("CREATE INDEX {name} ON {table} ({columns})"))
                .await?;
        }
    }
    Ok(())
}

/// Does nothing if the column is there.
pub async fn add_column(
    manager: &SchemaManager<'_>,
    table: &str,
    name: &str,
    of_type: &str,
) -> Result<(), DbErr> {
    if !manager.has_column(table, name).await? {
        let alter = format!("ALTER TABLE {table} ADD COLUMN {name} {of_type}");
        manager.get_connection().execute_unprepared(&alter).await?;
    }
    Ok(())
}

fn create_table(backend: DbBackend, name: &str, columns: &str) -> String {
    let (serial, options) = match backend {
        DbBackend::MySql => (
            "BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY",
            "ENGINE=InnoDB CHARSET=utf8mb4 COLLATE=utf8mb4_bin",
        ),
        _ if columns.contains("SERIAL") => ("INTEGER PRIMARY KEY AUTOINCREMENT", ""),
        _ => ("", "WITHOUT ROWID"),
    };
    format!(
        "CREATE TABLE IF NOT EXISTS {name} ({}) {options}",
        columns.replace("SERIAL", serial)
    )
}
