//! `If-Match` and `If-None-Match`, by RFC 9110. The first compares tags strongly, and the second
//! weakly.

use actix_web::http::header::{self, EntityTag, Header, IfMatch, IfNoneMatch};
use actix_web::http::{Method, StatusCode};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};

use crate::domain::cached::etag::{ETag, ETags, Precondition, Resource};
use crate::domain::{ErrorCode, Result};

/// A tag that is not one of ours is left out, as it matches nothing.
pub fn if_none_match(request: &HttpRequest) -> Option<ETags> {
    Some(match sent(request)? {
        IfNoneMatch::Any => ETags::Any,
        IfNoneMatch::Items(tags) => ETags::Listed(
            tags.iter()
                .filter_map(|tag| ETag::parse(tag.tag()))
                .collect(),
        ),
    })
}

fn if_match(request: &HttpRequest) -> Option<ETags> {
    Some(match sent(request)? {
        IfMatch::Any => ETags::Any,
        IfMatch::Items(tags) => {
            let strong = tags.iter().filter(|tag| !tag.weak);
            ETags::Listed(strong.filter_map(|tag| ETag::parse(tag.tag())).collect())
        }
    })
}

/// For an edit of something that has an ETag.
pub fn precondition(request: &HttpRequest, resource: Resource) -> Precondition {
    Precondition {
        resource,
        if_match: if_match(request),
        if_none_match: if_none_match(request),
    }
}

/// For any other write. Its conditions cannot hold, and passing over them would overwrite what the
/// caller meant to spare.
pub fn check_untagged_write(request: &HttpRequest) -> Result<()> {
    if let Some(IfMatch::Items(_)) = sent(request) {
        return Err(ErrorCode::PreconditionFailed
            .because("If-Match: this has no ETag to compare; send it without"));
    }
    // A POST makes something new, which is what `*` asks for.
    if sent(request) == Some(IfNoneMatch::Any) && request.method() != Method::POST {
        return Err(ErrorCode::PreconditionFailed
            .because("If-None-Match: this changes only what exists; send it without"));
    }
    Ok(())
}

/// Turns a read's answer into a 412 or a 304, if its conditions say so.
pub fn apply_to_read(request: &HttpRequest, response: &mut HttpResponse) {
    if !matches!(response.status(), StatusCode::OK | StatusCode::NOT_MODIFIED) {
        return;
    }
    if let Some(IfMatch::Items(tags)) = sent(request)
        && !tag_of(response).is_some_and(|current| tags.iter().any(|tag| tag.strong_eq(&current)))
    {
        *response = HttpResponse::from_error(
            ErrorCode::PreconditionFailed.because("If-Match: this has another ETag"),
        );
        return;
    }
    let is_held = match sent(request) {
        None => false,
        Some(IfNoneMatch::Any) => true,
        Some(IfNoneMatch::Items(tags)) => {
            tag_of(response).is_some_and(|current| tags.iter().any(|tag| tag.weak_eq(&current)))
        }
    };
    if is_held && response.status() == StatusCode::OK {
        let mut unchanged = HttpResponse::new(StatusCode::NOT_MODIFIED);
        *unchanged.headers_mut() = std::mem::take(response.headers_mut());
        for name in [
            header::CONTENT_TYPE,
            header::CONTENT_ENCODING,
            header::CONTENT_DISPOSITION,
        ] {
            unchanged.headers_mut().remove(name);
        }
        *response = unchanged;
    }
}

fn tag_of(response: &HttpResponse) -> Option<EntityTag> {
    response
        .headers()
        .get(header::ETAG)?
        .to_str()
        .ok()?
        .parse()
        .ok()
}

/// actix reads a missing header as an empty list, which is a condition that never holds.
fn sent<H: Header>(request: &HttpRequest) -> Option<H> {
    if request.headers().contains_key(H::name()) {
        request.get_header()
    } else {
        None
    }
}
