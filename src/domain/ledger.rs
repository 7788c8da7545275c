//! The ledger's rules: a balance is the latest count plus the movements after it, by `occurred_at`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::access::Role;
use super::{Error, Result, Time};

const OLDEST_DEVICE_REPORT: Duration = Duration::from_secs(30 * 24 * 3600);
const INNOCENT_CLOCK_LEAD: Duration = Duration::from_secs(5 * 60);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum MovementKind {
    Sale,
    Waste,
    /// Goes back to the van.
    Remove,
    Restock,
    /// The whole quantity of each SKU that it names.
    Count,
    Void,
}

impl MovementKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Sale => "sale",
            Self::Waste => "waste",
            Self::Remove => "remove",
            Self::Restock => "restock",
            Self::Count => "count",
            Self::Void => "void",
        }
    }

    pub fn stored(name: &str) -> Result<Self> {
        let all = [Self::Sale, Self::Waste, Self::Remove, Self::Restock, Self::Count, Self::Void];
        all.into_iter().find(|kind| kind.name() == name).ok_or_else(|| Error::internal(format!("unknown kind {name}")))
    }

    pub fn subtracts(self) -> bool {
        matches!(self, Self::Sale | Self::Waste | Self::Remove)
    }

    /// What `quantity` units of this kind add to a balance.
    pub fn delta(self, quantity: i64) -> i64 {
        match self {
            Self::Sale | Self::Waste | Self::Remove => -quantity,
            Self::Restock => quantity,
            Self::Count | Self::Void => 0,
        }
    }

    /// Whether a count taken at `counted_at` already covers a movement of this kind at `at`.
    ///
    /// Within one instant the order is subtractions, counts, restocks: the order of a driver's visit.
    pub fn precedes_count(self, at: Time, counted_at: Time) -> bool {
        at < counted_at || (at == counted_at && self.subtracts())
    }
}

/// Where a movement goes in its cabinet's ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dating {
    pub occurred_at: Time,
    pub clock_suspect: bool,
}

impl Dating {
    pub fn decide(reported: Option<Time>, by: Role, now: Time, cabinets_latest: Option<Time>) -> Self {
        let undated = cabinets_latest.map_or(now, |latest| now.max(latest + Duration::from_micros(1)));
        let (occurred_at, clock_suspect) = match reported {
            None => (undated, false),
            Some(at) if at > now => (undated, at >= now + INNOCENT_CLOCK_LEAD),
            Some(at) if by == Role::Device && at < now - OLDEST_DEVICE_REPORT => (undated, true),
            Some(at) => (at, false),
        };
        Self { occurred_at, clock_suspect }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Time = Time(1_800_000_000_000_000);

    fn dated(offset_secs: i64, by: Role) -> (i64, bool) {
        let dating = Dating::decide(Some(Time(NOW.0 + offset_secs * 1_000_000)), by, NOW, None);
        ((dating.occurred_at.0 - NOW.0) / 1_000_000, dating.clock_suspect)
    }

    #[test]
    fn a_future_time_is_never_believed_and_is_flagged_from_five_minutes() {
        assert_eq!(dated(299, Role::Device), (0, false));
        assert_eq!(dated(300, Role::Staff), (0, true));
    }

    #[test]
    fn only_a_device_is_doubted_beyond_thirty_days() {
        let month = 30 * 24 * 3600;
        assert_eq!(dated(-month, Role::Device), (-month, false));
        assert_eq!(dated(-month - 1, Role::Device), (0, true));
        assert_eq!(dated(-month - 1, Role::Staff), (-month - 1, false));
    }

    #[test]
    fn an_undated_movement_follows_the_latest_even_if_another_instances_clock_ran_ahead() {
        let dating = Dating::decide(None, Role::Device, NOW, Some(Time(NOW.0 + 70)));
        assert_eq!(dating.occurred_at, Time(NOW.0 + 71));
    }
}
