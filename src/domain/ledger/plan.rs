//! The ledger's rules, as one pure function over a batch: no I/O, and no clock.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::checks::{
    check_count_time, check_period, check_skus, check_stock, movement_to_void, recorded_before,
    resolve_slots,
};
use super::dating::Dating;
use super::item_state::Question;
use super::kind::MovementKind;
use super::movement::{Movement, Recorded, Recorder};
use super::new_movement::NewMovement;
use super::planned::{
    ChangeAmidReadings, ClosedOpening, ItemToRecompute, PlannedBalance, PlannedCabinet,
    PlannedLine, PlannedLots, PlannedMovement, PlannedOpening,
};
use super::posting::Accepted;
use super::request::{Operation, Outcome, Receipt, Request};
use super::snapshot::{CabinetState, Earlier, LedgerSnapshot};
use super::visit::{NewVisit, Visit};
use crate::domain::calendar::Zone;
use crate::domain::ident::ClientId;
use crate::domain::reports::sums::day_to_sum_again;
use crate::domain::scalar::Note;
use crate::domain::{CabinetId, Error, ErrorCode, Ident, Result, Time};

/// A movement that is dated further back than this changes the past.
const LATE_AFTER: Duration = Duration::from_mins(15);

/// An outcome for each request, in order, and the rows that make them true.
#[derive(Debug, Default)]
pub struct Plan {
    pub outcomes: Vec<Outcome>,
    pub movements: Vec<PlannedMovement>,
    pub lines: Vec<PlannedLine>,
    pub balances: Vec<PlannedBalance>,
    pub cabinets: Vec<PlannedCabinet>,
    pub doors: Vec<PlannedOpening>,
    pub closed_doors: Vec<ClosedOpening>,
    pub lots: Vec<PlannedLots>,
    /// Their counts' `expected` is a guess until `note_expected`.
    pub to_recompute: Vec<ItemToRecompute>,
    /// The ids of cabinets where an item has begun or ceased to be a discrepancy.
    pub changed_discrepancies: BTreeSet<CabinetId>,
    /// When the days begin that may have been summed already, and now differ.
    pub late_days: BTreeSet<Time>,
    /// Cabinets whose books now begin at this time, amid their imported history. The plan is void
    /// until the later part of that history has been made ordinary sales.
    pub history_ends: BTreeMap<CabinetId, Time>,
    pub changes_amid_readings: Vec<ChangeAmidReadings>,
}

/// Something of an item's history that the snapshot lacks. Answer it there, and plan again.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    pub cabinet: Ident,
    pub sku: Ident,
    pub question: Question,
}

/// What the movements of one request share.
struct MovementOrigin<'a> {
    by: &'a Recorder,
    fingerprint: &'a str,
    visit: Option<&'a ClientId>,
    now: Time,
    zone: &'a Zone,
}

/// Takes the requests in order. One that is refused or repeated leaves nothing behind, and touches
/// no other.
pub fn plan(
    snapshot: &LedgerSnapshot,
    requests: &[&Request],
    now: Time,
) -> Result<Plan, Vec<Missing>> {
    let mut after = snapshot.clone();
    let mut plan = Plan::default();
    for Request {
        cabinet,
        by,
        operation,
    } in requests
    {
        let origin = |fingerprint, visit| MovementOrigin {
            by,
            fingerprint,
            visit,
            now,
            zone: &snapshot.zone,
        };
        let outcome = match (after.cabinets.get_mut(cabinet), operation) {
            (None, _) if snapshot.locked.contains(cabinet) => Err(ErrorCode::Contended.because(
                format!("another write has cabinet {cabinet} locked; try again"),
            )),
            (None, _) => Err(Error::not_found("cabinet", cabinet)),
            (
                Some(state),
                Operation::Record {
                    movement,
                    fingerprint,
                },
            ) => plan.record(state, movement, &origin(fingerprint, None)),
            (
                Some(state),
                Operation::Visit {
                    visit,
                    movements,
                    fingerprint,
                },
            ) => plan.visit(
                state,
                visit,
                movements,
                &origin(fingerprint, Some(&visit.id)),
            ),
            (Some(state), Operation::Open(door)) => {
                plan.open_door(state, door, by, snapshot.opener(by.id), now)
            }
        };
        plan.outcomes.push(outcome);
    }
    let missing = missing_history(&after);
    if !missing.is_empty() {
        return Err(missing);
    }
    plan.note_differences(snapshot, after);
    Ok(plan)
}

impl Plan {
    fn record(
        &mut self,
        state: &mut CabinetState,
        new: &NewMovement,
        origin: &MovementOrigin,
    ) -> Outcome {
        if let Some(earlier) = recorded_before(state, &new.id, origin.fingerprint, new.id.as_str())?
        {
            recompute_replayed_count(state, &earlier);
            return Ok(Recorded::Replayed(Receipt::Movement(earlier)));
        }
        let resolved;
        let new = if new.slots().next().is_some() {
            resolved = resolve_slots(state, new, origin.dating_of(state, new).occurred_at)?;
            &resolved
        } else {
            new
        };
        let voided = movement_to_void(state, new, origin.by, origin.now)?;
        if new.kind == MovementKind::Count {
            check_count_time("occurred_at", new.occurred_at, origin.by, origin.now)?;
        }
        check_skus(state, new.skus())?;
        if new.require_stock {
            check_stock(state, new, origin.zone.day_of(origin.now))?;
        }
        match &voided {
            _ if new.is_derived => {}
            Some(voided) => check_period(state, "voids", voided.occurred_at, origin.by)?,
            None => origin.check_period(state, new)?,
        }
        let balances = balances_of(state, new.skus().cloned().chain(skus_of(voided.as_ref())));
        let movement = self.post(state, new, voided.as_ref(), origin);
        self.note_levels(state, &balances);
        Ok(Recorded::Created(Receipt::Movement(movement)))
    }

    fn visit(
        &mut self,
        state: &mut CabinetState,
        visit: &NewVisit,
        parts: &[NewMovement],
        origin: &MovementOrigin,
    ) -> Outcome {
        let receipt = |movements: Vec<Movement>| {
            let note = movements.first().and_then(|first| first.note.clone());
            Receipt::Visit(Visit {
                id: visit.id.to_string(),
                note,
                movements,
            })
        };
        let mut earlier = Vec::new();
        for part in parts {
            earlier.extend(recorded_before(
                state,
                &part.id,
                origin.fingerprint,
                visit.id.as_str(),
            )?);
        }
        if !earlier.is_empty() {
            earlier
                .iter()
                .for_each(|movement| recompute_replayed_count(state, movement));
            return Ok(Recorded::Replayed(receipt(earlier)));
        }
        for (index, line) in visit.lines.iter().enumerate() {
            if line.found.is_some() {
                check_count_time(
                    &format!("lines[{index}].occurred_at"),
                    line.occurred_at,
                    origin.by,
                    origin.now,
                )?;
            }
        }
        let skus = visit.lines.iter().map(|line| &line.sku);
        check_skus(state, skus.clone())?;
        for part in parts {
            origin.check_period(state, part)?;
        }
        let balances = balances_of(state, skus.cloned());
        let movements = parts
            .iter()
            .map(|part| self.post(state, part, None, origin))
            .collect();
        self.note_levels(state, &balances);
        Ok(Recorded::Created(receipt(movements)))
    }

    /// Every refusal has been decided by now, so the snapshot may change.
    fn post(
        &mut self,
        state: &mut CabinetState,
        new: &NewMovement,
        voided: Option<&Movement>,
        origin: &MovementOrigin,
    ) -> Movement {
        let dating = origin.dating_of(state, new);
        if let Some(id) = &new.opening {
            self.close_door(state, id);
        }
        let accepted = Accepted {
            new,
            occurred_at: dating.occurred_at,
            voided,
            is_latest: Some(dating.occurred_at) > state.latest_movement_at,
            is_dated_back: dating.occurred_at < origin.now,
            zone: origin.zone,
        };
        let lines = self.post_lines(state, &accepted);
        if let Some(earlier) = new
            .voids
            .as_ref()
            .and_then(|id| state.movements.get_mut(id))
        {
            earlier.movement.voided_by = Some(new.id.to_string());
        }
        let changed_at = voided.map_or(dating.occurred_at, |voided| voided.occurred_at);
        self.late_days
            .extend(day_to_sum_again(changed_at, origin.now));
        self.note_what_it_lands_amid(state, &accepted, origin.by);
        state.latest_movement_at = state.latest_movement_at.max(Some(dating.occurred_at));
        state.version += 1;
        state.past_revision +=
            i64::from(voided.is_some() || dating.occurred_at < origin.now - LATE_AFTER);

        let names = lines
            .iter()
            .map(|line| state.item_states[&Ident::stored(&line.sku)].name.clone())
            .collect();
        let movement = Movement {
            id: new.id.to_string(),
            kind: new.kind,
            occurred_at: dating.occurred_at,
            reported_at: new.occurred_at,
            received_at: origin.now,
            clock_suspect: dating.clock_suspect,
            recorded_by: origin.by.clone(),
            lines,
            voids: new.voids.as_ref().map(ClientId::to_string),
            voided_by: None,
            opening: new.opening.as_ref().map(ClientId::to_string),
            visit: origin.visit.map(ClientId::to_string),
            note: Note::text(new.note.as_ref()),
            version: state.version,
        };
        let fingerprint = origin.fingerprint.to_owned();
        state.movements.insert(
            new.id.clone(),
            Earlier {
                fingerprint: fingerprint.clone(),
                movement: movement.clone(),
            },
        );
        self.movements.push(PlannedMovement {
            cabinet_id: state.id,
            cabinet: Ident::stored(&state.code),
            fingerprint,
            movement: movement.clone(),
            names,
            levels: Vec::new(),
        });
        movement
    }

    fn note_what_it_lands_amid(
        &mut self,
        state: &CabinetState,
        movement: &Accepted,
        by: &Recorder,
    ) {
        let (kind, at) = (movement.new.kind, movement.occurred_at);
        let stocks = matches!(kind, MovementKind::Count | MovementKind::Restock);
        if stocks && state.history_to > Some(at) {
            let end = self.history_ends.entry(state.id).or_insert(at);
            *end = at.min(*end);
        }
        let (kind, at) = movement
            .voided
            .map_or((kind, at), |voided| (voided.kind, voided.occurred_at));
        if kind != MovementKind::Sale && state.dex_read_at > Some(at) {
            self.changes_amid_readings.push(ChangeAmidReadings {
                cabinet_id: state.id,
                at,
                by: by.clone(),
            });
        }
    }

    /// A request's last movement has the events for the stock levels that the whole of it brought
    /// about.
    fn note_levels(&mut self, state: &CabinetState, balances_before: &BTreeMap<Ident, i64>) {
        if let Some(last) = self.movements.last_mut() {
            last.levels.extend(
                balances_before
                    .iter()
                    .filter_map(|(sku, &old)| state.item_states[sku].new_level(sku, old)),
            );
        }
    }
}

impl MovementOrigin<'_> {
    fn dating_of(&self, state: &CabinetState, new: &NewMovement) -> Dating {
        let door = new.opening.as_ref().and_then(|id| state.doors.get(id));
        // Only the first sale that names an opening is dated by it.
        let opened_at = door
            .filter(|door| !door.is_closed)
            .map(|door| door.opened_at);
        Dating::decide(new, opened_at, self.by, self.now, state.latest_movement_at)
    }

    fn check_period(&self, state: &CabinetState, new: &NewMovement) -> Result<()> {
        let occurred_at = self.dating_of(state, new).occurred_at;
        check_period(state, "occurred_at", occurred_at, self.by)
    }
}

/// A count that is sent again is answered as the ledger stands now.
fn recompute_replayed_count(state: &mut CabinetState, earlier: &Movement) {
    if earlier.kind != MovementKind::Count {
        return;
    }
    for sku in skus_of(Some(earlier)) {
        state
            .item_states
            .entry(sku)
            .and_modify(|item_state| item_state.recompute(earlier.occurred_at));
    }
}

fn skus_of(movement: Option<&Movement>) -> impl Iterator<Item = Ident> {
    movement
        .into_iter()
        .flat_map(|movement| &movement.lines)
        .map(|line| Ident::stored(&line.sku))
}

fn balances_of(state: &CabinetState, skus: impl Iterator<Item = Ident>) -> BTreeMap<Ident, i64> {
    skus.filter_map(|sku| {
        state
            .item_states
            .get(&sku)
            .map(|item_state| (sku, item_state.balance))
    })
    .collect()
}

fn missing_history(snapshot: &LedgerSnapshot) -> Vec<Missing> {
    let mut missing = Vec::new();
    for (cabinet, state) in &snapshot.cabinets {
        for (sku, item_state) in &state.item_states {
            let ask = |&question| Missing {
                cabinet: cabinet.clone(),
                sku: sku.clone(),
                question,
            };
            missing.extend(item_state.history.questions.iter().map(ask));
        }
    }
    missing.sort();
    missing.dedup();
    missing
}
