//! Exports of the catalogue, the stock and the ledger. Each answers for its `.xlsx` twin too.

use futures_util::TryFutureExt;

use super::documented::Cabinets;
use super::export_file::ExportFile;
use super::{Backend, Response};
use crate::domain::TenantId;
use crate::domain::catalogue::cabinet::CabinetFilter;
use crate::domain::catalogue::incident::IncidentFilter;
use crate::domain::catalogue::product::ProductFilter;
use crate::domain::catalogue::site::SiteFilter;
use crate::domain::forecast::picks::VisitQuery;
use crate::domain::ledger::movement::MovementFilter;
use crate::domain::page::Page;
use crate::domain::reports::stock::{
    ExpiringQuery, ExpiringSorting, Pick, PickGrouping, PickListQuery, Scope, Selection,
    StockedItem,
};
use crate::domain::reports::totals::Report;
use crate::domain::scalar::PageSize;
use crate::http::caller::{Reader, ShelfReader};
use crate::http::download::{Download, Spool};
use crate::http::params::Query;
use crate::sheets::write::{Format, formats};
use crate::store::Reads;

/// Each may have 500 lines.
const MOVEMENTS_PER_PAGE: PageSize = PageSize(100);

/// Export products
#[utoipa::path(get, path = "/v1/exports/products.csv", tag = "exports", params(ProductFilter),
    responses((status = 200, description = "Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_products(
    Reader(grant): Reader,
    Query(filter): Query<ProductFilter>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("products", &grant, download, backend).await?;
    let page =
        move |reads: Reads, paging| reads.list_products(grant.tenant, filter.clone(), paging);
    file.send_pages(formats::PRODUCTS, page).await
}

/// Export cabinets
#[utoipa::path(get, path = "/v1/exports/cabinets.csv", tag = "exports", params(CabinetFilter),
    responses((status = 200, description = "Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_cabinets(
    ShelfReader(grant): ShelfReader,
    Query(filter): Query<CabinetFilter>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("cabinets", &grant, download, backend).await?;
    let page =
        move |reads: Reads, paging| reads.list_cabinets(grant.tenant, filter.clone(), paging);
    file.send_pages(formats::CABINETS, page).await
}

/// Export assortments
#[utoipa::path(get, path = "/v1/exports/assortments.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "A row for each slot. Imports back unchanged", body = String, content_type = "text/csv")))]
pub async fn export_assortments(
    ShelfReader(grant): ShelfReader,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("assortments", &grant, download, backend).await?;
    send_carried_items(file, formats::ASSORTMENTS, grant.tenant, scope).await
}

/// Export stock
#[utoipa::path(get, path = "/v1/exports/stock.csv", tag = "exports", params(Scope),
    responses((status = 200, description = "Imports back as counts", body = String, content_type = "text/csv")))]
pub async fn export_stock(
    ShelfReader(grant): ShelfReader,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("stock", &grant, download, backend).await?;
    send_carried_items(file, formats::STOCK, grant.tenant, scope).await
}

async fn send_carried_items(
    file: ExportFile,
    format: Format<StockedItem>,
    tenant: TenantId,
    scope: Scope,
) -> Response {
    let page = move |reads: Reads, paging| {
        reads.list_stock(tenant, scope.clone(), Selection::Carried, None, paging)
    };
    file.send_pages(format, page).await
}

/// Export ledgers
#[utoipa::path(get, path = "/v1/exports/movements.csv", tag = "exports", params(Cabinets, MovementFilter),
    responses((status = 200, description = "A row for each line, by cabinet and time", body = String, content_type = "text/csv")))]
pub async fn export_movements(
    Reader(grant): Reader,
    Query(scope): Query<Scope>,
    Query(filter): Query<MovementFilter>,
    download: Download,
    backend: Backend,
) -> Response {
    let mut file = ExportFile::new("movements", &grant, download, backend).await?;
    let first_day = filter.from.map(|from| file.day_of(from));
    let last_day = filter.to.map(|to| file.last_day_before(to));
    file.period = match (first_day, last_day) {
        (Some(first), Some(last)) => Some(format!("{first}-to-{last}")),
        (Some(first), None) => Some(format!("from-{first}")),
        (None, Some(last)) => Some(format!("to-{last}")),
        (None, None) => None,
    };
    file.page_size = MOVEMENTS_PER_PAGE;
    let page = move |reads: Reads, paging| {
        reads.list_ledgers(grant.tenant, scope.clone(), filter.clone(), paging)
    };
    file.send_pages(formats::MOVEMENTS, page).await
}

/// Export the pick list
#[utoipa::path(get, path = "/v1/exports/pick-list.csv", tag = "exports", params(PickListQuery, VisitQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_pick_list(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<PickListQuery>,
    Query(visit): Query<VisitQuery>,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("pick-list", &grant, download, backend).await?;
    file.period = query.by.map(|day| format!("by-{day}"));
    let format = formats::picks(query.group_by);
    if visit.is_planned() {
        let page = move |reads: Reads, paging| {
            let report = reads.planned_picks(tenant, scope.clone(), (query, visit), paging);
            report.map_ok(|Report { items, next, .. }| Page { items, next })
        };
        return file.send_pages(format, page).await;
    }
    if query.group_by == Some(PickGrouping::Product) {
        let fill = async move |reads: Reads, mut spool: Spool<_>| {
            let push = |row| spool.push(row);
            reads.each_van_pick(tenant, scope, query.by, push).await?;
            Ok(spool)
        };
        return file.send_whole(format, fill).await;
    }
    let page = move |reads: Reads, paging| {
        let to_pick = Selection::ToPick(query.by);
        let items = reads.list_stock(tenant, scope.clone(), to_pick, None, paging);
        items.map_ok(|items| items.map(|item| Pick::ForCabinet(item.into())))
    };
    file.send_pages(format, page).await
}

/// Export sites
#[utoipa::path(get, path = "/v1/exports/sites.csv", tag = "exports", params(SiteFilter),
    responses((status = 200, description = "As the list", body = String, content_type = "text/csv")))]
pub async fn export_sites(
    Reader(grant): Reader,
    Query(filter): Query<SiteFilter>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("sites", &grant, download, backend).await?;
    let page = move |reads: Reads, paging| reads.list_sites(grant.tenant, filter.clone(), paging);
    file.send_pages(formats::SITES, page).await
}

/// Export incidents
#[utoipa::path(get, path = "/v1/exports/incidents.csv", tag = "exports", params(IncidentFilter),
    responses((status = 200, description = "As the list", body = String, content_type = "text/csv")))]
pub async fn export_incidents(
    ShelfReader(grant): ShelfReader,
    Query(filter): Query<IncidentFilter>,
    download: Download,
    backend: Backend,
) -> Response {
    let file = ExportFile::new("incidents", &grant, download, backend).await?;
    let page =
        move |reads: Reads, paging| reads.list_incidents(grant.tenant, filter.clone(), paging);
    file.send_pages(formats::INCIDENTS, page).await
}

/// Export what must come out
#[utoipa::path(get, path = "/v1/exports/expiring.csv", tag = "exports", params(ExpiringQuery, ExpiringSorting, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_expiring(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<ExpiringQuery>,
    Query(sorting): Query<ExpiringSorting>,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("expiring", &grant, download, backend).await?;
    file.period = query.by.map(|day| format!("by-{day}"));
    if let Some(order) = sorting.sort {
        let fill = async move |reads: Reads, mut spool: Spool<_>| {
            let push = |row| spool.push(row);
            reads
                .each_expiring(tenant, scope, query, order, push)
                .await?;
            Ok(spool)
        };
        return file.send_whole(formats::EXPIRING, fill).await;
    }
    let page =
        move |reads: Reads, paging| reads.list_expiring(tenant, scope.clone(), query, None, paging);
    file.send_pages(formats::EXPIRING, page).await
}
