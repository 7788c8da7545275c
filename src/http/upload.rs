//! A file sent as the body, and the memory that it waits for.

use actix_web::dev::Payload;
use actix_web::{FromRequest, HttpMessage, HttpRequest, web};
use futures_util::future::LocalBoxFuture;

use super::body::{self, Body};
use super::memory::{self, Reserved, Use};
use super::params::query;
use crate::domain::currency::Currency;
use crate::domain::imports::options::ImportOptions;
use crate::domain::limits::FILE_BYTES;
use crate::domain::{Code, Error, Result};
use crate::sheets::read::{File, Kind, Read, read};
use crate::sheets::workbook::is_workbook;
use crate::unpacker;

/// What a row takes once it is parsed, besides its text. The text is there about twice.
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
            if media_type
                .as_ref()
                .is_some_and(|media| media.type_() == "multipart" || media.subtype() == "json")
            {
                return Err(Code::UnsupportedMediaType
                    .because("send the file itself as the body: `text/csv`, or a workbook"));
            }
            let mut options: ImportOptions = query(&request)?;
            options.charset = options
                .charset
                .or_else(|| Some(media_type?.get_param("charset")?.to_string()));
            Ok(Self {
                body: body::read(&request, payload, FILE_BYTES, (Use::Upload, 1)).await?,
                options,
                request,
            })
        })
    }
}

impl Upload {
    /// Parses off the HTTP worker, which has polls to answer. Keep the reservation until the rows are stored.
    pub async fn read<K: Kind>(
        self,
        kind: K,
        currency: Currency,
    ) -> Result<(Read<K::Content>, Reserved)> {
        let Self {
            request,
            body: Body {
                bytes,
                reserved: uploaded,
            },
            options,
        } = self;
        let (file, unpacked) = if is_workbook(&bytes) {
            let permit =
                memory::reserve(&request, Use::Workbook, unpacker::memory_for(&bytes)).await?;
            let sheet = options.sheet.clone();
            // The permit goes along, so that it lasts as long as the process even if the client leaves.
            let unpack = move || {
                Ok::<_, Error>((
                    File::Workbook(unpacker::unpack(&bytes, sheet.as_deref())?),
                    Some(permit),
                ))
            };
            web::block(unpack).await.map_err(Error::internal)??
        } else {
            (File::Csv(bytes), None)
        };
        let bytes = file.bytes();
        let count = |end: u8| bytes.iter().filter(|&&byte| byte == end).count();
        let rows = count(b'\n').max(count(b'\r'));
        let reserved =
            memory::reserve(&request, Use::Import, ROW_BYTES * rows + 2 * bytes.len()).await?;
        drop(unpacked);
        let parse = move || {
            let _uploaded = uploaded;
            read(kind, file, options, &currency)
        };
        Ok((web::block(parse).await.map_err(Error::internal)??, reserved))
    }
}
