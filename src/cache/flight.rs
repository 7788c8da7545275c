//! One lookup per key per process, however many readers want it.
//!
//! A flight is detached from whoever started it, so the others still get their answer if that client hangs up.

use std::sync::Arc;

use ahash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::answer::Answer;
use crate::domain::cached::key::Key;
use crate::domain::cached::version::Epoch;
use crate::domain::{Code, Error, Result, TenantId};

/// Counted per tenant, so that one tenant's flood cannot ground the others.
const FLIGHTS_PER_TENANT: usize = 5_000;

type Outcome = Option<Result<Answer>>;
type Board = Arc<Mutex<HashMap<TenantId, HashMap<Key, Flight>>>>;

#[derive(Default)]
pub struct Flights {
    board: Board,
}

#[derive(Clone)]
pub struct Flight {
    epoch: Epoch,
    outcome: watch::Receiver<Outcome>,
}

/// The duty to do a flight's lookup.
pub struct Pilot {
    board: Board,
    key: Key,
    outcome: watch::Sender<Outcome>,
}

impl Flights {
    /// Joins the key's flight. If there is none, the caller also gets a new one's pilot.
    pub fn join(&self, key: &Key, epoch: Epoch) -> Result<(Flight, Option<Pilot>)> {
        let mut board = self.board.lock();
        let flights = board.entry(key.tenant()).or_default();
        if let Some(flight) = flights.get(key).filter(|flight| flight.epoch == epoch) {
            return Ok((flight.clone(), None));
        }
        if flights.len() >= FLIGHTS_PER_TENANT {
            return Err(Code::Unavailable.because("too many cache misses are waiting already"));
        }
        let (flight, pilot) = self.charter(key, epoch);
        flights.insert(key.clone(), flight.clone());
        Ok((flight, Some(pilot)))
    }

    /// Starts a flight that later readers join in place of any that is under way.
    pub fn overtake(&self, key: &Key, epoch: Epoch) -> Pilot {
        let (flight, pilot) = self.charter(key, epoch);
        self.board.lock().entry(key.tenant()).or_default().insert(key.clone(), flight);
        pilot
    }

    fn charter(&self, key: &Key, epoch: Epoch) -> (Flight, Pilot) {
        let (sender, outcome) = watch::channel(None);
        (Flight { epoch, outcome }, Pilot { board: self.board.clone(), key: key.clone(), outcome: sender })
    }
}

impl Flight {
    pub async fn outcome(mut self) -> Result<Answer> {
        let outcome = self.outcome.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone());
        outcome.unwrap_or_else(|| Err(Error::internal("a flight ended without an outcome")))
    }
}

impl Pilot {
    pub fn land(self, outcome: Result<Answer>) {
        // Off the board first: a reader who finds the outcome too old must not join this flight again.
        let sender = self.outcome.clone();
        drop(self);
        sender.send_replace(Some(outcome));
    }
}

impl Drop for Pilot {
    fn drop(&mut self) {
        let mut board = self.board.lock();
        let Some(flights) = board.get_mut(&self.key.tenant()) else { return };
        if flights.get(&self.key).is_some_and(|flight| flight.outcome.same_channel(&self.outcome.subscribe())) {
            flights.remove(&self.key);
        }
        if flights.is_empty() {
            board.remove(&self.key.tenant());
        }
    }
}
