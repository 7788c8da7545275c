//! What `q` finds. Text is folded here and compared byte for byte in SQL, so that all databases
//! agree.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;

use super::catalogue::barcode;

/// Any more count as one phrase with the last.
const MOST_WORDS: usize = 16;

/// One of the things that must all be found.
pub struct Word {
    pub folded: String,
    /// If it is a barcode, all the ways to write that.
    pub barcodes: Vec<String>,
}

pub fn words(q: &str) -> Vec<Word> {
    let folded = fold(q);
    let mut words: Vec<_> = folded
        .split(|c: char| c == ' ' || c.is_control())
        .filter(|word| !word.is_empty())
        .collect();
    let phrase = words.split_off(words.len().min(MOST_WORDS - 1)).join(" ");
    words.extend(Some(phrase.as_str()).filter(|phrase| !phrase.is_empty()));
    words
        .into_iter()
        .map(|word| Word {
            folded: word.into(),
            barcodes: barcode::spellings(word),
        })
        .collect()
}

/// What the words are looked for in.
pub fn search_text<'a>(fields: impl IntoIterator<Item = &'a str>) -> String {
    fold(&Vec::from_iter(fields).join("\n"))
}

/// Without case, accents, or the differences between characters that keyboards treat as one.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(text.len());
    for letter in text
        .nfkd()
        .default_case_fold()
        .nfkd()
        .filter(|&c| !is_accent(c) && !is_invisible(c))
    {
        match letter {
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' | 'ð' => plain.push('d'),
            'ı' => plain.push('i'),
            '’' | '‘' | 'ʼ' => plain.push('\''),
            dash if is_dash(dash) => plain.push('-'),
            other => plain.push(other),
        }
    }
    plain.nfc().collect()
}

/// Marks that people leave out when they type. Those of Japanese, Thai and Indian scripts make
/// another letter.
fn is_accent(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{655}' | '\u{670}')
}

pub fn is_dash(c: char) -> bool {
    matches!(c, '\u{2010}'..='\u{2015}' | '−')
}

/// What comes along unseen when text is copied from a page or a document.
pub fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALIKE: [(&str, &str); 9] = [
        ("Café Crème", "cafe creme"),
        ("Cafe\u{301}", "cafe"),
        ("STRAẞE Maß", "strasse mass"),
        ("ΟΔΌΣ οδός", "οδοσ οδοσ"),
        ("İÇECEK ılık", "icecek ilik"),
        ("Łódź Smørrebrød Œuf", "lodz smorrebrod oeuf"),
        ("ＣＯＬＡ\u{a0}ｶﾞﾑ", "cola ガム"),
        ("Lay’s Coca‑Cola\u{200b}", "lay's coca-cola"),
        ("ЁЛКА 녹차", "елка 녹차"),
    ];

    #[test]
    fn case_accents_and_look_alike_marks_are_folded_away() {
        ALIKE
            .iter()
            .for_each(|(text, folded)| assert_eq!(fold(text), *folded));
    }

    #[test]
    fn text_that_is_lower_cased_or_folded_already_folds_alike() {
        for (text, folded) in ALIKE {
            assert_eq!([fold(&text.to_lowercase()), fold(folded)], [folded; 2]);
        }
    }
}
