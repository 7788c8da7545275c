//! Work that waits together goes together.
//!
//! An item joins its lane's queue. Whenever the lane gets a turn, it sends all that it has waiting, up to a bound.
//! There is no timer: a lone item goes at once, and groups grow only under load.

use std::collections::VecDeque;
use std::hash::Hash;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use ahash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;

use super::{Lane, NoTurn};
use crate::tasks::Tasks;

pub trait Work: Clone + Send + Sync + 'static {
    type Lane: Lane + Hash;
    /// Items about one subject keep their order, and are never in two groups at once.
    type Subject: Clone + Eq + Hash + Send + Sync;
    type Item: Send;
    type Turn: Send;

    /// Bounds on the sum of `size`: in a group, waiting for one subject, and waiting in one lane.
    const IN_GROUP: usize;
    const FOR_SUBJECT: usize;
    const IN_LANE: usize;

    fn subject(item: &Self::Item) -> &Self::Subject;
    fn size(item: &Self::Item) -> usize;
    /// Such an item is dropped when it is reached, and takes no room in the group.
    fn is_abandoned(_: &Self::Item) -> bool {
        false
    }
    fn await_turn(&self, lane: Self::Lane) -> impl Future<Output = Self::Turn> + Send;
    fn run(
        &self,
        lane: Self::Lane,
        group: Vec<Self::Item>,
        turn: Self::Turn,
    ) -> impl Future<Output = Option<Again<Self::Item>>> + Send;
}

/// Items that could not be done yet. They and their subjects wait, and then go in a later group.
pub struct Again<T> {
    pub items: Vec<T>,
    pub after: Duration,
}

pub struct Groups<W: Work> {
    queues: Mutex<HashMap<W::Lane, Queue<W>>>,
    tasks: Tasks,
}

struct Queue<W: Work> {
    /// The subjects that have items waiting, or out in a group.
    subjects: HashMap<W::Subject, Waiting<W::Item>>,
    /// Those of them that may go in the next group.
    ready: VecDeque<W::Subject>,
    size: usize,
    awaits_turn: bool,
}

struct Waiting<T> {
    items: VecDeque<T>,
    size: usize,
}

impl<W: Work> Groups<W> {
    pub fn new(tasks: Tasks) -> Arc<Self> {
        Arc::new(Self { queues: Mutex::default(), tasks })
    }

    /// Adds the items all at once, so that they can go together. Those that find no room are dropped.
    pub fn join(
        self: &Arc<Self>,
        work: &W,
        lane: W::Lane,
        items: impl IntoIterator<Item = W::Item>,
    ) -> Result<(), NoTurn> {
        self.update(work, lane, |queue| items.into_iter().try_for_each(|item| queue.push(item)))
    }

    /// Changes a lane's queue, and asks for a turn if it then has something to send.
    fn update<T>(self: &Arc<Self>, work: &W, lane: W::Lane, change: impl FnOnce(&mut Queue<W>) -> T) -> T {
        let mut queues = self.queues.lock();
        let queue = queues.entry(lane).or_insert_with(Queue::new);
        let result = change(queue);
        if !queue.ready.is_empty() && !queue.awaits_turn {
            queue.awaits_turn = true;
            self.tasks.spawn(self.clone().send_group(work.clone(), lane).boxed());
        } else if queue.subjects.is_empty() {
            queues.remove(&lane);
        }
        result
    }

    async fn send_group(self: Arc<Self>, work: W, lane: W::Lane) {
        let turn = work.await_turn(lane).await;
        let (subjects, group) = self.update(&work, lane, Queue::take_group);
        // A panic must not leave the group's subjects out for ever.
        let again = AssertUnwindSafe(work.run(lane, group, turn)).catch_unwind().await.ok().flatten();
        let Some(Again { items, after }) = again else {
            return self.update(&work, lane, |queue| queue.release(subjects));
        };
        let (paused, done) = subjects.into_iter().partition(|subject| items.iter().any(|it| W::subject(it) == subject));
        self.update(&work, lane, |queue| {
            queue.put_back(items);
            queue.release(done);
        });
        tokio::time::sleep(after).await;
        self.update(&work, lane, |queue| queue.release(paused));
    }
}

impl<W: Work> Queue<W> {
    fn new() -> Self {
        Self { subjects: HashMap::default(), ready: VecDeque::new(), size: 0, awaits_turn: false }
    }

    fn push(&mut self, item: W::Item) -> Result<(), NoTurn> {
        let subject = W::subject(&item);
        let size = W::size(&item);
        let for_subject = self.subjects.get(subject).map_or(0, |waiting| waiting.size);
        if self.size + size > W::IN_LANE || for_subject + size > W::FOR_SUBJECT {
            return Err(NoTurn);
        }
        let waiting = self.subjects.entry(subject.clone()).or_insert_with(|| {
            self.ready.push_back(subject.clone());
            Waiting { items: VecDeque::new(), size: 0 }
        });
        waiting.items.push_back(item);
        waiting.size += size;
        self.size += size;
        Ok(())
    }

    /// The group's subjects are out until they are released.
    fn take_group(&mut self) -> (Vec<W::Subject>, Vec<W::Item>) {
        self.awaits_turn = false;
        let mut subjects = Vec::new();
        let mut group = Vec::new();
        let mut size = 0;
        while size < W::IN_GROUP
            && let Some(subject) = self.ready.pop_front()
            && let Some(waiting) = self.subjects.get_mut(&subject)
        {
            while size < W::IN_GROUP
                && let Some(item) = waiting.items.pop_front()
            {
                waiting.size -= W::size(&item);
                self.size -= W::size(&item);
                if !W::is_abandoned(&item) {
                    size += W::size(&item);
                    group.push(item);
                }
            }
            subjects.push(subject);
        }
        (subjects, group)
    }

    fn put_back(&mut self, items: Vec<W::Item>) {
        for item in items.into_iter().rev() {
            if let Some(waiting) = self.subjects.get_mut(W::subject(&item)) {
                waiting.size += W::size(&item);
                self.size += W::size(&item);
                waiting.items.push_front(item);
            }
        }
    }

    fn release(&mut self, subjects: Vec<W::Subject>) {
        for subject in subjects {
            if self.subjects.get(&subject).is_some_and(|waiting| !waiting.items.is_empty()) {
                self.ready.push_back(subject);
            } else {
                self.subjects.remove(&subject);
            }
        }
    }
}
