//! The route table.

use actix_governor::Governor;
use actix_web::http::Method;
use actix_web::middleware::from_fn;
use actix_web::web::{self, ServiceConfig};
use actix_web::{FromRequest, Handler, Responder, Route, guard};

use super::authentication::{Authentication, Policy};
use super::disconnect::handle_disconnects;
use super::handlers::{
    cabinets, events, exports, imports, keys, movements, products, reports, settings, status,
    stock, tenants, webhooks,
};
use super::shared::Shared;
use super::{console, docs, hits, problem};

pub fn api(config: &mut ServiceConfig, shared: &Shared, with_metrics: bool) {
    let table = &mut Table { config, shared };
    fleet_routes(table);
    report_routes(table);
    account_routes(table);
    open_routes(table, with_metrics);
}

fn fleet_routes(table: &mut Table) {
    use Policy::{Cached, Sql};
    // Paths are tried in order, so the busiest come first.
    table.add(hits::STOCK, [get(Cached, stock::poll_stock)]);
    table.add(hits::ITEM, [get(Cached, stock::poll_item)]);
    table.add(
        "/v1/cabinets/{code}/movements",
        [
            post(Sql, movements::record_movement),
            get(Sql, movements::list_movements),
        ],
    );
    table.add(
        "/v1/cabinets/{code}/movements/batch",
        [post(Sql, movements::record_batch)],
    );
    table.add(
        "/v1/cabinets/{code}/visits",
        [post(Sql, movements::record_visit)],
    );
    table.add(
        "/v1/cabinets/{code}/openings",
        [post(Sql, movements::open_door)],
    );
    table.add(
        "/v1/cabinets/{code}/assortment",
        [
            get(Sql, cabinets::get_assortment),
            put(Sql, cabinets::put_assortment),
        ],
    );
    table.add(
        "/v1/cabinets/{code}",
        [
            get(Sql, cabinets::get_cabinet),
            patch(Sql, cabinets::edit_cabinet),
            delete(Sql, cabinets::delete_cabinet),
        ],
    );
    table.add(
        "/v1/cabinets",
        [
            post(Sql, cabinets::create_cabinet),
            get(Sql, cabinets::list_cabinets),
        ],
    );
    table.add(
        "/v1/products/{sku}",
        [
            get(Cached, products::get_product),
            patch(Sql, products::edit_product),
            delete(Sql, products::delete_product),
        ],
    );
    table.add(
        "/v1/products",
        [
            post(Sql, products::create_product),
            get(Sql, products::list_products),
        ],
    );
    table.add("/v1/assortments/copy", [post(Sql, cabinets::copy_layout)]);
    table.add("/v1/tags", [get(Sql, cabinets::list_tags)]);
    table.add(
        "/v1/imports/products",
        [post(Sql, imports::import_products)],
    );
    table.add(
        "/v1/imports/cabinets",
        [post(Sql, imports::import_cabinets)],
    );
    table.add(
        "/v1/imports/assortments",
        [post(Sql, imports::import_assortments)],
    );
    table.add("/v1/imports/counts", [post(Sql, imports::import_counts)]);
}

fn report_routes(table: &mut Table) {
    use Policy::Sql;
    table.add("/v1/reports/fleet", [get(Sql, reports::fleet)]);
    table.add("/v1/reports/low-stock", [get(Sql, reports::low_stock)]);
    table.add("/v1/reports/pick-list", [get(Sql, reports::pick_list)]);
    table.add(
        "/v1/reports/discrepancies",
        [get(Sql, reports::discrepancies)],
    );
    table.add(
        "/v1/reports/silent-cabinets",
        [get(Sql, reports::silent_cabinets)],
    );
    table.add("/v1/reports/sales", [get(Sql, reports::sales)]);
    table.add("/v1/reports/stock", [get(Sql, reports::stock)]);
    table.add("/v1/reports/losses", [get(Sql, reports::losses)]);
    table.add("/v1/reports/valuation", [get(Sql, reports::valuation)]);
    table.add("/v1/reports/expiring", [get(Sql, reports::expiring)]);
    table.add(
        "/v1/reports/expiring-by-day",
        [get(Sql, reports::expiring_by_day)],
    );
    table.add_export("products", exports::export_products);
    table.add_export("assortments", exports::export_assortments);
    table.add_export("stock", exports::export_stock);
    table.add_export("movements", exports::export_movements);
    table.add_export("pick-list", exports::export_pick_list);
    table.add_export("cabinets", exports::export_cabinets);
    table.add_export("sales", exports::export_sales);
    table.add_export("losses", exports::export_losses);
    table.add_export("valuation", exports::export_valuation);
    table.add_export("expiring", exports::export_expiring);
}

fn account_routes(table: &mut Table) {
    use Policy::{Cached, Root, Sql};
    table.add(
        "/v1/keys",
        [post(Sql, keys::create_key), get(Sql, keys::list_keys)],
    );
    table.add("/v1/keys/{id}", [delete(Sql, keys::revoke_key)]);
    table.add("/v1/me", [get(Cached, keys::me)]);
    table.add(
        "/v1/tenants",
        [
            post(Root, tenants::create_tenant),
            get(Root, tenants::list_tenants),
        ],
    );
    table.add("/v1/tenants/{name}", [patch(Root, tenants::edit_tenant)]);
    table.add(
        "/v1/tenants/{name}/keys",
        [post(Root, tenants::create_tenant_key)],
    );
    table.add(
        "/v1/settings",
        [
            get(Sql, settings::get_settings),
            patch(Sql, settings::edit_settings),
        ],
    );
    table.add("/v1/qr-codes", [post(Sql, keys::draw_qr_code)]);
    table.add("/v1/events", [get(Sql, events::list_events)]);
    table.add(
        "/v1/webhooks",
        [
            post(Sql, webhooks::create_webhook),
            get(Sql, webhooks::list_webhooks),
        ],
    );
    table.add(
        "/v1/webhooks/{id}",
        [
            get(Sql, webhooks::get_webhook),
            patch(Sql, webhooks::edit_webhook),
            delete(Sql, webhooks::delete_webhook),
        ],
    );
    table.add(
        "/v1/webhooks/{id}/test",
        [post(Sql, webhooks::test_webhook)],
    );
    table.add(
        "/v1/webhooks/{id}/rotate",
        [post(Sql, webhooks::rotate_webhook)],
    );
}

fn open_routes(table: &mut Table, with_metrics: bool) {
    use Policy::Open;
    table.add("/", [get(Open, console::file)]);
    table.add("/console", [get(Open, console::to_its_page)]);
    table.add("/console/", [get(Open, console::to_its_page)]);
    table.add("/console/{file:.+}", [get(Open, console::file)]);
    table.add("/openapi.json", [get(Open, docs::document)]);
    table.add("/docs", [get(Open, docs::to_its_page)]);
    table.add("/docs/{file:.*}", [get(Open, docs::file)]);
    table.add("/healthz", [get(Open, status::healthz)]);
    table.add("/readyz", [get(Open, status::readyz)]);
    if with_metrics {
        table.add("/metrics", [get(Open, status::local_metrics)]);
    }
}

struct Table<'a> {
    config: &'a mut ServiceConfig,
    shared: &'a Shared,
}

type Endpoint = (Method, Policy, Route);

impl Table<'_> {
    /// The CSV file, and its twin as a workbook.
    fn add_export<F, Args>(&mut self, name: &str, handler: F)
    where
        F: Handler<Args, Output: Responder + 'static>,
        Args: FromRequest + 'static,
    {
        self.add(
            &format!("/v1/exports/{name}.csv"),
            [get(Policy::Sql, handler.clone())],
        );
        self.add(
            &format!("/v1/exports/{name}.xlsx"),
            [get(Policy::Sql, handler)],
        );
    }

    /// A request is authenticated, then its key's rate limit, then reaches the handler.
    fn add<const N: usize>(&mut self, path: &str, endpoints: [Endpoint; N]) {
        let names = |(method, ..): &Endpoint| {
            if method == Method::GET {
                "GET, HEAD".into()
            } else {
                method.to_string()
            }
        };
        let allowed = endpoints.iter().map(names).collect::<Vec<_>>().join(", ");
        let mut resource = web::resource(path)
            .default_service(web::to(move || problem::wrong_method(allowed.clone())));
        for (method, policy, route) in endpoints {
            let route = match policy {
                Policy::Cached => route.wrap(Governor::new(&self.shared.limits.cached)),
                Policy::Sql => route
                    .wrap(from_fn(handle_disconnects))
                    .wrap(Governor::new(&self.shared.limits.sql)),
                Policy::Root | Policy::Open => route,
            };
            let authentication = Authentication::new(self.shared, policy, &method, path);
            let route = route.wrap(from_fn(move |request, next| {
                authentication.clone().pass(request, next)
            }));
            resource = resource.route(match method {
                Method::GET => route.guard(guard::Any(guard::Get()).or(guard::Head())),
                method => route.method(method),
            });
        }
        self.config.service(resource);
    }
}

macro_rules! methods {
    ($($name:ident $method:ident),*) => {$(
        fn $name<F, Args>(policy: Policy, handler: F) -> Endpoint
        where
            F: Handler<Args, Output: Responder + 'static>,
            Args: FromRequest + 'static,
        {
            (Method::$method, policy, web::to(handler))
        }
    )*};
}
methods!(get GET, post POST, put PUT, patch PATCH, delete DELETE);
