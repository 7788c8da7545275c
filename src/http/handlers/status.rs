//! Routes for load balancers and monitoring. They need no key and show no tenant's data.

use actix_web::http::header;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use super::{Response, Services};
use crate::domain::Error;
use crate::http::peer::is_from_this_machine;
use crate::http::problem::no_such_route;
use crate::service::Readiness;
use crate::telemetry::Metrics;

/// Is the process alive?
#[utoipa::path(get, path = "/healthz", tag = "status", security(()),
    responses((status = 200, description = "Always", body = Object)))]
pub async fn healthz() -> HttpResponse {
    HttpResponse::Ok().json(serde_json::json!({ "status": "ok" }))
}

/// Should this instance be sent requests?
#[utoipa::path(get, path = "/readyz", tag = "status", security(()),
    responses(
        (status = 200, description = "It can serve, if only stale answers", body = Readiness),
        (status = 503, description = "It is warming up, stopping, or has nothing left to serve", body = Readiness),
    ))]
pub async fn readyz(services: Services) -> HttpResponse {
    let readiness = services.health.readiness();
    if readiness.ready {
        return HttpResponse::Ok().json(readiness);
    }
    HttpResponse::ServiceUnavailable()
        .insert_header((header::RETRY_AFTER, "1"))
        .json(readiness)
}

/// Metrics, for Prometheus
///
/// Only for a client on this machine that comes through no proxy. The setting `metrics.listen`
/// serves others.
#[utoipa::path(get, path = "/metrics", tag = "status", security(()),
    responses(
        (status = 200, description = "OpenMetrics", body = String, content_type = "application/openmetrics-text"),
        (status = 404, description = "For any other client"),
    ))]
pub async fn metrics(
    request: HttpRequest,
    services: Services,
    registry: Data<Metrics>,
) -> Response {
    if !is_from_this_machine(request.peer_addr(), request.headers()) {
        return Ok(no_such_route().await);
    }
    metrics_for_anyone(services, registry).await
}

/// For an address that the operator has chosen.
pub async fn metrics_for_anyone(services: Services, metrics: Data<Metrics>) -> Response {
    services.health.update_gauges();
    let text = metrics.render().map_err(Error::internal)?;
    Ok(HttpResponse::Ok()
        .content_type("application/openmetrics-text; version=1.0.0; charset=utf-8")
        .body(text))
}
