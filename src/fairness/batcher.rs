//! Work that waits together goes together.
//!
//! An item joins the queue of its key, which is usually a tenant. Whenever a queue gets a permit,
//! it sends all that it has waiting, up to a bound.
//! There is no timer: a lone item goes at once, and batches grow only under load.

use std::collections::VecDeque;
use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use ahash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;

use super::{NoPermit, QueueKey};
use crate::tasks::Tasks;

pub trait BatchHandler: Clone + Send + Sync + 'static {
    type QueueKey: QueueKey + Hash;
    /// Items about one subject keep their order, and are never in two batches at once.
    type Subject: Clone + Eq + Hash + Send + Sync;
    type Item: Send;
    type Permit: Send;

    /// Bounds on the sum of `size`: in a batch, waiting for one subject, and waiting in one queue.
    const IN_BATCH: usize;
    const FOR_SUBJECT: usize;
    const IN_QUEUE: usize;

    fn subject(item: &Self::Item) -> &Self::Subject;
    fn size(item: &Self::Item) -> usize;
    /// Such an item is dropped when it is reached, and takes no room in the batch.
    fn is_abandoned(_: &Self::Item) -> bool {
        false
    }
    fn acquire_permit(
        &self,
        queue_key: Self::QueueKey,
    ) -> impl Future<Output = Self::Permit> + Send;
    fn run(
        &self,
        queue_key: Self::QueueKey,
        batch: Vec<Self::Item>,
        permit: Self::Permit,
    ) -> impl Future<Output = Option<Retry<Self::Item>>> + Send;
}

/// Items that could not be done yet. They and their subjects wait, and then go in a later batch.
pub struct Retry<T> {
    pub items: Vec<T>,
    pub after: Duration,
}

pub struct Batcher<H: BatchHandler> {
    queues: Mutex<HashMap<H::QueueKey, BatchQueue<H>>>,
    tasks: Tasks,
}

struct BatchQueue<H: BatchHandler> {
    /// The subjects that have items waiting, or out in a batch.
    subjects: HashMap<H::Subject, SubjectItems<H::Item>>,
    /// Those of them that may go in the next batch.
    ready: VecDeque<H::Subject>,
    size: usize,
    awaits_permit: bool,
}

struct SubjectItems<T> {
    items: VecDeque<T>,
    size: usize,
}

impl<H: BatchHandler> Batcher<H> {
    pub fn new(tasks: Tasks) -> Arc<Self> {
        Arc::new(Self {
            queues: Mutex::default(),
            tasks,
        })
    }

    /// Adds the items all at once, so that they can go together. Those that find no room are
    /// dropped.
    pub fn join(
        self: &Arc<Self>,
        handler: &H,
        queue_key: H::QueueKey,
        items: impl IntoIterator<Item = H::Item>,
    ) -> Result<(), NoPermit> {
        self.update(handler, queue_key, |queue| {
            items.into_iter().try_for_each(|item| queue.push(item))
        })
    }

    /// Changes a queue, and asks for a permit if it then has something to send.
    fn update<T>(
        self: &Arc<Self>,
        handler: &H,
        queue_key: H::QueueKey,
        change: impl FnOnce(&mut BatchQueue<H>) -> T,
    ) -> T {
        let mut queues = self.queues.lock();
        let queue = queues.entry(queue_key).or_insert_with(BatchQueue::new);
        let result = change(queue);
        if !queue.ready.is_empty() && !queue.awaits_permit {
            queue.awaits_permit = true;
            self.tasks
                .spawn(self.clone().send_batch(handler.clone(), queue_key).boxed());
        } else if queue.subjects.is_empty() {
            queues.remove(&queue_key);
        }
        result
    }

    async fn send_batch(self: Arc<Self>, handler: H, queue_key: H::QueueKey) {
        let permit = handler.acquire_permit(queue_key).await;
        let (subjects, batch) = self.update(&handler, queue_key, BatchQueue::take_batch);
        // A panic must not leave the batch's subjects out for ever.
        let retry = AssertUnwindSafe(handler.run(queue_key, batch, permit))
            .catch_unwind()
            .await
            .ok()
            .flatten();
        let Some(Retry { items, after }) = retry else {
            return self.update(&handler, queue_key, |queue| queue.release(subjects));
        };
        let (paused, done) = subjects
            .into_iter()
            .partition(|subject| items.iter().any(|item| H::subject(item) == subject));
        self.update(&handler, queue_key, |queue| {
            queue.put_back(items);
            queue.release(done);
        });
        tokio::time::sleep(after).await;
        self.update(&handler, queue_key, |queue| queue.release(paused));
    }
}

impl<H: BatchHandler> BatchQueue<H> {
    fn new() -> Self {
        Self {
            subjects: HashMap::default(),
            ready: VecDeque::new(),
            size: 0,
            awaits_permit: false,
        }
    }

    fn push(&mut self, item: H::Item) -> Result<(), NoPermit> {
        let subject = H::subject(&item);
        let size = H::size(&item);
        let for_subject = self.subjects.get(subject).map_or(0, |waiting| waiting.size);
        if self.size + size > H::IN_QUEUE || for_subject + size > H::FOR_SUBJECT {
            return Err(NoPermit);
        }
        let waiting = self.subjects.entry(subject.clone()).or_insert_with(|| {
            self.ready.push_back(subject.clone());
            SubjectItems {
                items: VecDeque::new(),
                size: 0,
            }
        });
        waiting.items.push_back(item);
        waiting.size += size;
        self.size += size;
        Ok(())
    }

    /// The batch's subjects are out until they are released.
    fn take_batch(&mut self) -> (Vec<H::Subject>, Vec<H::Item>) {
        self.awaits_permit = false;
        let mut subjects = Vec::new();
        let mut batch = Vec::new();
        let mut size = 0;
        while size < H::IN_BATCH
            && let Some(subject) = self.ready.pop_front()
            && let Some(waiting) = self.subjects.get_mut(&subject)
        {
            while size < H::IN_BATCH
                && let Some(item) = waiting.items.pop_front()
            {
                waiting.size -= H::size(&item);
                self.size -= H::size(&item);
                if !H::is_abandoned(&item) {
                    size += H::size(&item);
                    batch.push(item);
                }
            }
            subjects.push(subject);
        }
        (subjects, batch)
    }

    fn put_back(&mut self, items: Vec<H::Item>) {
        for item in items.into_iter().rev() {
            if let Some(waiting) = self.subjects.get_mut(H::subject(&item)) {
                waiting.size += H::size(&item);
                self.size += H::size(&item);
                waiting.items.push_front(item);
            }
        }
    }

    fn release(&mut self, subjects: Vec<H::Subject>) {
        for subject in subjects {
            if self
                .subjects
                .get(&subject)
                .is_some_and(|waiting| !waiting.items.is_empty())
            {
                self.ready.push_back(subject);
            } else {
                self.subjects.remove(&subject);
            }
        }
    }
}
