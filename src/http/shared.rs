//! What every worker shares.

use std::sync::Arc;

use actix_web::web::Data;

use super::rate_limit::RateLimits;
use crate::service::{Backend, Services};
use crate::telemetry::Metrics;

#[derive(Clone)]
pub struct Shared {
    pub backend: Data<Backend>,
    pub services: Data<Services>,
    pub metrics: Data<Metrics>,
    pub limits: RateLimits,
}

impl Shared {
    pub fn new(
        backend: Backend,
        services: Arc<Services>,
        metrics: Arc<Metrics>,
        limits: RateLimits,
    ) -> Self {
        Self {
            backend: Data::new(backend),
            services: services.into(),
            metrics: metrics.into(),
            limits,
        }
    }
}
