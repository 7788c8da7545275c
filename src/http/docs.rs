//! Serves the OpenAPI document, and the page that shows it. Addresses are relative, for a proxy's
//! prefix.

use std::sync::Arc;

use actix_web::http::header::{self, ContentEncoding};
use actix_web::{HttpRequest, HttpResponse};
use utoipa_swagger_ui::Config;

use super::openapi::DOCUMENT;
use super::problem::no_such_route;
use crate::domain::{Error, Result};

pub async fn document() -> HttpResponse {
    HttpResponse::Ok().json(&*DOCUMENT)
}

pub async fn to_its_page() -> HttpResponse {
    HttpResponse::TemporaryRedirect()
        .insert_header((header::LOCATION, "docs/"))
        .finish()
}

pub async fn file(request: HttpRequest) -> Result<HttpResponse> {
    // By default the page sends the document's address to an online validator.
    let config = Arc::new(Config::from("../openapi.json").validator_url("none"));
    let file = utoipa_swagger_ui::serve(request.match_info().query("file"), config)
        .map_err(Error::internal)?;
    let Some(file) = file else {
        return Ok(no_such_route().await);
    };
    let mut response = HttpResponse::Ok();
    if file.gzpipped {
        response.insert_header(ContentEncoding::Gzip);
    }
    Ok(response
        .content_type(file.content_type)
        .body(file.bytes.into_owned()))
}
