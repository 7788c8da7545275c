//! The pick list for a visit that is yet to come.

use serde::Deserialize;
use utoipa::IntoParams;

use super::cabinet::CabinetOutlook;
use super::report::ahead;
use super::rhythm::{Hour, end_of, hour_of};
use super::shelf::Shelf;
use crate::domain::calendar::{Day, Zone};
use crate::domain::catalogue::layout::Layout;
use crate::domain::catalogue::stock::low_threshold;
use crate::domain::reports::stock::Level;
use crate::domain::{Error, Result, Time};

#[derive(Clone, Copy, Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct VisitQuery {
    /// `pick` and `pull` then allow for what will sell and expire before this time.
    #[param(inline)]
    pub visit_at: Option<Time>,
    /// Items are then filled to the level that is suggested for the time between the two visits.
    #[param(inline)]
    pub next_visit_at: Option<Time>,
}

#[derive(Clone, Copy)]
pub struct PlannedVisit {
    at: Hour,
    next: Option<Hour>,
    /// The end of the last good day of what is pulled.
    due_by: Hour,
}

#[derive(Clone, Copy)]
pub struct PlannedPick {
    pub found: i64,
    pub fill_to: i64,
    pub pull: i64,
    pub pick: i64,
}

impl VisitQuery {
    pub fn is_planned(&self) -> bool {
        self.visit_at.or(self.next_visit_at).is_some()
    }

    /// What is pulled goes by the day of the visit, unless `by` names another.
    pub fn visit(&self, by: Option<Day>, zone: &Zone, now: Time) -> Result<PlannedVisit> {
        let at = ahead("visit_at", self.visit_at.unwrap_or(now), now)?;
        let next = self
            .next_visit_at
            .map(|next| ahead("next_visit_at", next, now))
            .transpose()?;
        if next.is_some_and(|next| next <= at) {
            return Err(Error::invalid(
                "next_visit_at",
                format!("must be after the visit, which is at {at}"),
            ));
        }
        Ok(PlannedVisit {
            at: hour_of(at, zone),
            next: next.map(|next| hour_of(next, zone)),
            due_by: end_of(by.unwrap_or_else(|| zone.day_of(at))),
        })
    }
}

impl CabinetOutlook<'_> {
    /// The covered items that have something to pick or to pull.
    pub fn picks(&self, visit: PlannedVisit) -> impl Iterator<Item = (&Shelf, PlannedPick)> {
        let covered = self.shelves.iter().filter(|(_, is_covered)| *is_covered);
        covered
            .map(move |(shelf, _)| (shelf, self.pick(shelf, visit)))
            .filter(|(_, planned)| planned.pick > 0 || planned.pull > 0)
    }

    fn pick(&self, shelf: &Shelf, visit: PlannedVisit) -> PlannedPick {
        let mut outlook = self.outlook(shelf);
        // What is not carried cannot be bought.
        outlook.is_blocked |= shelf.capacity == 0;
        let found = outlook.found_at(visit.at, visit.due_by);
        let fill_to = match visit.next {
            Some(next) => outlook.suggested_fill_to(&(visit.at..next)),
            None => shelf.fill_to.unwrap_or(shelf.capacity),
        };
        PlannedPick {
            found: found.quantity,
            fill_to,
            pull: found.due,
            pick: (fill_to - (found.quantity - found.due)).max(0),
        }
    }

    pub fn level(&self, shelf: &Shelf, planned: PlannedPick, layout: &Layout) -> Level {
        let place = self.place(shelf);
        Level {
            slots: layout
                .slots_of(&place.sku)
                .iter()
                .map(ToString::to_string)
                .collect(),
            place,
            quantity: shelf.quantity,
            expected_quantity: Some(planned.found),
            capacity: shelf.capacity,
            low_at: low_threshold(shelf.capacity, shelf.low_at),
            fill_to: planned.fill_to,
            pull: planned.pull,
            pick: planned.pick,
        }
    }
}
