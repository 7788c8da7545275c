//! Takes on the webhooks that no live instance holds, runs a worker for each, and stores how far
//! they have come.

use std::sync::Arc;
use std::time::Duration;

use ahash::HashMap;
use tokio::sync::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::repeat;
use crate::domain::WebhookId;
use crate::domain::events::progress::Progress;
use crate::domain::{Instant, Result};
use crate::events::{WebhookWorker, WorkerContext};
use crate::store::LeasedWebhook;

const INTERVAL: Duration = Duration::from_millis(250);
/// For a cursor that has only passed over events, so that pruning never overtakes it.
const LAZY_INTERVAL: Duration = Duration::from_secs(600);

pub struct Dispatcher {
    deliveries: Arc<WorkerContext>,
    /// None once it has handed its webhooks back.
    running: Mutex<Option<HashMap<WebhookId, Running>>>,
}

struct Running {
    worker: Arc<WebhookWorker>,
    task: AbortOnDropHandle<()>,
    saved: Progress,
    save_by: Instant,
}

impl Running {
    fn stop(&mut self) {
        self.task.abort();
        self.save_by = Instant::now();
    }
}

impl Dispatcher {
    pub fn new(deliveries: WorkerContext) -> Arc<Self> {
        Arc::new(Self {
            deliveries: Arc::new(deliveries),
            running: Mutex::new(Some(HashMap::default())),
        })
    }

    pub async fn run(self: Arc<Self>) {
        repeat("webhooks", INTERVAL, || self.dispatch()).await;
    }

    /// So that another instance goes on at once, and repeats only what was in flight.
    pub async fn hand_back(&self) -> Result<()> {
        let Some(mut running) = self
            .running
            .lock()
            .await
            .take()
            .filter(|workers| !workers.is_empty())
        else {
            return Ok(());
        };
        running.values_mut().for_each(Running::stop);
        self.save(&mut running).await?;
        self.deliveries
            .store
            .jobs
            .release_webhooks(&self.deliveries.holder)
            .await
    }

    async fn dispatch(&self) -> Result<()> {
        let WorkerContext {
            store,
            holder,
            metrics,
            ..
        } = &*self.deliveries;
        let mut running = self.running.lock().await;
        let Some(running) = running.as_mut() else {
            return Ok(());
        };
        let open = store.jobs.open_webhooks(holder).await?;
        let ours: HashMap<_, _> = open
            .iter()
            .filter(|webhook| webhook.is_ours)
            .map(|webhook| (webhook.id, webhook.revision))
            .collect();
        let is_current = |entry: &Running| {
            ours.get(&entry.worker.webhook.id) == Some(&entry.worker.webhook.revision)
        };
        running
            .values_mut()
            .filter(|entry| !is_current(entry))
            .for_each(Running::stop);
        self.save(running).await?;
        running.retain(|_, entry| is_current(entry) && !entry.task.is_finished());

        for Running { worker, .. } in running.values().filter(|entry| entry.saved.must_disable) {
            tracing::warn!(
                webhook = worker.webhook.id.0,
                "disabling a webhook; its last_error says why"
            );
            store.jobs.disable_webhook(&worker.webhook).await?;
        }
        let new: Vec<_> = open
            .iter()
            .map(|webhook| webhook.id)
            .filter(|id| !running.contains_key(id))
            .collect();
        for held in store.jobs.take_webhooks(holder, &new).await? {
            let saved = held.progress.clone();
            let worker = Arc::new(WebhookWorker::new(self.deliveries.clone(), held));
            let task = AbortOnDropHandle::new(tokio::spawn(worker.clone().run()));
            running.insert(
                worker.webhook.id,
                Running {
                    worker,
                    task,
                    saved,
                    save_by: Instant::now() + LAZY_INTERVAL,
                },
            );
        }
        metrics
            .webhook_backlog
            .set(running.values().map(|entry| entry.worker.backlog()).sum());
        metrics.failing_webhooks.set(
            running
                .values()
                .filter(|entry| entry.saved.failing_since.is_some())
                .count() as i64,
        );
        Ok(())
    }

    async fn save(&self, running: &mut HashMap<WebhookId, Running>) -> Result<()> {
        let unsaved = running.values().filter_map(
            |Running {
                 worker,
                 saved,
                 save_by,
                 ..
             }| {
                let progress = worker.progress.lock();
                let is_due = progress.has_news_since(saved)
                    || (*progress != *saved && *save_by <= Instant::now());
                is_due.then(|| LeasedWebhook {
                    webhook: worker.webhook.clone(),
                    progress: progress.clone(),
                })
            },
        );
        let unsaved = Vec::from_iter(unsaved);
        self.deliveries
            .store
            .jobs
            .save_progress(&self.deliveries.holder, &unsaved)
            .await?;
        for LeasedWebhook { webhook, progress } in unsaved {
            if let Some(entry) = running.get_mut(&webhook.id) {
                entry.saved = progress;
                entry.save_by = Instant::now() + LAZY_INTERVAL;
            }
        }
        Ok(())
    }
}
