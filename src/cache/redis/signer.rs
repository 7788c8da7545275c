//! Signs the records of API keys, so that whoever can write to Redis still cannot grant any rights.
//!
//! The signature covers the record's name, which has the epoch and the key's hash, and all of its
//! bytes. So a record can be neither edited nor moved to another key. An old one that is put back
//! is refused like any old record, by its version.

use bytes::Bytes;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

/// The signature becomes the last field of the record's JSON object.
const BEFORE: &[u8] = br#","mac":""#;
const AFTER: &[u8] = br#""}"#;
const HEX_DIGITS: usize = 64;

pub struct Signer(Hmac<Sha256>);

impl Signer {
    pub fn new(secret: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(
            !secret.is_empty(),
            "feed_head.cache_secret is empty; set it to a long random text"
        );
        Ok(Self(Hmac::new_from_slice(secret.as_bytes())?))
    }

    pub fn sign(&self, name: &str, record: &[u8]) -> Bytes {
        let fields = record.strip_suffix(b"}").unwrap_or(record);
        let signature = hex::encode(self.mac(name, fields).finalize().into_bytes());
        [fields, BEFORE, signature.as_bytes(), AFTER]
            .concat()
            .into()
    }

    pub fn has_signed(&self, name: &str, stored: &[u8]) -> bool {
        let Some((fields, signature)) = split(stored) else {
            return false;
        };
        self.mac(name, fields).verify_slice(&signature).is_ok()
    }

    fn mac(&self, name: &str, fields: &[u8]) -> Hmac<Sha256> {
        self.0
            .clone()
            .chain_update(name)
            .chain_update("\n")
            .chain_update(fields)
    }
}

/// Into the signed fields and their signature.
fn split(stored: &[u8]) -> Option<(&[u8], Vec<u8>)> {
    let (rest, signature) = stored
        .strip_suffix(AFTER)?
        .split_last_chunk::<HEX_DIGITS>()?;
    Some((rest.strip_suffix(BEFORE)?, hex::decode(signature).ok()?))
}
