//! A CSV body, and the turn that it waits for.

use std::time::Duration;

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest};
use futures_util::future::LocalBoxFuture;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::body::{self, Body};
use super::params::query;
use crate::domain::currency::Currency;
use crate::domain::imports::file::ImportOptions;
use crate::domain::limits::CSV_BYTES;
use crate::domain::{Code, Error, Result};
use crate::sheets::{self, Read, Sheet};

const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// The rows of the largest file take some hundred megabytes, so only two imports run at once.
static TURNS: Semaphore = Semaphore::const_new(2);

pub struct Upload {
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
            Ok(Self { body: body::read(&request, payload, CSV_BYTES).await?, options })
        })
    }
}

impl Upload {
    /// Parses off the HTTP worker, which has polls to answer. Keep the turn until the rows are stored.
    pub async fn read<S: Sheet>(self, currency: Currency) -> Result<(Read<S::Entry>, SemaphorePermit<'static>)> {
        let turn = tokio::time::timeout(LONGEST_WAIT, TURNS.acquire()).await;
        let turn = turn.map_err(|_| Code::Unavailable.because("other imports are running; try again"))?;
        let turn = turn.map_err(Error::internal)?;
        let read = move || {
            let Self { body, options } = self;
            Ok((sheets::read::<S>(&body.bytes, &options, &currency)?, turn))
        };
        actix_web::web::block(read).await.map_err(Error::internal)?
    }
}
