//! Refusing servers that speak MySQL's language, but on which two writers could both hold one
//! cabinet, and so lose an update.

use anyhow::{bail, ensure};
use entity::{Unscoped, silence_watch};
use sea_orm::sea_query::{LockBehavior, LockType};
use sea_orm::{ConnectionTrait, DatabaseConnection, QuerySelect, TransactionTrait};

use super::connect::options;
use super::sql::sql;
use crate::config::DatabaseSettings;

/// Settings under which a server is unfit, each with the value and the reason.
const UNFIT: [(&str, &str, &str); 2] = [
    (
        "wsrep_on",
        "ON",
        "is a node of a Galera cluster, where a lock on one node does not hold on the others; use \
         one primary with replicas",
    ),
    (
        "group_replication_single_primary_mode",
        "OFF",
        "runs Group Replication with several primaries, where a lock on one does not hold on the \
         others; use single-primary mode",
    ),
];

/// No test on one node can show what the others do, so these go by the server's own settings.
pub async fn check_settings(
    db: &DatabaseConnection,
    settings: &DatabaseSettings,
) -> anyhow::Result<()> {
    let is_read_only = sql!("SELECT @@global.read_only OR @@global.innodb_read_only");
    if is_read_only.first::<bool>(db).await? == Some(true) {
        bail!(
            "{} is read-only; database.url must name the primary",
            settings.url
        );
    }
    let variables = sql!(
        "SHOW VARIABLES WHERE Variable_name IN
            ('log_bin', 'binlog_format', 'wsrep_on', 'group_replication_single_primary_mode')"
    );
    let variables = variables.tuples::<(String, String)>(db).await?;
    let is_set = |name: &str, value: &str| variables.contains(&(name.into(), value.into()));
    ensure!(
        !(is_set("log_bin", "ON") && is_set("binlog_format", "STATEMENT")),
        "{} has binlog_format=STATEMENT, which cannot log READ COMMITTED writes; set it to ROW or \
         MIXED",
        settings.url
    );
    for (name, value, reason) in UNFIT {
        ensure!(!is_set(name, value), "{} {reason}", settings.url);
    }
    Ok(())
}

/// Two connections ask for one row with `SKIP LOCKED`, and only one may get it.
pub async fn check_locks(
    db: &DatabaseConnection,
    settings: &DatabaseSettings,
) -> anyhow::Result<()> {
    let other = sea_orm::Database::connect(options(settings, 1)).await?;
    // Should this process be paused here, the server ends the session and frees the row.
    other
        .execute_unprepared("SET SESSION wait_timeout = 7")
        .await?;
    // Instances that find this row locked just look again later.
    let take_the_row = || {
        silence_watch::Entity::find_unscoped()
            .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked)
    };
    let first = other.begin().await?;
    let both_got_it =
        take_the_row().one(&first).await?.is_some() && take_the_row().one(db).await?.is_some();
    first.rollback().await?;
    other.close().await?;
    if both_got_it {
        let version = sql!("SELECT VERSION()").first::<String>(db).await?;
        bail!(
            "{} (version {}) takes no lock for FOR UPDATE SKIP LOCKED, as is known of TiDB, so \
             sales would be lost; use MySQL or MariaDB",
            settings.url,
            version.unwrap_or_default()
        );
    }
    Ok(())
}
