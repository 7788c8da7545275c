use actix_web::HttpResponse;

use super::{Backend, Response};
use crate::domain::Time;
use crate::domain::catalogue::cabinet::Cabinet;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::sales::{Sales, SalesQuery};
use crate::domain::reports::stock::{Discrepancy, FleetSummary, Level, Pick, PickListQuery, Scope, Selection, Silence};
use crate::http::caller::Reader;
use crate::http::params::Query;

/// Sum up the fleet
#[utoipa::path(get, path = "/v1/reports/fleet", tag = "reports",
    responses((status = 200, description = "Totals over all cabinets", body = FleetSummary)))]
pub async fn fleet(Reader(grant): Reader, backend: Backend) -> Response {
    let summary = backend.query(grant.tenant, |store| store.fleet_summary(grant.tenant)).await?;
    Ok(HttpResponse::Ok().json(summary))
}

/// List items that are low or empty
#[utoipa::path(get, path = "/v1/reports/low-stock", tag = "reports", params(Scope, Paging),
    responses((status = 200, description = "At or under `low_at`, by cabinet and SKU", body = Page<Level>)))]
pub async fn low_stock(
    Reader(grant): Reader,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page =
        backend.query(grant.tenant, |store| store.list_stock(grant.tenant, scope, Selection::Low, paging)).await?;
    Ok(HttpResponse::Ok().json(page.map(Level::from)))
}

/// List what to load on the van
#[utoipa::path(get, path = "/v1/reports/pick-list", tag = "reports", params(PickListQuery, Scope, Paging),
    responses((status = 200, description = "Capacity minus quantity, for what is not full", body = Page<Pick>)))]
pub async fn pick_list(
    Reader(grant): Reader,
    Query(query): Query<PickListQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page =
        backend.query(grant.tenant, |store| store.list_picks(grant.tenant, scope, query.group_by, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// List where the books are off
///
/// A count settles a discrepancy.
#[utoipa::path(get, path = "/v1/reports/discrepancies", tag = "reports", params(Scope, Paging),
    responses((status = 200, description = "By cabinet and SKU", body = Page<Discrepancy>)))]
pub async fn discrepancies(
    Reader(grant): Reader,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page = backend
        .query(grant.tenant, |store| store.list_stock(grant.tenant, scope, Selection::Discrepant, paging))
        .await?;
    Ok(HttpResponse::Ok().json(page.map(Discrepancy::from)))
}

/// List cabinets whose devices are silent
///
/// Includes those that have never been heard from.
#[utoipa::path(get, path = "/v1/reports/silent-cabinets", tag = "reports", params(Silence, Paging),
    responses((status = 200, description = "In order of code", body = Page<Cabinet>)))]
pub async fn silent_cabinets(
    Reader(grant): Reader,
    Query(silence): Query<Silence>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let filter = silence.into_filter(Time::now());
    let page = backend.query(grant.tenant, |store| store.list_cabinets(grant.tenant, filter, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// Sum sales
#[utoipa::path(get, path = "/v1/reports/sales", tag = "reports", params(SalesQuery, Scope, Paging),
    responses((status = 200, description = "Every day, or each product or cabinet that sold", body = Page<Sales>)))]
pub async fn sales(
    Reader(grant): Reader,
    Query(query): Query<SalesQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page = backend.query(grant.tenant, |store| store.sum_sales(grant.tenant, scope, query, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}
