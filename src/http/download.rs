//! An export, streamed as the type of file that its path ends in.

use std::fs::File;
use std::future::{Ready, ready};
use std::io::{Read, Seek, Write};

use actix_web::dev::Payload;
use actix_web::http::header::ContentDisposition;
use actix_web::{FromRequest, HttpRequest, HttpResponse, web};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};

use super::allowances::{self, Allowance, Reserved};
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::sheets::write::{Export, FileType, Format, Locale};

/// What a workbook takes while it is written.
const WORKBOOK_BYTES: usize = 16 << 20;
const CHUNK_BYTES: u64 = 256 << 10;
const SPOOLED_AT_ONCE: usize = 1_000;

pub struct Download {
    request: HttpRequest,
    file_type: FileType,
}

/// What an export is called.
pub struct Title {
    pub report: &'static str,
    pub period: Option<String>,
}

/// What is left to send.
enum Rest<T> {
    Pages {
        export: Export<T>,
        after: Option<String>,
        reserved: Option<Reserved>,
    },
    File(File),
    Nothing,
}

impl FromRequest for Download {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let is_workbook = request
            .match_info()
            .as_str()
            .ends_with(FileType::Xlsx.extension());
        let file_type = if is_workbook {
            FileType::Xlsx
        } else {
            FileType::Csv
        };
        ready(Ok(Self {
            request: request.clone(),
            file_type,
        }))
    }
}

impl Download {
    /// Reads a page each time the client has taken the last, so a slow client holds no connection
    /// to the database.
    ///
    /// The first is read before the status is sent. A later failure cuts the download off, which
    /// clients report.
    pub async fn send<T: Send + 'static>(
        self,
        title: Title,
        locale: Locale,
        format: Format<T>,
        size: PageSize,
        page: impl AsyncFn(Paging) -> Result<Page<T>> + 'static,
    ) -> Result<HttpResponse> {
        let Self { request, file_type } = self;
        let reserved = reserve_for(&request, file_type).await?;
        let export = Export::new(title.report, format, file_type, locale);
        let step = async move |rest| {
            let done = match rest {
                Rest::Pages {
                    export,
                    after,
                    reserved,
                } => {
                    let page = page(Paging {
                        limit: Some(size),
                        after,
                    })
                    .await?;
                    web::block(|| encode(export, page, reserved)).await
                }
                Rest::File(file) => web::block(|| read_on(file)).await,
                Rest::Nothing => return Ok(None),
            };
            done.map_err(Error::internal)?.map(Some)
        };
        let (first, rest) = step(Rest::Pages {
            export,
            after: None,
            reserved,
        })
        .await?
        .unwrap_or((Bytes::new(), Rest::Nothing));
        let others = stream::try_unfold((step, rest), async |(step, rest)| {
            Ok::<_, Error>(step(rest).await?.map(|(bytes, rest)| (bytes, (step, rest))))
        });
        // An empty chunk would end the body.
        let parts = stream::iter([Ok(first)])
            .chain(others)
            .filter(|part| ready(!part.as_ref().is_ok_and(Bytes::is_empty)));
        Ok(respond(&title, file_type, parts))
    }

    /// For a report that has to be summed or sorted as a whole. `fill` gives the spool all of its
    /// rows, and the client then takes the file at its own pace.
    pub async fn send_whole<T: Send + 'static>(
        self,
        title: Title,
        locale: Locale,
        format: Format<T>,
        fill: impl AsyncFnOnce(Spool<T>) -> Result<Spool<T>>,
    ) -> Result<HttpResponse> {
        let Self { request, file_type } = self;
        let spool = Spool {
            _reserved: reserve_for(&request, file_type).await?,
            export: Export::new(title.report, format, file_type, locale),
            rows: Vec::new(),
            text: tempfile::tempfile().map_err(Error::internal)?,
        };
        let spool = fill(spool).await?;
        let file = web::block(|| spool.finish())
            .await
            .map_err(Error::internal)??;
        let parts = stream::try_unfold(file, async |file| {
            let (bytes, rest) = web::block(|| read_on::<T>(file))
                .await
                .map_err(Error::internal)??;
            Ok(match rest {
                Rest::File(file) => Some((bytes, file)),
                _ => None,
            })
        });
        Ok(respond(&title, file_type, parts))
    }
}

/// Writes an export to a temporary file as its rows come.
pub struct Spool<T> {
    export: Export<T>,
    rows: Vec<T>,
    /// A CSV file. A workbook has a file of its own.
    text: File,
    _reserved: Option<Reserved>,
}

impl<T> Spool<T> {
    pub fn push(&mut self, row: T) -> Result<()> {
        self.rows.push(row);
        if self.rows.len() == SPOOLED_AT_ONCE {
            self.flush()?;
        }
        Ok(())
    }

    pub fn with(mut self, mut rows: impl Iterator<Item = T>) -> Result<Self> {
        rows.try_for_each(|row| self.push(row))?;
        Ok(self)
    }

    fn flush(&mut self) -> Result<()> {
        let bytes = self.export.add(std::mem::take(&mut self.rows))?;
        self.text.write_all(&bytes).map_err(Error::internal)
    }

    fn finish(mut self) -> Result<File> {
        self.flush()?;
        self.text.rewind().map_err(Error::internal)?;
        Ok(self.export.finish()?.unwrap_or(self.text))
    }
}

async fn reserve_for(request: &HttpRequest, file_type: FileType) -> Result<Option<Reserved>> {
    match file_type {
        FileType::Csv => Ok(None),
        FileType::Xlsx => allowances::reserve(request, Allowance::Files, WORKBOOK_BYTES)
            .await
            .map(Some),
    }
}

fn respond(
    title: &Title,
    file_type: FileType,
    parts: impl Stream<Item = Result<Bytes>> + 'static,
) -> HttpResponse {
    let period = title
        .period
        .as_ref()
        .map(|period| format!("-{period}"))
        .unwrap_or_default();
    let name = format!("{}{period}.{}", title.report, file_type.extension());
    HttpResponse::Ok()
        .content_type(file_type.media_type())
        .insert_header(ContentDisposition::attachment(name))
        .streaming(parts)
}

fn encode<T>(
    mut export: Export<T>,
    page: Page<T>,
    reserved: Option<Reserved>,
) -> Result<(Bytes, Rest<T>)> {
    let bytes = export.add(page.items)?.into();
    let rest = match page.next {
        Some(after) => Rest::Pages {
            export,
            after: Some(after),
            reserved,
        },
        None => export.finish()?.map_or(Rest::Nothing, Rest::File),
    };
    Ok((bytes, rest))
}

fn read_on<T>(file: File) -> Result<(Bytes, Rest<T>)> {
    let mut bytes = Vec::new();
    (&file)
        .take(CHUNK_BYTES)
        .read_to_end(&mut bytes)
        .map_err(Error::internal)?;
    let rest = if bytes.is_empty() {
        Rest::Nothing
    } else {
        Rest::File(file)
    };
    Ok((bytes.into(), rest))
}
