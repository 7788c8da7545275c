//! Where a query planner must not be left to choose. After an import or a restore, its statistics are far off.

use sea_orm::DbBackend;

use crate::store::Store;

impl Store {
    /// A join that may not be reordered.
    pub(in crate::store) fn ordered_join(&self) -> &'static str {
        if self.is_sqlite() { "CROSS JOIN" } else { "STRAIGHT_JOIN" }
    }

    /// To follow a join of `cabinets c`. MySQL would otherwise scan every tenant's stock.
    pub(in crate::store) fn cabinet_stock(&self) -> String {
        let index = if self.is_sqlite() { "" } else { "FORCE INDEX (PRIMARY)" };
        format!("stock s {index} ON s.cabinet_id = c.id")
    }

    pub(in crate::store) fn by_index(&self, name: &str) -> String {
        if self.is_sqlite() { format!("INDEXED BY {name}") } else { format!("FORCE INDEX ({name})") }
    }

    fn is_sqlite(&self) -> bool {
        self.pools.lists.get_database_backend() == DbBackend::Sqlite
    }
}
