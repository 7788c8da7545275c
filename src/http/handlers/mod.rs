//! A file per resource. Each handler's comment and attribute are its entry in the OpenAPI document.

pub mod cabinets;
pub mod demo;
pub mod dex;
pub mod entries;
pub mod events;
mod export_file;
pub mod exports;
pub mod forecasts;
pub mod imports;
pub mod incidents;
pub mod keys;
pub mod money_exports;
pub mod movements;
pub mod periods;
pub mod products;
pub mod reports;
pub mod settings;
pub mod sites;
pub mod status;
pub mod stock;
pub mod tenants;
pub mod webhooks;

use utoipa::IntoParams;

use crate::domain::Ident;

type Backend = actix_web::web::Data<crate::service::Backend>;
type Services = actix_web::web::Data<crate::service::Services>;
type Response = crate::domain::Result<actix_web::HttpResponse>;

/// Parameters that several routes share, as the OpenAPI document describes them.
#[expect(
    dead_code,
    reason = "these only describe; `params` and `caller` do the reading"
)]
mod documented {
    use super::{Ident, IntoParams};
    use crate::domain::calendar::Day;
    use crate::domain::ident::ClientId;

    #[derive(IntoParams)]
    #[into_params(parameter_in = Path)]
    pub struct CabinetCode {
        #[param(inline, example = "CAB-0007")]
        code: Ident,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Path)]
    pub struct Sku {
        #[param(inline, example = "SKU-0000")]
        sku: Ident,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Path)]
    pub struct SiteCode {
        #[param(inline, example = "AIRPORT-T2")]
        code: Ident,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Path)]
    pub struct IncidentId {
        #[param(inline, example = "warm-1")]
        id: ClientId,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Path)]
    pub struct Through {
        /// The period's last day.
        #[param(inline, example = "2026-11-30")]
        through: Day,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Query)]
    pub struct Cabinets {
        /// Only these cabinets; may be repeated up to 500 times.
        #[param(inline, required = false, max_items = 500)]
        cabinet: Vec<Ident>,
        /// Only cabinets with this tag, besides any that `cabinet` names; may be repeated.
        #[param(inline, required = false, max_items = 500)]
        tag: Vec<Ident>,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Header)]
    pub struct IfMatch {
        /// An ETag that you read: 412 if it has changed since.
        #[param(rename = "If-Match", nullable = false)]
        if_match: Option<String>,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Header)]
    pub struct IfNoneMatch {
        /// Your last ETag: 304 if it is current.
        #[param(rename = "If-None-Match", nullable = false)]
        if_none_match: Option<String>,
    }

    #[derive(IntoParams)]
    #[into_params(parameter_in = Header)]
    pub struct CachedRead {
        /// Your last ETag: 304 if it is current, and never an older version.
        #[param(rename = "If-None-Match", nullable = false)]
        if_none_match: Option<String>,
        /// `no-cache` asks for an answer that reflects every write acknowledged before this
        /// request, or 503.
        #[param(rename = "Cache-Control", nullable = false)]
        cache_control: Option<String>,
    }
}
