//! The middleware in front of every route: it authenticates the request and times it.

use std::rc::Rc;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::{Method, header};
use actix_web::middleware::Next;
use actix_web::{HttpMessage, HttpRequest};

use super::Shared;
use super::caller::{Caller, bearer};
use super::params::{KnownParams, listed};
use crate::domain::{Moment, Result};
use crate::service::Consistency;
use crate::telemetry::Latencies;

/// How a route is guarded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// Needs a key, counts against `limits.key_per_sec`, and may be answered stale.
    Cached,
    /// Needs a key that the feed vouches for, and counts against `limits.key_sql_per_sec`.
    Sql,
    Root,
    Open,
}

pub struct Gate {
    shared: Shared,
    policy: Policy,
    known: KnownParams,
    latency: Latencies,
}

impl Gate {
    pub fn new(shared: &Shared, policy: Policy, method: &Method, path: &str, known: KnownParams) -> Rc<Self> {
        let latency = shared.metrics.latency_of(method.as_str(), path);
        Rc::new(Self { shared: shared.clone(), policy, known, latency })
    }

    pub async fn pass(
        self: Rc<Self>,
        request: ServiceRequest,
        next: Next<BoxBody>,
    ) -> actix_web::Result<ServiceResponse> {
        let arrived = Moment::now();
        let response = match self.admit(request.request(), arrived).await {
            Ok(()) => next.call(request).await?,
            Err(error) => request.error_response(error),
        };
        self.latency.observe(arrived.elapsed());
        Ok(response)
    }

    async fn admit(&self, request: &HttpRequest, arrived: Moment) -> Result<()> {
        let auth = &self.shared.services.auth;
        let consistency = match self.policy {
            Policy::Open => return Ok(()),
            Policy::Root => {
                Box::pin(auth.authenticate_root(bearer(request), Consistency::fresh(arrived))).await?;
                return self.known.check(request);
            }
            _ if wants_confirmation(request) => Consistency::confirmed(arrived),
            Policy::Cached => Consistency::fresh_or_stale(arrived),
            Policy::Sql => Consistency::fresh(arrived),
        };
        let grant = auth.authenticate(bearer(request)?, consistency).await?;
        request.extensions_mut().insert(Caller { grant, consistency });
        self.known.check(request)
    }
}

pub fn wants_confirmation(request: &HttpRequest) -> bool {
    listed(request, header::CACHE_CONTROL).any(|directive| directive.eq_ignore_ascii_case("no-cache"))
}
