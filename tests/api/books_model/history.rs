//! Random histories, and the orders that they may arrive in.

use jiff::{Timestamp, ToSpan};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use serde_json::{Value, json};

use super::model::Line;
use crate::shop::void;

pub const SKUS: [&str; 2] = ["COLA", "NUTS"];
pub const DAY: i64 = 24 * 60;
pub const DAYS: i64 = 4;

pub fn time(minute: i64) -> Timestamp {
    "2025-03-01T00:00:00Z".parse::<Timestamp>().unwrap() + minute.minutes()
}

#[derive(Default)]
pub struct History {
    /// Those that stand.
    pub lines: Vec<Line>,
    /// Movements and visits, in order of arrival.
    pub sent: Vec<Value>,
}

impl History {
    pub fn random(rng: &mut StdRng) -> Self {
        let mut history = Self::default();
        let mut voided = Vec::new();
        for number in 0..rng.random_range(4..16) {
            // Few instants, so that ties are common. A visit has one of its own, as its ids are not
            // ours to know.
            let minute = rng.random_range(0..2 * DAYS) * DAY / 2;
            let id = format!("{}{number}", ["a", "B", "é"].choose(rng).unwrap());
            if rng.random_bool(0.25) {
                history.visit(&id, minute + 1 + 2 * number, rng);
            } else if history.movement(&id, minute, rng) {
                voided.push(id);
            }
        }
        history.sent.shuffle(rng);
        // Half arrive nearly in order, which takes other paths.
        if rng.random_bool(0.5) {
            let order = |request: &Value| {
                request
                    .get("occurred_at")
                    .unwrap_or(&request["lines"][0]["occurred_at"])
                    .to_string()
            };
            history.sent.sort_by_key(order);
            let late = history.sent.remove(rng.random_range(0..history.sent.len()));
            history.sent.push(late);
        }
        for id in voided {
            let earliest = 1 + history
                .sent
                .iter()
                .position(|sent| sent["id"] == id)
                .unwrap();
            history
                .sent
                .insert(rng.random_range(earliest..=history.sent.len()), void(&id));
        }
        history.sent.push(history.sent.choose(rng).unwrap().clone());
        history
    }

    /// Returns whether it is to be voided.
    fn movement(&mut self, id: &str, minute: i64, rng: &mut StdRng) -> bool {
        let kind = *[
            "sale", "sale", "waste", "remove", "restock", "restock", "count", "count",
        ]
        .choose(rng)
        .unwrap();
        let is_voided = rng.random_bool(0.15);
        let mut sent = Vec::new();
        for &sku in &SKUS[..rng.random_range(1..=2)] {
            let mut units = Vec::new();
            for _ in 0..rng.random_range(1..=2) {
                let day = random_day(rng).filter(|_| kind != "sale");
                let quantity = rng.random_range(usize::from(kind != "count" || day.is_some())..5);
                sent.push(json!({ "sku": sku, "quantity": quantity, "expires_on": day }));
                units.extend(vec![day; quantity]);
            }
            self.lines.extend((!is_voided).then(|| Line {
                id: id.into(),
                kind,
                minute,
                day: day_of(minute),
                step: 0,
                sku,
                units,
            }));
        }
        self.sent.push(json!({ "id": id, "kind": kind, "occurred_at": time(minute).to_string(), "lines": sent }));
        is_voided
    }

    fn visit(&mut self, id: &str, minute: i64, rng: &mut StdRng) {
        let mut sent = Vec::new();
        for (minute, sku) in (minute..).zip(SKUS) {
            let found = rng.random_range(0..7);
            let waste = rng.random_range(0..=found);
            let (removed, added, day) = (
                rng.random_range(0..=found - waste),
                rng.random_range(0..5),
                random_day(rng),
            );
            sent.push(json!({
                "sku": sku, "occurred_at": time(minute).to_string(),
                "found": found, "waste": waste, "removed": removed, "added": added, "expires_on": day,
            }));
            let steps = [
                ("count", found, None),
                ("waste", waste, None),
                ("remove", removed, None),
                ("restock", added, day),
            ];
            for (step, (kind, quantity, day)) in steps.into_iter().enumerate() {
                let units = vec![day; quantity];
                let line = Line {
                    id: format!("{id} {kind}"),
                    kind,
                    minute,
                    day: day_of(minute),
                    step,
                    sku,
                    units,
                };
                self.lines
                    .extend((quantity > 0 || kind == "count").then_some(line));
            }
        }
        self.sent.push(json!({ "id": id, "lines": sent }));
    }
}

fn day_of(minute: i64) -> String {
    time(minute).strftime("%F").to_string()
}

/// Among the history's own days, so that some units are due when there is waste and some are not.
fn random_day(rng: &mut StdRng) -> Option<String> {
    rng.random_bool(0.6)
        .then(|| format!("2025-03-0{}", rng.random_range(1..5)))
}
