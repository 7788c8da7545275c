//! Errors as RFC 9457 problem details.

use actix_web::dev::ServiceResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderValue};
use actix_web::middleware::ErrorHandlerResponse;
use actix_web::web::Data;
use actix_web::{HttpResponse, ResponseError};
use serde::Serialize;
use utoipa::ToSchema;

use super::privacy;
use crate::domain::{Error, ErrorCode};
use crate::telemetry::Metrics;

pub const PROBLEM_JSON: &str = "application/problem+json";

#[derive(Serialize, ToSchema)]
pub struct Problem {
    pub status: u16,
    /// The status's standard phrase.
    pub title: &'static str,
    /// Stable: branch on this.
    pub code: &'static str,
    /// Names the field or the cause, for people.
    pub detail: String,
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let title = error.status_code().canonical_reason().unwrap_or_default();
        Self {
            status: error.code.status(),
            title,
            code: error.code.name(),
            detail: error.detail.clone(),
        }
    }
}

impl ResponseError for Error {
    fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.code.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }

    fn error_response(&self) -> HttpResponse {
        respond(self, Problem::from(self))
    }
}

/// `body` is the error's `Problem`, perhaps with more fields.
pub fn respond(error: &Error, body: impl Serialize) -> HttpResponse {
    let mut response = HttpResponse::build(error.status_code());
    match error.code.status() {
        401 => response.insert_header((header::WWW_AUTHENTICATE, "Bearer")),
        429 | 503 => response.insert_header((header::RETRY_AFTER, "1")),
        _ => &mut response,
    };
    // Not every response keeps its error: actix-governor's loses it, and an import's never had one.
    response.extensions_mut().insert(error.code);
    let mut response = response
        .content_type(HeaderValue::from_static(PROBLEM_JSON))
        .json(body);
    privacy::mark(response.headers_mut());
    response
}

pub fn code_of<B>(response: &ServiceResponse<B>) -> Option<ErrorCode> {
    (response.status().as_u16() >= 400).then(|| response.response().extensions().get().copied())?
}

pub fn count<B>(response: &ServiceResponse<B>) {
    if let Some(code) = code_of(response)
        && let Some(metrics) = response.request().app_data::<Data<Metrics>>()
    {
        metrics.count_error(code);
    }
}

pub async fn no_such_route() -> HttpResponse {
    HttpResponse::from_error(
        ErrorCode::NotFound.because("there is no such route; /docs lists them"),
    )
}

pub async fn wrong_method(allowed: String) -> HttpResponse {
    let mut response = HttpResponse::from_error(
        ErrorCode::MethodNotAllowed.because(format!("this route takes {allowed}")),
    );
    if let Ok(allowed) = HeaderValue::try_from(allowed) {
        response.headers_mut().insert(header::ALLOW, allowed);
    }
    response
}

/// Restates actix-cors's refusals, which are plain text.
pub fn from_plain_text<B>(
    response: ServiceResponse<B>,
) -> actix_web::Result<ErrorHandlerResponse<B>> {
    let refusal = response
        .response()
        .error()
        .and_then(|error| error.as_error::<actix_cors::CorsError>());
    let Some(refusal) = refusal else {
        return Ok(ErrorHandlerResponse::Response(
            response.map_into_left_body(),
        ));
    };
    let problem = ErrorCode::Forbidden
        .because(format!("{refusal}; see the setting http.cors_origins"))
        .error_response();
    Ok(ErrorHandlerResponse::Response(
        response.into_response(problem).map_into_right_body(),
    ))
}
