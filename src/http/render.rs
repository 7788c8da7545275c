//! Responses, and the headers that say what a cached one is worth.

use actix_web::http::StatusCode;
use actix_web::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use actix_web::{HttpRequest, HttpResponse};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::Serialize;

use super::params::holds;
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::WithETag;
use crate::domain::cached::value::{Document, Source, Value};
use crate::domain::ledger::movement::Recorded;
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::service::{Answer, ReadOptions};
use crate::telemetry::Metrics;

pub const X_CACHE: HeaderName = HeaderName::from_static("x-cache");

pub fn with_etag(status: StatusCode, WithETag(resource, tag): WithETag<impl Serialize>) -> HttpResponse {
    HttpResponse::build(status).insert_header((header::ETAG, tag.to_string())).json(resource)
}

/// As `with_etag`, with a tag that is this body's alone, whatever changes in it beside the version.
pub fn with_digest(status: StatusCode, WithETag(resource, tag): WithETag<impl Serialize>) -> Result<HttpResponse> {
    let body = serde_json::to_vec(&resource).map_err(Error::internal)?;
    let tag = tag.with_digest(&body);
    Ok(HttpResponse::build(status).insert_header((header::ETAG, tag)).content_type("application/json").body(body))
}

/// Turns the response into a 304 if `If-None-Match` names its ETag.
pub fn unless_held(request: &HttpRequest, mut response: HttpResponse) -> HttpResponse {
    if response.headers().get(header::ETAG).is_some_and(|tag| holds(request, tag.as_bytes())) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        response.headers_mut().remove(header::CONTENT_TYPE);
        response.headers_mut().remove(header::CONTENT_ENCODING);
        return response.drop_body().map_into_boxed_body();
    }
    response
}

/// A page that may be too large to hold. `part` may stop short of its limit, and is then asked to go on.
pub async fn long_page<T: Serialize + 'static>(
    paging: Paging,
    part: impl AsyncFn(Paging) -> Result<Page<T>> + 'static,
) -> Result<HttpResponse> {
    let wanted = paging.size();
    let first = part(paging).await?;
    if first.next.is_none() || first.items.len() == wanted {
        return Ok(HttpResponse::Ok().json(first));
    }
    let (head, left) = encode_part(br#"{"items":["#, first, wanted)?;
    let rest = stream::try_unfold((part, left), async |(part, left): (_, Option<Paging>)| {
        let Some(paging) = left else { return Ok::<_, Error>(None) };
        let wanted = paging.size();
        let (bytes, left) = encode_part(b",", part(paging).await?, wanted)?;
        Ok(Some((bytes, (part, left))))
    });
    Ok(HttpResponse::Ok().content_type("application/json").streaming(stream::iter([Ok(head)]).chain(rest)))
}

/// Returns the items as JSON, and what is left to ask for. With nothing left, the JSON also ends the page.
fn encode_part<T: Serialize>(before: &[u8], part: Page<T>, wanted: usize) -> Result<(Bytes, Option<Paging>)> {
    let list = serde_json::to_vec(&part.items).map_err(Error::internal)?;
    let mut json = if part.items.is_empty() { Vec::new() } else { [before, &list[1..list.len() - 1]].concat() };
    let left = wanted - part.items.len();
    if part.next.is_some() && left > 0 {
        return Ok((json.into(), Some(Paging { limit: Some(PageSize(left as i64)), after: part.next })));
    }
    json.extend(format!(r#"],"next":{}}}"#, serde_json::Value::from(part.next)).bytes());
    Ok((json.into(), None))
}

pub fn status_of<T>(recorded: Recorded<T>) -> (StatusCode, T) {
    match recorded {
        Recorded::Created(resource) => (StatusCode::CREATED, resource),
        Recorded::Replayed(resource) => (StatusCode::OK, resource),
    }
}

/// A cached read's answer, on its way out.
pub struct Cached<'a> {
    pub answer: &'a Answer,
    pub options: &'a ReadOptions,
    pub metrics: &'a Metrics,
}

impl Cached<'_> {
    /// The cached body as it is, or `missing`.
    pub fn whole(self, request: &HttpRequest, grant: &Grant, missing: impl FnOnce() -> Error) -> HttpResponse {
        let Value::Json(document) = self.answer.value() else { return self.missing(missing()) };
        if document.with_cost.is_some() {
            return self.by_role(request, grant, document);
        }
        if self.options.has_seen(self.answer) {
            let is_gzip = names_gzip(request, document, |is_gzip| self.answer.etag(is_gzip));
            return self.found(HttpResponse::new(StatusCode::NOT_MODIFIED), is_gzip);
        }
        self.encoded(document, gzip_for(request, document))
    }

    /// The body without the cost has another tag. Or a shared tablet would show a driver what it had kept for an admin.
    fn by_role(self, request: &HttpRequest, grant: &Grant, document: &Document) -> HttpResponse {
        let (shown, answer) = (document.shown_to(grant), self.answer);
        let tag_of = |is_gzip| match answer.tag().filter(|_| !grant.sees_costs()) {
            Some(tag) => tag.without_cost(is_gzip).into(),
            None => answer.etag(is_gzip),
        };
        let gzip = names_gzip(request, shown, tag_of).then(|| shown.gzip()).flatten();
        let mut response = self.encoded(shown, gzip);
        response.headers_mut().insert(header::VARY, HeaderValue::from_static("accept-encoding, authorization"));
        if let Ok(tag) = HeaderValue::from_maybe_shared(tag_of(gzip.is_some())) {
            response.headers_mut().insert(header::ETAG, tag);
        }
        unless_held(request, response)
    }

    fn encoded(self, document: &Document, gzip: Option<&Bytes>) -> HttpResponse {
        let mut response = json(gzip.unwrap_or(&document.json).clone());
        if gzip.is_some() {
            response.headers_mut().insert(header::CONTENT_ENCODING, const { HeaderValue::from_static("gzip") });
        }
        self.found(response, gzip.is_some())
    }

    /// Something that was cut from the cached body.
    pub fn part(self, part: Bytes) -> HttpResponse {
        let is_unchanged = self.options.has_seen(self.answer);
        self.found(if is_unchanged { HttpResponse::new(StatusCode::NOT_MODIFIED) } else { json(part) }, false)
    }

    pub fn missing(self, error: Error) -> HttpResponse {
        let mut response = HttpResponse::from_error(error);
        self.name_source(response.headers_mut());
        response
    }

    fn found(self, mut response: HttpResponse, is_gzip: bool) -> HttpResponse {
        let headers = response.headers_mut();
        if let Ok(etag) = HeaderValue::from_maybe_shared(self.answer.etag(is_gzip)) {
            headers.insert(header::ETAG, etag);
        }
        headers.insert(header::CACHE_CONTROL, const { HeaderValue::from_static("private, no-cache") });
        headers.insert(header::VARY, const { HeaderValue::from_static("accept-encoding") });
        self.name_source(headers);
        response
    }

    fn name_source(&self, headers: &mut HeaderMap) {
        let source = self.answer.source;
        self.metrics.reads[source.index()].inc();
        headers.insert(X_CACHE, HeaderValue::from_static(source.name()));
        if let Source::Stale(age) = source {
            // Rounded up, so that it never understates.
            headers.insert(header::AGE, (age.as_secs() + 1).into());
        }
    }
}

fn json(body: Bytes) -> HttpResponse {
    let mut response = HttpResponse::with_body(StatusCode::OK, body).map_into_boxed_body();
    response.headers_mut().insert(header::CONTENT_TYPE, const { HeaderValue::from_static("application/json") });
    response
}

/// An answer names the form that the caller holds. If it holds both or neither, that is the one it asks for.
fn names_gzip(request: &HttpRequest, document: &Document, tag_of: impl Fn(bool) -> Bytes) -> bool {
    match (holds(request, &tag_of(false)), holds(request, &tag_of(true))) {
        (true, false) => false,
        (false, true) => true,
        _ => gzip_for(request, document).is_some(),
    }
}

fn gzip_for<'a>(request: &HttpRequest, document: &'a Document) -> Option<&'a Bytes> {
    accepts_gzip(request).then(|| document.gzip()).flatten()
}

fn accepts_gzip(request: &HttpRequest) -> bool {
    let Some(Ok(accepted)) = request.headers().get(header::ACCEPT_ENCODING).map(HeaderValue::to_str) else {
        return false;
    };
    accepted.split(',').any(|coding| {
        let (name, weight) = coding.split_once(';').unwrap_or((coding, "q=1"));
        name.trim().eq_ignore_ascii_case("gzip")
            && weight.trim().split_once('=').is_none_or(|(_, q)| q.parse() != Ok(0.0))
    })
}
