//! Identifiers that callers choose.

use std::fmt;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use smol_str::{SmolStr, StrExt};
use utoipa::openapi::{RefOr, Schema};
use uuid::ContextV7;

use super::Time;
use super::limits::{CLIENT_ID_CHARS, IDENT_CHARS};
use super::scalar::{clean_text, text_schema};

/// A SKU, cabinet code or slot, in the one spelling that SQL and every cache layer use.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Ident(SmolStr);

impl Ident {
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = clean_text(text, IDENT_CHARS)?;
        if matches!(text, "." | "..") {
            return Err("must not be `.` or `..`, which a URL cannot hold".into());
        }
        Ok(Self(text.to_ascii_uppercase_smolstr()))
    }

    /// For text that was parsed before it was stored.
    pub fn stored(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Ident {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text)
    }
}

impl fmt::Display for Ident {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl utoipa::ToSchema for Ident {}

impl utoipa::PartialSchema for Ident {
    fn schema() -> RefOr<Schema> {
        text_schema(
            IDENT_CHARS,
            "A SKU, cabinet code or slot. Trimmed, with ASCII letters upper-cased.",
        )
    }
}

/// The caller's id for a movement or an opening, kept exactly as sent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ClientId(String);

impl ClientId {
    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }

    /// Greater than those made before it. Of two counts at one instant, that with the greater id
    /// stands.
    pub fn ascending() -> Self {
        static COUNTER: Mutex<ContextV7> = Mutex::new(ContextV7::new());
        let now = Time::now().since(Time(0));
        let now = uuid::Timestamp::from_unix(&*COUNTER.lock(), now.as_secs(), now.subsec_nanos());
        Self(uuid::Uuid::new_v7(now).to_string())
    }

    /// For a count that an import records. It ascends too.
    pub fn of_an_import() -> Self {
        Self(format!("import-{}", Self::ascending()))
    }

    /// The ids of the imports since then lie between these two.
    pub fn of_imports_since(time: Time) -> (String, String) {
        // An id begins with the milliseconds in hexadecimal, whose last four digits follow a dash.
        (
            format!("import-{:08x}", (time.0 / 1_000) >> 16),
            "import-g".into(),
        )
    }

    /// For text that was parsed before it was stored.
    pub fn stored(text: &str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for ClientId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        // MySQL ignores trailing spaces, and would take two different movements for one.
        if clean_text(&text, CLIENT_ID_CHARS)? != text {
            return Err("must not begin or end with a space".into());
        }
        Ok(Self(text))
    }
}

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl utoipa::ToSchema for ClientId {}

impl utoipa::PartialSchema for ClientId {
    fn schema() -> RefOr<Schema> {
        text_schema(
            CLIENT_ID_CHARS,
            "The caller's own id: case-sensitive, and unique per cabinet.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_are_trimmed_and_only_ascii_is_upper_cased() {
        assert_eq!(Ident::parse(" cola-330\t").unwrap().as_str(), "COLA-330");
        assert_eq!(Ident::parse("café 绿茶").unwrap().as_str(), "CAFé 绿茶");
    }

    #[test]
    fn length_is_counted_in_characters() {
        assert!(Ident::parse(&"茶".repeat(64)).is_ok());
        assert!(Ident::parse(&"a".repeat(65)).unwrap_err().contains("64"));
    }

    #[test]
    fn what_a_path_cannot_hold_is_refused() {
        for text in ["", "  ", ".", " .. ", "a\nb", "a\0"] {
            assert!(Ident::parse(text).is_err(), "{text:?}");
        }
    }
}
