//! Transactions, which commit together with their events and their rows in the change feed.

use std::time::Duration;

use entity::{Owned, Unscoped, tenant};
use sea_orm::{
    ActiveModelTrait, ColumnTrait, ConnectionTrait, DatabaseConnection, DatabaseTransaction,
    EntityName, EntityTrait, IdenStatic, Iterable, QueryFilter, QuerySelect, QueryTrait, Select,
    SqliteTransactionMode, Statement, TransactionOptions, TransactionTrait,
};

use super::Database;
use super::connect::Timeout;
use super::sql::{ROWS_PER_STATEMENT, Sql, in_statements, padded};
use crate::domain::cached::feed::{Change, Committed};
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::version::Version;
use crate::domain::currency::Currency;
use crate::domain::events::event::Draft;
use crate::domain::ledger::movement::Recorder;
use crate::domain::{Error, ErrorCode, Instant, Result, TenantId, Time};
use crate::fairness::{NoPermit, Permit};
use crate::store::db::dialect::Dialect;
use crate::store::db::outbox::Outbox;
use crate::store::db::rows::Rows;

const ATTEMPTS: usize = 8;
/// MySQL looks at its one-second lock timeout once a second, so an attempt that is to fail by it
/// needs this long.
const ONE_LOCK_WAIT: Duration = Duration::from_secs(3);

/// The queues that take turns at the connections that write.
///
/// Writes wait for each other here. Waiting in the database would hold a connection each, and stall
/// every tenant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WriteQueue {
    /// Groups of movements. They wait for no cabinet, so several run at once.
    Ledger(TenantId),
    /// Writes that begin by locking the tenant's row.
    Catalogue(TenantId),
    /// Edits of a cabinet's own fields, and rebuilds of its figures.
    Cabinets(TenantId),
    Webhooks(TenantId),
    /// Revoking keys and suspending tenants. These are rare and may be urgent, so they wait behind
    /// none of the above.
    Access,
    /// Background jobs on SQLite, where they have no connection of their own.
    Jobs,
}

pub type WritePermit = Permit<WriteQueue>;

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
    /// SQLite has one writer, so there a sale may be behind another tenant's import, and should
    /// outlast it.
    pub fn longest_write_wait(&self) -> Duration {
        if self.dialect == Dialect::Sqlite {
            Duration::from_secs(60)
        } else {
            Duration::from_secs(10)
        }
    }

    pub async fn write_permit(&self, queue: WriteQueue) -> Result<WritePermit> {
        let semaphore = &self.pools.write_permits;
        let permit = match queue {
            WriteQueue::Ledger(_) | WriteQueue::Access | WriteQueue::Jobs => {
                semaphore.acquire(queue, self.longest_write_wait()).await
            }
            WriteQueue::Catalogue(_) | WriteQueue::Cabinets(_) | WriteQueue::Webhooks(_) => {
                semaphore
                    .acquire_alone(queue, self.longest_write_wait())
                    .await
            }
        };
        permit.map_err(|NoPermit| {
            ErrorCode::Contended.because("earlier writes are still under way; try again")
        })
    }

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
        let _permit = self.write_permit(queue).await?;
        let result = self.attempt(&self.pools.writes, timeout, work).await;
        self.write_health.note_request(&result);
        result
    }

    /// A background job's transaction.
    pub(in crate::store) async fn background_tx<T, F>(&self, work: impl Fn(Tx) -> F) -> Result<T>
    where
        F: Future<Output = Result<Committed<T>>>,
    {
        let _permit = match self.dialect {
            Dialect::Sqlite => Some(self.write_permit(WriteQueue::Jobs).await?),
            Dialect::MySql => None,
        };
        let result = self
            .attempt(&self.pools.background, Timeout::ORDINARY, work)
            .await;
        self.write_health.note_job(&result);
        Ok(result?.value)
    }

    /// Tries again after a deadlock, or a wait for a lock that timed out.
    async fn attempt<T, F>(
        &self,
        pool: &DatabaseConnection,
        timeout: Timeout,
        work: impl Fn(Tx) -> F,
    ) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let last_start = Instant::now() + timeout.0 - ONE_LOCK_WAIT;
        let attempts = async {
            let mut retries = 1..ATTEMPTS;
            loop {
                let result = work(Tx::begin(pool).await?).await;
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

    /// An entity's `UPDATE` or `DELETE`, in a transaction of its own.
    pub(in crate::store) async fn execute_in_background(
        &self,
        query: impl QueryTrait,
    ) -> Result<()> {
        self.commit_statement(query.build(self.pools.background.get_database_backend()))
            .await
    }

    pub(in crate::store) async fn run_in_background(&self, statement: Sql) -> Result<()> {
        self.commit_statement(statement.statement(&self.pools.background))
            .await
    }

    async fn commit_statement(&self, statement: Statement) -> Result<()> {
        let statement = &statement;
        self.background_tx(|tx| async move {
            tx.db.execute_raw(statement.clone()).await?;
            tx.commit(()).await
        })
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
