//! Stockade's schema, as a list of migrations. A released migration is never edited: add another.

mod m0001_first_schema;
mod m0002_events;
mod m0003_books;
mod tables;

pub use sea_orm_migration::MigratorTrait;

pub struct Migrator;

impl MigratorTrait for Migrator {
    fn migrations() -> Vec<Box<dyn sea_orm_migration::MigrationTrait>> {
        vec![
            Box::new(m0001_first_schema::Migration),
            Box::new(m0002_events::Migration),
            Box::new(m0003_books::Migration),
        ]
    }
}
