use std::time::Duration;

use actix_web::HttpRequest;
use actix_web::web::Data;
use serde::Deserialize;
use utoipa::IntoParams;

use super::documented::{CabinetCode, CachedRead, Sku};
use super::{Response, Services};
use crate::domain::catalogue::single_item::SingleItem;
use crate::domain::catalogue::stock::Stock;
use crate::domain::scalar::WaitSecs;
use crate::domain::{Error, ErrorCode};
use crate::http::caller::{Poll, Poller, bearer};
use crate::http::params::{Query, ident_at};
use crate::http::render::Cached;
use crate::telemetry::Metrics;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct LongPoll {
    /// With `If-None-Match`: hold the request until the version changes, or this many seconds pass.
    #[param(inline)]
    wait: Option<WaitSecs>,
}

/// Poll a cabinet's stock
///
/// Cached. An answer not marked `X-Cache: stale` reflects every write acknowledged more than a
/// second earlier.
#[utoipa::path(get, path = "/v1/cabinets/{code}/stock", tag = "stock", params(CabinetCode, LongPoll, CachedRead),
    responses(
        (status = 200, description = "The stock", body = Stock, headers(
            ("X-Cache" = String, description = "Who answered: `bloom`, `l1`, `redis`, `sql` or `stale`"),
            ("Age" = u64, description = "With `stale`: seconds since this was last known to be right"),
        )),
        (status = 304, description = "Unchanged"),
    ))]
pub async fn poll_stock(
    Poller(Poll {
        grant,
        code,
        options,
    }): Poller,
    Query(LongPoll { wait }): Query<LongPoll>,
    request: HttpRequest,
    services: Services,
    metrics: Data<Metrics>,
) -> Response {
    let answer = match wait {
        None => services.polls.poll(&grant, &code, &options).await?,
        Some(WaitSecs(secs)) => {
            let key = (&services.auth, bearer(&request)?);
            let wait = Duration::from_secs(secs.unsigned_abs());
            Box::pin(services.polls.long_poll(key, &grant, &code, &options, wait)).await?
        }
    };
    Ok(Cached {
        answer: &answer,
        options: &options,
        metrics: &metrics,
    }
    .whole(&request, &grant, || Error::not_found("cabinet", &code)))
}

/// Read one item of a cabinet's stock
///
/// Cached, and cut from the same entry as the poll, whose ETag it shares.
#[utoipa::path(get, path = "/v1/cabinets/{code}/stock/{sku}", tag = "stock", params(CabinetCode, Sku, CachedRead),
    responses((status = 200, description = "The item", body = SingleItem), (status = 304, description = "Unchanged")))]
pub async fn poll_item(
    Poller(Poll {
        grant,
        code,
        options,
    }): Poller,
    request: HttpRequest,
    services: Services,
    metrics: Data<Metrics>,
) -> Response {
    let sku = ident_at(&request, "sku")?;
    let (answer, item) = services.polls.item(&grant, &code, &sku, &options).await?;
    let cached = Cached {
        answer: &answer,
        options: &options,
        metrics: &metrics,
    };
    Ok(match item {
        Some(item) => cached.part(item),
        None => cached.missing(
            ErrorCode::NotFound.because(format!("there is no cabinet {code} that carries {sku}")),
        ),
    })
}
