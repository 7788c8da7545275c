//! Hand-written SQL, for joins and sums that read better that way. Values are always bound, never spliced.

use futures_util::StreamExt;
use sea_orm::{
    ConnectionTrait, DbErr, FromQueryResult, QueryResult, Statement, StreamTrait, TryGetableMany,
    Value,
};

/// Keeps a statement well under SQLite's limit of 32,766 bound values.
pub const ROWS_PER_STATEMENT: usize = 1_000;

/// Keeps a statement well under MySQL's `max_allowed_packet`, even once its text has been escaped as JSON.
const BYTES_PER_STATEMENT: usize = 1 << 20;

/// Cuts rows that may hold long texts into a part for each statement. One that is over the limit by itself goes alone.
pub fn in_statements<T>(rows: &[T], bytes_of: impl Fn(&T) -> usize) -> Vec<&[T]> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut bytes = 0;
    for (place, row) in rows.iter().enumerate() {
        let size = bytes_of(row);
        let is_full = place - start == ROWS_PER_STATEMENT || bytes + size > BYTES_PER_STATEMENT;
        if is_full && place > start {
            parts.push(&rows[start..place]);
            start = place;
            bytes = 0;
        }
        bytes += size;
    }
    if start < rows.len() {
        parts.push(&rows[start..]);
    }
    parts
}

/// `sql!("a = ? AND b = ?", a, b)`
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::store::db::sql::Sql { text: $text.into(), values: vec![$($value.into()),*] }
    };
}
pub(in crate::store) use sql;

/// Text that MySQL and SQLite both understand, and the values for its `?`s.
#[derive(Clone)]
pub struct Sql {
    pub text: String,
    pub values: Vec<Value>,
}

impl Sql {
    pub fn then(mut self, more: impl Into<Option<Sql>>) -> Self {
        if let Some(more) = more.into() {
            self.text.push(' ');
            self.text.push_str(&more.text);
            self.values.extend(more.values);
        }
        self
    }

    /// Appends `(?, ?, …)`. The list must not be empty.
    pub fn list<V: Into<Value>>(self, values: impl IntoIterator<Item = V>) -> Self {
        let values = padded(values);
        self.then(Sql {
            text: format!("({})", vec!["?"; values.len()].join(", ")),
            values,
        })
    }

    /// Each part must have the same columns.
    pub fn union_all(parts: impl IntoIterator<Item = Sql>) -> Self {
        parts
            .into_iter()
            .reduce(|all, next| all.then(sql!("UNION ALL")).then(next))
            .unwrap_or(sql!(""))
    }

    /// For more rows than are worth holding at once.
    pub async fn each<T: FromQueryResult>(
        self,
        db: &(impl ConnectionTrait + StreamTrait),
        mut visit: impl FnMut(T) -> Result<(), DbErr>,
    ) -> Result<(), DbErr> {
        let mut rows = std::pin::pin!(db.stream_raw(self.statement(db)).await?);
        while let Some(row) = rows.next().await {
            visit(T::from_query_result(&row?, "")?)?;
        }
        Ok(())
    }

    pub async fn all<T: FromQueryResult>(self, db: &impl ConnectionTrait) -> Result<Vec<T>, DbErr> {
        T::find_by_statement(self.statement(db)).all(db).await
    }

    /// For columns that are known only when it runs.
    pub async fn raw_rows(self, db: &impl ConnectionTrait) -> Result<Vec<QueryResult>, DbErr> {
        db.query_all_raw(self.statement(db)).await
    }

    /// Reads columns by position.
    pub async fn tuples<T: TryGetableMany>(
        self,
        db: &impl ConnectionTrait,
    ) -> Result<Vec<T>, DbErr> {
        let rows = db.query_all_raw(self.statement(db)).await?;
        rows.iter().map(|row| row.try_get_many_by_index()).collect()
    }

    pub async fn first<T: TryGetableMany>(
        self,
        db: &impl ConnectionTrait,
    ) -> Result<Option<T>, DbErr> {
        Ok(self.tuples(db).await?.into_iter().next())
    }

    /// Returns how many rows it matched.
    pub async fn run(self, db: &impl ConnectionTrait) -> Result<u64, DbErr> {
        Ok(db.execute_raw(self.statement(db)).await?.rows_affected())
    }

    fn statement(self, db: &impl ConnectionTrait) -> Statement {
        Statement::from_sql_and_values(db.get_database_backend(), self.text, self.values)
    }
}

/// For `IN`: repeats the last value up to a power of two, so that a statement has few texts to prepare and keep.
pub fn padded<V: Into<Value>>(values: impl IntoIterator<Item = V>) -> Vec<Value> {
    let mut values: Vec<Value> = values.into_iter().map(Into::into).collect();
    if let Some(last) = values.last().cloned() {
        values.resize(values.len().next_power_of_two(), last);
    }
    values
}

/// MySQL sums to a decimal, and both databases sum nothing to NULL.
pub fn sum(of: &str) -> String {
    format!("CAST(COALESCE(SUM({of}), 0) AS SIGNED)")
}
