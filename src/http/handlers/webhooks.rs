use actix_web::{HttpRequest, HttpResponse};

use super::{Backend, Response, Services};
use crate::domain::WebhookId;
use crate::domain::events::webhook::{
    NewWebhook, TestResult, Webhook, WebhookPatch, WebhookWithSecret,
};
use crate::domain::page::{Page, Paging};
use crate::http::body::Json;
use crate::http::caller::Admin;
use crate::http::params::{Query, id_at};

/// Create a webhook
///
/// From now on each event is POSTed to it at least once, signed by Standard Webhooks 1.0.
#[utoipa::path(post, path = "/v1/webhooks", tag = "webhooks", request_body = NewWebhook,
    responses((status = 201, description = "With its secret, which is shown this once", body = WebhookWithSecret)))]
pub async fn create_webhook(
    Admin(grant): Admin,
    Json(new): Json<NewWebhook>,
    services: Services,
) -> Response {
    Ok(HttpResponse::Created().json(services.webhooks.create(&grant, new).await?))
}

/// List webhooks
#[utoipa::path(get, path = "/v1/webhooks", tag = "webhooks", params(Paging),
    responses((status = 200, description = "Oldest first", body = Page<Webhook>)))]
pub async fn list_webhooks(
    Admin(grant): Admin,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    Ok(HttpResponse::Ok().json(
        backend
            .query(grant.tenant, |reads| {
                reads.list_webhooks(grant.tenant, paging)
            })
            .await?,
    ))
}

/// Read a webhook
#[utoipa::path(get, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = i64, Path)),
    responses((status = 200, description = "Its deliveries are shown as of about a second ago", body = Webhook)))]
pub async fn get_webhook(Admin(grant): Admin, request: HttpRequest, backend: Backend) -> Response {
    let id = WebhookId(id_at(&request, "webhook")?);
    Ok(HttpResponse::Ok().json(
        backend
            .query(grant.tenant, |reads| reads.get_webhook(grant.tenant, id))
            .await?,
    ))
}

/// Edit a webhook
///
/// What has failed is then tried again at once, even if nothing changed.
#[utoipa::path(patch, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = i64, Path)),
    request_body = WebhookPatch, responses((status = 200, description = "As it now is", body = Webhook)))]
pub async fn edit_webhook(
    Admin(grant): Admin,
    Json(patch): Json<WebhookPatch>,
    request: HttpRequest,
    services: Services,
) -> Response {
    Ok(HttpResponse::Ok().json(
        services
            .webhooks
            .edit(&grant, WebhookId(id_at(&request, "webhook")?), patch)
            .await?,
    ))
}

/// Delete a webhook
#[utoipa::path(delete, path = "/v1/webhooks/{id}", tag = "webhooks", params(("id" = i64, Path)),
    responses((status = 204, description = "Deleted")))]
pub async fn delete_webhook(
    Admin(grant): Admin,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let id = WebhookId(id_at(&request, "webhook")?);
    backend
        .write(Some(&grant), |writes| {
            writes.delete_webhook(grant.tenant, id)
        })
        .await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Test a webhook
///
/// Sends one `webhook.test` now. It is not stored, and not tried again.
#[utoipa::path(post, path = "/v1/webhooks/{id}/test", tag = "webhooks", params(("id" = i64, Path)),
    responses((status = 200, description = "What came of it", body = TestResult)))]
pub async fn test_webhook(
    Admin(grant): Admin,
    request: HttpRequest,
    services: Services,
) -> Response {
    Ok(HttpResponse::Ok().json(
        services
            .webhooks
            .test(&grant, WebhookId(id_at(&request, "webhook")?))
            .await?,
    ))
}

/// Give a webhook a new secret
///
/// The one before it signs too, for a day.
#[utoipa::path(post, path = "/v1/webhooks/{id}/rotate", tag = "webhooks", params(("id" = i64, Path)),
    responses((status = 200, description = "With its new secret, which is shown this once", body = WebhookWithSecret)))]
pub async fn rotate_webhook(
    Admin(grant): Admin,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let id = WebhookId(id_at(&request, "webhook")?);
    Ok(HttpResponse::Ok().json(
        backend
            .write(Some(&grant), |writes| {
                writes.rotate_webhook(grant.tenant, id)
            })
            .await?,
    ))
}
