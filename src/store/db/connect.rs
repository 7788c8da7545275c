//! Connections, and how long we wait on them.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::sqlx::mysql::MySqlSslMode;
use sea_orm::sqlx::sqlite::{SqliteJournalMode, SqliteSynchronous};
use sea_orm::sqlx::{self, Executor};
use sea_orm::{ConnectOptions, DatabaseConnection, DbErr};

use super::Database;
use super::fault::read_only;
use super::readers::{Readers, StopSwitch};
use super::tx::WriteQueue;
use crate::config::DatabaseSettings;
use crate::domain::{Error, ErrorCode, Instant, Result};
use crate::fairness::FairSemaphore;

/// READ COMMITTED takes no gap locks. A wait for a lock is short, because a whole group may be
/// behind it; the write is tried again. `wait_timeout` frees what a frozen or vanished instance had
/// locked.
const MYSQL_SESSION: [&str; 2] = [
    "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
    "SET SESSION innodb_lock_wait_timeout = 1, wait_timeout = 60",
];
const IDLE_TIMEOUT: Duration = Duration::from_secs(25);
const ACQUIRE_TIMEOUT: Duration = Duration::from_secs(8);
const SQLITE_BUSY_TIMEOUT: Duration = Duration::from_secs(8);
/// How many steps of SQLite's virtual machine pass between two looks at the stop switch.
const SQLITE_STEPS: i32 = 10_000;

/// A pool for each kind of work, so that a flood of one kind leaves connections for the others.
pub struct Pools {
    /// Runs transactions only: one that was cancelled as it began is ended by the next BEGIN.
    pub writes: DatabaseConnection,
    pub write_permits: FairSemaphore<WriteQueue>,
    /// The transactions of background jobs.
    pub background: DatabaseConnection,
    pub readers: Readers,
    pub loads: DatabaseConnection,
    pub feed: DatabaseConnection,
    pub load_connections: usize,
    health: Arc<ConnectionHealth>,
}

/// Reasons not to use a connection again.
#[derive(Default)]
struct ConnectionHealth {
    last_timeout: Mutex<Option<Instant>>,
    /// Connections from before this may lead to a server that is no longer the primary.
    reconnect_at: Mutex<Option<Instant>>,
}

impl Pools {
    pub async fn new(settings: &DatabaseSettings) -> Result<Self, DbErr> {
        let health = Arc::<ConnectionHealth>::default();
        let stoppable = |size, switch| {
            sea_orm::Database::connect(lazy_pool(settings, size, health.clone(), switch))
        };
        let pool = |size| stoppable(size, Arc::default());
        let quarter = settings.max_connections / 4;
        // SQLite has one writer. Queueing for it here is fair; its own busy-wait is not.
        let writers = if settings.is_sqlite() {
            1
        } else {
            settings.max_connections - 2 * quarter - 2
        };
        let writes = pool(writers).await?;
        let mut readers = Vec::new();
        for _ in 0..quarter {
            let switch = Arc::<StopSwitch>::default();
            readers.push((stoppable(1, switch.clone()).await?, switch));
        }
        Ok(Self {
            background: if settings.is_sqlite() {
                writes.clone()
            } else {
                pool(1).await?
            },
            writes,
            write_permits: FairSemaphore::new(writers as usize),
            readers: Readers::new(readers),
            loads: pool(quarter).await?,
            feed: pool(1).await?,
            load_connections: quarter as usize,
            health,
        })
    }

    /// Gives up every connection that is open now.
    pub fn reconnect(&self) {
        *self.health.reconnect_at.lock() = Some(Instant::now());
    }

    pub async fn close(&self) {
        for pool in self.readers.idle_pools().iter().chain([
            &self.feed,
            &self.loads,
            &self.background,
            &self.writes,
        ]) {
            let _ = pool.close_by_ref().await;
        }
    }
}

pub fn options(settings: &DatabaseSettings, size: u32) -> ConnectOptions {
    let mut options = ConnectOptions::new(settings.url.expose());
    options
        .max_connections(size)
        .acquire_timeout(ACQUIRE_TIMEOUT)
        .sqlx_logging(false);
    options.map_sqlx_sqlite_opts(|sqlite| {
        let durable = sqlite
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        durable
            .create_if_missing(false)
            .busy_timeout(SQLITE_BUSY_TIMEOUT)
    });
    if settings.verifies_tls_by_default() {
        // sqlx's own default verifies nothing, and falls back to plain text.
        options.map_sqlx_mysql_opts(|mysql| mysql.ssl_mode(MySqlSslMode::VerifyIdentity));
    }
    options
}

fn lazy_pool(
    settings: &DatabaseSettings,
    size: u32,
    health: Arc<ConnectionHealth>,
    switch: Arc<StopSwitch>,
) -> ConnectOptions {
    let mut options = options(settings, size);
    options.connect_lazy(true).idle_timeout(IDLE_TIMEOUT);
    options
        .test_before_acquire(false)
        .test_before_acquire_if_idle_for(Duration::from_secs(1));
    if settings.is_sqlite() {
        watch_sqlite(&mut options, switch);
    } else {
        watch_mysql(&mut options, health, switch);
    }
    options
}

fn watch_sqlite(options: &mut ConnectOptions, switch: Arc<StopSwitch>) {
    options.map_sqlx_sqlite_pool_opts(move |pool| {
        let switch = switch.clone();
        pool.after_connect(move |connection, _| {
            let switch = switch.clone();
            Box::pin(async move {
                connection
                    .lock_handle()
                    .await?
                    .set_progress_handler(SQLITE_STEPS, move || !switch.is_on.load(Relaxed));
                Ok(())
            })
        })
    });
}

fn watch_mysql(
    options: &mut ConnectOptions,
    health: Arc<ConnectionHealth>,
    switch: Arc<StopSwitch>,
) {
    let before_use = health.clone();
    options.map_sqlx_mysql_before_acquire(move |_, connection| {
        let is_current = before_use
            .reconnect_at
            .lock()
            .is_none_or(|at| connection.age < at.elapsed());
        Box::pin(async move { Ok(is_current) })
    });
    options.map_sqlx_mysql_pool_opts(move |pool| {
        let health = health.clone();
        let switch = switch.clone();
        pool.after_connect(move |connection, _| Box::pin(begin_session(connection, switch.clone())))
            .after_release(move |_, _| {
                // sqlx would wait for ever for the reply to the abandoned statement. An error makes
                // it hang up.
                let is_suspect = health
                    .last_timeout
                    .lock()
                    .is_some_and(|at| at.elapsed() < Duration::from_secs(1));
                Box::pin(async move {
                    if is_suspect {
                        Err(sqlx::Error::PoolTimedOut)
                    } else {
                        Ok(true)
                    }
                })
            })
    });
}

/// An error makes the pool connect again, so it comes to rest only on a primary.
async fn begin_session(
    connection: &mut sqlx::MySqlConnection,
    switch: Arc<StopSwitch>,
) -> sqlx::Result<()> {
    for statement in MYSQL_SESSION {
        connection.execute(statement).await?;
    }
    let who =
        "SELECT CAST(CONNECTION_ID() AS SIGNED), @@global.read_only OR @@global.innodb_read_only";
    let (id, is_read_only): (i64, bool) = sqlx::query_as(who).fetch_one(connection).await?;
    switch.mysql_connection.store(id, Relaxed);
    if is_read_only {
        Err(sqlx::Error::PoolTimedOut)
    } else {
        Ok(())
    }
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

impl Database {
    pub(in crate::store) async fn within<T, E: Into<Error>>(
        &self,
        Timeout(limit): Timeout,
        work: impl Future<Output = Result<T, E>>,
    ) -> Result<T> {
        // Pinned here, so that it keeps its connection until the timeout has been noted.
        let mut work = pin!(work);
        let Ok(result) = tokio::time::timeout(limit, &mut work).await else {
            *self.pools.health.last_timeout.lock() = Some(Instant::now());
            return Err(ErrorCode::Unavailable
                .because(format!("the database did not answer within {limit:?}")));
        };
        result.map_err(Into::into).inspect_err(|error| {
            if *error == read_only() {
                self.pools.reconnect();
            }
        })
    }
}
