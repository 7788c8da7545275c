//! Any number of rows, bound as one JSON value.
//!
//! A statement then has one text, however many rows it carries, and is prepared once. With a `?` for each value, every
//! new row count would cost a round trip to prepare, and stay in the server's memory. A lone row is bound
//! plainly, because MySQL's JSON_TABLE would add a fifth to a lone sale's time.

use sea_orm::{ActiveModelTrait, DbErr, EntityTrait, IdenStatic, Iterable};
use serde_json::Value;

use super::dialect::Dialect;
use super::sql::{Sql, sql};

const NUMBER: &str = "BIGINT";
/// The collation is the tables' own, so that a join on such a column can use their indexes.
const SHORT_TEXT: &str = "VARCHAR(200) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";
const LONG_TEXT: &str = "MEDIUMTEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin";

pub struct Rows<'a, T> {
    items: &'a [T],
    /// Each column's name, and its type in MySQL.
    columns: Vec<(&'static str, &'static str)>,
    cells: Vec<Vec<Value>>,
}

impl<'a, A: ActiveModelTrait> Rows<'a, A> {
    /// With the columns that the first of them sets.
    pub fn of_models(models: &'a [A]) -> Result<Self, DbErr> {
        let mut rows = Self::of(models);
        for column in <A::Entity as EntityTrait>::Column::iter() {
            let of_type = match models
                .first()
                .and_then(|model| model.get(column).into_value())
            {
                None => continue,
                Some(sea_orm::Value::String(_)) => LONG_TEXT,
                Some(_) => NUMBER,
            };
            rows.columns.push((column.as_str(), of_type));
            for (row, model) in rows.cells.iter_mut().zip(models) {
                row.push(match model.get(column).into_value() {
                    Some(sea_orm::Value::String(text)) => text.into(),
                    Some(sea_orm::Value::BigInt(number)) => number.into(),
                    Some(sea_orm::Value::Bool(flag)) => flag.map(i64::from).into(),
                    _ => {
                        let cause = format!(
                            "{} is unset, or of a type that `Rows` cannot write",
                            column.as_str()
                        );
                        return Err(DbErr::Type(cause));
                    }
                });
            }
        }
        Ok(rows)
    }
}

impl<'a, T> Rows<'a, T> {
    pub fn of(items: &'a [T]) -> Self {
        Self {
            items,
            columns: Vec::new(),
            cells: vec![Vec::new(); items.len()],
        }
    }

    pub fn number<V: Into<Option<i64>>>(
        self,
        name: &'static str,
        cell: impl Fn(&'a T) -> V,
    ) -> Self {
        self.column(name, NUMBER, |item| cell(item).into().into())
    }

    /// Up to 200 characters.
    pub fn text<V: Into<Value>>(self, name: &'static str, cell: impl Fn(&'a T) -> V) -> Self {
        self.column(name, SHORT_TEXT, |item| cell(item).into())
    }

    pub fn long_text<V: Into<Value>>(self, name: &'static str, cell: impl Fn(&'a T) -> V) -> Self {
        self.column(name, LONG_TEXT, |item| cell(item).into())
    }

    fn column(
        mut self,
        name: &'static str,
        of_type: &'static str,
        cell: impl Fn(&'a T) -> Value,
    ) -> Self {
        self.columns.push((name, of_type));
        self.cells
            .iter_mut()
            .zip(self.items)
            .for_each(|(row, item)| row.push(cell(item)));
        self
    }

    fn lone_row(&self) -> Option<Vec<sea_orm::Value>> {
        let [row] = &self.cells[..] else { return None };
        let bind = |(cell, (_, of_type)): (&Value, &(&str, &str))| match *of_type {
            NUMBER => cell.as_i64().into(),
            _ => cell.as_str().map(str::to_owned).into(),
        };
        Some(row.iter().zip(&self.columns).map(bind).collect())
    }

    /// The rows as a table called `j`, to follow `FROM`.
    pub fn table(self, dialect: Dialect) -> Sql {
        if dialect == Dialect::MySql
            && let Some(values) = self.lone_row()
        {
            let cell = |(name, of_type): &(&str, &str)| match *of_type {
                NUMBER => format!("CAST(? AS SIGNED) AS {name}"),
                LONG_TEXT => format!("? AS {name}"),
                _ => format!(
                    "CAST(? AS CHAR(200) CHARACTER SET utf8mb4) COLLATE utf8mb4_bin AS {name}"
                ),
            };
            let cells: Vec<_> = self.columns.iter().map(cell).collect();
            return Sql {
                text: format!("(SELECT {}) j", cells.join(", ")),
                values,
            };
        }
        let columns = self.columns.iter().enumerate();
        let text = if dialect == Dialect::Sqlite {
            let columns: Vec<_> = columns
                .map(|(at, (name, _))| format!("value ->> {at} AS {name}"))
                .collect();
            format!("(SELECT {} FROM json_each(?)) j", columns.join(", "))
        } else {
            let columns: Vec<_> = columns
                .map(|(at, (name, of_type))| format!("{name} {of_type} PATH '$[{at}]'"))
                .collect();
            format!("JSON_TABLE(?, '$[*]' COLUMNS({})) j", columns.join(", "))
        };
        sql!(text, Value::from(self.cells).to_string())
    }

    /// The columns are named as in `table`.
    pub fn insert_into(self, table: &str, dialect: Dialect) -> Sql {
        let names: Vec<_> = self.columns.iter().map(|(name, _)| *name).collect();
        let insert = sql!(format!("INSERT INTO {table} ({})", names.join(", ")));
        match self.lone_row() {
            Some(values) => insert.then(Sql {
                text: format!("VALUES ({})", vec!["?"; names.len()].join(", ")),
                values,
            }),
            // Without the WHERE, SQLite would take an ON CONFLICT for part of a join.
            None => insert
                .then(sql!("SELECT j.* FROM"))
                .then(self.table(dialect))
                .then(sql!("WHERE TRUE")),
        }
    }

    /// Sets the other columns of the rows whose `id` is given.
    pub fn update(self, table: &str, dialect: Dialect) -> Sql {
        self.update_by(&["id"], table, dialect)
    }

    /// Sets the other columns of the rows whose primary key is given.
    pub fn update_by(self, key: &[&str], table: &str, dialect: Dialect) -> Sql {
        let set = |prefix: &str| {
            let others = self.columns.iter().filter(|(name, _)| !key.contains(name));
            others
                .map(|(name, _)| format!("{prefix}{name} = j.{name}"))
                .collect::<Vec<_>>()
                .join(", ")
        };
        let same_key = key
            .iter()
            .map(|name| format!("t.{name} = j.{name}"))
            .collect::<Vec<_>>()
            .join(" AND ");
        if dialect == Dialect::Sqlite {
            let update = sql!(format!("UPDATE {table} AS t SET {} FROM", set("")));
            update
                .then(self.table(dialect))
                .then(sql!(format!("WHERE {same_key}")))
        } else {
            let join = sql!(format!(
                "STRAIGHT_JOIN {table} t FORCE INDEX (PRIMARY) ON {same_key} SET {}",
                set("t.")
            ));
            sql!("UPDATE").then(self.table(dialect)).then(join)
        }
    }
}

#[cfg(test)]
mod tests {
    use sea_orm::ActiveValue::{NotSet, Set};

    use super::*;

    mod reading {
        use sea_orm::entity::prelude::*;

        #[derive(Clone, Debug, PartialEq, DeriveEntityModel)]
        #[sea_orm(table_name = "readings")]
        pub struct Model {
            #[sea_orm(primary_key)]
            pub id: i64,
            pub degrees: f64,
        }

        #[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
        pub enum Relation {}

        impl ActiveModelBehavior for ActiveModel {}
    }

    #[test]
    fn a_value_that_cannot_be_written_is_an_error_and_never_null() {
        let row = |id, degrees| reading::ActiveModel { id, degrees };
        assert!(Rows::of_models(&[row(Set(1), NotSet)]).is_ok());
        assert!(Rows::of_models(&[row(Set(1), Set(4.5))]).is_err());
        assert!(Rows::of_models(&[row(Set(1), NotSet), row(NotSet, NotSet)]).is_err());
    }
}
