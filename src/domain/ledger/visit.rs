//! A visit: all that a driver did at one cabinet, which the ledger keeps as ordinary movements.

use std::collections::BTreeMap;
use std::time::Duration;

use ahash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::kind::MovementKind;
use super::movement::Movement;
use super::new_movement::{NewLine, NewMovement, fingerprint};
use crate::domain::calendar::Day;
use crate::domain::ident::ClientId;
use crate::domain::limits::{self, at_most};
use crate::domain::scalar::{Note, Quantity};
use crate::domain::{Error, Ident, Result, Time};

/// In the order that a shelf is handled.
const STEPS: [MovementKind; 4] = [
    MovementKind::Count,
    MovementKind::Waste,
    MovementKind::Remove,
    MovementKind::Restock,
];

// Serialised only for `fingerprint`, which is stored: a new field must be skipped when it is unset.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewVisit {
    pub id: ClientId,
    /// Each of its movements gets it.
    pub note: Option<Note>,
    #[schema(max_items = 500)]
    pub lines: Vec<VisitLine>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct VisitLine {
    pub sku: Ident,
    /// When this shelf was handled; now by default.
    pub occurred_at: Option<Time>,
    /// What was there before anything was touched. It is recorded as a count.
    pub found: Option<Quantity>,
    pub waste: Option<Quantity>,
    /// Goes back to the van.
    pub removed: Option<Quantity>,
    pub added: Option<Quantity>,
    /// The last good day of what was `added`. On a line without `added`, that of what was wasted or
    /// removed.
    pub expires_on: Option<Day>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Visit {
    pub id: String,
    pub note: Option<String>,
    /// In order of time: for each, a count, waste, a removal and a restock, as far as there were
    /// any.
    pub movements: Vec<Movement>,
}

/// When a line was handled, in an order that puts those without a time last.
type PartTime = (bool, Option<Time>);

/// All that a visit's lines say of one SKU.
#[derive(Default)]
struct Handled {
    /// By `STEPS`.
    totals: [i64; 4],
    counted_at: Option<PartTime>,
    first_handled_at: Option<PartTime>,
}

impl NewVisit {
    pub fn validate(&self) -> Result<()> {
        at_most("lines", self.lines.len(), limits::MOVEMENT_LINES)?;
        let mut items: HashMap<&Ident, Handled> = HashMap::default();
        for (index, line) in self.lines.iter().enumerate() {
            let refuse = |(field, cause)| Error::invalid(format!("lines[{index}].{field}"), cause);
            items
                .entry(&line.sku)
                .or_default()
                .add(line)
                .map_err(refuse)?;
        }
        if self
            .lines
            .iter()
            .all(|line| STEPS.iter().all(|&kind| line.part(kind).is_none()))
        {
            return Err(Error::invalid(
                "lines",
                "record nothing; one needs `found`, `waste`, `removed` or `added`",
            ));
        }
        Ok(())
    }

    /// They follow from the visit alone, ids and all, so that a replay finds them again.
    pub fn movements(&self) -> Result<Vec<NewMovement>> {
        let mut moments: BTreeMap<_, Vec<&VisitLine>> = BTreeMap::new();
        for line in &self.lines {
            moments.entry(line.moment()).or_default().push(line);
        }
        let prefix = movement_prefix(&self.id)?;
        let mut movements = Vec::new();
        for ((_, at), lines) in moments {
            let steps = STEPS.map(|kind| {
                (
                    kind,
                    lines
                        .iter()
                        .filter_map(|line| line.part(kind))
                        .collect::<Vec<_>>(),
                )
            });
            // A microsecond apart, because a count would cover the waste of its own instant.
            for (micros, (kind, lines)) in
                (0..).zip(steps.into_iter().filter(|(_, lines)| !lines.is_empty()))
            {
                let id = ClientId::stored(&format!("{prefix}{}", movements.len() + 1));
                let at = at.map(|at| at + Duration::from_micros(micros));
                movements.push(NewMovement {
                    note: self.note.clone(),
                    ..NewMovement::new(id, kind, at, lines)
                });
            }
        }
        Ok(movements)
    }
}

/// The ids of a visit's movements are this and a number.
pub fn movement_prefix(visit: &ClientId) -> Result<String> {
    Ok(format!("visit-{:.24}-", fingerprint(visit)?))
}

impl VisitLine {
    fn moment(&self) -> PartTime {
        (self.occurred_at.is_none(), self.occurred_at)
    }

    /// Its line in the movement of this kind.
    fn part(&self, kind: MovementKind) -> Option<NewLine> {
        let quantity = match kind {
            MovementKind::Count => self.found,
            MovementKind::Waste => self.waste,
            MovementKind::Remove => self.removed,
            _ => self.added,
        };
        let quantity = quantity.filter(|quantity| quantity.0 > 0 || kind == MovementKind::Count)?;
        let is_dated = if self.added.is_some() {
            kind == MovementKind::Restock
        } else {
            kind.subtracts()
        };
        let expires_on = if is_dated { self.expires_on } else { None };
        Some(NewLine {
            expires_on,
            ..NewLine::new(self.sku.clone(), quantity)
        })
    }
}

impl Handled {
    /// The error is a field and what is wrong with it.
    fn add(&mut self, line: &VisitLine) -> Result<(), (&'static str, String)> {
        let [found, waste, removed, added] =
            STEPS.map(|kind| line.part(kind).map_or(0, |part| part.quantity.0));
        self.totals
            .iter_mut()
            .zip([found, waste, removed, added])
            .for_each(|(total, more)| *total += more);
        let sku = &line.sku;
        self.first_handled_at = Some(
            self.first_handled_at
                .map_or(line.moment(), |first| first.min(line.moment())),
        );
        if line.expires_on.is_some() && line.added.is_none() && waste + removed == 0 {
            Err((
                "expires_on",
                "dates what was `added` or taken out; to date what is inside, record a count"
                    .into(),
            ))
        } else if line.found.is_some() && waste + removed > found {
            Err((
                "found",
                format!(
                    "is {found}, but {} were wasted or removed; count before taking any",
                    waste + removed
                ),
            ))
        } else if line.found.is_some()
            && *self.counted_at.get_or_insert(line.moment()) != line.moment()
        {
            Err((
                "found",
                format!(
                    "{sku} was counted at another time too; give its lines one time, and \
                     they add up"
                ),
            ))
        } else if self.counted_at.is_some() && self.first_handled_at < self.counted_at {
            Err((
                "occurred_at",
                format!("{sku} is handled before it is `found`, which is what was there untouched"),
            ))
        } else if self.totals.iter().any(|total| *total > limits::QUANTITY) {
            Err((
                "sku",
                format!(
                    "the lines of {sku} add up to over the limit of {}",
                    limits::QUANTITY
                ),
            ))
        } else {
            Ok(())
        }
    }
}
