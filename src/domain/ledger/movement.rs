//! Movements, as sent and as recorded.

use ahash::HashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::{IntoParams, ToSchema};

use crate::domain::access::grant::{Grant, Role};
use crate::domain::ident::ClientId;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::limits::{self, at_most};
use crate::domain::scalar::{Price, Quantity, null_as_default};
use crate::domain::{Error, Ident, Result, Time};

// Serialised only for `fingerprint`, which is stored: a new field must be skipped when it is unset.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewMovement {
    pub id: ClientId,
    pub kind: MovementKind,
    /// When the goods moved; now by default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occurred_at: Option<Time>,
    #[serde(default, deserialize_with = "null_as_default")]
    #[schema(max_items = 500)]
    pub lines: Vec<NewLine>,
    /// Refuse with 409 `insufficient_stock` rather than take a balance below zero.
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "std::ops::Not::not")]
    pub require_stock: bool,
    /// For a `void`: the movement that it cancels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voids: Option<ClientId>,
    /// For a `sale`: the opening that it ends, and is dated at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening: Option<ClientId>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewLine {
    pub sku: Ident,
    pub quantity: Quantity,
    /// For a `sale`: the unit price charged; by default the cabinet's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

impl NewMovement {
    pub fn count(lines: Vec<NewLine>) -> Self {
        let id = ClientId::random();
        let kind = MovementKind::Count;
        Self { id, kind, occurred_at: None, lines, require_stock: false, voids: None, opening: None }
    }

    pub fn validate(&self) -> Result<()> {
        let is_void = self.kind == MovementKind::Void;
        let rules = [
            (is_void != self.voids.is_some(), "voids", "a void needs it, and no other kind may have it"),
            (is_void && !self.lines.is_empty(), "lines", "a void has none"),
            (self.opening.is_some() && self.kind != MovementKind::Sale, "opening", "only a sale ends an opening"),
            (self.require_stock && !self.kind.subtracts(), "require_stock", "is for kinds that take goods out"),
            (self.lines.is_empty() && !is_void && self.opening.is_none(), "lines", "needs at least one line"),
        ];
        if let Some((_, field, cause)) = rules.into_iter().find(|(is_broken, ..)| *is_broken) {
            return Err(Error::invalid(field, cause));
        }
        at_most("lines", self.lines.len(), limits::MOVEMENT_LINES)?;
        let totals = self.totals();
        self.lines.iter().enumerate().try_for_each(|(index, line)| self.validate_line(index, line, totals[&line.sku]))
    }

    fn validate_line(&self, index: usize, line: &NewLine, total: i64) -> Result<()> {
        let refuse = |field: &str, cause: &str| Err(Error::invalid(format!("lines[{index}].{field}"), cause));
        if line.quantity.0 == 0 && self.kind != MovementKind::Count {
            refuse("quantity", "only a count may be 0")
        } else if line.price.is_some() && self.kind != MovementKind::Sale {
            refuse("price", "only a sale has prices")
        } else if total > limits::QUANTITY {
            refuse("quantity", &format!("the lines of {} add up to over the limit of {}", line.sku, limits::QUANTITY))
        } else {
            Ok(())
        }
    }

    /// The quantity of each SKU, over all its lines.
    pub fn totals(&self) -> HashMap<&Ident, i64> {
        let mut totals = HashMap::default();
        self.lines.iter().for_each(|line| *totals.entry(&line.sku).or_default() += line.quantity.0);
        totals
    }

    /// The lines with repeats added up. Sale lines at different prices stay apart.
    pub fn merged_lines(&self) -> Vec<NewLine> {
        let mut places = HashMap::default();
        let mut merged: Vec<NewLine> = Vec::new();
        for line in &self.lines {
            let place = *places.entry((&line.sku, line.price)).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(seen) => seen.quantity.0 += line.quantity.0,
                None => merged.push(line.clone()),
            }
        }
        merged
    }

    /// The same for two requests that say the same, however their JSON is laid out.
    pub fn fingerprint(&self) -> Result<String> {
        Ok(hex::encode(Sha256::digest(serde_json::to_vec(self).map_err(Error::internal)?)))
    }
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Movement {
    pub id: String,
    pub kind: MovementKind,
    /// Its place in the ledger.
    pub occurred_at: Time,
    /// The `occurred_at` that was sent, believed or not.
    pub reported_at: Option<Time>,
    pub received_at: Time,
    pub clock_suspect: bool,
    pub recorded_by: Recorder,
    /// A void repeats the lines that it cancels.
    pub lines: Vec<Line>,
    pub voids: Option<String>,
    pub voided_by: Option<String>,
    pub opening: Option<String>,
    /// The cabinet's version once this was recorded.
    pub version: i64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Line {
    pub sku: String,
    pub quantity: i64,
    pub price: Option<i64>,
    /// The SKU's balance once this was recorded. It may be negative.
    pub balance: i64,
    /// False if a later count had already arrived, so that the balance did not move.
    pub applied: bool,
    /// Why it was not applied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Line {
    /// `superseded_at` is the time of the count that already covered it.
    pub fn new(sku: String, quantity: i64, price: Option<i64>, balance: i64, superseded_at: Option<Time>) -> Self {
        let reason = superseded_at.map(|at| format!("the count at {at} already covers this"));
        Self { sku, quantity, price, balance, applied: reason.is_none(), reason }
    }
}

impl From<&Line> for NewLine {
    fn from(line: &Line) -> Self {
        Self { sku: Ident::stored(&line.sku), quantity: Quantity(line.quantity), price: line.price.map(Price) }
    }
}

/// The key that recorded a movement.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Recorder {
    pub id: i64,
    pub role: Role,
    pub name: Option<String>,
}

impl From<&Grant> for Recorder {
    fn from(grant: &Grant) -> Self {
        Self { id: grant.key_id, role: grant.role, name: grant.key_name.clone() }
    }
}

/// The outcome of a write that is safe to send twice.
#[derive(Clone, Debug)]
pub enum Recorded<T> {
    Created(T),
    Replayed(T),
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct MovementFilter {
    /// Occurred at or after this time.
    #[param(inline)]
    pub from: Option<Time>,
    /// Occurred before this time.
    #[param(inline)]
    pub to: Option<Time>,
    #[param(inline)]
    pub kind: Option<MovementKind>,
    /// Has a line for this SKU.
    #[param(inline)]
    pub sku: Option<Ident>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_fingerprint_covers_exactly_these_bytes() {
        let sent = r#"{"lines":[{"quantity":2,"sku":"cola"}],"kind":"sale","occurred_at":"2026-03-01T12:04:05+08:00","id":"a"}"#;
        let covered =
            r#"{"id":"a","kind":"sale","occurred_at":"2026-03-01T04:04:05Z","lines":[{"sku":"COLA","quantity":2}]}"#;
        let movement: NewMovement = serde_json::from_str(sent).unwrap();
        assert_eq!(movement.fingerprint().unwrap(), hex::encode(Sha256::digest(covered)));
    }
}
