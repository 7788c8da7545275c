use actix_web::http::StatusCode;
use actix_web::web::Data;
use actix_web::{HttpRequest, HttpResponse};

use super::documented::{CachedRead, IfMatch, Sku};
use super::{Backend, Response};
use crate::domain::Error;
use crate::domain::cached::key::{CacheKey, CacheKind};
use crate::domain::catalogue::created::{Created, Lookalikes};
use crate::domain::catalogue::product::{Product, ProductDeletion, ProductFilter, ProductPatch};
use crate::domain::page::{Page, Paging};
use crate::http::body::Json;
use crate::http::caller::{Admin, ProductReader};
use crate::http::conditions::precondition;
use crate::http::params::{Query, ident_at};
use crate::http::render::{Cached, with_etag};
use crate::telemetry::Metrics;

/// Create a product
///
/// Creating a deleted product's SKU again revives it, with its history.
#[utoipa::path(post, path = "/v1/products", tag = "products", params(Lookalikes), request_body = Product,
    responses((status = 201, description = "Created", body = Created<Product>, headers(("ETag" = String)))))]
pub async fn create_product(
    Admin(grant): Admin,
    Query(lookalikes): Query<Lookalikes>,
    Json(new): Json<Product>,
    backend: Backend,
) -> Response {
    let resource = backend.resource(grant.tenant, CacheKind::Product.name(), &new.sku);
    let product = backend
        .write(Some(&grant), |writes| {
            writes.create_product(grant.tenant, new, lookalikes)
        })
        .await?;
    with_etag(StatusCode::CREATED, resource, product)
}

/// List products
#[utoipa::path(get, path = "/v1/products", tag = "products", params(ProductFilter, Paging),
    responses((status = 200, description = "In order of SKU", body = Page<Product>)))]
pub async fn list_products(
    ProductReader(caller): ProductReader,
    Query(filter): Query<ProductFilter>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page = backend
        .query(caller.grant.tenant, |reads| {
            reads.list_products(caller.grant.tenant, filter, paging)
        })
        .await?;
    Ok(HttpResponse::Ok().json(if caller.grant.sees_costs() {
        page
    } else {
        page.map(Product::without_cost)
    }))
}

/// Read a product
///
/// Cached, on the same terms as the poll.
#[utoipa::path(get, path = "/v1/products/{sku}", tag = "products", params(Sku, CachedRead),
    responses((status = 200, description = "The product", body = Product), (status = 304, description = "Unchanged")))]
pub async fn get_product(
    ProductReader(caller): ProductReader,
    request: HttpRequest,
    backend: Backend,
    metrics: Data<Metrics>,
) -> Response {
    let sku = ident_at(&request, "sku")?;
    let options = caller.read_options(&request);
    let answer = backend
        .read(
            &caller.grant,
            &CacheKey::Product(caller.grant.tenant, sku.clone()),
            &options,
        )
        .await?;
    Ok(Cached {
        answer: &answer,
        options: &options,
        metrics: &metrics,
    }
    .whole(&request, &caller.grant, || {
        Error::not_found("product", &sku)
    }))
}

/// Edit a product
///
/// A new name or price shows in the poll of every cabinet that carries it.
#[utoipa::path(patch, path = "/v1/products/{sku}", tag = "products", params(Sku, IfMatch), request_body = ProductPatch,
    responses((status = 200, description = "As it now is", body = Product)))]
pub async fn edit_product(
    Admin(grant): Admin,
    Json(patch): Json<ProductPatch>,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let sku = ident_at(&request, "sku")?;
    let resource = backend.resource(grant.tenant, CacheKind::Product.name(), &sku);
    let precondition = precondition(&request, resource);
    let product = backend
        .write(Some(&grant), |writes| {
            writes.edit_product(grant.tenant, sku, patch, precondition)
        })
        .await?;
    with_etag(StatusCode::OK, resource, product)
}

/// Delete a product
///
/// 409 `product_in_use` while a cabinet carries it, unless `everywhere`. Its movements stay in the
/// ledger.
#[utoipa::path(delete, path = "/v1/products/{sku}", tag = "products", params(Sku, ProductDeletion, IfMatch),
    responses((status = 204, description = "Deleted")))]
pub async fn delete_product(
    Admin(grant): Admin,
    Query(deletion): Query<ProductDeletion>,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let sku = ident_at(&request, "sku")?;
    let resource = backend.resource(grant.tenant, CacheKind::Product.name(), &sku);
    let precondition = precondition(&request, resource);
    backend
        .write(Some(&grant), |writes| {
            writes.delete_product(grant.tenant, sku, deletion, precondition)
        })
        .await?;
    Ok(HttpResponse::NoContent().finish())
}
