//! Keeps answers out of shared caches, and apart by the key that asked for them.

use actix_web::http::header::{self, HeaderMap, HeaderValue};

/// The caller's own cache may keep what it can check again by an ETag, and nothing else.
pub fn mark(headers: &mut HeaderMap) {
    let rule = if headers.contains_key(header::ETAG) {
        const { HeaderValue::from_static("private, no-cache") }
    } else {
        const { HeaderValue::from_static("private, no-store") }
    };
    headers.insert(header::CACHE_CONTROL, rule);
    headers.insert(
        header::VARY,
        const { HeaderValue::from_static("accept-encoding, authorization") },
    );
}
