//! Serves the console's files, which are embedded in the binary.

use actix_web::http::header::{self, ETag, EntityTag, IfNoneMatch};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use rust_embed::Embed;

use super::problem::no_such_route;

/// Only our own files run, and with no Trusted Types policy nothing can turn a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'";

#[derive(Embed)]
#[folder = "src/console"]
struct Files;

pub async fn file(request: HttpRequest) -> HttpResponse {
    let Some(file) = Files::get(request.match_info().get("file").unwrap_or("index.html")) else {
        return no_such_route().await;
    };
    let tag = EntityTag::new_strong(hex::encode(&file.metadata.sha256_hash()[..8]));
    let is_cached =
        matches!(request.get_header(), Some(IfNoneMatch::Items(seen)) if seen.iter().any(|it| it.weak_eq(&tag)));
    let mut response = if is_cached { HttpResponse::NotModified() } else { HttpResponse::Ok() };
    response
        .content_type(format!("{}; charset=utf-8", file.metadata.mimetype()))
        .insert_header(ETag(tag))
        .insert_header((header::CACHE_CONTROL, "no-cache"))
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .insert_header((header::REFERRER_POLICY, "no-referrer"));
    if is_cached { response.finish() } else { response.body(file.data.into_owned()) }
}
