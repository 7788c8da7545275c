//! The order of steps for each resource. Authority has been checked by the time a method is called.

mod auth;
mod backend;
mod cabinets;
mod health;
mod imports;
mod keys;
mod movements;
mod products;
mod reports;
mod stock;
mod tenants;

pub use auth::Auth;
pub use backend::{Backend, ReadOptions};
pub use health::Readiness;

/// What a cached read returns, for `http` to render.
pub use crate::cache::{Answer, Consistency};

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::config::Secret;
use crate::domain::access::usage::Usage;

pub struct Services {
    pub auth: Auth,
    pub tenants: tenants::Tenants,
    pub keys: keys::Keys,
    pub products: products::Products,
    pub cabinets: cabinets::Cabinets,
    pub stock: stock::Polls,
    pub movements: movements::Movements,
    pub reports: reports::Reports,
    pub imports: imports::Imports,
    pub health: health::Health,
}

impl Services {
    pub fn new(backend: &Backend, root_key: Option<&Secret>, usage: Arc<Usage>, stopping: CancellationToken) -> Self {
        Self {
            auth: Auth::new(backend.cache.clone(), root_key, usage),
            tenants: tenants::Tenants(backend.clone()),
            keys: keys::Keys(backend.clone()),
            products: products::Products(backend.clone()),
            cabinets: cabinets::Cabinets(backend.clone()),
            stock: stock::Polls { backend: backend.clone(), stopping: stopping.clone() },
            movements: movements::Movements(backend.clone()),
            reports: reports::Reports(backend.clone()),
            imports: imports::Imports(backend.clone()),
            health: health::Health::new(backend.cache.clone(), stopping),
        }
    }
}
