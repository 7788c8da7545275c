//! Exports of the reports about money, each of which is summed as a whole. Each answers for its
//! `.xlsx` twin too.

use actix_web::HttpRequest;

use super::documented::Through;
use super::export_file::ExportFile;
use super::{Backend, Response};
use crate::domain::reports::books::{LossesQuery, SiteScope, ValuationQuery};
use crate::domain::reports::closing::StoredRowFilter;
use crate::domain::reports::period::{PeriodQuery, PeriodScope};
use crate::domain::reports::sales::SalesQuery;
use crate::domain::reports::statement::{Layout, StatementQuery};
use crate::domain::reports::stock::Scope;
use crate::http::caller::{Admin, Reader};
use crate::http::download::{Download, Spool};
use crate::http::params::{Query, through_at};
use crate::sheets::write::money_formats;
use crate::store::Reads;

/// Export sales
#[utoipa::path(get, path = "/v1/exports/sales.csv", tag = "exports", params(SalesQuery, PeriodQuery, Scope, SiteScope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_sales(
    Reader(grant): Reader,
    Query(query): Query<SalesQuery>,
    mut scope: PeriodScope,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("sales", &grant, download, backend).await?;
    file.fix_days(&mut scope)?;
    let fill = async move |reads: Reads, mut spool: Spool<_>| {
        let push = |row| spool.push(row);
        reads.each_sale_sum(tenant, scope, query, push).await?;
        Ok(spool)
    };
    let format = money_formats::sales(query.grouping());
    file.send_whole(format, fill).await
}

/// Export losses
#[utoipa::path(get, path = "/v1/exports/losses.csv", tag = "exports", params(LossesQuery, PeriodQuery, Scope, SiteScope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_losses(
    Reader(grant): Reader,
    Query(query): Query<LossesQuery>,
    mut scope: PeriodScope,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("losses", &grant, download, backend).await?;
    file.fix_days(&mut scope)?;
    let fill = async move |reads: Reads, spool: Spool<_>| {
        spool.with(reads.all_losses(tenant, scope, query).await?.into_rows())
    };
    let format = money_formats::losses(query.grouping());
    file.send_whole(format, fill).await
}

/// Export the statement
#[utoipa::path(get, path = "/v1/exports/statement.csv", tag = "exports", params(StatementQuery, PeriodQuery, Scope, SiteScope),
    responses((status = 200, description = "As the report. Adjustments have rows of their own", body = String, content_type = "text/csv")))]
pub async fn export_statement(
    Reader(grant): Reader,
    Query(query): Query<StatementQuery>,
    mut scope: PeriodScope,
    download: Download,
    backend: Backend,
) -> Response {
    let (tenant, grouping) = (grant.tenant, query.grouping());
    let mut file = ExportFile::new("statement", &grant, download, backend).await?;
    file.fix_days(&mut scope)?;
    let layout = Layout::of(grouping, !scope.sites.site.is_empty());
    let fill = async move |reads: Reads, spool: Spool<_>| {
        let rows = reads.statement(tenant, scope, grouping).await?;
        spool.with(rows.ranked(query).into_rows())
    };
    let format = money_formats::statement(grouping, layout);
    file.send_whole(format, fill).await
}

/// Export a closed period's statement
#[utoipa::path(get, path = "/v1/exports/periods/{through}/statement.csv", tag = "exports",
    params(Through, StatementQuery, StoredRowFilter),
    responses((status = 200, description = "As it was stored", body = String, content_type = "text/csv")))]
pub async fn export_closed_statement(
    Admin(grant): Admin,
    Query(query): Query<StatementQuery>,
    Query(filter): Query<StoredRowFilter>,
    request: HttpRequest,
    download: Download,
    backend: Backend,
) -> Response {
    let (tenant, grouping, through) = (grant.tenant, query.grouping(), through_at(&request)?);
    let mut file = ExportFile::new("statement", &grant, download, backend).await?;
    file.period = Some(format!("closed-{through}"));
    let fill = async move |reads: Reads, spool: Spool<_>| {
        let rows = reads.stored_statement(tenant, through, grouping, filter);
        spool.with(rows.await?.ranked(query).into_rows())
    };
    let format = money_formats::statement(grouping, Layout::of(grouping, false));
    file.send_whole(format, fill).await
}

/// Export the valuation
#[utoipa::path(get, path = "/v1/exports/valuation.csv", tag = "exports", params(ValuationQuery, Scope),
    responses((status = 200, description = "As the report", body = String, content_type = "text/csv")))]
pub async fn export_valuation(
    Reader(grant): Reader,
    Query(query): Query<ValuationQuery>,
    Query(scope): Query<Scope>,
    download: Download,
    backend: Backend,
) -> Response {
    let tenant = grant.tenant;
    let mut file = ExportFile::new("valuation", &grant, download, backend).await?;
    let last_day = query.at.map(|at| file.last_day_before(at));
    file.period = last_day.map(|day| format!("at-{day}"));
    let fill = async move |reads: Reads, mut spool: Spool<_>| {
        let push = |row| spool.push(row);
        reads.each_valuation(tenant, scope, query, push).await?;
        Ok(spool)
    };
    let format = money_formats::valuation(query.group_by);
    file.send_whole(format, fill).await
}
