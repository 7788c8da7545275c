//! Path segments, query strings and conditional headers, with errors that name the parameter.

use std::borrow::Cow;
use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::http::header::{self, HeaderName};
use actix_web::{FromRequest, HttpRequest};
use percent_encoding::percent_decode_str;
use serde::de::DeserializeOwned;

use crate::domain::cached::etag::ETags;
use crate::domain::{Code, Error, Ident, Result};

pub const PREFER: HeaderName = HeaderName::from_static("prefer");

/// The identifier in the route's `{name}` segment.
pub fn ident_at(request: &HttpRequest, name: &str) -> Result<Ident> {
    // The router decodes bad UTF-8 lossily, which would let two different paths name one thing.
    if request.path().contains('%') && percent_decode_str(request.path()).decode_utf8().is_err() {
        return Err(Code::Malformed.because("the path is not percent-encoded UTF-8"));
    }
    // The router leaves %, / and + encoded.
    let segment = percent_decode_str(request.match_info().query(name)).decode_utf8_lossy();
    Ident::parse(&segment).map_err(|cause| Error::invalid(name, cause))
}

/// The number in the route's `{id}` segment.
pub fn id_at(request: &HttpRequest, thing: &str) -> Result<i64> {
    let id = request.match_info().query("id").parse();
    id.map_err(|_| Error::invalid("id", format!("must be the {thing}'s number, as GET /v1/{thing}s lists it")))
}

/// The items of a header that is a list, which may come in several lines.
pub fn listed(request: &HttpRequest, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.headers().get_all(name).filter_map(|line| line.to_str().ok());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

/// Weak tags count, since proxies weaken ours.
fn listed_tags(request: &HttpRequest, name: HeaderName) -> impl Iterator<Item = &str> {
    listed(request, name).map(|tag| tag.strip_prefix("W/").unwrap_or(tag))
}

/// The versions that a conditional header names, in whichever form.
pub fn tags(request: &HttpRequest, name: HeaderName) -> Option<ETags> {
    request.headers().contains_key(&name).then(|| ETags::parse(listed_tags(request, name)))
}

/// Whether `If-None-Match` covers this very tag.
pub fn holds(request: &HttpRequest, tag: &[u8]) -> bool {
    listed_tags(request, header::IF_NONE_MATCH).any(|held| held == "*" || held.as_bytes() == tag)
}

pub fn if_match(request: &HttpRequest) -> ETags {
    tags(request, header::IF_MATCH).unwrap_or(ETags::Any)
}

/// The query parameters that a route has.
pub struct KnownParams {
    pub names: Vec<String>,
    /// Whether others are refused even without `Prefer: handling=strict` (RFC 7240).
    pub is_strict: bool,
}

impl KnownParams {
    pub fn check(&self, request: &HttpRequest) -> Result<()> {
        if request.query_string().is_empty() || !(self.is_strict || prefers_strict(request)) {
            return Ok(());
        }
        let unknown = names_sent(request).find(|name| self.names.iter().all(|known| known != name));
        let Some(unknown) = unknown else { return Ok(()) };
        let known = if self.names.is_empty() { "none".into() } else { self.names.join(", ") };
        Err(Error::invalid(format!("{unknown:.64}"), format!("is not a parameter of this route, which takes {known}")))
    }
}

fn names_sent(request: &HttpRequest) -> impl Iterator<Item = Cow<'_, str>> {
    url::form_urlencoded::parse(request.query_string().as_bytes()).map(|(name, _)| name)
}

fn prefers_strict(request: &HttpRequest) -> bool {
    let is_strict = |preference: &str| preference.replace([' ', '\t', '"'], "").eq_ignore_ascii_case("handling=strict");
    listed(request, PREFER).flat_map(|item| item.split(';')).any(is_strict)
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequest for Query<T> {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(query(request).map(Self))
    }
}

pub fn query<T: DeserializeOwned>(request: &HttpRequest) -> Result<T> {
    let parsed =
        serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(request.query_string().as_bytes()));
    parsed.map_err(|error| {
        // A parameter that may be repeated fails as `name[index]`, and so is not counted here.
        let failed = error.path().to_string();
        let is_repeated = names_sent(request).filter(|name| *name == failed).count() > 1;
        let cause = if is_repeated { "may be given only once".into() } else { error.inner().to_string() };
        super::body::invalid(error.path(), "query", cause)
    })
}
