//! The per-key limits. They are built once, so that all workers count together.

use std::sync::Arc;
use std::time::Duration;

use actix_governor::governor::clock::QuantaInstant;
use actix_governor::governor::middleware::NoOpMiddleware;
use actix_governor::governor::{DefaultKeyedRateLimiter, NotUntil};
use actix_governor::{GovernorConfig, GovernorConfigBuilder, KeyExtractor};
use actix_web::dev::ServiceRequest;
use actix_web::{HttpMessage, HttpResponse, HttpResponseBuilder};
use anyhow::Context;

use super::caller::Caller;
use crate::config::LimitSettings;
use crate::domain::KeyId;
use crate::domain::{Error, ErrorCode, Result};

type Limit = GovernorConfig<PerKey, NoOpMiddleware>;

#[derive(Clone)]
pub struct RateLimits {
    pub(super) cached: Limit,
    pub(super) sql: Limit,
    cached_limiter: Arc<DefaultKeyedRateLimiter<KeyId>>,
}

impl RateLimits {
    pub fn new(settings: &LimitSettings) -> anyhow::Result<Self> {
        let cached = limit(PerKey {
            per_sec: settings.key_per_sec,
            of: "cached reads",
        })?;
        Ok(Self {
            cached_limiter: cached.limiter(),
            cached,
            sql: limit(PerKey {
                per_sec: settings.key_sql_per_sec,
                of: "writes, lists and reports",
            })?,
        })
    }

    /// Counts a cached read that is answered ahead of the middleware. None if the key is over its
    /// limit.
    pub(super) fn take_cached(&self, key: KeyId) -> Option<()> {
        self.cached_limiter.check_key(&key).ok()
    }

    /// The limiters remember every key they have seen until told to forget.
    pub async fn forget_idle_keys(self) {
        loop {
            tokio::time::sleep(Duration::from_secs(60)).await;
            for limiter in [self.cached.limiter(), self.sql.limiter()] {
                limiter.retain_recent();
                limiter.shrink_to_fit();
            }
        }
    }
}

fn limit(rule: PerKey) -> anyhow::Result<Limit> {
    let mut builder = GovernorConfigBuilder::default();
    let builder = builder
        .period(Duration::from_secs(1) / rule.per_sec)
        .burst_size(rule.per_sec);
    builder
        .key_extractor(rule)
        .finish()
        .context("a rate limit of zero")
}

#[derive(Clone)]
pub struct PerKey {
    per_sec: u32,
    of: &'static str,
}

impl KeyExtractor for PerKey {
    type Key = KeyId;
    type KeyExtractionError = Error;

    fn extract(&self, request: &ServiceRequest) -> Result<KeyId> {
        let key = request
            .extensions()
            .get::<Caller>()
            .map(|caller| caller.grant.key_id);
        key.ok_or_else(|| Error::internal("a rate limit stands before authentication"))
    }

    fn exceed_rate_limit_response(
        &self,
        _: &NotUntil<QuantaInstant>,
        _: HttpResponseBuilder,
    ) -> HttpResponse {
        let detail = format!(
            "this key is limited to {} {} a second",
            self.per_sec, self.of
        );
        HttpResponse::from_error(ErrorCode::RateLimited.because(detail))
    }
}
