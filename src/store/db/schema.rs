//! The first contact with the database: is it there, and is its schema ours?

use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use migration::{Migrator, MigratorTrait};
use sea_orm::{ConnectionTrait, Database, DatabaseConnection, DbErr, SqlxError};

use crate::config::DatabaseSettings;
use crate::store::db::connect::options;
use crate::store::db::dialect::Dialect;
use crate::store::db::fault::{driver_error, mysql_number};
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;

const LOCK_WAIT_SECS: i64 = 600;
const SQLITE_OPEN_RETRIES: usize = 20;

/// Whether a schema from an older release may be altered. An empty database is always set up.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Upgrade {
    Allowed,
    Refused,
}

/// The migrator takes no lock of its own, and instances start together.
pub async fn prepare(settings: &DatabaseSettings, upgrade: Upgrade) -> anyhow::Result<()> {
    let db = connect(settings).await.map_err(|error| explain(settings, &error))?;
    if settings.is_sqlite() {
        let tx = Tx::begin(&db).await.with_context(|| format!("cannot write to {}; {WRITABLE}", settings.url))?;
        if is_behind(&tx.db, upgrade).await? {
            Migrator::up(&tx.db, None).await.context("cannot migrate the database")?;
        }
        // SQLite opens a read-only file without a word.
        sql!("UPDATE feed_head SET id = id").run(&tx.db).await.map_err(|error| explain(settings, &error))?;
        tx.db.commit().await.map_err(|error| explain(settings, &error))?;
    } else {
        if sql!(format!("SELECT {}", Dialect::MySql.is_read_only())).first::<bool>(&db).await? == Some(true) {
            bail!("{} is read-only; database.url must name the primary", settings.url);
        }
        let lock = sql!("SELECT GET_LOCK(LEFT(CONCAT('stockade:', DATABASE()), 64), ?)", LOCK_WAIT_SECS);
        if lock.first::<Option<i64>>(&db).await? != Some(Some(1)) {
            bail!("another instance has been migrating for {LOCK_WAIT_SECS} s; start again when it is done");
        }
        if is_behind(&db, upgrade).await? {
            Migrator::up(&db, None).await.context("cannot migrate the database")?;
        }
    }
    // Closing the connection also frees MySQL's lock.
    Ok(db.close().await?)
}

async fn connect(settings: &DatabaseSettings) -> Result<DatabaseConnection, DbErr> {
    let mut retries = 0..if settings.is_sqlite() { SQLITE_OPEN_RETRIES } else { 0 };
    loop {
        match Database::connect(options(settings, 1)).await {
            // When two processes switch a new file to WAL at once, SQLite refuses one without waiting.
            Err(error) if error.to_string().contains("locked") && retries.next().is_some() => {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
            result => return result,
        }
    }
}

async fn is_behind(db: &impl ConnectionTrait, upgrade: Upgrade) -> anyhow::Result<bool> {
    let applied = Migrator::get_migration_models(db).await.context("cannot read or set up the database's schema")?;
    let known = Migrator::migrations();
    if let Some(newer) = applied.iter().find(|applied| known.iter().all(|known| known.name() != applied.version)) {
        bail!("the database is from a newer Stockade (it has migration {}); install that release", newer.version);
    }
    let is_behind = applied.len() < known.len();
    if is_behind && !applied.is_empty() && upgrade == Upgrade::Refused {
        bail!("the database is from an older Stockade; back it up, then run `stockade migrate`");
    }
    Ok(is_behind)
}

const WRITABLE: &str = "run Stockade as a user who can write to that file and its folder, or set database.url";

fn explain(settings: &DatabaseSettings, error: &DbErr) -> anyhow::Error {
    let driver = driver_error(error);
    let cause = match driver {
        None | Some(SqlxError::PoolTimedOut) => "no server answered".into(),
        Some(driver) => driver.as_database_error().map_or_else(|| driver.to_string(), |said| said.message().into()),
    };
    let remedy = match driver.and_then(mysql_number) {
        _ if cause.contains("not a database") => "restore it from a backup, or set database.url to another file",
        _ if settings.is_sqlite() => WRITABLE,
        Some(1044 | 1045 | 1698) => "check the user, password and database in database.url",
        Some(1049) => "create that database first; Stockade makes the tables",
        _ => "check that the server is running, and the host and port in database.url",
    };
    anyhow!("cannot open {}: {cause}; {remedy}", settings.url)
}
