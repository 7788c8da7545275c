//! Where MySQL and SQLite differ, and where a planner must not be left to choose.
//!
//! After an import or a restore, a planner's statistics are far off.

use sea_orm::DbBackend;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    MySql,
    Sqlite,
}

impl From<DbBackend> for Dialect {
    fn from(backend: DbBackend) -> Self {
        if backend == DbBackend::Sqlite {
            Self::Sqlite
        } else {
            Self::MySql
        }
    }
}

impl Dialect {
    /// A join that may not be reordered.
    pub fn ordered_join(self) -> &'static str {
        self.choose("STRAIGHT_JOIN", "CROSS JOIN")
    }

    /// To follow a join of `cabinets c`. MySQL would otherwise scan every tenant's stock.
    pub fn cabinet_stock(self) -> String {
        format!("stock s {} ON s.cabinet_id = c.id", self.by_key("PRIMARY"))
    }

    pub fn by_index(self, name: &str) -> String {
        format!(
            "{} {name}{}",
            self.choose("FORCE INDEX (", "INDEXED BY"),
            self.choose(")", "")
        )
    }

    /// For a primary or unique key, which MySQL names after its first column. SQLite always prefers those.
    pub fn by_key(self, name: &str) -> String {
        if self == Self::MySql {
            self.by_index(name)
        } else {
            String::new()
        }
    }

    /// Ends a query that locks its rows. On SQLite the transaction has the whole database already.
    pub fn lock(self, clause: &'static str) -> &'static str {
        self.choose(clause, "")
    }

    /// Ends an `INSERT`, so that it sets these columns of the rows whose primary key exists.
    pub fn or_update(self, columns: &[&str]) -> String {
        let set = columns.iter().map(|column| match self {
            Self::MySql => format!("{column} = VALUES({column})"),
            Self::Sqlite => format!("{column} = excluded.{column}"),
        });
        let clause = self.choose("ON DUPLICATE KEY UPDATE", "ON CONFLICT DO UPDATE SET");
        format!("{clause} {}", Vec::from_iter(set).join(", "))
    }

    /// The operator that divides whole numbers.
    pub fn div(self) -> &'static str {
        self.choose("DIV", "/")
    }

    /// The database's clock is the only one that all instances share.
    pub fn unix_secs(self) -> &'static str {
        self.choose("UNIX_TIMESTAMP()", "unixepoch()")
    }

    /// An expression. After a switchover the old primary is, and it breaks no connection.
    pub fn is_read_only(self) -> &'static str {
        self.choose("(@@global.read_only OR @@global.innodb_read_only)", "FALSE")
    }

    fn choose(self, mysql: &'static str, sqlite: &'static str) -> &'static str {
        if self == Self::MySql { mysql } else { sqlite }
    }
}
