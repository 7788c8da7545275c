//! Whatever takes an order of steps. For a plain query or write, a handler calls `Backend` itself.
//!
//! Authority has been checked by the time a method is called.

mod auth;
mod backend;
mod commits;
mod health;
mod ledger;
mod polls;

pub use auth::Auth;
pub use backend::{Backend, ReadOptions};
pub use health::Readiness;

/// What a cached read returns, for `http` to render.
pub use crate::cache::{Answer, Consistency};

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use crate::config::Secret;
use crate::domain::access::usage::Usage;
use crate::telemetry::Metrics;

pub struct Services {
    pub auth: Auth,
    pub polls: polls::Polls,
    pub ledger: ledger::Ledger,
    pub health: health::Health,
}

/// The two steps of stopping.
#[derive(Clone, Default)]
pub struct Shutdown {
    /// It still serves, and asks to be sent no more.
    pub draining: CancellationToken,
    pub stopping: CancellationToken,
}

impl Services {
    pub fn new(
        backend: &Backend,
        root_key: Option<&Secret>,
        usage: Arc<Usage>,
        metrics: Arc<Metrics>,
        shutdown: &Shutdown,
    ) -> Self {
        Self {
            auth: Auth::new(backend.cache.clone(), root_key, usage),
            polls: polls::Polls { backend: backend.clone(), stopping: shutdown.stopping.clone() },
            ledger: ledger::Ledger::new(backend, metrics.clone()),
            health: health::Health::new(backend.clone(), metrics, shutdown.draining.clone()),
        }
    }
}
