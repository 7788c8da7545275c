//! Text that would not come back as it was gets an apostrophe in an export, and loses it in an
//! import.

use std::borrow::Cow;

const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
/// In English, German, French, Spanish, Italian and Portuguese.
const ERRORS: &str = "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL! #CALC! #NV #BEZUG! #WERT! #ZAHL! #VALEUR! \
    #NOM? #NOMBRE! #N/D #¡REF! #¡VALOR! #¿NOMBRE? #¡DIV/0! #¡NUM! #RIF! #VALORE! #NOME? #VALOR! #NÚM!";
/// Stands for a workbook's formula that has never been worked out.
pub const NO_RESULT: &str = "#NO-RESULT!";

/// For CSV, where a spreadsheet decides for itself what is a formula.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// For a workbook, where text is never a formula, so that only an import could misread it.
pub fn guarded_from_imports(text: &str) -> Cow<'_, str> {
    if unguarded(text) != text || damage(text).is_some() || is_null(text) {
        guarded(text)
    } else {
        text.into()
    }
}

/// Also trims, and opens `="00731"`, which other programs export to keep leading zeros.
pub fn unguarded(cell: &str) -> &str {
    let cell = cell.trim();
    let guarded = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    guarded
        .or_else(|| cell.strip_prefix("=\"")?.strip_suffix('"'))
        .unwrap_or(cell)
}

/// Text that only looks guarded is guarded again, so that it too comes back as it was.
fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(FORMULA_STARTS) || damage(text).is_some() || is_null(text)
}

/// What databases and their tools write for nothing, and nobody would call a thing.
pub fn is_null(cell: &str) -> bool {
    let is_bracketed = ["(null)", "<null>", "[null]"]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word));
    is_bracketed || ["NULL", "null", "\\N", "NaN", "NaT", "<NA>"].contains(&cell)
}

/// What people and programs also write for nothing. It may still be a name.
pub fn may_be_null(cell: &str) -> bool {
    let words = [
        "null",
        "none",
        "nil",
        "nan",
        "na",
        "n/a",
        "n.a.",
        "n/d",
        "k.a.",
        "undefined",
        "-",
        "--",
        "–",
        "—",
        "无",
    ];
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub const LOST_DIGITS: &str = "a spreadsheet turned this into a number and lost digits; format the column as text, and \
     enter it again";

/// What a spreadsheet did to this cell, if it shows the signs.
pub fn damage(cell: &str) -> Option<&'static str> {
    let is_number = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_ascii_digit() || c == '.' || c == ',')
    };
    let is_scientific = |(digits, power): (&str, &str)| {
        // `12E3` may well be a code.
        let unsigned = digits.contains(['.', ',']).then_some(power);
        is_number(digits) && power.strip_prefix('+').or(unsigned).is_some_and(is_number)
    };
    let is_error = cell.starts_with('#') && ERRORS.split(' ').any(|error| error == cell);
    if cell.split_once(['E', 'e']).is_some_and(is_scientific) {
        Some(LOST_DIGITS)
    } else if is_error || cell.strip_prefix("Err:").is_some_and(is_number) {
        Some("this is a spreadsheet's error, from a formula that failed")
    } else if cell == NO_RESULT {
        Some(
            "this formula has not been calculated; open the workbook, recalculate all of it \
             (Ctrl+Alt+F9 in Excel, Ctrl+Shift+F9 in LibreOffice), and save it",
        )
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_as_it_was() {
        for text in [
            "=1+1", "'=1+1", "''@a", "-5", "'tis", "'", "=\"7\"", "6.9E+12", "#N/A", "Cola", "＝1",
            "NULL", "'NULL",
        ] {
            assert!(!guarded(text).starts_with(FORMULA_STARTS), "{text}");
            for written in [guarded(text), guarded_from_imports(text)] {
                assert!(damage(&written).is_none(), "{text}");
                assert!(!is_null(&written), "{text}");
                assert_eq!(unguarded(&written), text);
            }
        }
    }
}
