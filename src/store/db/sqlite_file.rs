//! SQLite's file: whether it may be created, and who may read it.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use sea_orm::sqlx::sqlite::SqliteConnectOptions;

use crate::config::DatabaseSettings;
use crate::domain::Instant;

pub const WRITABLE: &str =
    "run Stockade as a user who can write to that file and its folder, or set database.url";

/// None unless the database is SQLite.
pub fn path(settings: &DatabaseSettings) -> Option<PathBuf> {
    if !settings.is_sqlite() {
        return None;
    }
    let options: SqliteConnectOptions = settings.url.expose().parse().ok()?;
    std::path::absolute(options.get_filename()).ok()
}

/// Afterwards the file exists. No connection creates it, so a command that is run in the wrong
/// folder leaves nothing.
pub fn prepare(settings: &DatabaseSettings, may_create: bool) -> anyhow::Result<()> {
    let file = path(settings).context("setting database.url: must be sqlite://FILE")?;
    if !file.exists() {
        ensure!(
            may_create,
            "there is no database at {}; run this in the service's folder, or set database.url",
            file.display()
        );
        // Two instances may get here together, so what the other has written must not be cut off.
        let created = std::fs::OpenOptions::new()
            .create(true)
            .append(true)
            .open(&file);
        created.with_context(|| format!("cannot open {}; {WRITABLE}", settings.url))?;
    }
    for suffix in ["", "-wal", "-shm"] {
        let mut name = file.clone().into_os_string();
        name.push(suffix);
        if let Err(error) = keep_to_owner(Path::new(&name))
            && error.kind() != std::io::ErrorKind::NotFound
        {
            tracing::warn!(file = ?name, %error, "other users can read this file, and its mode cannot be changed");
        }
    }
    Ok(())
}

/// Makes other processes wait for an upgrade. SQLite's own lock lasts for only one of its
/// transactions.
pub struct UpgradeLock {
    path: PathBuf,
    _file: File,
}

impl UpgradeLock {
    pub async fn take(settings: &DatabaseSettings, within: Duration) -> anyhow::Result<Self> {
        let mut name = path(settings).unwrap_or_default().into_os_string();
        name.push("-upgrade");
        let file = File::create(&name)
            .with_context(|| format!("cannot upgrade {}; {WRITABLE}", settings.url))?;
        let began = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => break,
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
            ensure!(
                began.elapsed() < within,
                "another instance has been migrating for {within:?}; start again when it is done"
            );
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        Ok(Self {
            path: name.into(),
            _file: file,
        })
    }
}

impl Drop for UpgradeLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}

/// For a file that was copied here, or made by an earlier release. The process's umask sees to new
/// ones.
#[cfg(unix)]
fn keep_to_owner(file: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    let metadata = std::fs::metadata(file)?;
    let mode = metadata.permissions().mode();
    if metadata.is_file() && mode & 0o077 != 0 {
        std::fs::set_permissions(file, PermissionsExt::from_mode(mode & 0o700))?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn keep_to_owner(_: &Path) -> std::io::Result<()> {
    Ok(())
}
