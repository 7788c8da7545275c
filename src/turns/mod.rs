//! Sharing something scarce, such as a pool's connections, so that no tenant can keep it from the others.

mod groups;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

pub use groups::{Again, Groups, Work};

const WAITING_PER_LANE: usize = 1_000;

/// Lanes take turns. One that holds some already gets more only while as much again stays free, so whatever one or two
/// lanes do, a third finds room.
pub struct Turns<L: Lane>(Arc<Mutex<State<L>>>);

/// Whose turn it is: usually a tenant.
pub trait Lane: Copy + Eq + Send + Sync + 'static {}
impl<T: Copy + Eq + Send + Sync + 'static> Lane for T {}

/// Lasts until it is dropped.
pub struct Turn<L: Lane> {
    state: Arc<Mutex<State<L>>>,
    lane: L,
}

/// The turn did not come in time, or too many are waiting for it.
#[derive(Debug)]
pub struct NoTurn;

struct State<L: Lane> {
    free: usize,
    /// The lanes that hold or wait. The one that was served last is at the back.
    lines: VecDeque<Line<L>>,
}

struct Line<L: Lane> {
    lane: L,
    held: usize,
    waiting: VecDeque<Waiter<L>>,
}

struct Waiter<L: Lane> {
    is_alone: bool,
    reply: oneshot::Sender<Turn<L>>,
}

impl<L: Lane> Turns<L> {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(State { free: capacity, lines: VecDeque::new() })))
    }

    pub async fn take(&self, lane: L, within: Duration) -> Result<Turn<L>, NoTurn> {
        self.wait(lane, false, within).await
    }

    /// Waits until the lane's earlier turns are over.
    pub async fn take_alone(&self, lane: L, within: Duration) -> Result<Turn<L>, NoTurn> {
        self.wait(lane, true, within).await
    }

    async fn wait(&self, lane: L, is_alone: bool, within: Duration) -> Result<Turn<L>, NoTurn> {
        let (reply, turn) = oneshot::channel();
        self.0.lock().join(lane, Waiter { is_alone, reply })?;
        hand_out(&self.0);
        tokio::time::timeout(within, turn).await.ok().and_then(Result::ok).ok_or(NoTurn)
    }
}

impl<L: Lane> Drop for Turn<L> {
    fn drop(&mut self) {
        self.state.lock().give_back(self.lane);
        hand_out(&self.state);
    }
}

fn hand_out<L: Lane>(state: &Arc<Mutex<State<L>>>) {
    loop {
        let Some((lane, waiter)) = state.lock().next_in_turn() else { return };
        // Outside the lock: if the waiter has just left, this drops the turn.
        let _ = waiter.reply.send(Turn { state: state.clone(), lane });
    }
}

impl<L: Lane> State<L> {
    fn join(&mut self, lane: L, waiter: Waiter<L>) -> Result<(), NoTurn> {
        match self.lines.iter_mut().find(|line| line.lane == lane) {
            Some(line) if line.waiting.len() >= WAITING_PER_LANE => return Err(NoTurn),
            Some(line) => line.waiting.push_back(waiter),
            None => self.lines.push_back(Line { lane, held: 0, waiting: VecDeque::from([waiter]) }),
        }
        Ok(())
    }

    fn give_back(&mut self, lane: L) {
        self.free += 1;
        let place = self.lines.iter().position(|line| line.lane == lane);
        if let Some(mut line) = place.and_then(|place| self.lines.remove(place)) {
            line.held -= 1;
            self.lines.push_back(line);
        }
    }

    fn next_in_turn(&mut self) -> Option<(L, Waiter<L>)> {
        self.lines.retain_mut(|line| {
            while line.waiting.pop_front_if(|waiter| waiter.reply.is_closed()).is_some() {}
            line.held > 0 || !line.waiting.is_empty()
        });
        let left = self.free.checked_sub(1)?;
        let place = self.lines.iter().position(|line| line.may_take_one(left))?;
        let mut line = self.lines.remove(place)?;
        let next = (line.lane, line.waiting.pop_front()?);
        line.held += 1;
        self.free = left;
        self.lines.push_back(line);
        Some(next)
    }
}

impl<L: Lane> Line<L> {
    fn may_take_one(&self, left: usize) -> bool {
        self.waiting.front().is_some_and(|waiter| self.held == 0 || (!waiter.is_alone && self.held < left))
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    const LONG: Duration = Duration::from_secs(60);

    fn take_all(turns: &Turns<char>, lane: char) -> Vec<Turn<char>> {
        std::iter::from_fn(|| turns.take(lane, LONG).now_or_never()?.ok()).collect()
    }

    #[tokio::test]
    async fn greedy_lanes_leave_room_for_the_next() {
        let turns = Turns::new(7);
        let held = ['a', 'b', 'c', 'd', 'e'].map(|lane| take_all(&turns, lane));
        assert_eq!(held.each_ref().map(Vec::len), [3, 2, 1, 1, 0]);
        drop(held);
        assert_eq!(take_all(&turns, 'e').len(), 3);
    }

    #[tokio::test]
    async fn a_newcomer_goes_before_a_long_line() {
        let turns = Turns::new(1);
        let first = take_all(&turns, 'a');
        let mut waiting = ['a', 'a', 'b'].map(|lane| Box::pin(turns.take(lane, LONG)));
        assert!(waiting.iter_mut().all(|turn| turn.now_or_never().is_none()));
        drop(first);
        let served = waiting.each_mut().map(|turn| turn.now_or_never());
        assert_eq!(served.each_ref().map(Option::is_some), [false, false, true]);
    }

    #[tokio::test]
    async fn a_turn_alone_waits_for_its_own_lane_only() {
        let turns = Turns::new(7);
        let alone = |lane| turns.take_alone(lane, LONG).now_or_never();
        let served = [alone('a'), alone('a'), alone('b')];
        assert_eq!(served.each_ref().map(Option::is_some), [true, false, true]);
    }
}
