//! Responses, and the headers that say what a cached one is worth.

use actix_web::http::StatusCode;
use actix_web::http::header::{
    self, AcceptEncoding, Encoding, HeaderMap, HeaderName, HeaderValue, Preference, Quality,
};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use serde::Serialize;

use super::privacy;
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::{Digest, ETag, Resource, Versioned};
use crate::domain::cached::value::{Document, Source, Value};
use crate::domain::ledger::movement::Recorded;
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::service::{Answer, ReadOptions};
use crate::telemetry::Metrics;

pub const X_CACHE: HeaderName = HeaderName::from_static("x-cache");

pub fn with_etag(
    status: StatusCode,
    resource: Resource,
    Versioned(thing, version): Versioned<impl Serialize>,
) -> Result<HttpResponse> {
    let body = serde_json::to_vec(&thing).map_err(Error::internal)?;
    let tag = ETag::new(resource, version, Digest::of(&body)).to_string();
    Ok(HttpResponse::build(status)
        .insert_header((header::ETAG, tag))
        .content_type("application/json")
        .body(body))
}

/// A page that may be too large to hold. `part` may stop short of its limit, and is then asked to
/// go on.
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
        let Some(paging) = left else {
            return Ok::<_, Error>(None);
        };
        let wanted = paging.size();
        let (bytes, left) = encode_part(b",", part(paging).await?, wanted)?;
        Ok(Some((bytes, (part, left))))
    });
    Ok(HttpResponse::Ok()
        .content_type("application/json")
        .streaming(stream::iter([Ok(head)]).chain(rest)))
}

/// Returns the items as JSON, and what is left to ask for. With nothing left, the JSON also ends
/// the page.
fn encode_part<T: Serialize>(
    before: &[u8],
    part: Page<T>,
    wanted: usize,
) -> Result<(Bytes, Option<Paging>)> {
    let list = serde_json::to_vec(&part.items).map_err(Error::internal)?;
    let mut json = if part.items.is_empty() {
        Vec::new()
    } else {
        [before, &list[1..list.len() - 1]].concat()
    };
    let left = wanted - part.items.len();
    if part.next.is_some() && left > 0 {
        return Ok((
            json.into(),
            Some(Paging {
                limit: Some(PageSize(left as i64)),
                after: part.next,
            }),
        ));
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
    pub fn whole(
        self,
        request: &HttpRequest,
        grant: &Grant,
        missing: impl FnOnce() -> Error,
    ) -> HttpResponse {
        let (Value::Json(document), Some(tag)) = (self.answer.value(), self.answer.tag()) else {
            return self.missing(missing());
        };
        // A product with its cost is another body, so a shared tablet never shows a driver what it
        // kept for an admin.
        let document = document.shown_to(grant);
        let plain = ETag {
            digest: document.digest,
            ..tag
        };
        let holds = |tag| {
            self.options
                .seen
                .as_ref()
                .is_some_and(|seen| seen.contains(tag))
        };
        // A 304 names the coding that the caller holds. If it holds both, that is the one that it
        // asks for.
        match (holds(plain), holds(plain.gzipped())) {
            (true, false) => self.unchanged(plain),
            (false, true) => self.unchanged(plain.gzipped()),
            (true, true) if gzip_for(request, document).is_some() => {
                self.unchanged(plain.gzipped())
            }
            (true, true) => self.unchanged(plain),
            (false, false) => self.encoded(request, document, plain),
        }
    }

    fn encoded(self, request: &HttpRequest, document: &Document, tag: ETag) -> HttpResponse {
        let Some(gzip) = gzip_for(request, document) else {
            return self.found(json(document.json.clone()), tag);
        };
        let mut response = json(gzip.clone());
        response.headers_mut().insert(
            header::CONTENT_ENCODING,
            const { HeaderValue::from_static("gzip") },
        );
        self.found(response, tag.gzipped())
    }

    /// Something that was cut from the cached body.
    pub fn part(self, part: Bytes) -> HttpResponse {
        let Some(tag) = self.answer.tag() else {
            return self.missing(Error::internal("a part of nothing"));
        };
        if self.options.has_seen(self.answer) {
            self.unchanged(tag)
        } else {
            self.found(json(part), tag)
        }
    }

    fn unchanged(self, tag: ETag) -> HttpResponse {
        self.found(HttpResponse::new(StatusCode::NOT_MODIFIED), tag)
    }

    pub fn missing(self, error: Error) -> HttpResponse {
        let mut response = HttpResponse::from_error(error);
        self.name_source(response.headers_mut());
        response
    }

    fn found(self, mut response: HttpResponse, tag: ETag) -> HttpResponse {
        let headers = response.headers_mut();
        if let Ok(etag) = HeaderValue::from_maybe_shared(self.answer.text_of(tag)) {
            headers.insert(header::ETAG, etag);
        }
        privacy::mark(headers);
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
    response.headers_mut().insert(
        header::CONTENT_TYPE,
        const { HeaderValue::from_static("application/json") },
    );
    response
}

fn gzip_for<'a>(request: &HttpRequest, document: &'a Document) -> Option<&'a Bytes> {
    accepts_gzip(request).then(|| document.gzip()).flatten()
}

fn accepts_gzip(request: &HttpRequest) -> bool {
    let Some(AcceptEncoding(codings)) = request.get_header() else {
        return false;
    };
    let gzip = Preference::Specific(Encoding::gzip());
    codings
        .iter()
        .any(|coding| coding.item == gzip && coding.quality > Quality::ZERO)
}
