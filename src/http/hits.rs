//! Answers a poll ahead of the router, if that takes no waiting.
//!
//! Like the route, it authenticates, passes `Poll::check` and counts against the key's limit.
//! Whatever is unusual, or fails one of those, is left to the route.

use std::cell::RefCell;

use actix_web::http::{Method, header};
use actix_web::{HttpRequest, HttpResponse};

use super::authentication::wants_confirmation;
use super::caller::{Caller, Poll, bearer};
use super::render::Cached;
use super::shared::Shared;
use crate::domain::{Error, Ident, Instant};
use crate::service::{Bookmarks, Consistency, LastCredential};
use crate::telemetry::Latencies;

pub const STOCK: &str = "/v1/cabinets/{code}/stock";
pub const ITEM: &str = "/v1/cabinets/{code}/stock/{sku}";

/// Each worker has its own.
pub struct Hits {
    shared: Shared,
    bookmarks: RefCell<Bookmarks>,
    stock_latency: Latencies,
    item_latency: Latencies,
}

impl Hits {
    pub fn new(shared: &Shared) -> Self {
        Self {
            shared: shared.clone(),
            bookmarks: RefCell::default(),
            stock_latency: shared.metrics.latency_of("GET", STOCK),
            item_latency: shared.metrics.latency_of("GET", ITEM),
        }
    }

    pub fn answer(&self, request: &HttpRequest) -> Option<HttpResponse> {
        let (code, sku) = plain_poll(request)?;
        let Shared {
            services,
            metrics,
            limits,
            ..
        } = &self.shared;
        let consistency = Consistency::fresh(Instant::now());
        let bookmarks = &mut self.bookmarks.borrow_mut();

        let last = &mut request.conn_data::<RefCell<LastCredential>>()?.borrow_mut();
        let grant = services
            .auth
            .recognise(bearer(request).ok()?, consistency, last, bookmarks)?;
        let Poll {
            grant,
            code,
            options,
        } = Poll::check(request, Caller { grant, consistency }, code).ok()?;
        let answer = services.polls.hit(&grant, &code, &options, bookmarks)?;
        let item = match &sku {
            Some(sku) => Some(answer.value().item_of_stock(sku)?),
            None => None,
        };
        // Last, because a request that is left to the route is counted there.
        limits.take_cached(grant.key_id)?;

        let cached = Cached {
            answer: &answer,
            options: &options,
            metrics,
        };
        let missing = || Error::not_found("cabinet", &code);
        let (response, latency) = match item {
            Some(item) => (cached.part(item), &self.item_latency),
            None => (cached.whole(request, &grant, missing), &self.stock_latency),
        };
        latency.observe(consistency.arrived.elapsed());
        Some(response)
    }
}

/// The cabinet, and perhaps the SKU, of a poll that has no query and no `If-Match`, and needs no
/// confirming.
fn plain_poll(request: &HttpRequest) -> Option<(Ident, Option<Ident>)> {
    let (code, rest) = request
        .path()
        .strip_prefix("/v1/cabinets/")?
        .split_once('/')?;
    let sku = match rest.strip_prefix("stock")? {
        "" => None,
        rest => Some(ident(
            rest.strip_prefix('/').filter(|sku| !sku.contains('/'))?,
        )?),
    };
    let is_plain = request.method() == Method::GET
        && request.query_string().is_empty()
        && !request.headers().contains_key(header::IF_MATCH)
        && !wants_confirmation(request);
    is_plain.then_some((ident(code)?, sku))
}

fn ident(segment: &str) -> Option<Ident> {
    let text = percent_encoding::percent_decode_str(segment)
        .decode_utf8()
        .ok();
    // A stray `%` is left to the router, which has its own way with it.
    Ident::parse(&text.filter(|text| !text.contains('%'))?).ok()
}
