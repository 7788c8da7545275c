//! Request bodies, read within limits of size, time and total memory.

use std::fmt::Display;
use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::http::header;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use futures_util::StreamExt;
use futures_util::future::LocalBoxFuture;
use serde::de::DeserializeOwned;
use serde_json::error::Category;
use tokio::time::{Instant, timeout_at};

use super::memory::{self, ORDINARY_UPLOAD_BYTES, Reserved, Use};
use crate::domain::limits::JSON_BODY_BYTES;
use crate::domain::{Code, Error, Result};

/// A body may pause this long, and earns a second more for each kilobyte: a cabinet's link can be very slow.
const PAUSE: Duration = Duration::from_secs(10);
const LONGEST_UPLOAD: Duration = Duration::from_secs(300);
/// A body this small is part of what a connection costs anyway, so a sale never waits for memory.
const SMALL_BYTES: usize = 4 << 10;
/// Parsed, a JSON body takes up to this many times its own size.
const PARSED_FACTOR: usize = 4;
const LONGEST_DETAIL_CHARS: usize = 450;

pub struct Body {
    pub bytes: Vec<u8>,
    /// None for a small one.
    pub reserved: Option<Reserved>,
}

pub struct Json<T>(pub T);

impl<T: DeserializeOwned + 'static> FromRequest for Json<T> {
    type Error = Error;
    type Future = LocalBoxFuture<'static, Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let request = request.clone();
        let payload = payload.take();
        Box::pin(async move {
            let Body { bytes, reserved } = read(
                &request,
                payload,
                JSON_BODY_BYTES,
                (Use::Body, PARSED_FACTOR),
            )
            .await?;
            // What was parsed lives as long as the request.
            reserved.map(|reserved| request.extensions_mut().insert(reserved));
            // No body is an empty object, so the error names the missing field, or all is optional.
            if bytes.is_empty() {
                return parse_json("{}").map(Self);
            }
            if !request
                .content_type()
                .to_ascii_lowercase()
                .ends_with("json")
            {
                return Err(
                    Code::UnsupportedMediaType.because("send `Content-Type: application/json`")
                );
            }
            let text = str::from_utf8(&bytes)
                .map_err(|_| Code::Malformed.because("the body is not UTF-8"))?;
            parse_json(text.trim_start_matches('\u{feff}')).map(Self)
        })
    }
}

pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    let malformed = |cause: &dyn Display| {
        Code::Malformed.because(format!("the body is not valid JSON: {cause}"))
    };
    // Syntax first: a type's own message would otherwise hide a body that was cut short.
    serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| malformed(&error))?;
    if !text.trim_start().starts_with('{') {
        return Err(Error::invalid("body", "must be a JSON object"));
    }
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(
        |error| {
            let message = error.inner().to_string();
            let cause = message
                .rsplit_once(" at line ")
                .map_or(&*message, |(cause, _)| cause);
            match error.inner().classify() {
                Category::Syntax if error.path().iter().len() == 0 => malformed(&message),
                _ => invalid(error.path(), "body", cause),
            }
        },
    )
}

/// serde quotes what it was given, which may be a megabyte long.
pub fn invalid(path: &serde_path_to_error::Path, whole: &str, cause: impl Display) -> Error {
    let field = if path.iter().len() == 0 {
        whole.to_owned()
    } else {
        path.to_string()
    };
    let clip = |text: String| text.chars().take(LONGEST_DETAIL_CHARS).collect::<String>();
    Error::invalid(clip(field), clip(cause.to_string()))
}

/// A large body is read on only once `factor` times its size has been reserved.
pub async fn read(
    request: &HttpRequest,
    mut payload: Payload,
    limit: usize,
    (of, factor): (Use, usize),
) -> Result<Body> {
    let too_large =
        || Code::TooLarge.because(format!("the body is over the limit of {} MiB", limit >> 20));
    let header = |name| {
        request
            .headers()
            .get(name)
            .and_then(|value| value.to_str().ok())
    };
    let declared = header(header::CONTENT_LENGTH).and_then(|length| length.parse::<usize>().ok());
    if declared > Some(limit) {
        return Err(too_large());
    }
    if header(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(
            Code::UnsupportedMediaType.because("Content-Encoding: send the body uncompressed")
        );
    }
    let too_slow =
        |_| Code::RequestTimeout.because("the body stalled, or took too long; send less at once");
    let mut began = Instant::now();
    let mut bytes = Vec::new();
    let mut reserved = None;
    loop {
        let earned = LONGEST_UPLOAD.min(Duration::from_millis(bytes.len() as u64));
        let deadline = (began + earned).min(Instant::now()) + PAUSE;
        let Some(chunk) = timeout_at(deadline, payload.next())
            .await
            .map_err(too_slow)?
        else {
            return Ok(Body { bytes, reserved });
        };
        let chunk = chunk
            .map_err(|error| Code::Malformed.because(format!("the body broke off: {error}")))?;
        if bytes.len() + chunk.len() > limit {
            return Err(too_large());
        }
        let passes = |size| bytes.len() <= size && bytes.len() + chunk.len() > size;
        let needs = if passes(SMALL_BYTES) {
            Some(of)
        } else if passes(ORDINARY_UPLOAD_BYTES) {
            Some(Use::LargeUpload)
        } else {
            None
        };
        if let Some(of) = needs {
            let asked_at = Instant::now();
            reserved =
                Some(memory::reserve(request, of, factor * declared.unwrap_or(limit)).await?);
            bytes.reserve_exact(declared.unwrap_or(limit).saturating_sub(bytes.len()));
            began += asked_at.elapsed();
        }
        bytes.extend_from_slice(&chunk);
    }
}
