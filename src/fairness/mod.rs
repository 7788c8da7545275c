//! Sharing something scarce, such as connections or memory, so that no tenant can keep it from the
//! others.

mod batcher;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

pub use batcher::{BatchHandler, Batcher, Retry};

const WAITING_PER_QUEUE: usize = 2_000;

/// A semaphore with a queue for each key, which it serves in rotation.
///
/// A key that holds permits already gets more only while as many again stay free. Of seven permits,
/// one busy key gets three and a second gets two, so a third still finds room.
pub struct FairSemaphore<L: QueueKey>(Arc<Mutex<State<L>>>);

/// Whom a permit is for: usually a tenant.
pub trait QueueKey: Copy + Eq + Send + Sync + 'static {}
impl<T: Copy + Eq + Send + Sync + 'static> QueueKey for T {}

/// Lasts until it is dropped.
pub struct Permit<L: QueueKey> {
    state: Arc<Mutex<State<L>>>,
    queue_key: L,
    size: isize,
}

/// The permit did not come in time, or too many are waiting for it.
#[derive(Debug)]
pub struct NoPermit;

struct State<L: QueueKey> {
    free: isize,
    /// The keys that hold or wait. The one that was served last is at the back.
    queues: VecDeque<Queue<L>>,
}

struct Queue<L: QueueKey> {
    queue_key: L,
    held: isize,
    waiting: VecDeque<Waiter<L>>,
}

struct Waiter<L: QueueKey> {
    size: isize,
    is_alone: bool,
    reply: oneshot::Sender<Permit<L>>,
}

impl<L: QueueKey> FairSemaphore<L> {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            free: capacity as isize,
            queues: VecDeque::new(),
        })))
    }

    pub async fn acquire(&self, queue_key: L, within: Duration) -> Result<Permit<L>, NoPermit> {
        self.acquire_many(queue_key, 1, within).await
    }

    pub async fn acquire_many(
        &self,
        queue_key: L,
        size: usize,
        within: Duration,
    ) -> Result<Permit<L>, NoPermit> {
        acquire_permit(self.join(queue_key, size, false)?, within).await
    }

    /// Waits until the key's earlier permits have been dropped.
    pub async fn acquire_alone(
        &self,
        queue_key: L,
        within: Duration,
    ) -> Result<Permit<L>, NoPermit> {
        acquire_permit(self.join(queue_key, 1, true)?, within).await
    }

    pub fn try_acquire(&self, queue_key: L, size: usize) -> Result<Permit<L>, NoPermit> {
        self.join(queue_key, size, false)?
            .try_recv()
            .map_err(|_| NoPermit)
    }

    fn join(
        &self,
        queue_key: L,
        size: usize,
        is_alone: bool,
    ) -> Result<oneshot::Receiver<Permit<L>>, NoPermit> {
        let (reply, permit) = oneshot::channel();
        self.0.lock().join(
            queue_key,
            Waiter {
                size: size.max(1) as isize,
                is_alone,
                reply,
            },
        )?;
        hand_out(&self.0);
        Ok(permit)
    }
}

async fn acquire_permit<L: QueueKey>(
    permit: oneshot::Receiver<Permit<L>>,
    within: Duration,
) -> Result<Permit<L>, NoPermit> {
    tokio::time::timeout(within, permit)
        .await
        .ok()
        .and_then(Result::ok)
        .ok_or(NoPermit)
}

impl<L: QueueKey> Drop for Permit<L> {
    fn drop(&mut self) {
        self.state.lock().change_held(self.queue_key, -self.size);
        hand_out(&self.state);
    }
}

fn hand_out<L: QueueKey>(state: &Arc<Mutex<State<L>>>) {
    loop {
        let Some((queue_key, Waiter { size, reply, .. })) = state.lock().next_waiter() else {
            return;
        };
        // Outside the lock: if the waiter has just left, this drops the permit.
        let _ = reply.send(Permit {
            state: state.clone(),
            queue_key,
            size,
        });
    }
}

impl<L: QueueKey> State<L> {
    fn join(&mut self, queue_key: L, waiter: Waiter<L>) -> Result<(), NoPermit> {
        match self
            .queues
            .iter_mut()
            .find(|queue| queue.queue_key == queue_key)
        {
            Some(queue) if queue.waiting.len() >= WAITING_PER_QUEUE => return Err(NoPermit),
            Some(queue) => queue.waiting.push_back(waiter),
            None => self.queues.push_back(Queue {
                queue_key,
                held: 0,
                waiting: VecDeque::from([waiter]),
            }),
        }
        Ok(())
    }

    /// Also sends the key's queue to the back.
    fn change_held(&mut self, queue_key: L, by: isize) {
        let place = self
            .queues
            .iter()
            .position(|queue| queue.queue_key == queue_key);
        let queue = place.and_then(|place| self.queues.remove(place));
        let mut queue = queue.unwrap_or(Queue {
            queue_key,
            held: 0,
            waiting: VecDeque::new(),
        });
        queue.held += by;
        self.free -= by;
        self.queues.push_back(queue);
    }

    fn next_waiter(&mut self) -> Option<(L, Waiter<L>)> {
        self.queues.retain_mut(|queue| {
            while queue
                .waiting
                .pop_front_if(|waiter| waiter.reply.is_closed())
                .is_some()
            {}
            queue.held > 0 || !queue.waiting.is_empty()
        });
        let queue = self
            .queues
            .iter_mut()
            .find(|queue| queue.may_go(self.free))?;
        let (queue_key, waiter) = (queue.queue_key, queue.waiting.pop_front()?);
        self.change_held(queue_key, waiter.size);
        Some((queue_key, waiter))
    }
}

impl<L: QueueKey> Queue<L> {
    fn may_go(&self, free: isize) -> bool {
        let Some(Waiter { size, is_alone, .. }) = self.waiting.front() else {
            return false;
        };
        let left = free - size;
        if self.held == 0 {
            left >= 0
        } else {
            !is_alone && self.held + size <= left
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn acquire_all(semaphore: &FairSemaphore<char>, queue_key: char) -> Vec<Permit<char>> {
        std::iter::from_fn(|| semaphore.acquire(queue_key, LONG).now_or_never()?.ok()).collect()
    }

    #[tokio::test]
    async fn greedy_keys_leave_room_for_the_next() {
        let semaphore = FairSemaphore::new(7);
        let held = ['a', 'b', 'c', 'd', 'e'].map(|queue_key| acquire_all(&semaphore, queue_key));
        assert_eq!(held.each_ref().map(Vec::len), [3, 2, 1, 1, 0]);
        drop(held);
        assert_eq!(acquire_all(&semaphore, 'e').len(), 3);
    }

    #[tokio::test]
    async fn a_newcomer_goes_before_a_long_queue() {
        let semaphore = FairSemaphore::new(1);
        let first = acquire_all(&semaphore, 'a');
        let mut waiting =
            ['a', 'a', 'b'].map(|queue_key| Box::pin(semaphore.acquire(queue_key, LONG)));
        assert!(
            waiting
                .iter_mut()
                .all(|permit| permit.now_or_never().is_none())
        );
        drop(first);
        let served = waiting.each_mut().map(|permit| permit.now_or_never());
        assert_eq!(served.each_ref().map(Option::is_some), [false, false, true]);
    }

    #[tokio::test]
    async fn acquiring_alone_waits_only_for_the_same_key() {
        let semaphore = FairSemaphore::new(7);
        let alone = |queue_key| semaphore.acquire_alone(queue_key, LONG).now_or_never();
        let served = [alone('a'), alone('a'), alone('b')];
        assert_eq!(served.each_ref().map(Option::is_some), [true, false, true]);
    }
}
