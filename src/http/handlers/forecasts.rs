//! Forecasts and lost sales, with their exports.

use actix_web::HttpResponse;

use super::export_file::ExportFile;
use super::{Backend, Response};
use crate::domain::forecast::lost_sales::{LostSalesQuery, LostSalesReport};
use crate::domain::forecast::report::{Forecast, ForecastQuery, ForecastReport};
use crate::domain::page::Paging;
use crate::domain::reports::period::{PeriodQuery, PeriodScope};
use crate::domain::reports::rows::Ranked;
use crate::domain::reports::stock::Scope;
use crate::http::caller::{Reader, ShelfReader};
use crate::http::download::{Download, Spool};
use crate::http::params::Query;
use crate::sheets::write::forecast_formats;
use crate::store::Reads;

/// Forecast what will sell out
///
/// Stock is as it is now. Rates follow the ledger a little later.
#[utoipa::path(get, path = "/v1/reports/forecast", tag = "reports", params(ForecastQuery, Scope, Paging),
    responses((status = 200, description = "The greatest `lost_revenue` first. A driver gets no money", body = ForecastReport)))]
pub async fn forecast(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<ForecastQuery>,
    Query(scope): Query<Scope>,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let read = |reads: Reads| reads.forecast(grant.tenant, scope, query, paging);
    let mut report = backend.query(grant.tenant, read).await?;
    if !grant.sees_costs() {
        report = report.without_money();
    }
    Ok(HttpResponse::Ok().json(report))
}

/// Estimate what was not sold
#[utoipa::path(get, path = "/v1/reports/lost-sales", tag = "reports", params(LostSalesQuery, PeriodQuery, Scope, Paging),
    responses((status = 200, description = "Each product or cabinet that has been sold out, the greatest `revenue` first", body = LostSalesReport)))]
pub async fn lost_sales(
    Reader(grant): Reader,
    Query(query): Query<LostSalesQuery>,
    scope: PeriodScope,
    Query(paging): Query<Paging>,
    backend: Backend,
) -> Response {
    let read = |reads: Reads| reads.lost_sales(grant.tenant, scope, query, paging);
    Ok(HttpResponse::Ok().json(backend.query(grant.tenant, read).await?))
}

/// Export the forecast
#[utoipa::path(get, path = "/v1/exports/forecast.csv", tag = "exports", params(ForecastQuery, Scope),
    responses((status = 200, description = "As the report, in order of cabinet and SKU", body = String, content_type = "text/csv")))]
pub async fn export_forecast(
    ShelfReader(grant): ShelfReader,
    Query(query): Query<ForecastQuery>,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let (tenant, has_money) = (grant.tenant, grant.sees_costs());
    let mut file = ExportFile::new("forecast", &grant, download, backend).await?;
    file.period = query
        .until
        .map(|until| format!("until-{}", file.day_of(until)));
    let fill = async move |reads: Reads, mut spool: Spool<_>| {
        let push = |row: Forecast| spool.push(if has_money { row } else { row.without_money() });
        reads.each_forecast(tenant, scope, query, push).await?;
        Ok(spool)
    };
    let format = forecast_formats::forecast(query.grouping(), has_money);
    file.send_whole(format, fill).await
}

/// Export lost sales
#[utoipa::path(get, path = "/v1/exports/lost-sales.csv", tag = "exports", params(LostSalesQuery, PeriodQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_lost_sales(
    Reader(grant): Reader,
    Query(query): Query<LostSalesQuery>,
    mut scope: PeriodScope,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("lost-sales", &grant, download, backend).await?;
    file.fix_days(&mut scope)?;
    let fill = async move |reads: Reads, spool: Spool<_>| {
        let rows = reads.all_lost_sales(tenant, scope, query).await?;
        spool.with(Ranked::new(rows, |row| -row.lost.revenue).into_rows())
    };
    let format = forecast_formats::lost_sales(query.group_by);
    file.send_whole(format, fill).await
}
