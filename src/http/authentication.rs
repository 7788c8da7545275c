//! The middleware in front of every route: it authenticates the request, makes the checks that all
//! routes share, and times it.

use std::rc::Rc;

use actix_web::body::BoxBody;
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::http::Method;
use actix_web::http::header::CacheControl;
use actix_web::middleware::Next;
use actix_web::{HttpMessage, HttpRequest};
use utoipa::openapi::path::ParameterIn;

use super::caller::{Caller, bearer};
use super::openapi::param_names;
use super::params::refuse_unknown;
use super::routes::Policy;
use super::shared::Shared;
use super::{conditions, privacy};
use crate::domain::{Instant, Result};
use crate::service::Consistency;
use crate::telemetry::Latencies;

pub struct Authentication {
    shared: Shared,
    policy: Policy,
    query_params: Vec<String>,
    /// The three cached reads pass over other parameters, because firmware adds cache busters to
    /// them.
    ignores_unknown_params: bool,
    /// Its handler checks a write's conditions against an ETag.
    checks_conditions: bool,
    latency: Latencies,
}

impl Authentication {
    pub fn new(shared: &Shared, policy: Policy, method: &Method, path: &str) -> Rc<Self> {
        let headers = param_names(path, method, ParameterIn::Header);
        let takes = |header: &str| headers.iter().any(|name| name == header);
        Rc::new(Self {
            shared: shared.clone(),
            policy,
            query_params: param_names(path, method, ParameterIn::Query),
            ignores_unknown_params: policy == Policy::Cached && takes("If-None-Match"),
            checks_conditions: takes("If-Match"),
            latency: shared.metrics.latency_of(method.as_str(), path),
        })
    }

    pub async fn pass(
        self: Rc<Self>,
        request: ServiceRequest,
        next: Next<BoxBody>,
    ) -> actix_web::Result<ServiceResponse> {
        let arrived = Instant::now();
        let mut response = match self.check_request(request.request(), arrived).await {
            Ok(()) => next.call(request).await?,
            Err(error) => request.error_response(error),
        };
        if self.policy != Policy::Open {
            let request = response.request().clone();
            if request.method().is_safe() {
                conditions::apply_to_read(&request, response.response_mut());
            }
            privacy::mark(response.headers_mut());
        }
        self.latency.observe(arrived.elapsed());
        Ok(response)
    }

    async fn check_request(&self, request: &HttpRequest, arrived: Instant) -> Result<()> {
        let auth = &self.shared.services.auth;
        let consistency = match self.policy {
            Policy::Open => return Ok(()),
            Policy::Root => {
                Box::pin(auth.authenticate_root(bearer(request), Consistency::fresh(arrived)))
                    .await?;
                return self.check_shape(request);
            }
            _ if wants_confirmation(request) => Consistency::confirmed(arrived),
            Policy::Cached => Consistency::fresh_or_stale(arrived),
            Policy::Sql => Consistency::fresh(arrived),
        };
        let grant = auth.authenticate(bearer(request)?, consistency).await?;
        request
            .extensions_mut()
            .insert(Caller { grant, consistency });
        self.check_shape(request)
    }

    fn check_shape(&self, request: &HttpRequest) -> Result<()> {
        if !self.ignores_unknown_params {
            refuse_unknown(request, &self.query_params)?;
        }
        if !request.method().is_safe() && !self.checks_conditions {
            conditions::check_untagged_write(request)?;
        }
        Ok(())
    }
}

pub fn wants_confirmation(request: &HttpRequest) -> bool {
    let Some(CacheControl(directives)) = request.get_header() else {
        return false;
    };
    // actix knows a directive only in lower case.
    directives
        .iter()
        .any(|directive| directive.to_string().eq_ignore_ascii_case("no-cache"))
}
