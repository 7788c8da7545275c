//! The connections for lists and reports. Tenants take turns, and a query that nobody waits for is
//! stopped.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::Mutex;
use sea_orm::{ConnectionTrait, DatabaseConnection};

use super::Database;
use super::connect::Timeout;
use super::dialect::Dialect;
use crate::domain::{Error, ErrorCode, Result, TenantId};
use crate::fairness::{FairSemaphore, NoPermit, Permit};

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// How to stop what one connection is running. Dropping a query does not.
#[derive(Default)]
pub struct StopSwitch {
    /// SQLite looks at this as it works.
    pub is_on: AtomicBool,
    pub mysql_connection: AtomicI64,
}

/// Each is a pool of one connection, so that it is known where a query runs.
pub struct Readers {
    idle: Mutex<Vec<(DatabaseConnection, Arc<StopSwitch>)>>,
    semaphore: FairSemaphore<TenantId>,
}

/// One of them, until it is dropped.
pub struct Reader {
    pub(in crate::store) db: Database,
    pub(in crate::store) connection: DatabaseConnection,
    switch: Arc<StopSwitch>,
    _permit: Permit<TenantId>,
}

impl Readers {
    pub fn new(readers: Vec<(DatabaseConnection, Arc<StopSwitch>)>) -> Self {
        Self {
            semaphore: FairSemaphore::new(readers.len()),
            idle: Mutex::new(readers),
        }
    }

    pub fn idle_pools(&self) -> Vec<DatabaseConnection> {
        self.idle
            .lock()
            .iter()
            .map(|(pool, _)| pool.clone())
            .collect()
    }
}

impl Database {
    pub async fn reader(&self, tenant: TenantId) -> Result<Reader> {
        let readers = &self.pools.readers;
        let permit = readers.semaphore.acquire(tenant, LONGEST_WAIT).await;
        let permit = permit.map_err(|NoPermit| {
            ErrorCode::Unavailable.because("earlier reports are still running; try again")
        })?;
        let (connection, switch) = readers
            .idle
            .lock()
            .pop()
            .ok_or_else(|| Error::internal("a permit without a reader"))?;
        Ok(Reader {
            db: self.clone(),
            connection,
            switch,
            _permit: permit,
        })
    }
}

impl Reader {
    /// For a query that has been dropped. Returns once the connection is free, so the next query
    /// cannot be hit.
    pub async fn stop_query(self) {
        self.switch.is_on.store(true, Relaxed);
        if self.db.dialect == Dialect::MySql {
            let kill = format!("KILL QUERY {}", self.switch.mysql_connection.load(Relaxed));
            // Not through `within`: that the connection is gone already is no fault.
            let _ = tokio::time::timeout(
                Timeout::BRIEF.0,
                self.db.pools.loads.execute_unprepared(&kill),
            )
            .await;
        }
        let _ = self.db.within(Timeout::BRIEF, self.connection.ping()).await;
        self.switch.is_on.store(false, Relaxed);
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let mut idle = self.db.pools.readers.idle.lock();
        idle.push((self.connection.clone(), self.switch.clone()));
    }
}
