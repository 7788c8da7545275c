//! Transactions, which commit together with their events and their rows in the change feed.

use std::time::Duration;

use entity::{Owned, Unscoped, tenant};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseConnection, DatabaseTransaction,
    EntityName, EntityTrait, IdenStatic, Iterable, QueryFilter, QuerySelect, QueryTrait, Select,
    SqliteTransactionMode, Statement, TransactionOptions, TransactionTrait, TryGetableMany, Value,
};

use crate::domain::cached::feed::{Change, Committed};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::Version;
use crate::domain::currency::Currency;
use crate::domain::events::event::Draft;
use crate::domain::ledger::movement::Recorder;
use crate::domain::{Error, ErrorCode, Instant, Result, TenantId, Time};

use super::Database;
use super::connect::Timeout;
use super::permits::WriteQueue;
use super::sql::{Literal, ROWS_PER_STATEMENT, Sql, in_statements, list, padded, sql};
use crate::store::db::dialect::Dialect;
use crate::store::db::outbox::Outbox;
use crate::store::db::rows::Rows;

const ATTEMPTS: usize = 8;
/// MySQL looks at its one-second lock timeout once a second, so an attempt that is to fail by it
/// needs this long.
const ONE_LOCK_WAIT: Duration = Duration::from_secs(3);

/// Rolls back if it is dropped.
pub struct Tx {
    pub db: DatabaseTransaction,
    pub dialect: Dialect,
    pub outbox: Outbox,
    /// Whom its events name.
    pub actor: Option<Recorder>,
    currency: Option<Currency>,
    changes: Vec<Change>,
}

impl Database {
    /// Runs `work`, which ends with `tx.commit`.
    pub(in crate::store) async fn write<T, F>(
        &self,
        queue: WriteQueue,
        timeout: Timeout,
        work: impl Fn(Tx) -> F,
    ) -> Result<Committed<T>>
    where
        F: Future<Output = Result<Committed<T>>>,
    {
        let _permit = self.pools.write_permits.acquire(queue).await?;
        let in_a_transaction = || async { work(Tx::begin(&self.pools.writes).await?).await };
        let result = self.attempt(timeout, in_a_transaction).await;
        self.write_health.note_request(&result);
        result
    }

    /// A background job's transaction. Should the instance be paused in it, its locks last for some
    /// seconds, so other instances must skip what it locks. One statement is better where it will
    /// do.
    pub(in crate::store) async fn background_tx<T, F>(
        &self,
        queue: WriteQueue,
        work: impl Fn(Tx) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<Committed<T>>>,
    {
        let in_a_transaction = || async { work(Tx::begin(&self.pools.writes).await?).await };
        Ok(self.as_a_job(queue, in_a_transaction).await?.value)
    }

    pub(in crate::store) async fn as_a_job<T, F>(
        &self,
        queue: WriteQueue,
        work: impl Fn() -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let _permit = self.pools.write_permits.acquire(queue).await?;
        let result = self.attempt(Timeout::ORDINARY, work).await;
        self.write_health.note_job(&result);
        result
    }

    /// Tries again after a deadlock, or a wait for a lock that timed out.
    async fn attempt<T, F>(&self, timeout: Timeout, work: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let last_start = Instant::now() + timeout.0 - ONE_LOCK_WAIT;
        let attempts = async {
            let mut retries = 1..ATTEMPTS;
            loop {
                let result = work().await;
                let is_contended = result
                    .as_ref()
                    .is_err_and(|error| error.code == ErrorCode::Contended);
                if !is_contended || retries.next().is_none() || Instant::now() > last_start {
                    return result;
                }
            }
        };
        self.within(timeout, attempts).await
    }

    /// An entity's `UPDATE` or `DELETE`. It commits by itself, and so holds no lock across a round
    /// trip.
    pub(in crate::store) async fn execute_in_background(
        &self,
        query: impl QueryTrait,
    ) -> Result<()> {
        self.autocommit(query.build(self.pools.writes.get_database_backend()))
            .await
    }

    pub(in crate::store) async fn run_in_background(&self, statement: Sql) -> Result<()> {
        self.autocommit(statement.statement(&self.pools.writes))
            .await
    }

    async fn autocommit(&self, statement: Statement) -> Result<()> {
        let run = || async { Ok(self.pools.writes.execute_raw(statement.clone()).await?) };
        self.as_a_job(WriteQueue::Jobs, run).await.map(drop)
    }

    /// Those of the rows that nobody has locked just now. A job that writes to many tenants' rows
    /// in one statement leaves out the rest, or it would hold some while it waits for others.
    pub(in crate::store) async fn unlocked<Id>(
        &self,
        table: &'static str,
        ids: &[Id],
    ) -> Result<Vec<Id>>
    where
        Id: Copy + Into<Value> + TryGetableMany,
    {
        let query = sql!(
            "SELECT id FROM {table} FORCE INDEX (PRIMARY) WHERE id IN {ids} FOR UPDATE SKIP LOCKED",
            table = Literal(table),
            ids = list(ids.iter().copied()),
        );
        self.within(Timeout::BRIEF, query.tuples(&self.pools.loads))
            .await
    }

    /// Deletes up to `ROWS_PER_STATEMENT` of the rows that a query finds, and says whether there
    /// may be more.
    pub(in crate::store) async fn remove_some<E: EntityTrait>(
        &self,
        rows: Select<E>,
        id: E::Column,
    ) -> Result<bool> {
        let ids = rows
            .select_only()
            .column(id)
            .limit(ROWS_PER_STATEMENT as u64)
            .into_tuple::<i64>();
        let ids = self
            .within(Timeout::ORDINARY, ids.all(&self.pools.loads))
            .await?;
        let was_full = ids.len() == ROWS_PER_STATEMENT;
        if !ids.is_empty() {
            self.execute_in_background(E::delete_unscoped().filter(id.is_in(padded(ids))))
                .await?;
        }
        Ok(was_full)
    }
}

impl Tx {
    pub async fn begin(pool: &DatabaseConnection) -> Result<Self> {
        // SQLite has no row locks, so a transaction takes the whole write lock before it reads.
        let mode = Some(SqliteTransactionMode::Immediate);
        let db = pool.begin_with_options(TransactionOptions {
            sqlite_transaction_mode: mode,
            ..Default::default()
        });
        Ok(Self {
            db: db.await?,
            dialect: pool.get_database_backend().into(),
            outbox: Outbox::default(),
            actor: None,
            currency: None,
            changes: Vec::new(),
        })
    }

    /// Without this, a price edit would miss a cabinet that is just adding the product.
    pub async fn lock_catalogue(&self, tenant: TenantId) -> Result<()> {
        let row = tenant::Entity::find_for(tenant)
            .lock_exclusive()
            .one(&self.db)
            .await?;
        row.map(drop)
            .ok_or_else(|| Error::not_found("tenant", tenant))
    }

    pub fn changed(&mut self, key: CacheKey, version: Version) {
        self.changes.push(Change {
            key,
            version,
            seq: None,
        });
    }

    /// Adds events to this commit. What they are about must be locked, which is what puts them in
    /// order.
    pub async fn emit(
        &mut self,
        tenant: TenantId,
        events: impl IntoIterator<Item = Draft>,
    ) -> Result<()> {
        for event in events {
            self.outbox.add(tenant, event, self.actor.as_ref())?;
            self.outbox.store_full_rows(&self.db).await?;
        }
        Ok(())
    }

    pub async fn currency(&mut self, tenant: TenantId) -> Result<Currency> {
        if self.currency.is_none() {
            let row = tenant::Entity::find_for(tenant).one(&self.db).await?;
            self.currency = row.map(|row| Currency(row.currency));
        }
        self.currency
            .clone()
            .ok_or_else(|| Error::not_found("tenant", tenant))
    }

    pub async fn commit<T>(self, value: T) -> Result<Committed<T>> {
        self.outbox.store(&self.db).await?;
        let now = Time::now();
        for changes in self.changes.chunks(ROWS_PER_STATEMENT) {
            let rows = Rows::of(changes)
                .text("kind", |change| change.key.kind().name())
                .number("tenant_id", |change| change.key.tenant())
                .text("name", |change| change.key.name())
                .number("version", |change| change.version)
                .number("created_at", |_| now.0);
            rows.insert_into("changes", self.dialect)
                .run(&self.db)
                .await?;
        }
        self.db.commit().await?;
        Ok(Committed {
            value,
            changes: self.changes,
        })
    }

    pub async fn insert<A: ActiveModelTrait>(&self, rows: Vec<A>) -> Result<()> {
        let table = A::Entity::default().table_name();
        for rows in in_statements(&rows, bytes_of_text) {
            Rows::of_models(rows)?
                .insert_into(table, self.dialect)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }

    /// Inserts the rows, replacing those whose primary key exists.
    pub async fn upsert<A: ActiveModelTrait>(&self, rows: Vec<A>) -> Result<()> {
        let columns: Vec<_> = <A::Entity as EntityTrait>::Column::iter().collect();
        self.upsert_columns(rows, &columns).await
    }

    /// Inserts the rows, and sets only these columns of those whose primary key exists.
    pub async fn upsert_columns<A: ActiveModelTrait>(
        &self,
        rows: Vec<A>,
        columns: &[<A::Entity as EntityTrait>::Column],
    ) -> Result<()> {
        let table = A::Entity::default().table_name();
        let columns: Vec<_> = columns.iter().map(IdenStatic::as_str).collect();
        for rows in in_statements(&rows, bytes_of_text) {
            Rows::of_models(rows)?
                .upsert_into(table, &columns, self.dialect)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }
}

fn bytes_of_text<A: ActiveModelTrait>(row: &A) -> usize {
    let length = |column| match row.get(column).into_value() {
        Some(sea_orm::Value::String(Some(text))) => text.len(),
        _ => 0,
    };
    <A::Entity as EntityTrait>::Column::iter().map(length).sum()
}
