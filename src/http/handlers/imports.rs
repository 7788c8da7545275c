use actix_web::HttpResponse;
use serde::Serialize;

use super::{Backend, Response};
use crate::domain::Result;
use crate::domain::access::grant::Grant;
use crate::domain::imports::file::{Import, ImportOptions, ImportReport, Imported};
use crate::domain::ledger::movement::Recorder;
use crate::http::caller::{Admin, Staff};
use crate::http::problem::{Problem, respond};
use crate::http::upload::Upload;
use crate::sheets::{Assortments, Counts, Products, Read, Sheet};

/// Import products
///
/// Columns: `sku`, and any of `name`, `price`, `barcode`, `category`, `image_url`, `shelf_life_days` and `unit_cost`.
/// Money is in major units. An absent column or an empty cell leaves the field as it is.
/// With any bad row nothing is stored, and the 422 has the report's fields beside the problem's.
#[utoipa::path(post, path = "/v1/imports/products", tag = "imports", params(ImportOptions),
    request_body(content = String, content_type = "text/csv", example = "sku,name,price\nTEA-500,Iced tea,2.50\n"),
    responses((status = 200, description = "What was stored, or would be", body = ImportReport)))]
pub async fn import_products(Admin(grant): Admin, upload: Upload, backend: Backend) -> Response {
    let store = async |import| backend.write(Some(&grant), |store| store.import_products(grant.tenant, import)).await;
    run::<Products>(&grant, upload, store).await
}

/// Import assortments
///
/// Columns: `cabinet`, `sku`, `capacity`, and any of `slot`, `low_at`, `fill_to`, `price` and `cabinet_name`.
/// Replaces the assortment of each cabinet that it names, and creates the cabinets that are missing.
#[utoipa::path(post, path = "/v1/imports/assortments", tag = "imports", params(ImportOptions),
    request_body(content = String, content_type = "text/csv", example = "cabinet,slot,sku,capacity\nGYM,A1,SKU-0000,8\n"),
    responses((status = 200, description = "What was stored, or would be", body = ImportReport)))]
pub async fn import_assortments(Admin(grant): Admin, upload: Upload, backend: Backend) -> Response {
    let store =
        async |import| backend.write(Some(&grant), |store| store.import_assortments(grant.tenant, import)).await;
    run::<Assortments>(&grant, upload, store).await
}

/// Import counts
///
/// Columns: `cabinet`, `sku` and `quantity`. Records a count in each cabinet: the way to load opening stock.
#[utoipa::path(post, path = "/v1/imports/counts", tag = "imports", params(ImportOptions),
    request_body(content = String, content_type = "text/csv", example = "cabinet,sku,quantity\nCAB-0007,SKU-0000,6\n"),
    responses((status = 200, description = "What was stored, or would be", body = ImportReport)))]
pub async fn import_counts(Staff(grant): Staff, upload: Upload, backend: Backend) -> Response {
    let store = async |import| {
        backend.write(Some(&grant), |store| store.import_counts(grant.tenant, import, Recorder::from(&*grant))).await
    };
    run::<Counts>(&grant, upload, store).await
}

#[derive(Serialize)]
struct Refused {
    #[serde(flatten)]
    problem: Problem,
    #[serde(flatten)]
    report: ImportReport,
}

async fn run<S: Sheet>(
    grant: &Grant,
    upload: Upload,
    store: impl AsyncFnOnce(Import<S::Entry>) -> Result<Imported>,
) -> Response {
    let (read, _reserved) = upload.read::<S>(grant.currency()).await?;
    let Imported { report, refusal } = match read {
        Read::Understood(import) => store(import).await?,
        Read::Unmapped(refused) => refused,
    };
    Ok(match refusal {
        None => HttpResponse::Ok().json(report),
        Some(error) => respond(&error, Refused { problem: Problem::from(&error), report }),
    })
}
