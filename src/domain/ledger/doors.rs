//! The plan's rules for opening a door, and for the sale that closes it.

use super::dating::on_arrival;
use super::movement::{Recorded, Recorder};
use super::opening::{OpeningRequest, StoredOpening, TOKEN_LIFETIME};
use super::plan::Plan;
use super::planned::{ClosedOpening, PlannedOpening};
use super::request::{Outcome, Receipt};
use super::snapshot::{CabinetState, Opener};
use crate::domain::ident::ClientId;
use crate::domain::{ErrorCode, Time};

impl Plan {
    pub(super) fn open_door(
        &mut self,
        state: &mut CabinetState,
        new: &OpeningRequest,
        by: &Recorder,
        opener: Opener,
        now: Time,
    ) -> Outcome {
        match state.doors.get(&new.id) {
            Some(earlier) if earlier.opened_by == by.id => {
                return Ok(Recorded::Replayed(Receipt::Opening(earlier.clone())));
            }
            Some(_) => {
                return Err(
                    ErrorCode::IdReused.because(format!("id: another key has used {}", new.id))
                );
            }
            None => {}
        }
        let Opener::Valid { expires_at } = opener else {
            return Err(ErrorCode::Unauthenticated.because("this key has been revoked"));
        };
        let door = StoredOpening {
            id: new.id.clone(),
            opened_at: on_arrival(now, state.latest_movement_at),
            opened_by: by.id,
            salt: new.salt.clone(),
            token: Some(new.token),
            expires_at: match expires_at {
                Some(key_expires_at) => key_expires_at.min(now + TOKEN_LIFETIME),
                None => now + TOKEN_LIFETIME,
            },
            is_closed: false,
        };
        state.doors.insert(new.id.clone(), door.clone());
        self.doors.push(PlannedOpening {
            cabinet_id: state.id,
            token: new.token,
            door: door.clone(),
        });
        Ok(Recorded::Created(Receipt::Opening(door)))
    }

    pub(super) fn close_door(&mut self, state: &mut CabinetState, id: &ClientId) {
        let Some(door) = state.doors.get_mut(id).filter(|door| !door.is_closed) else {
            return;
        };
        door.is_closed = true;
        self.closed_doors.push(ClosedOpening {
            cabinet_id: state.id,
            id: id.clone(),
            token: door.token.take(),
        });
    }
}
