//! Stockade's schema, as a list of migrations. A released migration is never edited: add another.

mod m0001_first_schema;
mod m0002_events;
mod m0003_books;
mod m0004_corrections;
mod m0005_columns;
mod m0006_periods;
mod m0007_machines;
mod m0008_forecasts;
mod m0009_feed_index;
mod tables;

pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn sea_orm_migration::MigrationTrait>> {
        vec![
            Box::new(m0001_first_schema::Migration),
            Box::new(m0002_events::Migration),
            Box::new(m0003_books::Migration),
            Box::new(m0004_corrections::Migration),
            Box::new(m0005_columns::Migration),
            Box::new(m0006_periods::Migration),
            Box::new(m0007_machines::Migration),
            Box::new(m0008_forecasts::Migration),
            Box::new(m0009_feed_index::Migration),
        ]
    }
}

/// The tables that hold no row until the migration of this name has been applied.
///
/// A migration creates only the tables that are missing, so that it can be run again. Rows that it
/// found in them would be left over from another database.
pub fn empty_before(migration: &str) -> Vec<&'static str> {
    const FILLED_BY_MIGRATIONS: [&str; 3] = ["feed_head", "silence_watch", "pending_rebuild"];
    let created = match migration {
        "m0001_first_schema" => m0001_first_schema::TABLES.to_vec(),
        "m0002_events" => m0002_events::TABLES.to_vec(),
        "m0003_books" => [m0003_books::FACTS, m0003_books::DERIVED].concat(),
        "m0006_periods" => m0006_periods::TABLES.to_vec(),
        "m0007_machines" => m0007_machines::TABLES.to_vec(),
        "m0008_forecasts" => m0008_forecasts::TABLES.to_vec(),
        _ => Vec::new(),
    };
    created
        .into_iter()
        .map(|(name, _)| name)
        .filter(|name| !FILLED_BY_MIGRATIONS.contains(name))
        .collect()
}
