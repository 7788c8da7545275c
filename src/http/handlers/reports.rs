use actix_web::HttpResponse;

use super::{Backend, Response};
use crate::domain::Time;
use crate::domain::catalogue::cabinet::Cabinet;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::books::{Losses, LossesQuery, Valuation, ValuationQuery};
use crate::domain::reports::period::PeriodQuery;
use crate::domain::reports::sales::{Sales, SalesQuery};
use crate::domain::reports::stock::{
    Discrepancy, Expiring, ExpiringQuery, FleetQuery, FleetSummary, Level, Pick, PickListQuery, Scope, Selection,
    Shelf, Silence,
};
use crate::http::caller::{Reader, ShelfReader};
use crate::http::params::Query;

/// Sum up the fleet
#[utoipa::path(get, path = "/v1/reports/fleet", tag = "reports", params(FleetQuery),
    responses((status = 200, description = "Totals over all cabinets", body = FleetSummary)))]
pub async fn fleet(Reader(grant): Reader, Query(query): Query<FleetQuery>, backend: Backend) -> Response {
    let summary = backend.query(grant.tenant, |store| store.fleet_summary(grant.tenant, query)).await?;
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
    responses((status = 200, description = "What to pull for its date, and what then fills the shelf", body = Page<Pick>)))]
pub async fn pick_list(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<PickListQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page = backend.query(grant.tenant, |store| store.list_picks(grant.tenant, scope, query, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// List where the books are off
///
/// A count settles a negative balance, and a removal settles what is left of a product that is not carried.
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
    let settings = backend.query(grant.tenant, |store| store.get_settings(grant.tenant)).await?;
    let filter = silence.into_filter(settings.silent_after_secs, Time::now());
    let page = backend.query(grant.tenant, |store| store.list_cabinets(grant.tenant, filter, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// Sum sales
#[utoipa::path(get, path = "/v1/reports/sales", tag = "reports", params(SalesQuery, PeriodQuery, Scope, Paging),
    responses((status = 200, description = "Every day, or each product or cabinet that sold", body = Page<Sales>)))]
pub async fn sales(
    Reader(grant): Reader,
    Query(query): Query<SalesQuery>,
    Query(period): Query<PeriodQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page = backend.query(grant.tenant, |store| store.sum_sales(grant.tenant, scope, query, period, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// Sum losses
///
/// `missing` and `surplus` compare each count with its `expected`, and belong to the day of the count.
#[utoipa::path(get, path = "/v1/reports/losses", tag = "reports", params(LossesQuery, PeriodQuery, Scope, Paging),
    responses((status = 200, description = "Each product, cabinet or key that has any", body = Page<Losses>)))]
pub async fn losses(
    Reader(grant): Reader,
    Query(query): Query<LossesQuery>,
    Query(period): Query<PeriodQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = backend.query_figures(tenant, |store| store.sum_losses(tenant, scope, query, period, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// Value the stock
///
/// Now or at any past time, at today's costs and prices. Goods that are no longer carried count; a negative balance is 0.
#[utoipa::path(get, path = "/v1/reports/valuation", tag = "reports", params(ValuationQuery, Scope, Paging),
    responses((status = 200, description = "Each product or cabinet that has stock", body = Page<Valuation>)))]
pub async fn valuation(
    Reader(grant): Reader,
    Query(query): Query<ValuationQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = backend.query_figures(tenant, |store| store.value_stock(tenant, scope, query, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// List what must come out, by its date
#[utoipa::path(get, path = "/v1/reports/expiring", tag = "reports", params(ExpiringQuery, Scope, Paging),
    responses((status = 200, description = "By cabinet, SKU and date", body = Page<Expiring>)))]
pub async fn expiring(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<ExpiringQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let page = backend.query_figures(tenant, |store| store.list_expiring(tenant, scope, query, paging)).await?;
    Ok(HttpResponse::Ok().json(page))
}

/// List what cabinets hold
///
/// Each item that is carried or has a balance, with what to `pull` by the day `by`, and to `pick`.
#[utoipa::path(get, path = "/v1/reports/stock", tag = "reports", params(ExpiringQuery, Scope, Paging),
    responses((status = 200, description = "By cabinet and SKU", body = Page<Shelf>)))]
pub async fn stock(
    ShelfReader(grant): ShelfReader,
    Query(ExpiringQuery { by }): Query<ExpiringQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let page =
        backend.query(grant.tenant, |store| store.list_stock(grant.tenant, scope, Selection::Held(by), paging)).await?;
    Ok(HttpResponse::Ok().json(page.map(Shelf::from)))
}
