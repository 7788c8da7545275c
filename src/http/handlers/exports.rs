use actix_web::HttpResponse;
use actix_web::http::header::ContentDisposition;
use bytes::Bytes;
use futures_util::{StreamExt, stream};

use super::documented::Cabinets;
use super::{Backend, Response};
use crate::domain::access::grant::Grant;
use crate::domain::catalogue::product::ProductFilter;
use crate::domain::ledger::movement::MovementFilter;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{PickGrouping, PickListQuery, Scope, Selection, StockedItem};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::http::caller::Reader;
use crate::http::params::Query;
use crate::sheets::export::{self, Format};

const ROWS_PER_PAGE: PageSize = PageSize(1_000);
/// Each may have 500 lines.
const MOVEMENTS_PER_PAGE: PageSize = PageSize(100);

/// Export products
#[utoipa::path(get, path = "/v1/exports/products.csv", tag = "exports", params(ProductFilter),
    responses((status = 200, description = "Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_products(Reader(grant): Reader, Query(filter): Query<ProductFilter>, backend: Backend) -> Response {
    let tenant = grant.tenant;
    let page =
        async move |paging| backend.query(tenant, |store| store.list_products(tenant, filter.clone(), paging)).await;
    download("products", &grant, export::PRODUCTS, ROWS_PER_PAGE, page).await
}

/// Export assortments
#[utoipa::path(get, path = "/v1/exports/assortments.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "A row for each slot. Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_assortments(Reader(grant): Reader, Query(scope): Query<Scope>, backend: Backend) -> Response {
    carried_items("assortments", &grant, export::ASSORTMENTS, scope, backend).await
}

/// Export stock
#[utoipa::path(get, path = "/v1/exports/stock.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "Imports back as counts", body = String, content_type = "text/csv")))]
pub async fn export_stock(Reader(grant): Reader, Query(scope): Query<Scope>, backend: Backend) -> Response {
    carried_items("stock", &grant, export::STOCK, scope, backend).await
}

/// Export ledgers
#[utoipa::path(get, path = "/v1/exports/movements.csv", tag = "exports", params(Cabinets, MovementFilter),
    responses((status = 200, description = "A row for each line, by cabinet and time", body = String, content_type = "text/csv")))]
pub async fn export_movements(
    Reader(grant): Reader,
    Query(scope): Query<Scope>,
    Query(filter): Query<MovementFilter>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query(tenant, |store| store.list_ledgers(tenant, scope.clone(), filter.clone(), paging)).await
    };
    download("movements", &grant, export::MOVEMENTS, MOVEMENTS_PER_PAGE, page).await
}

/// Export the pick list
#[utoipa::path(get, path = "/v1/exports/pick-list.csv", tag = "exports", params(PickListQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_pick_list(
    Reader(grant): Reader,
    Query(PickListQuery { group_by }): Query<PickListQuery>,
    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let format =
        if group_by == Some(PickGrouping::Product) { export::PICKS_BY_PRODUCT } else { export::PICKS_BY_CABINET };
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query(tenant, |store| store.list_picks(tenant, scope.clone(), group_by, paging)).await
    };
    download("pick-list", &grant, format, ROWS_PER_PAGE, page).await
}

async fn carried_items(
    name: &str,
    grant: &Grant,
    format: Format<StockedItem>,
    scope: Scope,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query(tenant, |store| store.list_stock(tenant, scope.clone(), Selection::Carried, paging)).await
    };
    download(name, grant, format, ROWS_PER_PAGE, page).await
}

/// Reads a page each time the client has taken the last, so a slow client holds no connection to the database.
///
/// The first is read before the status is sent. A later failure cuts the download off, which clients report.
async fn download<T: 'static>(
    name: &str,
    grant: &Grant,
    format: Format<T>,
    size: PageSize,
    page: impl AsyncFn(Paging) -> Result<Page<T>> + 'static,
) -> Response {
    let header = format.header();
    let decimals = grant.currency().decimals();
    let read = async move |after| {
        let Page { items, next } = page(Paging { limit: Some(size), after }).await?;
        Ok::<_, Error>((Bytes::from(format.encode(items, decimals)?), next))
    };
    let (first, next) = read(None).await?;
    let rest = stream::try_unfold((read, next), async |(read, after): (_, Option<String>)| {
        let Some(after) = after else { return Ok::<_, Error>(None) };
        let (rows, next) = read(Some(after)).await?;
        Ok(Some((rows, (read, next))))
    });
    let parts = stream::iter([header.into(), first].map(Ok)).chain(rest);
    // An empty chunk would end the body.
    let parts = parts.filter(|part| std::future::ready(!part.as_ref().is_ok_and(Bytes::is_empty)));
    let attachment = ContentDisposition::attachment(format!("{name}.csv"));
    Ok(HttpResponse::Ok().content_type("text/csv; charset=utf-8").insert_header(attachment).streaming(parts))
}
