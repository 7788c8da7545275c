use std::sync::Arc;

use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::documented::CabinetCode;
use super::{Backend, Response, Services};
use crate::domain::Result;
use crate::domain::ledger::movement::{Movement, MovementFilter, Recorded};
use crate::domain::ledger::new_movement::NewMovement;
use crate::domain::ledger::opening::{NewOpening, Opening};
use crate::domain::ledger::visit::{NewVisit, Visit};
use crate::domain::limits::{self, at_most};
use crate::domain::page::{Page, Paging};
use crate::http::allowances::{self, Allowance};
use crate::http::body::{Json, parse_json};
use crate::http::caller::{CabinetWriter, Reader, Seller, bearer};
use crate::http::params::{Query, ident_at};
use crate::http::render::{long_page, status_of};

/// What a line of a batch takes by the time it has been answered.
const RESULT_LINE_BYTES: usize = 300;

/// Record a movement
///
/// Safe to send again with the same `id`. Other content under that `id` is 409 `id_reused`.
#[utoipa::path(post, path = "/v1/cabinets/{code}/movements", tag = "movements", params(CabinetCode),
    request_body = NewMovement,
    responses(
        (status = 201, description = "Recorded", body = Movement),
        (status = 200, description = "Recorded before; nothing changed", body = Movement),
    ))]
pub async fn record_movement(
    CabinetWriter(grant, code): CabinetWriter,
    Json(movement): Json<NewMovement>,
    services: Services,
) -> Response {
    let (status, movement) = status_of(services.ledger.record(&grant, &code, movement).await?);
    Ok(HttpResponse::build(status).json(movement))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Batch {
    // Parsed one by one, so that a bad movement fails alone.
    #[schema(value_type = Vec<NewMovement>, max_items = 500)]
    movements: Vec<Box<RawValue>>,
}

#[derive(Serialize, ToSchema)]
pub struct BatchResults {
    /// One for each movement, in the order sent.
    results: Vec<BatchResult>,
}

#[derive(Serialize, ToSchema)]
pub struct BatchResult {
    /// Null if the movement has no id that can be read.
    id: Option<String>,
    /// What it would have got if sent alone.
    status: u16,
    /// With 200 and 201.
    #[serde(skip_serializing_if = "Option::is_none")]
    movement: Option<Movement>,
    /// With any other status, as in a problem.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    detail: Option<String>,
}

impl BatchResult {
    fn new(sent: &RawValue, outcome: Result<Recorded<Movement>>) -> Self {
        #[derive(Deserialize)]
        struct Identified {
            id: String,
        }
        let id = parse_json::<Identified>(sent.get())
            .ok()
            .map(|sent| sent.id);
        match outcome.map(status_of) {
            Ok((status, movement)) => Self {
                id,
                status: status.as_u16(),
                movement: Some(movement),
                code: None,
                detail: None,
            },
            Err(error) => {
                let status = error.code.status();
                let code = Some(error.code.name());
                Self {
                    id,
                    status,
                    movement: None,
                    code,
                    detail: Some(error.detail),
                }
            }
        }
    }
}

/// Record a queue of movements
///
/// Each gets its own result, so a bad one never blocks the rest. After a 503, send the whole batch
/// again.
#[utoipa::path(post, path = "/v1/cabinets/{code}/movements/batch", tag = "movements", params(CabinetCode),
    request_body = Batch, responses((status = 200, description = "A result for each", body = BatchResults)))]
pub async fn record_batch(
    CabinetWriter(grant, code): CabinetWriter,
    Json(batch): Json<Batch>,
    request: HttpRequest,
    services: Services,
) -> Response {
    at_most("movements", batch.movements.len(), limits::BATCH_MOVEMENTS)?;
    let parsed: Vec<Result<NewMovement>> = batch
        .movements
        .iter()
        .map(|sent| parse_json(sent.get()))
        .collect();
    let most_lines = |movement: &NewMovement| {
        if movement.voids.is_some() {
            limits::MOVEMENT_LINES
        } else {
            2 + movement.lines.len()
        }
    };
    let lines: usize = parsed.iter().flatten().map(most_lines).sum();
    let reserved =
        allowances::reserve(&request, Allowance::Answers, RESULT_LINE_BYTES * lines).await?;
    request.extensions_mut().insert(reserved);
    let outcomes = services.ledger.record_batch(&grant, &code, parsed).await?;
    let results = batch
        .movements
        .iter()
        .zip(outcomes)
        .map(|(sent, outcome)| BatchResult::new(sent, outcome));
    Ok(HttpResponse::Ok().json(BatchResults {
        results: results.collect(),
    }))
}

/// Record a visit
///
/// Stored whole or not at all, and safe to send again with the same `id`. Each item then holds
/// found − waste − removed + added, less what was sold since its line's time.
#[utoipa::path(post, path = "/v1/cabinets/{code}/visits", tag = "movements", params(CabinetCode), request_body = NewVisit,
    responses(
        (status = 201, description = "Recorded", body = Visit),
        (status = 200, description = "Recorded before; nothing changed", body = Visit),
    ))]
pub async fn record_visit(
    CabinetWriter(grant, code): CabinetWriter,
    Json(visit): Json<NewVisit>,
    request: HttpRequest,
    services: Services,
) -> Response {
    let note_bytes = visit.note.as_ref().map_or(0, |note| note.0.len());
    let most_movements = 4 * visit.lines.len().min(limits::MOVEMENT_LINES);
    let reserved = allowances::reserve(
        &request,
        Allowance::Answers,
        (3 * RESULT_LINE_BYTES + 8 * note_bytes) * most_movements,
    )
    .await?;
    request.extensions_mut().insert(reserved);
    let (status, visit) = status_of(services.ledger.record_visit(&grant, code, visit).await?);
    Ok(HttpResponse::build(status).json(visit))
}

/// List a cabinet's ledger
#[utoipa::path(get, path = "/v1/cabinets/{code}/movements", tag = "movements",
    params(CabinetCode, MovementFilter, Paging),
    responses((status = 200, description = "Latest `occurred_at` first", body = Page<Movement>)))]
pub async fn list_movements(
    Reader(grant): Reader,
    Query(filter): Query<MovementFilter>,
    Query(paging): Query<Paging>,
    request: HttpRequest,
    backend: Backend,
) -> Response {
    let code = ident_at(&request, "code")?;
    let tenant = grant.tenant;
    let page = backend
        .query(tenant, |reads| {
            reads.open_ledger_page(tenant, code, filter, paging.clone())
        })
        .await?;
    let page = Arc::new(page);
    let part = async move |paging| {
        backend
            .query(tenant, |reads| reads.list_movements(page.clone(), paging))
            .await
    };
    long_page(paging, part).await
}

/// Start an opening
///
/// Gives a token with which the shopper's phone can poll this cabinet for ten minutes.
#[utoipa::path(post, path = "/v1/cabinets/{code}/openings", tag = "movements", params(CabinetCode),
    request_body = Option<NewOpening>,
    responses(
        (status = 201, description = "Started", body = Opening),
        (status = 200, description = "Started before, with this `id` and key", body = Opening),
    ))]
pub async fn open_door(
    Seller(grant, code): Seller,
    Json(new): Json<NewOpening>,
    request: HttpRequest,
    services: Services,
) -> Response {
    let (status, opening) = status_of(
        services
            .ledger
            .open_door(&grant, bearer(&request)?, code, new)
            .await?,
    );
    Ok(HttpResponse::build(status).json(opening))
}
