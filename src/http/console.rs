//! Serves the console's files, which are embedded in the binary.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use actix_web::http::header::{self, ETag, EntityTag, IfNoneMatch};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};
use base64::prelude::{BASE64_STANDARD, Engine};
use rust_embed::Embed;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::problem::no_such_route;

/// Only our own files run. The one Trusted Types policy makes the worker's address, so nothing
/// turns a string into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; \
    manifest-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; \
    trusted-types worker";
const PAGE: &str = "index.html";
const WORKER: &str = "worker.js";
const RELEASE_PREFIX: &str = "release-";

#[derive(Embed)]
#[folder = "src/console"]
struct ConsoleFiles;

/// Scripts and styles are loaded from a folder of this name, so that a page can never mix the files
/// of two releases.
static RELEASE: LazyLock<String> = LazyLock::new(|| {
    let hashes = ConsoleFiles::iter()
        .filter_map(|name| ConsoleFiles::get(&name))
        .flat_map(|file| file.metadata.sha256_hash());
    format!(
        "{RELEASE_PREFIX}{}",
        hex::encode(&Sha256::digest(Vec::from_iter(hashes))[..8])
    )
});

/// Stands in front of the worker. It lists the files that the worker keeps, each with its digest.
static WORKER_PREAMBLE: LazyLock<String> = LazyLock::new(|| {
    let mut files = BTreeMap::new();
    for name in ConsoleFiles::iter().filter(|name| name != WORKER) {
        let address = match name.rsplit_once('.') {
            _ if name == PAGE => String::new(),
            Some((_, "js" | "css")) => format!("console/{}/{name}", *RELEASE),
            _ => format!("console/{name}"),
        };
        let Some(file) = ConsoleFiles::get(&name) else {
            continue;
        };
        files.insert(
            address,
            format!(
                "sha256-{}",
                BASE64_STANDARD.encode(Sha256::digest(body_of(&name, file.data)))
            ),
        );
    }
    format!(
        "self.RELEASE = {};\n",
        json!({ "id": *RELEASE, "files": files })
    )
});

fn body_of(name: &str, data: Cow<'static, [u8]>) -> Cow<'static, [u8]> {
    match name {
        PAGE => String::from_utf8_lossy(&data)
            .replace("RELEASE", &RELEASE)
            .into_bytes()
            .into(),
        WORKER => [WORKER_PREAMBLE.as_bytes(), &data].concat().into(),
        _ => data,
    }
}

pub async fn file(request: HttpRequest) -> HttpResponse {
    let path = request.match_info().get("file").unwrap_or(PAGE);
    // Another release's folder is not found.
    let name = path.strip_prefix(&format!("{}/", *RELEASE)).unwrap_or(path);
    let Some(file) = ConsoleFiles::get(name) else {
        return no_such_route().await;
    };
    let body = body_of(name, file.data);
    let tag = EntityTag::new_strong(hex::encode(&Sha256::digest(&body)[..8]));
    let is_cached = matches!(request.get_header(), Some(IfNoneMatch::Items(seen)) if seen.iter().any(|held| held.weak_eq(&tag)));
    let mut response = if is_cached {
        HttpResponse::NotModified()
    } else {
        HttpResponse::Ok()
    };
    let media_type = file.metadata.mimetype();
    response
        .content_type(if name.ends_with(".png") {
            media_type.into()
        } else {
            format!("{media_type}; charset=utf-8")
        })
        .insert_header(ETag(tag))
        .insert_header((header::CACHE_CONTROL, "no-cache"))
        .insert_header((header::CONTENT_SECURITY_POLICY, POLICY))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .insert_header((header::REFERRER_POLICY, "no-referrer"));
    if name == WORKER {
        response.insert_header(("service-worker-allowed", "../"));
    }
    if is_cached {
        response.finish()
    } else {
        response.body(body.into_owned())
    }
}

/// For those who guess the address. It is relative, so that it holds under a proxy's prefix.
pub async fn to_its_page(request: HttpRequest) -> HttpResponse {
    let page = if request.path().ends_with('/') {
        "../"
    } else {
        "./"
    };
    HttpResponse::Found()
        .insert_header((header::LOCATION, page))
        .finish()
}
