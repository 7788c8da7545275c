//! Copying a SQLite database while it is in use.

use std::path::Path;

use anyhow::{Context, ensure};
use sea_orm::sqlx::sqlite::SqliteConnectOptions;
use sea_orm::sqlx::{self, ConnectOptions, Connection};

use super::sqlite_file;
use crate::config::DatabaseSettings;
use crate::domain::cached::version::Epoch;

/// Takes no lock and looks at no schema, so it works beside any release. `to` appears only once it
/// is whole.
pub async fn back_up(settings: &DatabaseSettings, to: &Path) -> anyhow::Result<()> {
    ensure!(
        settings.is_sqlite(),
        "this is for SQLite; back MySQL up with mysqldump, as the manual says"
    );
    ensure!(
        !to.exists(),
        "{} exists already; name a new file",
        to.display()
    );
    sqlite_file::prepare(settings, false)?;
    let live: SqliteConnectOptions = settings.url.expose().parse()?;
    let live = live.create_if_missing(false).connect().await;
    let mut live = live.with_context(|| {
        format!(
            "cannot open {}; is database.url the service's own?",
            settings.url
        )
    })?;

    let partial =
        std::path::absolute(to)?.with_added_extension(format!("{}.partial", std::process::id()));
    let copied = copy(&mut live, &partial)
        .await
        .and_then(|()| Ok(std::fs::rename(&partial, to)?));
    let _ = std::fs::remove_file(&partial);
    copied.with_context(|| format!("cannot write {}", to.display()))
}

async fn copy(live: &mut sqlx::SqliteConnection, to: &Path) -> anyhow::Result<()> {
    // One snapshot. SQLite's own backup starts again whenever anyone writes.
    sqlx::query("VACUUM INTO ?")
        .bind(to.to_str().context("its name is not UTF-8")?)
        .execute(live)
        .await?;
    // In an epoch of its own, the copy can be restored without a flush.
    let mut copy = SqliteConnectOptions::new().filename(to).connect().await?;
    sqlx::query("UPDATE feed_head SET epoch = ?")
        .bind(Epoch::random().0)
        .execute(&mut copy)
        .await?;
    Ok(copy.close().await?)
}
