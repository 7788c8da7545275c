//! Transactions, which commit together with their rows in the change feed.

use std::time::Duration;

use entity::{change, tenant};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::sea_query::OnConflict;
use sea_orm::{
    ActiveModelTrait, ConnectionTrait, DatabaseConnection, DatabaseTransaction, EntityTrait, Iterable,
    PrimaryKeyToColumn, QuerySelect, QueryTrait, SqliteTransactionMode, TransactionOptions, TransactionTrait,
};

use crate::domain::cached::feed::{Change, Written};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::Version;
use crate::domain::{Code, Error, Result, TenantId, Time};
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, sql};
use crate::store::{Locks, Store, Timeout};

const DEADLOCK_RETRIES: usize = 3;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Rolls back if it is dropped.
pub struct Tx {
    pub db: DatabaseTransaction,
    changes: Vec<Change>,
}

impl Store {
    /// Runs `work`, which ends with `tx.commit`, again if the database picks it to break a deadlock.
    pub(in crate::store) async fn write<T, F>(
        &self,
        locks: Locks<'_>,
        timeout: Timeout,
        work: impl Fn(Tx) -> F,
    ) -> Result<Written<T>>
    where
        F: Future<Output = Result<Written<T>>>,
    {
        let turn = tokio::time::timeout(LONGEST_WAIT, self.pools.queues.await_turn(locks)).await;
        let _turn = turn.map_err(|_| Code::Contended.because("earlier writes are still under way; try again"))?;
        let attempts = async {
            let mut retries = 0..DEADLOCK_RETRIES;
            loop {
                match work(Tx::begin(&self.pools.writes).await?).await {
                    Err(error) if error.code == Code::Contended && retries.next().is_some() => {}
                    result => return result,
                }
            }
        };
        self.within(timeout, attempts).await
    }

    /// A background job's transaction. It is not retried, because the job comes round again.
    pub(in crate::store) async fn background_tx<T, F>(&self, work: impl FnOnce(Tx) -> F) -> Result<T>
    where
        F: Future<Output = Result<Written<T>>>,
    {
        let attempt = async { work(Tx::begin(&self.pools.background).await?).await };
        Ok(self.within(Timeout::ORDINARY, attempt).await?.value)
    }

    pub(in crate::store) async fn run_in_background(&self, statement: Sql) -> Result<()> {
        self.background_tx(|tx| async move {
            statement.run(&tx.db).await?;
            tx.commit(()).await
        })
        .await
    }

    /// Deletes the rows whose ids a query of up to `ROWS_PER_STATEMENT` selects, and says if it was full.
    pub(in crate::store) async fn remove_rows(&self, table: &str, ids: Sql) -> Result<bool> {
        let ids = self.within(Timeout::ORDINARY, ids.tuples::<i64>(&self.pools.loads)).await?;
        let was_full = ids.len() == ROWS_PER_STATEMENT;
        if !ids.is_empty() {
            self.run_in_background(sql!(format!("DELETE FROM {table} WHERE id IN")).list(ids)).await?;
        }
        Ok(was_full)
    }
}

impl Tx {
    pub async fn begin(pool: &DatabaseConnection) -> Result<Self> {
        // SQLite has no row locks, so a transaction takes the whole write lock before it reads.
        let mode = Some(SqliteTransactionMode::Immediate);
        let db = pool.begin_with_options(TransactionOptions { sqlite_transaction_mode: mode, ..Default::default() });
        Ok(Self { db: db.await?, changes: Vec::new() })
    }

    /// Without this, a price edit would miss a cabinet that is just adding the product.
    pub async fn lock_catalogue(&self, tenant: TenantId) -> Result<()> {
        let row = tenant::Entity::find_by_id(tenant.0).lock_exclusive().one(&self.db).await?;
        row.map(drop).ok_or_else(|| Error::not_found("tenant", tenant.0))
    }

    pub fn changed(&mut self, key: CacheKey, version: Version) {
        self.changes.push(Change { key, version, seq: None });
    }

    pub async fn commit<T>(self, value: T) -> Result<Written<T>> {
        let now = Time::now();
        self.insert(self.changes.iter().map(|change| feed_row(change, now)).collect()).await?;
        self.db.commit().await?;
        Ok(Written { value, changes: self.changes })
    }

    pub async fn insert<A: ActiveModelTrait>(&self, rows: Vec<A>) -> Result<()> {
        self.insert_in_parts(rows, None).await
    }

    /// Inserts the rows, replacing those whose primary key exists.
    pub async fn upsert<A: ActiveModelTrait>(&self, rows: Vec<A>) -> Result<()> {
        let key = <A::Entity as EntityTrait>::PrimaryKey::iter().map(PrimaryKeyToColumn::into_column);
        let replace = OnConflict::columns(key).update_columns(<A::Entity as EntityTrait>::Column::iter()).to_owned();
        self.insert_in_parts(rows, Some(replace)).await
    }

    async fn insert_in_parts<A: ActiveModelTrait>(&self, rows: Vec<A>, on_conflict: Option<OnConflict>) -> Result<()> {
        let mut rows = rows.into_iter();
        while rows.len() > 0 {
            let mut insert = A::Entity::insert_many(rows.by_ref().take(ROWS_PER_STATEMENT));
            if let Some(on_conflict) = &on_conflict {
                insert = insert.on_conflict(on_conflict.clone());
            }
            self.db.execute(&insert.into_query()).await?;
        }
        Ok(())
    }
}

fn feed_row(change: &Change, now: Time) -> change::ActiveModel {
    change::ActiveModel {
        id: NotSet,
        seq: NotSet,
        kind: Set(change.key.kind().name().into()),
        tenant_id: Set(change.key.tenant().0),
        name: Set(change.key.name()),
        version: Set(change.version),
        created_at: Set(now.0),
    }
}
