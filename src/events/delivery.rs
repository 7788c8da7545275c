//! What one request to a receiver carries: an event, or a chat message of several.

use std::collections::{HashMap, VecDeque};

use crate::domain::Result;
use crate::domain::events::log::{Cursor, Listed};
use crate::domain::events::message;

pub struct Delivery {
    /// The last of its events, whose id names the delivery.
    pub event: Cursor,
    /// The others, in order.
    pub joined: Vec<Cursor>,
    /// None if it has yet to be read.
    pub body: Option<String>,
}

/// One for each event. `bodies` are by number.
pub fn of_events(events: Vec<Listed>, mut bodies: HashMap<i64, String>) -> VecDeque<Delivery> {
    let delivery = |Listed { cursor, .. }| Delivery {
        body: bodies.remove(&cursor.number),
        event: cursor,
        joined: Vec::new(),
    };
    events.into_iter().map(delivery).collect()
}

/// As few chat messages as hold the events.
pub fn of_messages(
    events: Vec<Listed>,
    bodies: &HashMap<i64, String>,
) -> Result<VecDeque<Delivery>> {
    let mut cursors = Vec::new();
    let mut lines = Vec::new();
    for Listed { cursor, .. } in events {
        if let Some(body) = bodies.get(&cursor.number) {
            lines.push(message::line_of(body)?);
            cursors.push(cursor);
        }
    }
    let mut deliveries = VecDeque::new();
    while !lines.is_empty() {
        let fit = message::lines_that_fit(&lines);
        let body = message::body_of(&lines.drain(..fit).collect::<Vec<_>>());
        let mut joined: Vec<_> = cursors.drain(..fit).collect();
        if let Some(event) = joined.pop() {
            deliveries.push_back(Delivery {
                event,
                joined,
                body: Some(body),
            });
        }
    }
    Ok(deliveries)
}
