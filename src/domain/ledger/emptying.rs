//! The movements that close a deleted cabinet's books.

use std::collections::BTreeMap;

use super::kind::MovementKind;
use super::new_movement::{NewLine, NewMovement};
use crate::domain::ident::ClientId;
use crate::domain::limits::MOVEMENT_LINES;
use crate::domain::scalar::{Note, Quantity};
use crate::domain::{Ident, Time};

/// Removes what is held. A negative balance holds nothing to remove, so it is settled as usual, by
/// a count of zero.
pub fn movements_that_empty(balances: BTreeMap<Ident, i64>, at: Time) -> Vec<NewMovement> {
    let mut removed = Vec::new();
    let mut counted = Vec::new();
    for (sku, balance) in balances {
        if balance > 0 {
            removed.push(NewLine::new(sku, Quantity(balance)));
        } else if balance < 0 {
            counted.push(NewLine::new(sku, Quantity(0)));
        }
    }
    let mut movements = Vec::new();
    for (kind, lines) in [
        (MovementKind::Remove, removed),
        (MovementKind::Count, counted),
    ] {
        for lines in lines.chunks(MOVEMENT_LINES) {
            let movement = NewMovement::new(ClientId::ascending(), kind, Some(at), lines.to_vec());
            movements.push(NewMovement {
                note: Some(Note("The cabinet was deleted".into())),
                ..movement
            });
        }
    }
    movements
}
