use std::time::Duration;

use actix_web::{HttpRequest, HttpResponse};

use super::{Response, Services};
use crate::domain::events::kind::Wanted;
use crate::domain::events::log::{EventPage, EventQuery};
use crate::http::caller::{Reader, bearer};
use crate::http::params::Query;

/// Follow events
///
/// Following `next`, on any instances, gives every later event once, and each cabinet's or
/// product's in order. 410 `cursor_gone` if it would miss some. Only an admin sees the events of
/// keys and webhooks.
#[utoipa::path(get, path = "/v1/events", tag = "events", params(EventQuery),
    responses((status = 200, description = "Oldest first, unless `order=newest`", body = EventPage)))]
pub async fn list_events(
    Reader(grant): Reader,
    Query(query): Query<EventQuery>,
    request: HttpRequest,
    services: Services,
) -> Response {
    let wait = Duration::from_secs(query.wait.map_or(0, |secs| secs.0.unsigned_abs()));
    let wanted = Wanted::by(&grant, &query.types)?;
    let page = services
        .events
        .list(
            (&services.auth, bearer(&request)?),
            &grant,
            query.search(wanted)?,
            wait,
        )
        .await?;
    Ok(HttpResponse::Ok().json(page))
}
