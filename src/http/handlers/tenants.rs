//! These take no authority argument: their policy in the route table admits the root key alone.

use actix_web::{HttpRequest, HttpResponse};

use super::{Backend, Response};
use crate::domain::access::api_key::{IssuedKey, NewKey};
use crate::domain::access::tenant::{CreatedTenant, NewTenant, Tenant, TenantName, TenantPatch};
use crate::domain::page::{Page, Paging};
use crate::domain::{Error, TenantId, Time};
use crate::http::body::Json;
use crate::http::params::{Query, ident_at};

/// Create a tenant
///
/// Needs the root key, `auth.root_key`.
#[utoipa::path(post, path = "/v1/tenants", tag = "tenants", request_body = NewTenant,
    responses((status = 201, description = "The tenant and its first admin key", body = CreatedTenant)))]
pub async fn create_tenant(Json(new): Json<NewTenant>, backend: Backend) -> Response {
    let tenant = backend
        .write(None, |writes| writes.create_tenant(new))
        .await?;
    Ok(HttpResponse::Created().json(tenant))
}

/// List tenants
///
/// Needs the root key.
#[utoipa::path(get, path = "/v1/tenants", tag = "tenants", params(Paging),
    responses((status = 200, description = "In order of name", body = Page<Tenant>)))]
pub async fn list_tenants(Query(paging): Query<Paging>, backend: Backend) -> Response {
    let page = backend
        .query(TenantId::NOBODY, |reads| reads.list_tenants(paging))
        .await?;
    Ok(HttpResponse::Ok().json(page))
}

/// Suspend a tenant, or let it back in
///
/// Needs the root key.
#[utoipa::path(patch, path = "/v1/tenants/{name}", tag = "tenants", params(("name" = String, Path)),
    request_body = TenantPatch, responses((status = 200, description = "As it now is", body = Tenant)))]
pub async fn edit_tenant(
    Json(patch): Json<TenantPatch>,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let name = ident_at(&request, "name")?.into();
    let tenant = backend
        .write(None, |writes| writes.edit_tenant(name, patch))
        .await?;
    Ok(HttpResponse::Ok().json(tenant))
}

/// Create a key for a tenant
///
/// Needs the root key. It is the way back in for a tenant that has lost its last admin key.
#[utoipa::path(post, path = "/v1/tenants/{name}/keys", tag = "tenants", params(("name" = String, Path)),
    request_body = NewKey, responses((status = 201, description = "The key, which is shown this once", body = IssuedKey)))]
pub async fn create_tenant_key(
    Json(new): Json<NewKey>,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let name = TenantName::from(ident_at(&request, "name")?);
    new.validate(Time::now())?;
    let found = backend
        .query(TenantId::NOBODY, |reads| reads.find_tenant(name.clone()))
        .await?;
    let (tenant, _) = found.ok_or_else(|| Error::not_found("tenant", name.0))?;
    Ok(HttpResponse::Created().json(
        backend
            .write(None, |writes| writes.create_key(tenant, new, None))
            .await?,
    ))
}
