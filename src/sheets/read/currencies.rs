//! The signs and words by which a file names a currency. Nothing is converted, so another currency
//! is refused.

use super::heading::words;
use crate::domain::currency::Currency;

const DOLLARS: &str = "USD CAD AUD NZD HKD SGD TWD MOP MXN ARS CLP COP UYU DOP CUP BRL NIO BSD BBD BZD BMD BND KYD XCD FJD \
    GYD JMD LRD NAD SBD SRD TTD TOP CVE PAB";
const POUNDS: &str = "GBP EGP FKP GIP SHP LBP SYP SDG SSP";

/// Each sign, in capitals, with the currencies that it may stand for. A sign comes before any that
/// is a part of it.
const SIGNS: &[(&str, &str)] = &[
    ("US$", "USD"),
    ("HK$", "HKD"),
    ("NT$", "TWD"),
    ("CA$", "CAD"),
    ("AU$", "AUD"),
    ("NZ$", "NZD"),
    ("MX$", "MXN"),
    ("A$", "AUD"),
    ("C$", "CAD NIO"),
    ("R$", "BRL"),
    ("S$", "SGD"),
    ("$", DOLLARS),
    ("CN¥", "CNY"),
    ("JP¥", "JPY"),
    ("¥", "CNY JPY"),
    ("￥", "CNY JPY"),
    ("美元", "USD"),
    ("欧元", "EUR"),
    ("日元", "JPY"),
    ("港元", "HKD"),
    ("人民币", "CNY"),
    ("元", "CNY TWD HKD MOP SGD"),
    ("円", "JPY"),
    ("€", "EUR"),
    ("£", POUNDS),
    ("₩", "KRW KPW"),
    ("₹", "INR"),
    ("₽", "RUB"),
    ("₺", "TRY"),
    ("₴", "UAH"),
    ("₫", "VND"),
    ("฿", "THB"),
    ("₪", "ILS"),
    ("₱", "PHP"),
    ("₦", "NGN"),
];

/// These count only as whole words.
const WORDS: &[(&str, &str)] = &[
    ("EUROS", "EUR"),
    ("EURO", "EUR"),
    ("DOLLARS", DOLLARS),
    ("DOLLAR", DOLLARS),
    ("YEN", "JPY"),
    ("YUAN", "CNY"),
    ("RMB", "CNY"),
    ("KR", "DKK NOK SEK ISK"),
    ("SFR", "CHF"),
    ("ZŁ", "PLN"),
    ("KČ", "CZK"),
    ("РУБ", "RUB BYN"),
    ("ГРН", "UAH"),
    ("ЛВ", "BGN"),
];

/// In a heading or a title, these codes are more likely words.
const CODES_THAT_ARE_WORDS: &str = "ALL BAM BOB CUP GEL MAD MOP PEN RON SOS TOP TRY";

/// The signs that may stand beside one of this currency's prices.
pub fn signs_of(currency: &Currency) -> Vec<&'static str> {
    SIGNS
        .iter()
        .chain(WORDS)
        .filter(|(_, codes)| codes.contains(&currency.0))
        .map(|(sign, _)| *sign)
        .collect()
}

/// A sign, word or code in the text that names another currency. None if it names this one too.
pub fn foreign_in(text: &str, currency: &Currency) -> Option<String> {
    let named = named_in(text);
    if named.iter().any(|(_, codes)| codes.contains(&currency.0)) {
        return None;
    }
    named.into_iter().next().map(|(sign, _)| sign.into())
}

pub fn is_named_in(text: &str) -> bool {
    !named_in(text).is_empty()
}

pub fn refusal(sign: &str, currency: &Currency) -> String {
    format!(
        "is in another currency, `{sign}`; prices here are in {}, and nothing is converted",
        currency.0
    )
}

/// Each with the currencies that it may stand for.
fn named_in(text: &str) -> Vec<(&str, &str)> {
    let mut named = Vec::new();
    let mut rest = text.to_uppercase();
    for &(sign, codes) in SIGNS {
        let begins_a_word =
            |(at, _): (usize, &str)| !rest[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        let is_lettered = sign.starts_with(|c: char| c.is_ascii_alphabetic());
        // The `A$` of `PIZZA$` is no Australian dollar.
        if rest
            .match_indices(sign)
            .any(|found| !is_lettered || begins_a_word(found))
        {
            named.push((sign, codes));
            rest = rest.replace(sign, " ");
        }
    }
    for word in words(text).map(|word| word.trim_matches(char::is_numeric)) {
        let capitals = word.to_uppercase();
        named.extend(WORDS.iter().find(|(known, _)| *known == capitals));
        let is_a_code = word.len() == 3 && word.parse::<Currency>().is_ok();
        let is_surely_one = text.trim() == word || !CODES_THAT_ARE_WORDS.contains(&capitals);
        if is_a_code && is_surely_one {
            named.push((word, code_of(word)));
        }
    }
    named
}

fn code_of(word: &str) -> &'static str {
    iso_currency::Currency::from_code(&word.to_ascii_uppercase())
        .map_or("", |currency| currency.code())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_is_foreign_unless_it_may_be_the_tenants() {
        let cases = [
            ("EUR", "¥350", Some("¥")),
            ("EUR", "Price (USD)", Some("USD")),
            ("EUR", "price_chf", Some("chf")),
            ("EUR", "Prices in EUR, at 1.08 USD", None),
            ("EUR", "ALL PRICES PER CUP", None),
            ("CAD", "$3.50", None),
            ("CAD", "US$3.50", Some("US$")),
            ("CNY", "售价（元）", None),
            ("CNY", "售价（美元）", Some("美元")),
            ("USD", "12,00 kr", Some("KR")),
        ];
        for (code, text, sign) in cases {
            assert_eq!(
                foreign_in(text, &Currency(code.into())).as_deref(),
                sign,
                "{text}"
            );
        }
    }
}
