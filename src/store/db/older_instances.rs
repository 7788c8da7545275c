//! Whether an instance still runs on the schema that is about to be changed.

use std::time::Duration;

use sea_orm::DatabaseConnection;

use super::dialect::Dialect;
use super::sql::sql;
use super::tx::Tx;
use crate::domain::{ErrorCode, Instant, Result};

/// Every release notes a heartbeat each second, so one that has missed this many has stopped.
const SILENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// A stopped instance leaves its last heartbeat behind, so a recent one is watched until it moves
/// on or is old. The caller must hold no lock that would keep a heartbeat from being written.
pub async fn is_any_alive(db: &DatabaseConnection) -> Result<bool> {
    let dialect = Dialect::from(db.get_database_backend());
    // SQLite has one writer, so an instance that is in a long import writes no heartbeat until that
    // is over.
    let mut was_held_up = false;
    if dialect == Dialect::Sqlite {
        let asked_at = Instant::now();
        match Tx::begin(db).await {
            Ok(tx) => tx.db.rollback().await?,
            Err(error) if error.code == ErrorCode::Contended => return Ok(true),
            Err(error) => return Err(error),
        }
        was_held_up = asked_at.elapsed() > LOOK_EVERY;
    }

    let heartbeats = sql!(
        "SELECT CAST(COALESCE(SUM(seen_at_secs), 0) AS SIGNED),
            COUNT(CASE WHEN seen_at_secs >= UNIX_TIMESTAMP() - {secs} THEN 1 END)
         FROM instances",
        secs = SILENCE.as_secs() as i64,
    );
    let (first_total, recent) = heartbeats
        .clone()
        .first::<(i64, i64)>(db)
        .await?
        .unwrap_or_default();
    if recent == 0 && !was_held_up {
        return Ok(false);
    }
    tracing::info!("making sure that every instance has stopped, which takes up to {SILENCE:?}");
    let began = Instant::now();
    while began.elapsed() < SILENCE {
        tokio::time::sleep(LOOK_EVERY).await;
        let (total, recent) = heartbeats
            .clone()
            .first::<(i64, i64)>(db)
            .await?
            .unwrap_or_default();
        if total != first_total {
            return Ok(true);
        }
        if recent == 0 && !was_held_up {
            break;
        }
    }
    Ok(false)
}
