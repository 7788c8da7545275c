//! Reading one setting. The `config` crate would convert between types without a word, and take
//! `1.500` for 2.

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use super::{LogFormat, LogLevel, Rebuild, Secret, SecretUrl};

/// A value as the file has it. An environment variable is always text.
#[derive(Deserialize)]
#[serde(untagged, expecting = "must be a single value, or a list of texts")]
pub enum RawSetting {
    Flag(bool),
    Whole(i64),
    Fraction(f64),
    Text(String),
    List(Vec<String>),
}

pub trait Setting: Sized {
    /// The error says what it must be.
    fn from_written(value: RawSetting) -> Result<Self, String>;
}

pub fn read<'de, T: Setting, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    T::from_written(RawSetting::deserialize(input)?)
        .map_err(|wanted| D::Error::custom(format!("must be {wanted}")))
}

impl Setting for u64 {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        let number = match value {
            RawSetting::Whole(number) => number.try_into().ok(),
            RawSetting::Text(text) => text.parse().ok(),
            _ => None,
        };
        number.ok_or("a whole number that is not negative, with no point or thousands mark".into())
    }
}

impl Setting for u32 {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        // The check of its range then names the limit.
        Ok(u64::from_written(value)?.try_into().unwrap_or(Self::MAX))
    }
}

impl Setting for f64 {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        let number = match value {
            RawSetting::Fraction(number) => Some(number),
            RawSetting::Whole(number) => Some(number as f64),
            RawSetting::Text(text) => text.parse().ok(),
            _ => None,
        };
        number.ok_or("a number, such as 0.001".into())
    }
}

impl Setting for bool {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        let word = match value {
            RawSetting::Flag(flag) => return Ok(flag),
            RawSetting::Whole(number) => number.to_string(),
            RawSetting::Text(text) => text.to_lowercase(),
            _ => String::new(),
        };
        match word.as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err("true or false".into()),
        }
    }
}

impl Setting for String {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        if let RawSetting::Text(text) = value {
            Ok(text)
        } else {
            Err("text, in quotes".into())
        }
    }
}

impl Setting for Vec<String> {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        match value {
            RawSetting::List(list) => Ok(list),
            RawSetting::Text(text) => Ok(text
                .split([',', ' '])
                .filter(|part| !part.is_empty())
                .map(Into::into)
                .collect()),
            _ => Err("a list of texts".into()),
        }
    }
}

impl<T: Setting> Setting for Option<T> {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        T::from_written(value).map(Some)
    }
}

impl Setting for Secret {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        String::from_written(value).map(Self)
    }
}

impl Setting for SecretUrl {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        String::from_written(value).map(Self)
    }
}

impl Setting for Rebuild {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        one_of(value, &[("mutex", Self::Mutex), ("logical", Self::Logical)])
    }
}

impl Setting for LogLevel {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        one_of(
            value,
            &[
                ("error", Self::Error),
                ("warn", Self::Warn),
                ("info", Self::Info),
                ("debug", Self::Debug),
            ],
        )
    }
}

impl Setting for LogFormat {
    fn from_written(value: RawSetting) -> Result<Self, String> {
        one_of(value, &[("text", Self::Text), ("json", Self::Json)])
    }
}

fn one_of<T: Copy>(value: RawSetting, choices: &[(&str, T)]) -> Result<T, String> {
    let word = String::from_written(value).unwrap_or_default();
    let chosen = choices
        .iter()
        .find(|(name, _)| name.eq_ignore_ascii_case(&word))
        .map(|(_, choice)| *choice);
    chosen.ok_or_else(|| {
        format!(
            "one of {}",
            choices
                .iter()
                .map(|(name, _)| *name)
                .collect::<Vec<_>>()
                .join(", ")
        )
    })
}
