//! Sharing something scarce, such as connections or memory, so that no tenant can keep it from the others.

mod groups;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;

pub use groups::{Again, Groups, Work};

const WAITING_PER_LANE: usize = 2_000;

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
    size: isize,
}

/// The turn did not come in time, or too many are waiting for it.
#[derive(Debug)]
pub struct NoTurn;

struct State<L: Lane> {
    free: isize,
    /// The lanes that hold or wait. The one that was served last is at the back.
    lines: VecDeque<Line<L>>,
}

struct Line<L: Lane> {
    lane: L,
    held: isize,
    waiting: VecDeque<Waiter<L>>,
}

struct Waiter<L: Lane> {
    size: isize,
    is_alone: bool,
    reply: oneshot::Sender<Turn<L>>,
}

impl<L: Lane> Turns<L> {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(State { free: capacity as isize, lines: VecDeque::new() })))
    }

    pub async fn take(&self, lane: L, within: Duration) -> Result<Turn<L>, NoTurn> {
        self.take_some(lane, 1, within).await
    }

    pub async fn take_some(&self, lane: L, size: usize, within: Duration) -> Result<Turn<L>, NoTurn> {
        await_turn(self.join(lane, size, false)?, within).await
    }

    /// Waits until the lane's earlier turns are over.
    pub async fn take_alone(&self, lane: L, within: Duration) -> Result<Turn<L>, NoTurn> {
        await_turn(self.join(lane, 1, true)?, within).await
    }

    pub fn try_take(&self, lane: L, size: usize) -> Result<Turn<L>, NoTurn> {
        self.join(lane, size, false)?.try_recv().map_err(|_| NoTurn)
    }

    fn join(&self, lane: L, size: usize, is_alone: bool) -> Result<oneshot::Receiver<Turn<L>>, NoTurn> {
        let (reply, turn) = oneshot::channel();
        self.0.lock().join(lane, Waiter { size: size.max(1) as isize, is_alone, reply })?;
        hand_out(&self.0);
        Ok(turn)
    }
}

async fn await_turn<L: Lane>(turn: oneshot::Receiver<Turn<L>>, within: Duration) -> Result<Turn<L>, NoTurn> {
    tokio::time::timeout(within, turn).await.ok().and_then(Result::ok).ok_or(NoTurn)
}

impl<L: Lane> Drop for Turn<L> {
    fn drop(&mut self) {
        self.state.lock().change_held(self.lane, -self.size);
        hand_out(&self.state);
    }
}

fn hand_out<L: Lane>(state: &Arc<Mutex<State<L>>>) {
    loop {
        let Some((lane, Waiter { size, reply, .. })) = state.lock().next_in_turn() else { return };
        // Outside the lock: if the waiter has just left, this drops the turn.
        let _ = reply.send(Turn { state: state.clone(), lane, size });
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

    /// Also sends the lane to the back.
    fn change_held(&mut self, lane: L, by: isize) {
        let place = self.lines.iter().position(|line| line.lane == lane);
        let line = place.and_then(|place| self.lines.remove(place));
        let mut line = line.unwrap_or(Line { lane, held: 0, waiting: VecDeque::new() });
        line.held += by;
        self.free -= by;
        self.lines.push_back(line);
    }

    fn next_in_turn(&mut self) -> Option<(L, Waiter<L>)> {
        self.lines.retain_mut(|line| {
            while line.waiting.pop_front_if(|waiter| waiter.reply.is_closed()).is_some() {}
            line.held > 0 || !line.waiting.is_empty()
        });
        let line = self.lines.iter_mut().find(|line| line.may_go(self.free))?;
        let (lane, waiter) = (line.lane, line.waiting.pop_front()?);
        self.change_held(lane, waiter.size);
        Some((lane, waiter))
    }
}

impl<L: Lane> Line<L> {
    fn may_go(&self, free: isize) -> bool {
        let Some(Waiter { size, is_alone, .. }) = self.waiting.front() else { return false };
        let left = free - size;
        if self.held == 0 { left >= 0 } else { !is_alone && self.held + size <= left }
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
