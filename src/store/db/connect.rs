//! Connections, and how long we wait on them.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous};
use sea_orm::sqlx::{self, Executor};
use sea_orm::{ConnectOptions, Database, DatabaseConnection, DbErr};

use crate::config::DatabaseSettings;
use crate::domain::{Code, Error, Moment, Result};
use crate::store::Store;
use crate::store::db::tx::Writer;
use crate::turns::Turns;

/// READ COMMITTED takes no gap locks. A wait for a lock is short, because a whole group may be behind it; the
/// write is tried again. `wait_timeout` frees what a frozen or vanished instance had locked.
const MYSQL_SESSION: [&str; 2] = [
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    "SET SESSION innodb_lock_wait_timeout = 1, wait_timeout = 60",
];
const IDLE_TIMEOUT: Duration = Duration::from_secs(25);
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(8);
const SQLITE_BUSY_TIMEOUT: Duration = Duration::from_secs(8);

/// A pool for each kind of work, so that none can starve another.
pub struct Pools {
    /// Runs transactions only: one that was cancelled as it began is ended by the next BEGIN.
    pub writes: DatabaseConnection,
    pub write_turns: Turns<Writer>,
    /// The transactions of background jobs.
    pub background: DatabaseConnection,
    pub lists: DatabaseConnection,
    pub loads: DatabaseConnection,
    pub feed: DatabaseConnection,
    pub load_connections: usize,
    last_timeout: LastTimeout,
}

type LastTimeout = Arc<Mutex<Option<Moment>>>;

impl Pools {
    pub async fn new(settings: &DatabaseSettings) -> Result<Self, DbErr> {
        let last_timeout = LastTimeout::default();
        let pool = |size| Database::connect(lazy_pool(settings, size, last_timeout.clone()));
        let loads = settings.max_connections / 4;
        let lists = settings.max_connections / 5;
        let writers = settings.max_connections - loads - lists - 2;
        let (writes, background) = if settings.is_sqlite() {
            // SQLite has one writer. Queueing for it here is fair; its own busy-wait is not.
            let writer = pool(1).await?;
            (writer.clone(), writer)
        } else {
            (pool(writers).await?, pool(1).await?)
        };
        Ok(Self {
            writes,
            write_turns: Turns::new(if settings.is_sqlite() { 1 } else { writers as usize }),
            background,
            lists: pool(lists).await?,
            loads: pool(loads).await?,
            feed: pool(1).await?,
            load_connections: loads as usize,
            last_timeout,
        })
    }

    pub async fn close(&self) {
        for pool in [&self.feed, &self.loads, &self.lists, &self.background, &self.writes] {
            let _ = pool.close_by_ref().await;
        }
    }
}

pub fn options(settings: &DatabaseSettings, size: u32) -> ConnectOptions {
    let mut options = ConnectOptions::new(settings.url.expose());
    options.max_connections(size).acquire_timeout(ACQUIRE_TIMEOUT).sqlx_logging(false);
    options.map_sqlx_sqlite_opts(|sqlite| {
        let durable = sqlite.journal_mode(SqliteJournalMode::Wal).synchronous(SqliteSynchronous::Full);
        durable.create_if_missing(true).busy_timeout(SQLITE_BUSY_TIMEOUT)
    });
    options
}

fn lazy_pool(settings: &DatabaseSettings, size: u32, last_timeout: LastTimeout) -> ConnectOptions {
    let mut options = options(settings, size);
    options.connect_lazy(true).idle_timeout(IDLE_TIMEOUT);
    options.test_before_acquire(false).test_before_acquire_if_idle_for(Duration::from_secs(1));
    options.map_sqlx_mysql_pool_opts(move |pool| {
        let last_timeout = last_timeout.clone();
        pool.after_connect(|connection, _| {
            Box::pin(async move {
                for statement in MYSQL_SESSION {
                    connection.execute(statement).await?;
                }
                Ok(())
            })
        })
        .after_release(move |_, _| {
            // sqlx would wait for ever for the reply to the abandoned statement. An error makes it hang up.
            let is_suspect = last_timeout.lock().is_some_and(|at| at.elapsed() < Duration::from_secs(1));
            Box::pin(async move { if is_suspect { Err(sqlx::Error::PoolTimedOut) } else { Ok(true) } })
        })
    });
    options
}

/// How long a piece of work may take. MySQL has no timeout that helps when it is frozen.
#[derive(Clone, Copy)]
pub struct Timeout(pub Duration);

impl Timeout {
    pub const BRIEF: Self = Self(Duration::from_secs(3));
    pub const ORDINARY: Self = Self(Duration::from_secs(10));
    pub const REPORT: Self = Self(Duration::from_secs(60));
    /// For writes to a whole fleet: a price change, an import.
    pub const BULK: Self = Self(Duration::from_secs(300));
}

impl Store {
    pub(in crate::store) async fn within<T, E: Into<Error>>(
        &self,
        Timeout(limit): Timeout,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        // Pinned here, so that it keeps its connection until the timeout has been noted.
        let mut work = pin!(work);
        let Ok(result) = tokio::time::timeout(limit, &mut work).await else {
            *self.pools.last_timeout.lock() = Some(Moment::now());
            return Err(Code::Unavailable.because(format!("the database did not answer within {limit:?}")));
        };
        result.map_err(Into::into)
    }
}
