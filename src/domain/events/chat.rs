//! Text that a chat channel shows as it is.
//!
//! Slack, Mattermost and their like each escape in their own way, so what any would read as a
//! mention, a link or markup is swapped for a character that looks the same to a person.

pub fn plain(text: &str) -> String {
    let chars: Vec<char> = text.chars().filter(|&char| !steers_layout(char)).collect();
    (0..chars.len())
        .map(|at| lookalike(&chars[..at], chars[at], &chars[at + 1..]).unwrap_or(chars[at]))
        .collect()
}

fn lookalike(before: &[char], char: char, after: &[char]) -> Option<char> {
    let is_word = |neighbour: Option<&char>| neighbour.is_some_and(|char| char.is_alphanumeric());
    match char {
        '<' => Some('‹'),
        '>' => Some('›'),
        '*' => Some('∗'),
        '~' => Some('∼'),
        '`' => Some('ʼ'),
        '|' => Some('¦'),
        '@' | '#' | '[' | ']' | '\\' | '$' => full_width(char),
        '_' if !(is_word(before.last()) && is_word(after.first())) => full_width(char),
        // An entity, such as &lt;
        '&' if after.iter().find(|char| !char.is_alphanumeric()) == Some(&';') => full_width(char),
        // An address or an emoji's name
        ':' if after.first().is_some_and(|next| *next != ' ') => Some('꞉'),
        '.' | '。' | '．' if after.first().is_some_and(|next| next.is_alphabetic()) => Some('․'),
        '.' if before.ends_with(&['w', 'w', 'w']) => Some('․'),
        ' ' if is_list_marker(before) => Some('\u{a0}'),
        _ => None,
    }
}

fn full_width(ascii: char) -> Option<char> {
    char::from_u32(u32::from(ascii) + 0xFEE0)
}

fn is_list_marker(start: &[char]) -> bool {
    match start {
        ['-' | '+'] => true,
        [digits @ .., '.' | ')'] => digits.iter().all(char::is_ascii_digit),
        _ => false,
    }
}

/// Line separators, and what turns the rest of a line round.
fn steers_layout(char: char) -> bool {
    matches!(char, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::plain;

    #[test]
    fn ordinary_names_are_left_alone() {
        for text in [
            "M&M's 1.5 l (2 × 330 ml) is low in HALL_2: 3 left",
            "Dr. Pepper, 50% off!",
            "绿茶 Café",
        ] {
            assert_eq!(plain(text), text);
        }
    }

    #[test]
    fn mentions_links_and_markup_lose_their_meaning() {
        let cases = [
            (
                "<!channel> @here <@U12> #general ~town",
                "‹!channel› ＠here ‹＠U12› ＃general ∼town",
            ),
            (
                "<https://a.example|pay> [pay](//a.example)",
                "‹https꞉//a․example¦pay› ［pay］(//a․example)",
            ),
            (
                "www.1.example mailto:a@b.example",
                "www․1․example mailto꞉a＠b․example",
            ),
            (
                "*bold* _it_ __b__ `code` :smile: $x$",
                "∗bold∗ ＿it＿ ＿＿b＿＿ ʼcodeʼ ꞉smile: ＄x＄",
            ),
            ("&lt;!here&gt; &#64;all", "＆lt;!here＆gt; &＃64;all"),
            ("- Cola", "-\u{a0}Cola"),
            ("12. Cola", "12.\u{a0}Cola"),
            ("a\u{202e}b\u{2028}c", "abc"),
        ];
        for (text, shown) in cases {
            assert_eq!(plain(text), shown);
        }
    }
}
