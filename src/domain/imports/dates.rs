//! Dates as people and spreadsheets write them.
//!
//! `03/04/2026` is a day in March or in April. Such a date is read in the order that the caller
//! names, or else in the one that the other dates of its column show. Nothing is guessed.

use jiff::civil::Date;
use serde::Deserialize;
use utoipa::ToSchema;

use crate::domain::search::fold;

const EXAMPLE: &str = "is not a date, such as 2026-03-01";
const AMBIGUOUS: &str = "is ambiguous: its day, month and year may be in another order. \
    Write it as 2026-03-01, or send date_order=dmy, mdy or ymd";

/// In English, German, French, Spanish, Italian and Portuguese. Three letters or more of a name
/// stand for it.
const MONTHS: [&str; 12] = [
    "january januar janner janvier enero gennaio janeiro",
    "february februar fevrier febrero febbraio fevereiro",
    "march marz maerz mrz mars marzo marco",
    "april avril abril aprile",
    "may mai mayo maggio maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro",
];
/// As in `14 de marzo de 2026`, and `at 9:00`.
const FILLERS: [&str; 11] = [
    "of", "de", "del", "den", "at", "um", "a", "as", "las", "alle", "uhr",
];
const ORDINAL_ENDINGS: [&str; 5] = ["st", "nd", "rd", "th", "er"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

/// What is known of the order in one column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColumnOrder {
    #[default]
    Unknown,
    /// The caller has named it.
    Named(DateOrder),
    /// Dates of the column can be read in this order alone.
    Shown(DateOrder),
    /// They show different orders.
    Mixed,
}

/// A cell's date, before its order is settled.
pub struct WrittenDate {
    /// What it is in each order that makes a day of it.
    readings: Vec<(DateOrder, Date)>,
    style: Style,
    has_a_short_year: bool,
    /// What follows the date, such as `9:00 pm`.
    pub clock: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// It begins with a year of four digits, or names its month.
    Evident,
    /// Where dots are written, the day comes before the month.
    Dotted,
    Other,
}

impl ColumnOrder {
    /// Takes in one more of the column's dates.
    pub fn learn_from(&mut self, date: &WrittenDate, this_year: i16) {
        let (&[(order, _)], false) = (
            &date.likely_readings(this_year)[..],
            date.style == Style::Evident,
        ) else {
            return;
        };
        *self = match *self {
            Self::Unknown => Self::Shown(order),
            Self::Shown(earlier) if earlier != order => Self::Mixed,
            settled => settled,
        };
    }
}

impl WrittenDate {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let text = fold(text)
            .replace(['年', '月', '년', '월'], "-")
            .replace(['日', '일', ','], " ");
        let text = with_a_space_for_iso_t(&text);
        let mut words = text
            .split_whitespace()
            .filter(|word| !FILLERS.contains(word))
            .peekable();
        // The day of the week.
        words.next_if(|word| {
            !word.contains(|c: char| c.is_ascii_digit()) && month_named(word).is_none()
        });

        let mut parts = Vec::new();
        let mut is_dotted = false;
        while parts.len() < 3 {
            let word = words.next().ok_or(EXAMPLE)?;
            is_dotted |= word.contains('.');
            if word.len() == 8 && word.bytes().all(|byte| byte.is_ascii_digit()) {
                parts.extend([&word[..4], &word[4..6], &word[6..]]);
            } else {
                parts.extend(word.split(['-', '/', '.']).filter(|part| !part.is_empty()));
            }
        }
        let parts: [&str; 3] = parts.try_into().map_err(|_| EXAMPLE)?;
        let [first, second, third] = parts;

        let orders = [
            (DateOrder::Dmy, [third, second, first]),
            (DateOrder::Mdy, [third, first, second]),
            (DateOrder::Ymd, parts),
        ];
        let readings: Vec<_> = orders
            .into_iter()
            .filter_map(|(order, parts)| Some((order, date_of(parts)?)))
            .collect();
        if readings.is_empty() {
            return Err(EXAMPLE);
        }
        let is_a_long_year = |part: &str| part.len() == 4 && part.parse::<i16>().is_ok();
        let style = if is_a_long_year(first) || parts.iter().any(|part| month_named(part).is_some())
        {
            Style::Evident
        } else if is_dotted {
            Style::Dotted
        } else {
            Style::Other
        };
        let has_a_short_year = !is_a_long_year(first) && !is_a_long_year(third);
        Ok(Self {
            readings,
            style,
            has_a_short_year,
            clock: Vec::from_iter(words).join(" "),
        })
    }

    pub fn day(&self, column: ColumnOrder, this_year: i16) -> Result<Date, &'static str> {
        let in_order = |wanted| {
            self.readings
                .iter()
                .find(|(order, _)| *order == wanted)
                .map(|(_, date)| *date)
        };
        match column {
            ColumnOrder::Named(order) | ColumnOrder::Shown(order)
                if let Some(date) = in_order(order) =>
            {
                Ok(date)
            }
            ColumnOrder::Named(_) if self.style != Style::Evident => {
                Err("is no date in the order that date_order names")
            }
            ColumnOrder::Mixed if self.style != Style::Evident => only_day_of(&self.readings),
            _ => only_day_of(&self.likely_readings(this_year)),
        }
    }

    /// Leaves out the readings that nobody would mean.
    fn likely_readings(&self, this_year: i16) -> Vec<(DateOrder, Date)> {
        let mut readings = self.readings.clone();
        if self.style == Style::Dotted && readings.iter().any(|(order, _)| *order == DateOrder::Dmy)
        {
            readings.retain(|(order, _)| *order != DateOrder::Mdy);
        }
        // `14.03.26` is not a day of 2014. But `26.12.14` may well be one of 2026.
        let is_about_now = |&(order, date): &(DateOrder, Date)| {
            order != DateOrder::Ymd && (-5..=10).contains(&(date.year() - this_year))
        };
        if self.has_a_short_year && readings.iter().any(is_about_now) {
            readings.retain(|(order, date)| {
                *order != DateOrder::Ymd || date.year().abs_diff(this_year) <= 2
            });
        }
        readings
    }
}

fn only_day_of(readings: &[(DateOrder, Date)]) -> Result<Date, &'static str> {
    match readings {
        [(_, first), others @ ..] if others.iter().all(|(_, date)| date == first) => Ok(*first),
        _ => Err(AMBIGUOUS),
    }
}

fn date_of([year, month, day]: [&str; 3]) -> Option<Date> {
    let year: i16 = match year.len() {
        2 => 2000 + i16::from(year.parse::<u8>().ok()?),
        4 => year.parse().ok().filter(|year| *year > 0)?,
        _ => return None,
    };
    let small = |digits: &str| {
        if digits.len() <= 2 {
            digits.parse::<i8>().ok()
        } else {
            None
        }
    };
    let day = ORDINAL_ENDINGS
        .iter()
        .find_map(|ending| day.strip_suffix(ending))
        .unwrap_or(day);
    Date::new(
        year,
        month_named(month).or_else(|| small(month))?,
        small(day)?,
    )
    .ok()
}

/// None if it could be several, as `jui` could.
fn month_named(word: &str) -> Option<i8> {
    let word = word.trim_end_matches('.');
    if word.len() < 3 {
        return None;
    }
    let mut months = (1..)
        .zip(MONTHS)
        .filter(|(_, names)| names.split(' ').any(|name| name.starts_with(word)));
    let (month, _) = months.next()?;
    months.next().is_none().then_some(month)
}

/// `2026-03-01t09:00` has no space between its date and its clock.
fn with_a_space_for_iso_t(text: &str) -> String {
    let is_digit = |c: char| c.is_ascii_digit();
    match text.split_once('t') {
        Some((date, clock)) if date.ends_with(is_digit) && clock.starts_with(is_digit) => {
            format!("{date} {clock}")
        }
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first of a column's dates.
    fn first_of(column: &str, mut order: ColumnOrder) -> Result<String, &'static str> {
        let dates = column
            .split('|')
            .map(WrittenDate::parse)
            .collect::<Result<Vec<_>, _>>()?;
        dates.iter().for_each(|date| order.learn_from(date, 2026));
        Ok(dates[0].day(order, 2026)?.to_string())
    }

    #[test]
    fn a_date_is_read_as_people_write_it() {
        let numeric = "2026-03-14|2026/3/14|20260314|2026年3月14日|14.03.2026|14. 3. \
             2026|14.03.26|14/03/26|3/14/2026|03/14/26";
        let named = "14 Mar 2026|14-Mar-26|Mar 14, 2026|Saturday, March 14th, 2026|14. März 2026|sam. 14 mars 2026|\
            14 de marzo de 2026|2026-MAR-14";
        for text in numeric.split('|').chain(named.split('|')) {
            assert_eq!(
                first_of(text, ColumnOrder::Unknown).as_deref(),
                Ok("2026-03-14"),
                "{text}"
            );
        }
    }

    #[test]
    fn an_ambiguous_date_is_settled_by_its_column_or_by_the_caller() {
        let cases = [
            ("03/04/2026|14/04/2026", ColumnOrder::Unknown, "2026-04-03"),
            ("03/04/2026|04/14/2026", ColumnOrder::Unknown, "2026-03-04"),
            ("26.12.14|14.12.26", ColumnOrder::Unknown, "2014-12-26"),
            ("03.04.2026", ColumnOrder::Unknown, "2026-04-03"),
            (
                "03.04.2026",
                ColumnOrder::Named(DateOrder::Mdy),
                "2026-03-04",
            ),
            ("26.12.14", ColumnOrder::Named(DateOrder::Ymd), "2026-12-14"),
            (
                "2026-03-04",
                ColumnOrder::Named(DateOrder::Dmy),
                "2026-03-04",
            ),
        ];
        for (column, order, day) in cases {
            assert_eq!(first_of(column, order).as_deref(), Ok(day), "{column}");
        }
    }

    #[test]
    fn what_is_not_certain_is_refused() {
        let ambiguous = [
            "03/04/2026",
            "26.12.14",
            "26-Dec-14",
            "03/04/2026|2026-04-14",
            "03.04.2026|04.14.2026",
        ];
        for column in ambiguous {
            assert_eq!(
                first_of(column, ColumnOrder::Unknown),
                Err(AMBIGUOUS),
                "{column}"
            );
        }
        for text in [
            "2026-02-30",
            "03/2027",
            "46095",
            "14 jui 2026",
            "soon",
            "1-2-3-4",
        ] {
            assert_eq!(first_of(text, ColumnOrder::Unknown), Err(EXAMPLE), "{text}");
        }
        assert!(first_of("14/03/2026", ColumnOrder::Named(DateOrder::Mdy)).is_err());
    }
}
