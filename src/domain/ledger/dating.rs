//! Which reported times are believed.

use std::time::Duration;

use crate::domain::Time;
use crate::domain::access::grant::Role;

const OLDEST_DEVICE_REPORT: Duration = Duration::from_secs(30 * 24 * 3600);
pub const INNOCENT_CLOCK_LEAD: Duration = Duration::from_secs(5 * 60);

/// Where a movement goes in its cabinet's ledger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dating {
    pub occurred_at: Time,
    pub clock_suspect: bool,
}

impl Dating {
    /// `opened_at` is when the server heard of the door's opening, which for a device that was offline is too late.
    pub fn decide(reported: Option<Time>, opened_at: Option<Time>, by: Role, now: Time, latest: Option<Time>) -> Self {
        let (believed, clock_suspect) = match reported {
            Some(at) if at > now => (None, at >= now + INNOCENT_CLOCK_LEAD),
            Some(at) if by == Role::Device && at < now - OLDEST_DEVICE_REPORT => (None, true),
            reported => (reported, false),
        };
        let earlier = believed.into_iter().chain(opened_at).min();
        Self { occurred_at: earlier.unwrap_or_else(|| Self::on_arrival(now, latest)), clock_suspect }
    }

    /// Now, or just after the cabinet's latest movement.
    pub fn on_arrival(now: Time, latest: Option<Time>) -> Time {
        latest.map_or(now, |latest| now.max(latest + Duration::from_micros(1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: Time = Time(1_800_000_000_000_000);

    fn dated(offset_secs: i64, by: Role) -> (i64, bool) {
        let dating = Dating::decide(Some(Time(NOW.0 + offset_secs * 1_000_000)), None, by, NOW, None);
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
        let dating = Dating::decide(None, None, Role::Device, NOW, Some(Time(NOW.0 + 70)));
        assert_eq!(dating.occurred_at, Time(NOW.0 + 71));
    }
}
