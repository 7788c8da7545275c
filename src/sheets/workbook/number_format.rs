//! What a sheet shows for a number. A format may turn 731 into the code `000-731`, or 350 into
//! `¥350`.

use calamine::{Data, DataType};
use ssfmt::{FormatOptions, NumberFormat};

use super::grid::digits_of;

/// Excel's formats are read as they are in English.
const ENGLISH_MARKS: Marks = Marks {
    decimal: '.',
    thousands: &[','],
};
const ALL_MARKS: [Marks; 2] = [
    Marks {
        decimal: '.',
        thousands: &[',', '\'', '’', '\u{a0}', '\u{202f}'],
    },
    Marks {
        decimal: ',',
        thousands: &['.', '\u{a0}', '\u{202f}'],
    },
];

struct Marks {
    decimal: char,
    thousands: &'static [char],
}

/// The number formats of an Excel workbook, by the number of the style that has each.
pub struct Formats {
    by_style: Vec<Option<NumberFormat>>,
    options: FormatOptions,
}

impl Formats {
    pub fn new<'a>(codes: impl Iterator<Item = &'a str>) -> Self {
        let parse = |code: &str| match code {
            "" | "@" | "General" | "GENERAL" => None,
            // It hides the number, which ssfmt would show.
            _ if code.starts_with(';') => NumberFormat::parse("\" \"").ok(),
            // This built-in format shows each reader's own currency, and not the dollar.
            _ => NumberFormat::parse(&code.replace("_($*", "_(*")).ok(),
        };
        Self {
            by_style: codes.map(parse).collect(),
            options: FormatOptions::default(),
        }
    }

    /// None if the cell shows no more than its number.
    pub fn shown(&self, style: usize, data: &Data) -> Option<String> {
        let format = self.by_style.get(style)?.as_ref()?;
        let number = number_in(data)?;
        let shown = format.format(number, &self.options);
        (!is_only_the_number(&shown, number, &ENGLISH_MARKS)).then(|| shown.trim().to_owned())
    }
}

/// For an .ods file, which has the text that each cell showed, in any language. None if that is no
/// more than its number.
pub fn shown_in_any_language<'a>(shown: &'a str, data: &Data) -> Option<&'a str> {
    let number = number_in(data)?;
    let is_plain = ALL_MARKS
        .iter()
        .any(|marks| is_only_the_number(shown, number, marks));
    (!is_plain).then_some(shown.trim())
}

fn number_in(data: &Data) -> Option<f64> {
    if data.is_int() || data.is_float() {
        data.as_f64()
    } else {
        None
    }
}

/// Thousands marks, a whole number's `.00` and an exponent are how spreadsheets show any number.
fn is_only_the_number(shown: &str, number: f64, marks: &Marks) -> bool {
    let plain = shown
        .trim()
        .replace(marks.thousands, "")
        .replace(marks.decimal, ".");
    let without_zeros = match plain.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole,
        _ => &plain,
    };
    let has_an_exponent = plain.contains("E+") && plain.parse::<f64>().is_ok();
    has_an_exponent || without_zeros == digits_of(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_passed_on_only_if_it_adds_to_the_number() {
        let cases = [
            (r"000\-000", 731.0, Some("000-731")),
            ("000-000", 731.0, Some("000-731")),
            ("00000", 731.0, Some("00731")),
            ("0000000000000", 49_000_006_346.0, Some("0049000006346")),
            (r#""SKU-"0000"#, 7.0, Some("SKU-0007")),
            ("000 000", 123_456.0, Some("123 456")),
            ("0.00", 1.1, Some("1.10")),
            ("[$¥-411]#,##0", 350.0, Some("¥350")),
            (r#"#,##0.00\ "€""#, 3.5, Some("3.50 €")),
            (r"#,##0.00\ [$CHF]", 3.5, Some("3.50 CHF")),
            ("0%", 0.2, Some("20%")),
            (";;;", 5.0, Some("")),
            ("0", 4_006_381_333_931.0, None),
            ("#,##0", 4_006_381_333_931.0, None),
            ("0.00E+00", 4_006_381_333_931.0, None),
            ("0.00", 731.0, None),
            (
                r#"_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)"#,
                3.25,
                None,
            ),
        ];
        for (code, number, shown) in cases {
            assert_eq!(
                Formats::new([code].into_iter())
                    .shown(0, &Data::Float(number))
                    .as_deref(),
                shown,
                "{code}"
            );
        }
    }
}
