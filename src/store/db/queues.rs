//! Writes wait for each other here, before they take a connection.
//!
//! Waiting in the database would hold a connection each, and one locked cabinet would stall every tenant.

use std::hash::Hash;
use std::sync::{Arc, Weak};

use ahash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::domain::{Ident, TenantId};

/// Connections that one tenant cannot take, however many of its cabinets are locked.
const LEFT_FOR_OTHERS: usize = 2;

/// The first row that a write locks.
#[derive(Clone, Copy)]
pub enum Locks<'a> {
    Catalogue(TenantId),
    Cabinet(TenantId, &'a Ident),
    /// A key or a tenant. These writes are rare and may be urgent, so they skip the queues.
    Other,
}

pub struct Queues {
    rows: Keyed<(TenantId, Option<Ident>)>,
    tenants: Keyed<TenantId>,
}

impl Queues {
    pub fn new(connections: usize) -> Self {
        Self { rows: Keyed::new(1), tenants: Keyed::new(connections.saturating_sub(LEFT_FOR_OTHERS).max(1)) }
    }

    /// The turn lasts until the result is dropped.
    pub async fn await_turn(&self, locks: Locks<'_>) -> Option<[OwnedSemaphorePermit; 2]> {
        let (tenant, cabinet) = match locks {
            Locks::Catalogue(tenant) => (tenant, None),
            Locks::Cabinet(tenant, code) => (tenant, Some(code.clone())),
            Locks::Other => return None,
        };
        let row = self.rows.queue((tenant, cabinet)).acquire_owned().await.ok()?;
        Some([row, self.tenants.queue(tenant).acquire_owned().await.ok()?])
    }
}

/// A semaphore for each key that is in use.
struct Keyed<K> {
    permits: usize,
    queues: Mutex<HashMap<K, Weak<Semaphore>>>,
}

impl<K: Eq + Hash> Keyed<K> {
    fn new(permits: usize) -> Self {
        Self { permits, queues: Mutex::default() }
    }

    fn queue(&self, key: K) -> Arc<Semaphore> {
        let mut queues = self.queues.lock();
        if let Some(queue) = queues.get(&key).and_then(Weak::upgrade) {
            return queue;
        }
        // Sweeping only when the map would grow keeps the cost constant per write.
        if queues.len() == queues.capacity() {
            queues.retain(|_, queue| queue.strong_count() > 0);
        }
        let queue = Arc::new(Semaphore::new(self.permits));
        queues.insert(key, Arc::downgrade(&queue));
        queue
    }
}
