//! Work that waits together goes together.
//!
//! An item joins a lane, which holds all that one statement can do, such as loads of products.
//! Whenever a lane gets a permit, it sends what it has waiting, up to a bound. The batch is filled
//! from the tenants in rotation, so one tenant's flood leaves room for the others. There is no
//! timer: a lone item goes at once, and batches grow only under load.

use std::collections::VecDeque;
use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use ahash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;

use super::QueueKey;
use crate::domain::TenantId;
use crate::tasks::Tasks;

pub trait BatchHandler: Clone + Send + Sync + 'static {
    type Lane: QueueKey + Hash;
    /// Within a lane, items about one subject keep their order, and are never in two batches at
    /// once.
    type Subject: Clone + Eq + Hash + Send + Sync;
    type Item: Send;
    type Permit: Send;

    /// Bounds on the sum of `size`: in a batch, waiting for one subject, and waiting for one
    /// tenant.
    const IN_BATCH: usize;
    const FOR_SUBJECT: usize;
    const FOR_TENANT: usize;

    fn subject(item: &Self::Item) -> &Self::Subject;
    fn tenant(subject: &Self::Subject) -> TenantId;
    fn size(item: &Self::Item) -> usize;
    /// Such an item is dropped when it is reached, and takes no room in the batch.
    fn is_abandoned(_: &Self::Item) -> bool {
        false
    }
    fn acquire_permit(&self, lane: Self::Lane) -> impl Future<Output = Self::Permit> + Send;
    fn run(
        &self,
        lane: Self::Lane,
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
    lanes: Mutex<HashMap<H::Lane, LaneQueue<H>>>,
    tasks: Tasks,
}

struct LaneQueue<H: BatchHandler> {
    /// The subjects that have items waiting, or out in a batch.
    subjects: HashMap<H::Subject, SubjectItems<H::Item>>,
    /// Those of them that may go in the next batch, by tenant. None of these lists is empty.
    ready: HashMap<TenantId, VecDeque<H::Subject>>,
    /// The tenants in `ready`. The next to be served is in front.
    turns: VecDeque<TenantId>,
    size_by_tenant: HashMap<TenantId, usize>,
    awaits_permit: bool,
}

struct SubjectItems<T> {
    items: VecDeque<T>,
    size: usize,
}

impl<H: BatchHandler> Batcher<H> {
    pub fn new(tasks: Tasks) -> Arc<Self> {
        Arc::new(Self {
            lanes: Mutex::default(),
            tasks,
        })
    }

    /// Gives the item back if it finds no room.
    pub fn join(
        self: &Arc<Self>,
        handler: &H,
        lane: H::Lane,
        item: H::Item,
    ) -> Result<(), H::Item> {
        self.update(handler, lane, |queue| queue.push(item))
    }

    /// Adds the items all at once, so that they can go together. Those that find no room are
    /// dropped.
    pub fn join_all(self: &Arc<Self>, handler: &H, lane: H::Lane, items: Vec<H::Item>) {
        self.update(handler, lane, |queue| {
            for item in items {
                let _ = queue.push(item);
            }
        });
    }

    /// Changes a lane's queue, and asks for a permit if it then has something to send.
    fn update<T>(
        self: &Arc<Self>,
        handler: &H,
        lane: H::Lane,
        change: impl FnOnce(&mut LaneQueue<H>) -> T,
    ) -> T {
        let mut lanes = self.lanes.lock();
        let queue = lanes.entry(lane).or_insert_with(LaneQueue::new);
        let result = change(queue);
        if !queue.turns.is_empty() && !queue.awaits_permit {
            queue.awaits_permit = true;
            self.tasks
                .spawn(self.clone().send_batch(handler.clone(), lane).boxed());
        } else if queue.subjects.is_empty() {
            lanes.remove(&lane);
        }
        result
    }

    async fn send_batch(self: Arc<Self>, handler: H, lane: H::Lane) {
        let permit = handler.acquire_permit(lane).await;
        let (subjects, batch) = self.update(&handler, lane, LaneQueue::take_batch);
        // A panic must not leave the batch's subjects out for ever.
        let retry = AssertUnwindSafe(handler.run(lane, batch, permit))
            .catch_unwind()
            .await
            .ok()
            .flatten();
        let Some(Retry { items, after }) = retry else {
            return self.update(&handler, lane, |queue| queue.release(subjects));
        };
        let (paused, done) = subjects
            .into_iter()
            .partition(|subject| items.iter().any(|item| H::subject(item) == subject));
        self.update(&handler, lane, |queue| {
            queue.put_back(items);
            queue.release(done);
        });
        tokio::time::sleep(after).await;
        self.update(&handler, lane, |queue| queue.release(paused));
    }
}

impl<H: BatchHandler> LaneQueue<H> {
    fn new() -> Self {
        Self {
            subjects: HashMap::default(),
            ready: HashMap::default(),
            turns: VecDeque::new(),
            size_by_tenant: HashMap::default(),
            awaits_permit: false,
        }
    }

    fn push(&mut self, item: H::Item) -> Result<(), H::Item> {
        let subject = H::subject(&item).clone();
        let size = H::size(&item);
        let for_subject = self.subjects.get(&subject).map(|waiting| waiting.size);
        let for_tenant = self.size_by_tenant.entry(H::tenant(&subject)).or_default();
        if *for_tenant + size > H::FOR_TENANT || for_subject.unwrap_or(0) + size > H::FOR_SUBJECT {
            return Err(item);
        }
        *for_tenant += size;
        if for_subject.is_none() {
            self.make_ready(subject.clone());
        }
        let waiting = self.subjects.entry(subject).or_insert(SubjectItems {
            items: VecDeque::new(),
            size: 0,
        });
        waiting.items.push_back(item);
        waiting.size += size;
        Ok(())
    }

    fn make_ready(&mut self, subject: H::Subject) {
        let tenant = H::tenant(&subject);
        let ready = self.ready.entry(tenant).or_default();
        if ready.is_empty() {
            self.turns.push_back(tenant);
        }
        ready.push_back(subject);
    }

    /// Each tenant gives one item in its turn. The batch's subjects are out until they are
    /// released.
    fn take_batch(&mut self) -> (Vec<H::Subject>, Vec<H::Item>) {
        self.awaits_permit = false;
        // The subject that each tenant is giving items of.
        let mut begun: HashMap<TenantId, H::Subject> = HashMap::default();
        let mut subjects = Vec::new();
        let mut batch = Vec::new();
        let mut size = 0;
        while size < H::IN_BATCH
            && let Some(tenant) = self.turns.pop_front()
        {
            let subject = begun.remove(&tenant).or_else(|| {
                let next = self.ready.get_mut(&tenant)?.pop_front()?;
                subjects.push(next.clone());
                Some(next)
            });
            if let Some(subject) = subject {
                if let Some(item) = self
                    .pop_item(&subject)
                    .filter(|item| !H::is_abandoned(item))
                {
                    size += H::size(&item);
                    batch.push(item);
                }
                if self.has_items(&subject) {
                    begun.insert(tenant, subject);
                }
                self.turns.push_back(tenant);
            }
        }
        self.ready.retain(|_, subjects| !subjects.is_empty());
        self.turns.retain(|tenant| self.ready.contains_key(tenant));
        self.size_by_tenant.retain(|_, size| *size > 0);
        (subjects, batch)
    }

    fn pop_item(&mut self, subject: &H::Subject) -> Option<H::Item> {
        let waiting = self.subjects.get_mut(subject)?;
        let item = waiting.items.pop_front()?;
        waiting.size -= H::size(&item);
        *self.size_by_tenant.entry(H::tenant(subject)).or_default() -= H::size(&item);
        Some(item)
    }

    fn has_items(&self, subject: &H::Subject) -> bool {
        self.subjects
            .get(subject)
            .is_some_and(|waiting| !waiting.items.is_empty())
    }

    fn put_back(&mut self, items: Vec<H::Item>) {
        for item in items.into_iter().rev() {
            let subject = H::subject(&item);
            if let Some(waiting) = self.subjects.get_mut(subject) {
                waiting.size += H::size(&item);
                *self.size_by_tenant.entry(H::tenant(subject)).or_default() += H::size(&item);
                waiting.items.push_front(item);
            }
        }
    }

    fn release(&mut self, subjects: Vec<H::Subject>) {
        for subject in subjects {
            if self.has_items(&subject) {
                self.make_ready(subject);
            } else {
                self.subjects.remove(&subject);
            }
        }
    }
}
