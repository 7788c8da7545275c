//! The middleware of the routes that go to SQL: what becomes of a request whose client hangs up, or
//! reads slowly.

use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use actix_web::body::{BodySize, BoxBody, MessageBody};
use actix_web::dev::{ServiceRequest, ServiceResponse};
use actix_web::middleware::Next;
use actix_web::{HttpMessage, HttpRequest};
use bytes::Bytes;
use tokio_util::task::AbortOnDropHandle;
use tracing::Instrument;

use super::allowances::{self, Allowance, Reserved};
use super::request_id;
use super::socket::{cut_off, hung_up};
use crate::domain::{Error, ErrorCode, Instant};

/// actix keeps a connection's buffer at the size of the largest piece that it was ever given.
const PIECE_BYTES: usize = 32 << 10;
/// What a download holds between two pages.
const STREAM_BYTES: usize = 1 << 20;

/// A client that takes no piece for this long is cut off, so that its memory is free again.
const LONGEST_STALL: Duration = Duration::from_secs(20);

pub async fn handle_disconnects(
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    let http = request.request().clone();
    let is_read = http.method().is_safe();
    let handling = async move { next.call(request).await }.instrument(request_id::span_of(&http));
    let response = if is_read {
        // Dropping the handler stops its query.
        tokio::select! {
            response = handling => response?,
            () = hung_up(&http) => {
                let error = ErrorCode::RequestTimeout.because("the client closed the connection, so the query was stopped");
                return Ok(ServiceResponse::from_err(error, http));
            }
        }
    } else {
        // A write goes on if its client hangs up, and so must its hold on memory.
        actix_web::rt::spawn(handling)
            .await
            .map_err(Error::internal)??
    };
    let bytes = match response.response().body().size() {
        BodySize::Sized(bytes) if bytes as usize > PIECE_BYTES => bytes as usize,
        BodySize::Stream => STREAM_BYTES,
        _ => return Ok(response),
    };
    let reserved = if is_read {
        allowances::reserve_at_once(&http, Allowance::Answers, bytes)
            .await
            .map(Some)
    } else {
        // A write's answer cannot be refused. It takes over what its request had reserved.
        Ok(http.extensions_mut().remove::<Reserved>())
    };
    Ok(match reserved {
        Ok(reserved) => response.map_body(|_, body| MeteredBody::new(http, body, reserved).boxed()),
        Err(error) => response.error_response(error),
    })
}

/// A large body, given out in pieces, whose memory counts until the last has been taken.
struct MeteredBody {
    body: BoxBody,
    rest: Bytes,
    _reserved: Option<Reserved>,
    /// When the last piece was given out. None while the client is waiting for us.
    given_at: Rc<Cell<Option<Instant>>>,
    _deadline: AbortOnDropHandle<()>,
}

impl MeteredBody {
    fn new(request: HttpRequest, body: BoxBody, reserved: Option<Reserved>) -> Self {
        let given_at = Rc::new(Cell::new(Some(Instant::now())));
        let watched = given_at.clone();
        // actix does not poll a body while the client takes nothing, so this needs a task.
        let deadline = actix_web::rt::spawn(async move {
            while watched.get().is_none_or(|at| at.elapsed() < LONGEST_STALL) {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            cut_off(&request);
        });
        Self {
            body,
            rest: Bytes::new(),
            _reserved: reserved,
            given_at,
            _deadline: AbortOnDropHandle::new(deadline),
        }
    }
}

impl MessageBody for MeteredBody {
    type Error = Box<dyn std::error::Error>;

    fn size(&self) -> BodySize {
        self.body.size()
    }

    fn poll_next(
        mut self: Pin<&mut Self>,
        context: &mut Context,
    ) -> Poll<Option<Result<Bytes, Self::Error>>> {
        self.given_at.set(None);
        if self.rest.is_empty() {
            match ready!(self.body.as_pin_mut().poll_next(context)) {
                Some(Ok(bytes)) => self.rest = bytes,
                end => return Poll::Ready(end),
            }
        }
        self.given_at.set(Some(Instant::now()));
        let length = self.rest.len().min(PIECE_BYTES);
        Poll::Ready(Some(Ok(self.rest.split_to(length))))
    }
}
