use actix_web::HttpResponse;

use super::{Backend, Response};
use crate::domain::access::settings::{SettingsPatch, TenantSettings};
use crate::http::body::Json;
use crate::http::caller::{Admin, Reader};

/// Read the tenant's settings
#[utoipa::path(get, path = "/v1/settings", tag = "settings",
    responses((status = 200, description = "The settings in force", body = TenantSettings)))]
pub async fn get_settings(Reader(grant): Reader, backend: Backend) -> Response {
    Ok(HttpResponse::Ok().json(
        backend
            .query(grant.tenant, |reads| reads.get_settings(grant.tenant))
            .await?,
    ))
}

/// Edit the tenant's settings
///
/// A new zone holds for reports on the past too. Expiry dates that have been recorded stay as they
/// are.
#[utoipa::path(patch, path = "/v1/settings", tag = "settings", request_body = SettingsPatch,
    responses((status = 200, description = "As they now are", body = TenantSettings)))]
pub async fn edit_settings(
    Admin(grant): Admin,
    Json(patch): Json<SettingsPatch>,
    backend: Backend,
) -> Response {
    Ok(HttpResponse::Ok().json(
        backend
            .write(Some(&grant), |writes| {
                writes.edit_settings(grant.tenant, patch)
            })
            .await?,
    ))
}
