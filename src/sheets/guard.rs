//! Text that a spreadsheet would not leave as text gets an apostrophe in an export, and loses it in an import.

use std::borrow::Cow;

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Also trims, and opens `="00731"`, which other programs export to keep leading zeros.
pub fn unguarded(cell: &str) -> &str {
    let cell = cell.trim();
    let guarded = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    guarded.or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"')).unwrap_or(cell)
}

/// Text that only looks guarded is guarded again, so that it too comes back as it was.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(FORMULA_STARTS) || damage(text).is_some()
}

/// What a spreadsheet did to this cell, if it shows the signs.
pub fn damage(cell: &str) -> Option<&'static str> {
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == ',');
    let is_scientific = |(digits, power): (&str, &str)| {
        // `12E3` may well be a code.
        let unsigned = digits.contains(['.', ',']).then_some(power);
        is_number(digits) && power.strip_prefix('+').or(unsigned).is_some_and(is_number)
    };
    if cell.split_once(['E', 'e']).is_some_and(is_scientific) {
        Some("a spreadsheet turned this into a number and lost digits; format the column as text, and enter it again")
    } else if ["#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!"].contains(&cell) {
        Some("this is a spreadsheet's error, from a formula that failed")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_as_it_was() {
        for text in ["=1+1", "'=1+1", "''@a", "-5", "'tis", "'", "=\"7\"", "6.9E+12", "#N/A", "Cola", "＝1"] {
            assert!(!guarded(text).starts_with(FORMULA_STARTS) && damage(&guarded(text)).is_none(), "{text}");
            assert_eq!(unguarded(&guarded(text)), text);
        }
    }
}
