//! When a count was made, as people and spreadsheets write it.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{self, Date, DateTime};
use serde::Deserialize;

use crate::domain::Time;
use crate::domain::calendar::Zone;
use crate::domain::ledger::dating::INNOCENT_CLOCK_LEAD;

const EXAMPLE: &str = "must be a day and a time, such as 2026-03-01 09:00 (in a URL, an offset's + is %2B)";
const CLOCKS: [&str; 6] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%H.%M", "%Hh%M"];
/// Anything older is a slip of the year.
const OLDEST: Duration = Duration::from_secs(20 * 366 * 24 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum CountedAt {
    Exact(Time),
    Local(DateTime),
}

impl CountedAt {
    pub fn resolve(self, zone: &Zone, now: Time) -> Result<Time, String> {
        let name = zone.name();
        let time = match self {
            Self::Exact(time) => time,
            Self::Local(local) => zone.time_of(local).ok_or_else(|| {
                format!("the clocks in {name} showed {local} twice, or skipped it; add an offset, such as +01:00")
            })?,
        };
        if time >= now + INNOCENT_CLOCK_LEAD {
            Err(format!("{time} is in the future; a time without an offset is in the tenant's zone, {name}"))
        } else if time < now - OLDEST {
            Err(format!("{time} is more than 20 years ago"))
        } else {
            Ok(time)
        }
    }
}

impl TryFrom<String> for CountedAt {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim().replace(['\u{a0}', '\u{202f}'], " ");
        if let Ok(exact) = text.parse::<Timestamp>() {
            return Ok(Self::Exact(exact.into()));
        }
        let (day, clock) = text.split_once([' ', 'T']).unwrap_or((&text, ""));
        let day = date(day.trim_end_matches(','))?;
        if clock.is_empty() {
            return Err("needs a time of day, which decides the sales that came after the count".into());
        }
        let clock = CLOCKS.iter().find_map(|format| civil::Time::strptime(format, clock.trim()).ok());
        Ok(Self::Local(day.to_datetime(clock.ok_or(EXAMPLE)?)))
    }
}

fn date(text: &str) -> Result<Date, &'static str> {
    let parts = Vec::from_iter(text.split(['-', '/', '.']));
    let numbers: Result<Vec<i16>, _> = parts.iter().map(|part| part.parse()).collect();
    let Ok(&[first, second, third]) = numbers.as_deref() else { return Err(EXAMPLE) };
    let (year, month, day) = match (parts[0].len(), parts[2].len()) {
        (4, _) => (first, second, third),
        // Where dots are written, the day comes first.
        (_, 4) if text.contains('.') => (third, second, first),
        (_, 2) if text.contains('.') => (2000 + third, second, first),
        (_, 4) if first > 12 || first == second => (third, second, first),
        (_, 4) if second > 12 => (third, first, second),
        _ => return Err("is ambiguous: the day may come before the month or after it. Write it as 2026-03-01 09:00"),
    };
    let small = |number| i8::try_from(number).map_err(|_| EXAMPLE);
    Date::new(year, small(month)?, small(day)?).map_err(|_| EXAMPLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_berlin(text: &str) -> Result<String, String> {
        let now = Time::try_from("2026-12-01T00:00:00Z".to_owned()).unwrap();
        Ok(CountedAt::try_from(text.to_owned())?.resolve(&"Europe/Berlin".parse().unwrap(), now)?.to_string())
    }

    #[test]
    fn a_time_is_read_as_people_write_it() {
        let iso = ["2026-03-14T09:00", "2026-03-14 9:00:00", "2026/3/14 9:00", "2026-03-14 16:00+08:00"];
        let local = ["14.03.2026 09:00", "14.03.26, 9.00", "14/03/2026 9h00", "3/14/2026 9:00 AM"];
        for text in iso.into_iter().chain(local) {
            assert_eq!(in_berlin(text).as_deref(), Ok("2026-03-14T08:00:00Z"), "{text}");
        }
    }

    #[test]
    fn what_is_not_certain_is_refused_with_its_cause() {
        let refusals = [
            ("03/04/2026 09:00", "ambiguous"),
            ("03/14/26 09:00", "ambiguous"),
            ("2026-03-14", "time of day"),
            ("09:00", "a day and a time"),
            ("46095.375", "a day and a time"),
            ("2026-02-30 09:00", "a day and a time"),
            ("2026-03-14T09:00:00 08:00", "%2B"),
            ("2026-03-29 02:30", "skipped"),
            ("2026-10-25 02:30", "twice"),
            ("2026-12-01 09:00", "future"),
            ("0026-03-14 09:00", "20 years"),
        ];
        for (text, cause) in refusals {
            assert!(in_berlin(text).is_err_and(|said| said.contains(cause)), "{text}");
        }
    }
}
