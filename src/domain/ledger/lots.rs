//! Units by their last good day.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::kind::MovementKind;
use crate::domain::calendar::Day;

/// The dated part of a line, or of what a cabinet holds. Whatever else there is has no date.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lots(pub BTreeMap<Day, i64>);

impl Lots {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn units(&self) -> i64 {
        self.0.values().sum()
    }

    pub fn add(&mut self, day: Day, units: i64) {
        *self.0.entry(day).or_default() += units;
    }

    /// Follows a line, with these dates, that has left this balance.
    pub fn follow(&mut self, kind: MovementKind, dates: &Self, balance: i64) {
        if kind == MovementKind::Count && !dates.is_empty() {
            self.0.clear();
        }
        dates.0.iter().filter(|(_, units)| **units > 0).for_each(|(&day, &units)| self.add(day, units));
        self.trim_to(balance);
    }

    /// Undated units leave first, and then the earliest date. So what is left depends on the balance alone, and a
    /// sale need not store it.
    pub fn trim_to(&mut self, balance: i64) {
        let mut excess = self.units() - balance.max(0);
        while excess > 0
            && let Some(mut earliest) = self.0.first_entry()
        {
            *earliest.get_mut() -= excess;
            excess = if *earliest.get() > 0 { 0 } else { -earliest.remove() };
        }
    }
}
