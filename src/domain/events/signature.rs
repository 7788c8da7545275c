//! Signing deliveries, by Standard Webhooks 1.0.

use std::fmt;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::domain::{Error, Result, Time};

const PREFIX: &str = "whsec_";
const BOTH_SIGN_FOR: Duration = Duration::from_secs(24 * 3600);

#[derive(Clone, PartialEq, Eq)]
pub struct Secrets {
    pub current: String,
    pub old: Option<String>,
    pub rotated_at: Option<Time>,
}

impl Secrets {
    pub fn random() -> Self {
        let current = format!(
            "{PREFIX}{}",
            BASE64_STANDARD.encode(rand::random::<[u8; 32]>())
        );
        Self {
            current,
            old: None,
            rotated_at: None,
        }
    }

    pub fn rotated(&self, now: Time) -> Self {
        Self {
            old: Some(self.current.clone()),
            rotated_at: Some(now),
            ..Self::random()
        }
    }

    /// The header `webhook-signature`.
    pub fn sign(&self, id: &str, body: &str, now: Time) -> Result<String> {
        let old = match self.rotated_at {
            Some(rotated_at) if now < rotated_at + BOTH_SIGN_FOR => self.old.as_ref(),
            _ => None,
        };
        let sign = |secret: &String| {
            let key = BASE64_STANDARD
                .decode(secret.trim_start_matches(PREFIX))
                .ok()?;
            let mac = Hmac::<Sha256>::new_from_slice(&key).ok()?;
            let mac = mac
                .chain_update(format!("{id}.{}.", now.timestamp().as_second()))
                .chain_update(body);
            Some(format!(
                "v1,{}",
                BASE64_STANDARD.encode(mac.finalize().into_bytes())
            ))
        };
        let signatures: Option<Vec<_>> = std::iter::once(&self.current)
            .chain(old)
            .map(sign)
            .collect();
        Ok(signatures
            .ok_or_else(|| Error::internal("a webhook's secret is damaged"))?
            .join(" "))
    }

    /// For a receiver's answer, which may quote its own settings.
    pub fn hidden_in(&self, text: &str) -> String {
        let secrets = std::iter::once(&self.current).chain(&self.old);
        secrets.fold(text.into(), |text, secret| {
            text.replace(secret.trim_start_matches(PREFIX), "…")
        })
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secrets")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_secret_signs_for_a_day_after_a_rotation() {
        let (old, rotated_at) = (Secrets::random(), Time(0));
        let both = old.rotated(rotated_at);
        let new = Secrets {
            old: None,
            ..both.clone()
        };
        let sign = |secrets: &Secrets, hours: u64| {
            secrets
                .sign("id", "{}", rotated_at + Duration::from_secs(hours * 3600))
                .unwrap()
        };
        assert_eq!(
            sign(&both, 23),
            format!("{} {}", sign(&new, 23), sign(&old, 23))
        );
        assert_eq!(sign(&both, 24), sign(&new, 24));
    }
}
