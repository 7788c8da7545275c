//! A file sent as the body, and the memory that it waits for.

use std::fs;
use std::io::{self, Read as _, Seek, Write};

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest, web};
use futures_util::future::LocalBoxFuture;
use memchr::memchr_iter;

use super::allowances::{self, Allowance, Reserved};
use super::body::BodyReader;
use super::params::query;
use crate::domain::currency::Currency;
use crate::domain::imports::options::ImportOptions;
use crate::domain::limits::{FILE_BYTES, IMPORT_CHANGES};
use crate::domain::{Error, ErrorCode, Result};
use crate::sheets::read::{File, Kind, Read, read};
use crate::sheets::workbook::is_workbook;
use crate::unpacker;

/// What a row takes once it is parsed, besides its text.
const ROW_BYTES: usize = 400;
/// What a row takes besides, if it sets a cabinet with all its tags.
const CHANGE_BYTES: usize = 1_600;
/// The file itself, and about twice that in its parsed rows.
const TEXT_COPIES: usize = 3;
/// Enough to tell the kinds of workbook apart.
const HEAD_BYTES: usize = 64;

/// It waits in a temporary file, so that a slow or stalled client holds no memory.
pub struct Upload {
    request: HttpRequest,
    file: fs::File,
    on_disk: Reserved,
    options: ImportOptions,
}

impl FromRequest for Upload {
    type Error = Error;
    type Future = LocalBoxFuture<'static, Result<Self>>;

    fn from_request(request: &HttpRequest, payload: &mut Payload) -> Self::Future {
        let request = request.clone();
        let payload = payload.take();
        Box::pin(async move {
            // Browsers and curl give a CSV file many types, so only those that are surely wrong are
            // refused.
            let media_type = request.mime_type().ok().flatten();
            if media_type
                .as_ref()
                .is_some_and(|media| media.type_() == "multipart" || media.subtype() == "json")
            {
                return Err(ErrorCode::UnsupportedMediaType
                    .because("send the file itself as the body: `text/csv`, or a workbook"));
            }
            let mut options: ImportOptions = query(&request)?;
            options.charset = options
                .charset
                .or_else(|| Some(media_type?.get_param("charset")?.to_string()));
            let (file, on_disk) = save(&request, payload).await?;
            Ok(Self {
                request,
                file,
                on_disk,
                options,
            })
        })
    }
}

impl Upload {
    /// Parses off the HTTP worker, which has polls to answer. Keep the reservation until the rows
    /// are stored.
    pub async fn read<K: Kind>(
        self,
        kind: K,
        currency: Currency,
    ) -> Result<(Read<K::Content>, Reserved)> {
        let Self {
            request,
            file,
            on_disk,
            options,
        } = self;
        let (mut file, mut survey) = blocking(|| survey_of(file)).await?;
        let is_workbook = is_workbook(&survey.head);
        if is_workbook {
            let memory = unpacker::memory_for(&survey.head, survey.bytes);
            let reserved = allowances::reserve(&request, Allowance::Files, memory).await?;
            let sheet = options.sheet.clone();
            let unpack = move || {
                // So that it lasts as long as the process, even if the client leaves.
                let _reserved = reserved;
                survey_of(unpacker::unpack(
                    file,
                    survey.bytes,
                    memory,
                    sheet.as_deref(),
                )?)
            };
            (file, survey) = blocking(unpack).await?;
        }
        let memory = ROW_BYTES * survey.rows
            + CHANGE_BYTES * survey.rows.min(IMPORT_CHANGES)
            + TEXT_COPIES * survey.bytes;
        let reserved = allowances::reserve(&request, Allowance::Files, memory).await?;
        let parse = move || {
            let mut bytes = Vec::new();
            file.read_to_end(&mut bytes).map_err(disk_failed)?;
            drop((file, on_disk));
            let file = if is_workbook {
                File::Workbook(String::from_utf8(bytes).map_err(Error::internal)?)
            } else {
                File::Csv(bytes)
            };
            read(kind, file, options, &currency)
        };
        Ok((blocking(parse).await?, reserved))
    }
}

/// What decides how much memory a file needs.
struct Survey {
    head: Vec<u8>,
    bytes: usize,
    rows: usize,
}

async fn save(request: &HttpRequest, payload: Payload) -> Result<(fs::File, Reserved)> {
    let mut body = BodyReader::new(request, payload, FILE_BYTES)?;
    let on_disk = body
        .reserve(Allowance::Uploads, body.longest_length())
        .await?;
    let mut file = blocking(|| tempfile::tempfile().map_err(disk_failed)).await?;
    while let Some(chunk) = body.next_chunk().await? {
        let write = move || {
            file.write_all(&chunk).map_err(disk_failed)?;
            Ok(file)
        };
        file = blocking(write).await?;
    }
    Ok((file, on_disk))
}

/// Gives the file back, ready to be read from its start.
fn survey_of(mut file: fs::File) -> Result<(fs::File, Survey)> {
    file.rewind().map_err(disk_failed)?;
    let mut head = Vec::new();
    let (mut bytes, mut line_feeds, mut returns) = (0, 0, 0);
    let mut buffer = vec![0; 64 << 10];
    while let length @ 1.. = file.read(&mut buffer).map_err(disk_failed)? {
        let chunk = &buffer[..length];
        head.extend(chunk.iter().take(HEAD_BYTES - head.len()));
        bytes += length;
        line_feeds += memchr_iter(b'\n', chunk).count();
        returns += memchr_iter(b'\r', chunk).count();
    }
    file.rewind().map_err(disk_failed)?;
    let rows = line_feeds.max(returns);
    Ok((file, Survey { head, bytes, rows }))
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    web::block(work).await.map_err(Error::internal)?
}

fn disk_failed(error: io::Error) -> Error {
    tracing::error!(%error, "cannot keep an upload in the folder for temporary files (TMPDIR)");
    ErrorCode::Unavailable.because("the server has nowhere to keep the file; try again")
}
