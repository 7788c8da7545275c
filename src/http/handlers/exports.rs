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
use crate::domain::reports::books::{LossesQuery, ValuationQuery};
use crate::domain::reports::period::PeriodQuery;
use crate::domain::reports::sales::SalesQuery;
use crate::domain::reports::stock::{ExpiringQuery, PickListQuery, Scope, Selection, StockedItem};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::http::caller::{Reader, ShelfReader};
use crate::http::params::Query;
use crate::sheets::export::Format;
use crate::sheets::formats;

const ROWS_PER_PAGE: PageSize = PageSize(1_000);
/// Each page of these sums the whole period again, and a sale between two pages may change the order.
const SUMS_PER_PAGE: PageSize = PageSize(20_000);
/// Each may have 500 lines.
const MOVEMENTS_PER_PAGE: PageSize = PageSize(100);

/// Export products
#[utoipa::path(get, path = "/v1/exports/products.csv", tag = "exports", params(ProductFilter),
    responses((status = 200, description = "Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_products(Reader(grant): Reader, Query(filter): Query<ProductFilter>, backend: Backend) -> Response {
    let tenant = grant.tenant;
    let page =
        async move |paging| backend.query(tenant, |store| store.list_products(tenant, filter.clone(), paging)).await;
    download("products", &grant, formats::PRODUCTS, ROWS_PER_PAGE, page).await
}

/// Export assortments
#[utoipa::path(get, path = "/v1/exports/assortments.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "A row for each slot. Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_assortments(
    ShelfReader(grant): ShelfReader,
    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    carried_items("assortments", &grant, formats::ASSORTMENTS, scope, backend).await
}

/// Export stock
#[utoipa::path(get, path = "/v1/exports/stock.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "Imports back as counts", body = String, content_type = "text/csv")))]
pub async fn export_stock(ShelfReader(grant): ShelfReader, Query(scope): Query<Scope>, backend: Backend) -> Response {
    carried_items("stock", &grant, formats::STOCK, scope, backend).await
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
    download("movements", &grant, formats::MOVEMENTS, MOVEMENTS_PER_PAGE, page).await
}

/// Export the pick list
#[utoipa::path(get, path = "/v1/exports/pick-list.csv", tag = "exports", params(PickListQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_pick_list(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<PickListQuery>,
    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page =
        async move |paging| backend.query(tenant, |store| store.list_picks(tenant, scope.clone(), query, paging)).await;
    download("pick-list", &grant, formats::picks(query.group_by), ROWS_PER_PAGE, page).await
}

/// Export sales
#[utoipa::path(get, path = "/v1/exports/sales.csv", tag = "exports", params(SalesQuery, PeriodQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_sales(
    Reader(grant): Reader,
    Query(query): Query<SalesQuery>,
    Query(period): Query<PeriodQuery>,
    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query(tenant, |store| store.sum_sales(tenant, scope.clone(), query, period.clone(), paging)).await
    };
    download("sales", &grant, formats::sales(query.group_by), SUMS_PER_PAGE, page).await
}

/// Export losses
#[utoipa::path(get, path = "/v1/exports/losses.csv", tag = "exports", params(LossesQuery, PeriodQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_losses(
    Reader(grant): Reader,
    Query(query): Query<LossesQuery>,
    Query(period): Query<PeriodQuery>,
    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend
            .query_figures(tenant, |store| store.sum_losses(tenant, scope.clone(), query, period.clone(), paging))
            .await
    };
    download("losses", &grant, formats::losses(query.group_by), SUMS_PER_PAGE, page).await
}

/// Export the valuation
#[utoipa::path(get, path = "/v1/exports/valuation.csv", tag = "exports", params(ValuationQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_valuation(
    Reader(grant): Reader,
    Query(query): Query<ValuationQuery>,

    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query_figures(tenant, |store| store.value_stock(tenant, scope.clone(), query, paging)).await
    };
    download("valuation", &grant, formats::valuation(query.group_by), ROWS_PER_PAGE, page).await
}

/// Export what must come out
#[utoipa::path(get, path = "/v1/exports/expiring.csv", tag = "exports", params(ExpiringQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_expiring(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<ExpiringQuery>,

    Query(scope): Query<Scope>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = async move |paging| {
        backend.query_figures(tenant, |store| store.list_expiring(tenant, scope.clone(), query, paging)).await
    };
    download("expiring", &grant, formats::EXPIRING, ROWS_PER_PAGE, page).await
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
