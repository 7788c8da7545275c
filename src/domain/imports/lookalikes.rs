//! Codes that a person, or a spreadsheet, would take for one.

use ahash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::file::Flaw;
use crate::domain::Ident;
use crate::domain::search::{is_dash, is_invisible};

const REMEDY: &str = "If it is meant, send allow_lookalikes=true";
/// A spreadsheet keeps no more of a number.
pub const KEPT_DIGITS: usize = 15;
const MONTHS: [&str; 12] = [
    "JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC",
];
/// Cyrillic and Greek capitals, and the Latin ones that they look like.
const FOREIGN: &str = "АВЕКМНОРСТХУІЈЅΑΒΕΖΗΙΚΜΝΟΡΤΥΧ";
const LATIN: &str = "ABEKMHOPCTXYIJSABEZHIKMNOPTYX";

/// Codes of one kind that a file has, and that are not stored.
#[derive(Default)]
pub struct NewCodes {
    /// For each one's likeness, a stored code that has it too.
    twins: HashMap<String, Option<String>>,
    /// For each one's look, the first that has it.
    firsts: HashMap<String, Ident>,
}

impl NewCodes {
    pub fn new<'a>(codes: impl IntoIterator<Item = &'a Ident>) -> Self {
        let mut this = Self::default();
        for code in codes {
            this.twins.insert(likeness(code.as_str()), None);
            this.firsts
                .entry(look(code.as_str()))
                .or_insert_with(|| code.clone());
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.twins.is_empty()
    }

    pub fn compare_with(&mut self, stored: &str) {
        for likeness in likenesses(stored) {
            if let Some(twin) = self.twins.get_mut(&likeness) {
                // The least, so that the order in which they are read does not matter.
                *twin = twin.take().into_iter().chain([stored.to_owned()]).min();
            }
        }
    }

    pub fn twin(&self, code: &Ident) -> Option<&str> {
        self.twins.get(&likeness(code.as_str()))?.as_deref()
    }

    /// The end of a message about a code that must exist.
    pub fn hint(&self, code: &Ident) -> Option<String> {
        Some(format!(
            "; {} only looks like the stored {}",
            spelt(code.as_str()),
            spelt(self.twin(code)?)
        ))
    }

    /// Why one of the codes should not be created, if that is because of a stored code or another
    /// new one.
    pub fn objection_to_a_twin(&self, code: &Ident) -> Option<String> {
        let text = code.as_str();
        let first = self.firsts.get(&look(text))?;
        let cause = if let Some(twin) = self.twin(code) {
            format!(
                "looks like the stored {}{}",
                spelt(twin),
                how_they_differ(text)
            )
        } else if first != code {
            format!("looks like {}, which is new too", spelt(first.as_str()))
        } else {
            return None;
        };
        Some(format!("{} is new, and {cause}. {REMEDY}", spelt(text)))
    }

    /// Why one of a file's codes should not be created.
    pub fn objection(&self, code: &Ident) -> Option<String> {
        if let Some(objection) = self.objection_to_a_twin(code) {
            return Some(objection);
        }
        let text = code.as_str();
        if !self.firsts.contains_key(&look(text)) {
            return None;
        }
        let cause = if has_stray_invisibles(text) {
            "holds a character that cannot be seen"
        } else if is_date(text) {
            "looks like a date that a spreadsheet made of a code"
        } else {
            return None;
        };
        Some(format!("{} is new, and {cause}. {REMEDY}", spelt(text)))
    }
}

/// Refuses a value that is the stored one, after a spreadsheet has taken it for a number.
pub fn check_unmangled(
    field: &'static str,
    stored: Option<&str>,
    new: Option<&str>,
) -> Result<(), Flaw> {
    let Some((stored, new)) = stored.zip(new).filter(|(stored, new)| stored != new) else {
        return Ok(());
    };
    let is_mangled =
        !new.starts_with('0') && number(new).is_some_and(|new| likenesses(stored).contains(&new));
    if is_mangled {
        return Err((
            field,
            format!(
                "`{new}` looks like the stored `{stored}`{}. {REMEDY}",
                how_they_differ(new)
            ),
        ));
    }
    Ok(())
}

fn how_they_differ(new: &str) -> &'static str {
    match number(new) {
        Some(_) => ", as both are the same number to a spreadsheet",
        None => ", with other characters that look the same",
    }
}

/// In quotes, with what cannot be told by sight written out.
fn spelt(code: &str) -> String {
    let is_mixed = code.chars().any(|c| c.is_ascii_alphabetic());
    let is_deceptive = |c: char| {
        let is_foreign = is_mixed && FOREIGN.contains(c);
        !c.is_ascii()
            && (is_invisible(c) || is_dash(c) || c.is_whitespace() || is_combining(c) || is_foreign)
    };
    let spell = |c: char| {
        if is_deceptive(c) {
            format!("<U+{:04X}>", c as u32)
        } else {
            c.into()
        }
    };
    format!("`{}`", code.chars().map(spell).collect::<String>())
}

fn is_combining(c: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&c)
}

/// Joiners and variation selectors belong inside Persian words and emoji.
fn has_stray_invisibles(code: &str) -> bool {
    let may_belong = |c: char| matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}');
    let is_otherwise_ascii = code.chars().all(|c| c.is_ascii() || is_invisible(c));
    code.chars()
        .any(|c| is_invisible(c) && (is_otherwise_ascii || !may_belong(c)))
}

/// As `1-2` becomes `02-Jan`.
fn is_date(code: &str) -> bool {
    let is_day = |text: &str| {
        (1..=2).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
    };
    code.split_once('-')
        .is_some_and(|(day, month)| is_day(day) && MONTHS.contains(&month))
}

/// The same for codes that cannot be told apart on a screen. A spreadsheet hides a leading
/// apostrophe.
fn look(code: &str) -> String {
    let plain = |c: char| match FOREIGN.chars().position(|foreign| foreign == c) {
        Some(place) => char::from(LATIN.as_bytes()[place]),
        None if is_dash(c) => '-',
        None if matches!(c, '’' | '‘') => '\'',
        None => c,
    };
    let visible: String = match code.is_ascii() {
        true => code.to_ascii_uppercase(),
        false => code
            .nfkd()
            .filter(|&c| !is_invisible(c))
            .flat_map(char::to_uppercase)
            .map(plain)
            .collect(),
    };
    visible
        .trim_start_matches('\'')
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn likeness(code: &str) -> String {
    let look = look(code);
    number(&look).unwrap_or(look)
}

/// Also what a long number is once it has been cut short, or rounded.
fn likenesses(stored: &str) -> Vec<String> {
    let mut all = vec![likeness(stored)];
    let digits = stored.trim_start_matches('0');
    if digits.len() > KEPT_DIGITS && digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let kept: u64 = digits[..KEPT_DIGITS].parse().unwrap_or_default();
        all.extend(
            [kept, kept + 1]
                .iter()
                .filter_map(|kept| number(&format!("{kept}E{}", digits.len() - KEPT_DIGITS))),
        );
    }
    all
}

/// The number that a spreadsheet would take it for, in one spelling.
fn number(text: &str) -> Option<String> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (digits, power) = text.split_once(['E', 'e']).unwrap_or((text, "0"));
    let is_grouped =
        digits.contains(',') && digits.split(',').skip(1).all(|group| group.len() == 3);
    let digits = digits.replace(',', if is_grouped { "" } else { "." });
    let (whole, fraction) = digits.split_once('.').unwrap_or((&digits, ""));
    let all = format!("{whole}{fraction}");
    if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = all.trim_end_matches('0');
    let power = i64::from(power.parse::<i8>().ok()?) - fraction.len() as i64
        + (all.len() - significant.len()) as i64;
    let significant = significant.trim_start_matches('0');
    // In lower case, which no look is.
    Some(if significant.is_empty() {
        "zero".into()
    } else {
        format!("{significant}e{power}")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn objection(new: &str, stored: &str) -> Option<String> {
        let new = Ident::parse(new).unwrap();
        let mut codes = NewCodes::new([&new]);
        codes.compare_with(Ident::parse(stored).unwrap().as_str());
        codes.objection(&new)
    }

    #[test]
    fn what_a_spreadsheet_or_a_clipboard_makes_of_a_code_is_its_twin() {
        let twins = [
            ("731", "00731"),
            ("00731", "731"),
            ("731.0", "731"),
            ("1,1", "1.10"),
            ("12000", "12E3"),
            ("1,234", "1234"),
            ("49", "+49"),
            ("0", "000"),
            ("123456789012345000", "123456789012345678"),
            ("123456789012346000", "123456789012345678"),
            ("'00731", "00731"),
            ("COLA\u{200b}", "COLA"),
            ("\u{feff}COLA", "COLA"),
            ("NUTS\u{a0}50G", "NUTS 50G"),
            ("NUTS  50G", "NUTS 50G"),
            ("COLA–330", "COLA-330"),
            ("ＣＯＬＡ", "COLA"),
            ("СOLA", "COLA"),
            ("cafe\u{301}", "café"),
            ("CAFÉ", "café"),
        ];
        for (new, stored) in twins {
            assert!(
                objection(new, stored).is_some_and(|said| said.contains("looks like the stored")),
                "{new}"
            );
        }
    }

    #[test]
    fn codes_that_differ_to_the_eye_are_not() {
        let others = [
            ("7310", "731"),
            ("A731", "A0731"),
            ("CAFE", "CAFÉ"),
            ("C0LA", "COLA"),
            ("1.1", "11"),
            ("绿茶", "红茶"),
        ];
        for (new, stored) in others
            .into_iter()
            .chain([("123456789012345679", "123456789012345678")])
        {
            assert_eq!(objection(new, stored), None, "{new}");
        }
    }

    #[test]
    fn some_codes_are_suspect_without_a_twin() {
        assert!(
            objection("TEA\u{200b}", "COLA")
                .unwrap()
                .contains("`TEA<U+200B>`")
        );
        assert!(objection("02-Jan", "1-2").unwrap().contains("date"));
    }
}
