//! The ledger's rules, as one pure function over a batch: no I/O, and no clock.

use std::collections::BTreeMap;

use super::books::{Book, Books, Earlier};
use super::dating::Dating;
use super::holding::{Posting, Question};
use super::kind::MovementKind;
use super::movement::{Line, Movement, NewLine, NewMovement, Recorded, Recorder};
use super::opening::{Door, NewDoor, TOKEN_LIFETIME};
use super::request::{Action, Outcome, Receipt, Request};
use crate::domain::access::secret::SecretHash;
use crate::domain::cached::version::Version;
use crate::domain::catalogue::stock::{Fill, NewLevel};
use crate::domain::ident::ClientId;
use crate::domain::{Code, Error, Ident, Result, Time};

/// An outcome for each request, in order, and the rows that make them true.
#[derive(Debug, Default)]
pub struct Plan {
    pub outcomes: Vec<Outcome>,
    pub movements: Vec<PlannedMovement>,
    pub lines: Vec<PlannedLine>,
    pub balances: Vec<PlannedBalance>,
    pub cabinets: Vec<PlannedCabinet>,
    pub doors: Vec<PlannedDoor>,
    /// The tokens of the openings that sales have ended.
    pub ended_tokens: Vec<SecretHash>,
}

#[derive(Debug)]
pub struct PlannedMovement {
    pub cabinet_id: i64,
    pub cabinet: Ident,
    pub fingerprint: String,
    pub movement: Movement,
    /// The product's name, for each line.
    pub names: Vec<String>,
    pub levels: Vec<NewLevel>,
}

#[derive(Debug)]
pub struct PlannedLine {
    pub cabinet_id: i64,
    pub movement: ClientId,
    pub position: usize,
    pub product_id: i64,
    pub quantity: i64,
    pub price: Option<i64>,
    pub balance: i64,
    pub superseded_at: Option<Time>,
}

#[derive(Debug)]
pub struct PlannedBalance {
    pub cabinet_id: i64,
    pub product_id: i64,
    pub balance: i64,
    pub counted_at: Option<Time>,
}

#[derive(Debug)]
pub struct PlannedCabinet {
    pub id: i64,
    pub code: Ident,
    pub version: Version,
    pub latest_movement_at: Option<Time>,
    pub fill: Fill,
}

#[derive(Debug)]
pub struct PlannedDoor {
    pub cabinet_id: i64,
    pub token: SecretHash,
    pub door: Door,
}

/// Something of an item's history that the books lack. Answer it in them, and plan again.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Missing {
    pub cabinet: Ident,
    pub sku: Ident,
    pub question: Question,
}

#[derive(Default)]
struct Posted {
    lines: Vec<Line>,
    names: Vec<String>,
    levels: Vec<NewLevel>,
}

/// Takes the requests in order. One that is refused or repeated leaves nothing behind, and touches no other.
pub fn plan(books: &Books, requests: &[&Request], now: Time) -> Result<Plan, Vec<Missing>> {
    let mut after = books.clone();
    let mut plan = Plan::default();
    for Request { cabinet, by, action } in requests {
        let outcome = match (after.cabinets.get_mut(cabinet), action) {
            (None, _) if books.locked.contains(cabinet) => {
                Err(Code::Contended.because(format!("another write has cabinet {cabinet} locked; try again")))
            }
            (None, _) => Err(Error::not_found("cabinet", cabinet)),
            (Some(book), Action::Record { movement, fingerprint }) => plan.record(book, movement, fingerprint, by, now),
            (Some(book), Action::Open(door)) => plan.open(book, door, by, books.openers.contains(&by.id), now),
        };
        plan.outcomes.push(outcome);
    }
    let missing = missing_history(&after);
    if !missing.is_empty() {
        return Err(missing);
    }
    plan.note_differences(books, after);
    Ok(plan)
}

impl Plan {
    fn record(&mut self, book: &mut Book, new: &NewMovement, fingerprint: &str, by: &Recorder, now: Time) -> Outcome {
        if let Some(earlier) = book.movements.get(&new.id) {
            return replay(earlier, fingerprint);
        }
        let voided = new.voids.as_ref().map(|id| movement_to_void(book, id)).transpose()?;
        check_lines(book, new)?;

        // Every refusal has been decided, so from here on the books may change.
        let door = new.opening.as_ref().and_then(|id| book.doors.get_mut(id));
        let opened_at = door.as_ref().map(|door| door.opened_at);
        self.ended_tokens.extend(door.and_then(|door| door.token.take()));
        let dating = Dating::decide(new.occurred_at, opened_at, by.role, now, book.latest_movement_at);
        let Posted { lines, names, levels } = self.post_lines(book, new, dating.occurred_at, voided.as_ref());
        if let Some(earlier) = new.voids.as_ref().and_then(|id| book.movements.get_mut(id)) {
            earlier.movement.voided_by = Some(new.id.to_string());
        }
        book.latest_movement_at = book.latest_movement_at.max(Some(dating.occurred_at));
        book.version += 1;

        let movement = Movement {
            id: new.id.to_string(),
            kind: new.kind,
            occurred_at: dating.occurred_at,
            reported_at: new.occurred_at,
            received_at: now,
            clock_suspect: dating.clock_suspect,
            recorded_by: by.clone(),
            lines,
            voids: new.voids.as_ref().map(ClientId::to_string),
            voided_by: None,
            opening: new.opening.as_ref().map(ClientId::to_string),
            version: book.version,
        };
        book.movements.insert(new.id.clone(), Earlier { fingerprint: fingerprint.into(), movement: movement.clone() });
        self.movements.push(PlannedMovement {
            cabinet_id: book.id,
            cabinet: Ident::stored(&book.code),
            fingerprint: fingerprint.into(),
            movement: movement.clone(),
            names,
            levels,
        });
        Ok(Recorded::Created(Receipt::Movement(movement)))
    }

    /// A void repeats the lines that it cancels.
    fn post_lines(&mut self, book: &mut Book, new: &NewMovement, at: Time, voided: Option<&Movement>) -> Posted {
        let is_latest = Some(at) > book.latest_movement_at;
        let lines =
            voided.map_or_else(|| new.merged_lines(), |voided| voided.lines.iter().map(NewLine::from).collect());
        let mut posted = Posted::default();
        let mut balances_before = BTreeMap::new();
        for NewLine { sku, quantity, price } in lines {
            let Some(holding) = book.holdings.get_mut(&sku) else { continue };
            let quantity = quantity.0;
            balances_before.entry(sku.clone()).or_insert(holding.balance);
            let fill_before = holding.fill();
            let superseded_at = match voided {
                Some(voided) => {
                    let movement = ClientId::stored(&voided.id);
                    holding.void(Posting { movement, kind: voided.kind, at: voided.occurred_at, quantity })
                }
                None => holding.post(Posting { movement: new.id.clone(), kind: new.kind, at, quantity }, is_latest),
            };
            book.fill = book.fill + holding.fill() - fill_before;
            let price = price.map(|price| price.0).or((new.kind == MovementKind::Sale).then_some(holding.price));
            self.lines.push(PlannedLine {
                cabinet_id: book.id,
                movement: new.id.clone(),
                position: posted.lines.len(),
                product_id: holding.product_id,
                quantity,
                price,
                balance: holding.balance,
                superseded_at,
            });
            posted.lines.push(Line::new(sku.to_string(), quantity, price, holding.balance, superseded_at));
            posted.names.push(holding.name.clone());
        }
        posted.levels.extend(balances_before.iter().filter_map(|(sku, &old)| book.holdings[sku].new_level(sku, old)));
        posted
    }

    fn open(&mut self, book: &mut Book, new: &NewDoor, by: &Recorder, is_key_live: bool, now: Time) -> Outcome {
        match book.doors.get(&new.id) {
            Some(earlier) if earlier.opened_by == by.id => {
                return Ok(Recorded::Replayed(Receipt::Door(earlier.clone())));
            }
            Some(_) => return Err(Code::IdReused.because(format!("id: another key has used {}", new.id))),
            None if !is_key_live => return Err(Code::Unauthenticated.because("this key has been revoked")),
            None => {}
        }
        let door = Door {
            id: new.id.clone(),
            opened_at: Dating::on_arrival(now, book.latest_movement_at),
            opened_by: by.id,
            salt: new.salt.clone(),
            token: Some(new.token),
            expires_at: now + TOKEN_LIFETIME,
        };
        book.doors.insert(new.id.clone(), door.clone());
        self.doors.push(PlannedDoor { cabinet_id: book.id, token: new.token, door: door.clone() });
        Ok(Recorded::Created(Receipt::Door(door)))
    }

    /// However many movements a cabinet or an item had, its row is written once.
    fn note_differences(&mut self, before: &Books, after: Books) {
        for (code, book) in after.cabinets {
            let Some(old) = before.cabinets.get(&code).filter(|old| old.version != book.version) else { continue };
            for (sku, holding) in book.holdings {
                let (balance, counted_at) = (holding.balance, holding.counted_at);
                if old.holdings.get(&sku).is_some_and(|old| (old.balance, old.counted_at) != (balance, counted_at)) {
                    let product_id = holding.product_id;
                    self.balances.push(PlannedBalance { cabinet_id: book.id, product_id, balance, counted_at });
                }
            }
            let Book { id, version, latest_movement_at, fill, .. } = book;
            self.cabinets.push(PlannedCabinet { id, code, version, latest_movement_at, fill });
        }
        self.balances.sort_by_key(|row| (row.cabinet_id, row.product_id));
        self.cabinets.sort_by_key(|row| row.id);
    }
}

fn replay(earlier: &Earlier, fingerprint: &str) -> Outcome {
    if earlier.fingerprint != fingerprint {
        let detail = format!("id: {} was already used for a different movement", earlier.movement.id);
        return Err(Code::IdReused.because(detail));
    }
    Ok(Recorded::Replayed(Receipt::Movement(earlier.movement.clone())))
}

fn movement_to_void(book: &Book, id: &ClientId) -> Result<Movement> {
    let unknown = || Code::UnknownMovement.because(format!("voids: this cabinet has no movement {id}"));
    let target = &book.movements.get(id).ok_or_else(unknown)?.movement;
    if let Some(void) = &target.voided_by {
        return Err(Code::AlreadyVoided.because(format!("voids: {id} was already voided by {void}")));
    }
    if target.kind == MovementKind::Void {
        return Err(Error::invalid("voids", "a void cannot be voided; record the movement again"));
    }
    Ok(target.clone())
}

fn check_lines(book: &Book, new: &NewMovement) -> Result<()> {
    if let Some(index) = new.lines.iter().position(|line| !book.holdings.contains_key(&line.sku)) {
        let sku = &new.lines[index].sku;
        return Err(Code::UnknownSku.because(format!("lines[{index}].sku: there has never been a product {sku}")));
    }
    if new.require_stock {
        let totals = new.totals();
        for NewLine { sku, .. } in &new.lines {
            let held = book.holdings[sku].balance.max(0);
            if totals[sku] > held {
                return Err(Code::InsufficientStock.because(format!("{sku}: {} wanted, {held} in stock", totals[sku])));
            }
        }
    }
    Ok(())
}

fn missing_history(books: &Books) -> Vec<Missing> {
    let mut missing = Vec::new();
    for (cabinet, book) in &books.cabinets {
        for (sku, holding) in &book.holdings {
            let ask = |&question| Missing { cabinet: cabinet.clone(), sku: sku.clone(), question };
            missing.extend(holding.history.questions.iter().map(ask));
        }
    }
    missing.sort();
    missing.dedup();
    missing
}
