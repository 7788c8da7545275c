//! Puts each route's handler at its path, behind the middleware of its policy.

use actix_governor::Governor;
use actix_web::http::Method;
use actix_web::middleware::from_fn;
use actix_web::web::{self, ServiceConfig};
use actix_web::{Route, guard};

use super::authentication::Authentication;
use super::disconnect::handle_disconnects;
use super::openapi::addresses_of;
use super::routes::{Policy, ROUTES};
use super::shared::Shared;
use super::{console, docs, problem};

struct Endpoint {
    path: &'static str,
    method: Method,
    policy: Policy,
    handler: Route,
}

pub fn configure(config: &mut ServiceConfig, shared: &Shared, with_metrics: bool) {
    let mut endpoints: Vec<Endpoint> = api().chain(pages()).collect();
    if !with_metrics {
        endpoints.retain(|endpoint| endpoint.path != "/metrics");
    }
    while let Some(first) = endpoints.first() {
        let path = first.path;
        let at_path: Vec<_> = endpoints
            .extract_if(.., |endpoint| endpoint.path == path)
            .collect();
        let allowed = allowed_methods(&at_path);
        let mut resource = web::resource(path)
            .default_service(web::to(move || problem::wrong_method(allowed.clone())));
        for endpoint in at_path {
            resource = resource.route(guarded(endpoint, shared));
        }
        config.service(resource);
    }
}

fn api() -> impl Iterator<Item = Endpoint> {
    ROUTES.iter().flat_map(|route| {
        addresses_of(route.operation_id).map(|(method, path)| Endpoint {
            path,
            method,
            policy: route.policy,
            handler: (route.handler)(),
        })
    })
}

/// These are not in the OpenAPI document.
fn pages() -> impl Iterator<Item = Endpoint> {
    let pages = [
        ("/", web::to(console::file)),
        ("/console", web::to(console::to_its_page)),
        ("/console/", web::to(console::to_its_page)),
        ("/console/{file:.+}", web::to(console::file)),
        ("/openapi.json", web::to(docs::document)),
        ("/docs", web::to(docs::to_its_page)),
        ("/docs/{file:.*}", web::to(docs::file)),
    ];
    pages.into_iter().map(|(path, handler)| Endpoint {
        path,
        method: Method::GET,
        policy: Policy::Open,
        handler,
    })
}

/// The value of an `Allow` header.
fn allowed_methods(endpoints: &[Endpoint]) -> String {
    let names = endpoints.iter().map(|endpoint| match endpoint.method {
        Method::GET => "GET, HEAD",
        _ => endpoint.method.as_str(),
    });
    Vec::from_iter(names).join(", ")
}

/// A request is authenticated, then counted against its API key's rate limit, and then handled.
fn guarded(
    Endpoint {
        path,
        method,
        policy,
        handler,
    }: Endpoint,
    shared: &Shared,
) -> Route {
    let route = match policy {
        Policy::Cached => handler.wrap(Governor::new(&shared.limits.cached)),
        Policy::Sql => handler
            .wrap(from_fn(handle_disconnects))
            .wrap(Governor::new(&shared.limits.sql)),
        Policy::Root | Policy::Open => handler,
    };
    let authentication = Authentication::new(shared, policy, &method, path);
    let route = route.wrap(from_fn(move |request, next| {
        authentication.clone().pass(request, next)
    }));
    match method {
        Method::GET => route.guard(guard::Any(guard::Get()).or(guard::Head())),
        method => route.method(method),
    }
}
