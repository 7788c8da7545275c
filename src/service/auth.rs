//! From a presented secret to what it stands for.

use std::sync::Arc;

use constant_time_eq::constant_time_eq;

use crate::cache::{Bookmark, Bookmarks, Cache, Consistency};
use crate::config::Secret;
use crate::domain::access::grant::{Grant, Role};
use crate::domain::access::secret::{self, SecretHash};
use crate::domain::access::usage::Usage;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Value;
use crate::domain::{ErrorCode, Instant, Result};

pub struct Auth {
    cache: Arc<Cache>,
    /// Hashes are compared, so the time that a comparison takes tells nothing about the key.
    root: Option<SecretHash>,
    usage: Arc<Usage>,
}

/// What a connection last presented. A device presents the same for as long as it stays connected.
#[derive(Default)]
pub struct LastCredential {
    secret: String,
    key: Option<CacheKey>,
    bookmark: Bookmark,
}

impl Auth {
    pub fn new(cache: Arc<Cache>, root_key: Option<&Secret>, usage: Arc<Usage>) -> Self {
        Self {
            cache,
            root: root_key.map(|key| SecretHash::of(key.expose())),
            usage,
        }
    }

    pub async fn authenticate(&self, secret: &str, consistency: Consistency) -> Result<Arc<Grant>> {
        let hash = SecretHash::of(secret);
        if self.root == Some(hash) {
            return Err(ErrorCode::Forbidden
                .because("the root key only manages tenants; use one of a tenant's keys"));
        }
        if !secret::is_well_formed(secret) {
            return Err(ErrorCode::Unauthenticated
                .because("this is not a Stockade key; was all of it copied?"));
        }
        let key = CacheKey::Credential(hash);
        let grant = match grant_of(self.cache.get(&key, consistency).await?.value()) {
            Ok(grant) => grant,
            // It may have been made, or let back in, on another instance a moment ago.
            Err(_) => grant_of(
                self.cache
                    .get(&key, Consistency::confirmed(consistency.arrived))
                    .await?
                    .value(),
            )?,
        };
        self.note_use(&grant, consistency.arrived);
        Ok(grant)
    }

    /// What `authenticate` would grant at once. None where it would wait or refuse.
    pub fn recognise(
        &self,
        secret: &str,
        consistency: Consistency,
        last: &mut LastCredential,
        bookmarks: &mut Bookmarks,
    ) -> Option<Arc<Grant>> {
        // A proxy's connection carries many callers' keys, so the time that this takes must tell
        // nothing.
        let answer = if constant_time_eq(secret.as_bytes(), last.secret.as_bytes()) {
            self.cache
                .hit(last.key.as_ref()?, consistency, || &mut last.bookmark)?
        } else {
            let hash = secret::is_well_formed(secret).then(|| SecretHash::of(secret));
            let key = CacheKey::Credential(hash.filter(|hash| self.root != Some(*hash))?);
            secret.clone_into(&mut last.secret);
            last.bookmark = Bookmark::default();
            let key = last.key.insert(key);
            self.cache.hit(key, consistency, || bookmarks.of(key))?
        };
        let grant = grant_of(answer.value()).ok()?;
        self.note_use(&grant, consistency.arrived);
        Some(grant)
    }

    fn note_use(&self, grant: &Grant, now: Instant) {
        if grant.role != Role::Shopper {
            self.usage.note(grant, now);
        }
    }

    pub async fn authenticate_root(
        &self,
        secret: Result<&str>,
        consistency: Consistency,
    ) -> Result<()> {
        let root = self.root.ok_or_else(|| {
            ErrorCode::NotFound.because("the tenant routes are off; set auth.root_key")
        })?;
        let secret = secret?;
        if SecretHash::of(secret) == root {
            return Ok(());
        }
        self.authenticate(secret, consistency).await?;
        Err(ErrorCode::Forbidden.because("only the root key manages tenants"))
    }
}

fn grant_of(value: &Value) -> Result<Arc<Grant>> {
    match value {
        Value::Grant(grant) if grant.has_expired() => {
            let what = if grant.role == Role::Shopper {
                "token"
            } else {
                "key"
            };
            Err(ErrorCode::Unauthenticated.because(format!("this {what} has expired")))
        }
        Value::Grant(grant) if grant.suspended => {
            Err(ErrorCode::TenantSuspended.because("this key's tenant is suspended"))
        }
        Value::Grant(grant) => Ok(grant.clone()),
        _ => Err(ErrorCode::Unauthenticated.because("this key is unknown, or has been revoked")),
    }
}
