//! An export, streamed as the type of file that its path ends in.

use std::future::{Ready, ready};

use actix_web::dev::Payload;
use actix_web::http::header::ContentDisposition;
use actix_web::{FromRequest, HttpRequest, HttpResponse, web};
use bytes::Bytes;
use futures_util::{StreamExt, stream};

use crate::domain::access::grant::Grant;
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::PageSize;
use crate::domain::{Error, Result};
use crate::sheets::write::{Export, FileType, Format};

pub struct Download(FileType);

impl FromRequest for Download {
    type Error = Error;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let is_workbook = request.match_info().as_str().ends_with(FileType::Xlsx.extension());
        ready(Ok(Self(if is_workbook { FileType::Xlsx } else { FileType::Csv })))
    }
}

impl Download {
    /// Reads a page each time the client has taken the last, so a slow client holds no connection to the database.
    ///
    /// The first is read before the status is sent. A later failure cuts the download off, which clients report.
    pub async fn send<T: Send + 'static>(
        self,
        name: &str,
        grant: &Grant,
        format: Format<T>,
        size: PageSize,
        page: impl AsyncFn(Paging) -> Result<Page<T>> + 'static,
    ) -> Result<HttpResponse> {
        let Self(file_type) = self;
        let export = Export::new(name, format, file_type, grant.currency().decimals())?;
        let step = async move |export, after| {
            let page = page(Paging { limit: Some(size), after }).await?;
            web::block(|| encode(export, page)).await.map_err(Error::internal)?
        };
        let (first, next) = step(export, None).await?;
        let rest = stream::try_unfold((step, next), async |(step, next): (_, Rest<T>)| {
            let Some((export, after)) = next else { return Ok::<_, Error>(None) };
            let (bytes, next) = step(export, Some(after)).await?;
            Ok(Some((bytes, (step, next))))
        });
        // An empty chunk would end the body.
        let parts =
            stream::iter([Ok(first)]).chain(rest).filter(|part| ready(!part.as_ref().is_ok_and(Bytes::is_empty)));
        let attachment = ContentDisposition::attachment(format!("{name}.{}", file_type.extension()));
        Ok(HttpResponse::Ok().content_type(file_type.media_type()).insert_header(attachment).streaming(parts))
    }
}

/// What is left of an export, and where its next page begins.
type Rest<T> = Option<(Export<T>, String)>;

fn encode<T>(mut export: Export<T>, Page { items, next }: Page<T>) -> Result<(Bytes, Rest<T>)> {
    let mut bytes = export.add(items)?;
    let Some(after) = next else {
        bytes.extend(export.finish()?);
        return Ok((bytes.into(), None));
    };
    Ok((bytes.into(), Some((export, after))))
}
