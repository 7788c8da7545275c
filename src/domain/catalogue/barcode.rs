//! One article number has several lengths: zeros pad it, and UPC-E leaves some of them out.

const LENGTHS: [usize; 5] = [8, 11, 12, 13, 14];

/// Empty unless `text` may be a barcode. Eleven digits are a UPC that has lost its zero.
pub fn spellings(text: &str) -> Vec<String> {
    if !is_digits(text) || !LENGTHS.contains(&text.len()) {
        return Vec::new();
    }
    let numbers = [Some(text.to_owned()), expanded(text)]
        .into_iter()
        .flatten();
    let mut spellings = Vec::new();
    for number in numbers {
        let digits = number.trim_start_matches('0');
        let lengths = LENGTHS.iter().filter(|&&length| length >= digits.len());
        spellings.extend(lengths.map(|length| format!("{digits:0>length$}")));
        spellings.extend(compressed(&format!("{digits:0>12}")));
    }
    spellings
}

/// Whether it would be a UPC with a zero in front.
pub fn lacks_its_zero(text: &str) -> bool {
    let weighted = text.bytes().rev().zip([1, 3].into_iter().cycle());
    text.len() == 11
        && is_digits(text)
        && weighted
            .map(|(digit, by)| u32::from(digit - b'0') * by)
            .sum::<u32>()
            % 10
            == 0
}

/// UPC-E as UPC-A.
fn expanded(short: &str) -> Option<String> {
    let [system @ (b'0' | b'1'), a, b, c, d, e, form, check] = *short.as_bytes() else {
        return None;
    };
    let middle = match form {
        b'0'..=b'2' => [form, b'0', b'0', b'0', b'0', c, d, e],
        b'3' => [c, b'0', b'0', b'0', b'0', b'0', d, e],
        b'4' => [c, d, b'0', b'0', b'0', b'0', b'0', e],
        _ => [c, d, e, b'0', b'0', b'0', b'0', form],
    };
    Some(
        [system, a, b]
            .into_iter()
            .chain(middle)
            .chain([check])
            .map(char::from)
            .collect(),
    )
}

/// UPC-A as UPC-E.
fn compressed(long: &str) -> Option<String> {
    let [system, a, b, c, d, e, _, _, x, y, z, check] = *long.as_bytes() else {
        return None;
    };
    let forms = [[x, y, z, c], [c, y, z, b'3'], [c, d, z, b'4'], [c, d, e, z]];
    let written = |form| {
        [system, a, b]
            .into_iter()
            .chain(form)
            .chain([check])
            .map(char::from)
            .collect::<String>()
    };
    forms
        .into_iter()
        .map(written)
        .find(|short| expanded(short).as_deref() == Some(long))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_leads_to_the_others() {
        let pairs = [
            ("04963406", "049000006346"),
            ("01234531", "0012300000451"),
            ("01234565", "00012345000065"),
        ];
        for (one, other) in pairs.into_iter().chain([
            ("96385074", "0000096385074"),
            ("49000006346", "049000006346"),
        ]) {
            assert!(spellings(one).contains(&other.into()), "{one}");
            assert!(spellings(other).contains(&one.into()), "{one}");
        }
        assert!(spellings("731").is_empty());
        assert!(spellings("COLA-330").is_empty());
    }
}
