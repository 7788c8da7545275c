//! A CSV body, and the turn that it waits for.

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use futures_util::future::LocalBoxFuture;

use super::body::{self, Body};
use super::memory::{self, Reserved, Use};
use super::params::query;
use crate::domain::currency::Currency;
use crate::domain::imports::file::ImportOptions;
use crate::domain::limits::CSV_BYTES;
use crate::domain::{Code, Error, Result};
use crate::sheets::{self, Read, Sheet};

/// What a row takes once it is parsed, besides its text. The text is there about three times over.
const ROW_BYTES: usize = 400;

pub struct Upload {
    request: HttpRequest,
    body: Body,
    options: ImportOptions,
}

impl FromRequest for Upload {
    type Error = Error;
    type Future = LocalBoxFuture<'static, Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let request = request.clone();
        let payload = payload.take();
        Box::pin(async move {
            // Browsers and curl give a CSV file many types, so only those that are surely wrong are refused.
            let media_type = request.mime_type().ok().flatten();
            if media_type.as_ref().is_some_and(|it| it.type_() == "multipart" || it.subtype() == "json") {
                return Err(Code::UnsupportedMediaType.because("send the file itself as the body, as `text/csv`"));
            }
            let mut options: ImportOptions = query(&request)?;
            options.charset = options.charset.or_else(|| Some(media_type?.get_param("charset")?.to_string()));
            Ok(Self { body: body::read(&request, payload, CSV_BYTES, (Use::Upload, 1)).await?, options, request })
        })
    }
}

impl Upload {
    /// Parses off the HTTP worker, which has polls to answer. Keep the reservation until the rows are stored.
    pub async fn read<S: Sheet>(self, currency: Currency) -> Result<(Read<S::Entry>, Reserved)> {
        let Self { request, body, options } = self;
        let count = |end: u8| body.bytes.iter().filter(|&&byte| byte == end).count();
        let rows = count(b'\n').max(count(b'\r'));
        let reserved = memory::reserve(&request, Use::Import, ROW_BYTES * rows + 3 * body.bytes.len()).await?;
        let read = move || {
            let body = body;
            sheets::read::<S>(&body.bytes, &options, &currency)
        };
        Ok((actix_web::web::block(read).await.map_err(Error::internal)??, reserved))
    }
}
