//! What may be asked of the ledger, and what comes of it.

use super::kind::MovementKind;
use super::movement::{Movement, NewMovement, Recorded, Recorder};
use super::opening::{Door, NewDoor};
use crate::domain::{Ident, Result};

/// A void repeats the lines of what it cancels, which are not known until that has been read.
const ROWS_OF_A_VOID: usize = 100;

#[derive(Clone, Debug)]
pub struct Request {
    pub cabinet: Ident,
    pub by: Recorder,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub enum Action {
    Record { movement: NewMovement, fingerprint: String },
    Open(NewDoor),
}

pub type Outcome = Result<Recorded<Receipt>>;

#[derive(Clone, Debug)]
pub enum Receipt {
    Movement(Movement),
    Door(Door),
}

impl Request {
    pub fn record(cabinet: Ident, by: Recorder, movement: NewMovement) -> Result<Self> {
        let fingerprint = movement.fingerprint()?;
        Ok(Self { cabinet, by, action: Action::Record { movement, fingerprint } })
    }

    pub fn movement(&self) -> Option<&NewMovement> {
        match &self.action {
            Action::Record { movement, .. } => Some(movement),
            Action::Open(_) => None,
        }
    }

    /// About how many rows it adds to the ledger. This is what bounds groups and queues.
    pub fn rows(&self) -> usize {
        match self.movement() {
            Some(void) if void.kind == MovementKind::Void => ROWS_OF_A_VOID,
            Some(movement) => 1 + movement.lines.len(),
            None => 2,
        }
    }
}

/// Cuts the requests, in order, wherever a part has reached `rows`.
pub fn in_parts(requests: impl IntoIterator<Item = Request>, rows: usize) -> impl Iterator<Item = Vec<Request>> {
    let mut requests = requests.into_iter();
    std::iter::from_fn(move || {
        let mut part = Vec::new();
        let mut size = 0;
        while size < rows
            && let Some(request) = requests.next()
        {
            size += request.rows();
            part.push(request);
        }
        (!part.is_empty()).then_some(part)
    })
}
