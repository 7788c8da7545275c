//! Where the logs end that someone here is waiting on. One query watches them all, however many
//! wait.

use std::sync::Arc;

use ahash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::domain::events::log::EventHead;
use crate::domain::{Result, TenantId};
use crate::store::Jobs;

/// None until it has been read.
type KnownHead = Option<Arc<EventHead>>;

#[derive(Clone, Default)]
pub struct Heads(Arc<Mutex<HashMap<TenantId, watch::Sender<KnownHead>>>>);

pub struct WatchedHead(watch::Receiver<KnownHead>);

impl Heads {
    pub fn watch(&self, tenant: TenantId) -> WatchedHead {
        let mut head = self.0.lock().entry(tenant).or_default().subscribe();
        head.mark_changed();
        WatchedHead(head)
    }

    pub async fn refresh(&self, jobs: &Jobs) -> Result<()> {
        let known: Vec<(TenantId, String)> = {
            let mut heads = self.0.lock();
            heads.retain(|_, head| !head.is_closed());
            let last_id =
                |head: &watch::Sender<KnownHead>| Some(head.borrow().as_ref()?.last.id.clone());
            heads
                .iter()
                .map(|(tenant, head)| (*tenant, last_id(head).unwrap_or_default()))
                .collect()
        };
        if known.is_empty() {
            return Ok(());
        }
        let mut moved = HashMap::from_iter(jobs.moved_heads(&known).await?);
        let heads = self.0.lock();
        for (tenant, head) in known
            .iter()
            .filter_map(|(tenant, _)| Some((tenant, heads.get(tenant)?)))
        {
            let is_unread = head.borrow().is_none();
            if let Some(new) = moved
                .remove(tenant)
                .or_else(|| is_unread.then(EventHead::default))
            {
                head.send_replace(Some(Arc::new(new)));
            }
        }
        Ok(())
    }
}

impl WatchedHead {
    /// At first the head as it is, and after that each time that it has moved. It may be a moment
    /// behind.
    pub async fn next(&mut self) -> Arc<EventHead> {
        while self.0.changed().await.is_ok() {
            if let Some(head) = self.0.borrow_and_update().clone() {
                return head;
            }
        }
        std::future::pending().await
    }
}
