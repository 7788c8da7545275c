//! Holding a workbook's number against what its sheet shows.

const FLOAT_NOISE: f64 = 1e-9;

/// The number is what is read. A format may round it or add a sign, but one that makes another
/// amount of it is refused.
pub fn check_amount(digits: &str, shown: &str) -> Result<(), String> {
    let number: f64 = digits.parse().unwrap_or_default();
    let figure = shown.trim_matches(|c: char| !c.is_ascii_digit());
    let is_the_number = if figure.is_empty() {
        // Accountants show zero as a dash.
        number == 0.0
    } else {
        !shown.contains('%')
            && ['.', ',']
                .into_iter()
                .any(|mark| rounds_to(number.abs(), figure, mark))
    };
    if is_the_number {
        return Ok(());
    }
    Err(format!(
        "the sheet shows this as `{shown:.40}`; give the cell a plain number format, and check it"
    ))
}

fn rounds_to(number: f64, figure: &str, decimal_mark: char) -> bool {
    let (whole, fraction) = figure.split_once(decimal_mark).unwrap_or((figure, ""));
    let groups = Vec::from_iter(whole.split(|c: char| !c.is_ascii_digit()));
    let is_in_thousands = groups.len() == 1 || groups.last().is_some_and(|group| group.len() == 3);
    let half_a_step = 0.5 / 10_f64.powi(fraction.len() as i32);
    let shown = format!("{}.{fraction}", groups.concat()).parse::<f64>();
    is_in_thousands && shown.is_ok_and(|shown| (shown - number).abs() <= half_a_step + FLOAT_NOISE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_may_round_a_number_but_not_change_it() {
        let alike = [
            ("3.5", "$3.50"),
            ("1234.5", "1.234,50 €"),
            ("1234.5", "1 234.50"),
            ("1.5", "2"),
            ("0", "-"),
        ];
        for (digits, shown) in alike {
            assert_eq!(check_amount(digits, shown), Ok(()), "{shown}");
        }
        for (digits, shown) in [("350", "3.50"), ("0.2", "20%"), ("3500", "4"), ("5", "")] {
            assert!(check_amount(digits, shown).is_err(), "{shown}");
        }
    }
}
