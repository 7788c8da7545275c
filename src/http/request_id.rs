//! `X-Request-Id`, which ties an error or a write to its lines in the log. A cached read that
//! succeeds pays nothing for it.

use actix_web::dev::ServiceResponse;
use actix_web::http::header::{HeaderName, HeaderValue};

use actix_web::{HttpMessage, HttpRequest};
use tracing::Span;

use super::problem::code_of;
use crate::domain::{Error, ErrorCode};

pub const X_REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const LONGEST_ID: usize = 128;

/// Kept in a request once it has been given an id.
#[derive(Clone)]
struct RequestId(String);

/// Whatever is logged within this span carries the request's id.
pub fn span_of(request: &HttpRequest) -> Span {
    // At the level of errors, so that no setting of `log.level` leaves it out.
    tracing::error_span!("request", request_id = id_of(request))
}

fn id_of(request: &HttpRequest) -> String {
    let new_id = || {
        let sent = request
            .headers()
            .get(X_REQUEST_ID)
            .and_then(|id| id.to_str().ok())
            .filter(|id| is_sane(id));
        RequestId(sent.map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned))
    };
    request
        .extensions_mut()
        .get_or_insert_with(new_id)
        .0
        .clone()
}

pub fn mark_and_log<B>(mut response: ServiceResponse<B>) -> ServiceResponse<B> {
    let status = response.status().as_u16();
    if status < 400 && response.request().method().is_safe() {
        return response;
    }
    let request = response.request();
    let request_id = id_of(request);

    let method = request.method().as_str();
    let path = request.path();
    let error = response
        .response()
        .error()
        .and_then(|error| error.as_error::<Error>());
    let code = code_of(&response).map(ErrorCode::name);
    match error.and_then(|error| error.cause.as_deref()) {
        Some(cause) => tracing::error!(
            request_id,
            method,
            path,
            status,
            code,
            cause,
            "a request failed"
        ),
        None if status >= 400 => {
            tracing::debug!(request_id, method, path, status, code, "refused a request")
        }
        None => tracing::debug!(request_id, method, path, status, "answered a write"),
    }
    if let Ok(id) = HeaderValue::try_from(request_id) {
        response.headers_mut().insert(X_REQUEST_ID, id);
    }
    response
}

/// What proxies and tracing systems make, and nothing that could forge a line of the log.
fn is_sane(id: &str) -> bool {
    (1..=LONGEST_ID).contains(&id.len())
        && id
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_.:/+=@".contains(&byte))
}
