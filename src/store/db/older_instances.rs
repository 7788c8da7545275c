//! Whether an instance still runs on the schema that is about to be changed.

use std::time::Duration;

use sea_orm::{ConnectionTrait, DbErr};

use super::dialect::Dialect;
use super::sql::{sql, sum};
use crate::domain::Instant;

/// Every release notes a heartbeat each second, so one that has missed this many has stopped.
const SILENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);

/// A stopped instance leaves its last heartbeat behind, so a recent one is watched until it moves on or is old.
/// The caller must hold no lock that would keep a heartbeat from being written.
pub async fn is_any_alive(db: &impl ConnectionTrait) -> Result<bool, DbErr> {
    let now = Dialect::from(db.get_database_backend()).unix_secs();
    let heartbeats = format!(
        "SELECT {}, {} FROM instances",
        sum("seen_at_secs"),
        sum(&format!("CASE WHEN seen_at_secs >= {now} - ? THEN 1 END")),
    );
    let heartbeats = sql!(heartbeats, SILENCE.as_secs() as i64);
    let (first_total, recent) = heartbeats
        .clone()
        .first::<(i64, i64)>(db)
        .await?
        .unwrap_or_default();
    if recent == 0 {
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
        if recent == 0 {
            break;
        }
    }
    Ok(false)
}
