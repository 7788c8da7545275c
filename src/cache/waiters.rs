//! Long polls, parked until their key changes. Each holds a connection, which is what bounds them.

use ahash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::domain::cached::key::CacheKey;

#[derive(Default)]
pub struct Waiters {
    by_key: Mutex<HashMap<CacheKey, watch::Sender<()>>>,
}

/// Remembers a change from the moment it is made, so subscribe first and read second.
pub struct Waiter<'a> {
    waiters: &'a Waiters,
    key: CacheKey,
    changes: Option<watch::Receiver<()>>,
}

impl Waiters {
    pub fn subscribe(&self, key: &CacheKey) -> Waiter<'_> {
        let changes = self
            .by_key
            .lock()
            .entry(key.clone())
            .or_default()
            .subscribe();
        Waiter {
            waiters: self,
            key: key.clone(),
            changes: Some(changes),
        }
    }

    pub fn has_any(&self, key: &CacheKey) -> bool {
        self.by_key.lock().contains_key(key)
    }

    pub fn wake(&self, keys: Vec<&CacheKey>) {
        let by_key = self.by_key.lock();
        keys.into_iter()
            .filter_map(|key| by_key.get(key))
            .for_each(|changes| changes.send_replace(()));
    }

    pub fn wake_all(&self) {
        self.by_key
            .lock()
            .values()
            .for_each(|changes| changes.send_replace(()));
    }

    pub fn count(&self) -> usize {
        self.by_key
            .lock()
            .values()
            .map(watch::Sender::receiver_count)
            .sum()
    }
}

impl Waiter<'_> {
    pub async fn changed(&mut self) {
        if let Some(changes) = &mut self.changes {
            let _ = changes.changed().await;
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        // Leave under the lock, or two who leave together would each think that the other remains.
        let mut by_key = self.waiters.by_key.lock();
        self.changes = None;
        if by_key.get(&self.key).is_some_and(watch::Sender::is_closed) {
            by_key.remove(&self.key);
        }
    }
}
