//! All SQL. Every query about a tenant's things takes its `TenantId`.
//!
//! A write is one method that owns its transaction and returns the changes it made. Locks are taken
//! in one order: the tenant's row (catalogue writes only), cabinets by id, then keys.

mod access;
mod cached;
mod catalogue;
mod db;
mod events;
mod imports;
mod ledger;
mod projections;
mod reports;
mod upgrade;

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Context;
pub use cached::scan::KeyScan;
pub use db::backup::back_up;
use db::connect::{Pools, Timeout};
use db::dialect::Dialect;
pub use db::schema::OpenOptions;
pub use db::tx::WritePermit;
use db::tx::Writer;
use db::write_health::WriteHealth;
pub use events::leases::LeasedWebhook;
use events::outbox_health::OutboxHealth;
use sea_orm::DatabaseConnection;

use crate::config::DatabaseSettings;
use crate::domain::ledger::movement::Recorder;

/// Cheap to clone. Methods that a service detaches take `self`, so that their futures own all they need.
#[derive(Clone)]
pub struct Store {
    pools: Arc<Pools>,
    dialect: Dialect,
    /// Where lists and reports run. A `Reader` puts its own connection here.
    lists: DatabaseConnection,
    write_health: Arc<WriteHealth>,
    outbox_health: Arc<OutboxHealth>,
    /// How many movements are queued for a commit, so that background work can make way for them.
    waiting_writes: Arc<AtomicI64>,
    actor: Option<Recorder>,
}

impl Store {
    /// Connects, and sets up or checks the schema.
    pub async fn open(settings: &DatabaseSettings, options: OpenOptions) -> anyhow::Result<Self> {
        let lock = db::schema::prepare(settings, options).await?;
        let pools = Arc::new(Pools::new(settings).await?);
        let store = Self {
            dialect: pools.writes.get_database_backend().into(),
            lists: pools.loads.clone(),
            pools,
            write_health: Arc::default(),
            outbox_health: Arc::default(),
            waiting_writes: Arc::default(),
            actor: None,
        };
        store
            .finish_upgrade()
            .await
            .context("cannot finish the upgrade; run this again to go on")?;
        lock.release().await?;
        Ok(store)
    }

    /// The events of its writes name this key.
    pub fn acting_as(&self, actor: Option<Recorder>) -> Self {
        Self {
            actor,
            ..self.clone()
        }
    }

    /// How many loads can run at once without waiting for a connection.
    pub fn load_connections(&self) -> usize {
        self.pools.load_connections
    }

    pub fn note_waiting_writes(&self, more: i64) {
        self.waiting_writes.fetch_add(more, Relaxed);
    }

    pub fn waiting_writes(&self) -> i64 {
        self.waiting_writes.load(Relaxed)
    }

    pub fn is_writable(&self) -> bool {
        self.write_health.is_writable()
    }

    /// Lets SQLite fold its log into the database file. A server that does not answer is not waited for.
    pub async fn close(&self) {
        let _ = tokio::time::timeout(Duration::from_secs(1), self.pools.close()).await;
    }
}
