//! Checks addresses where a name is resolved, so that what is checked is what is connected to.

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use crate::domain::TenantId;
use crate::domain::events::address::Reach;
use crate::fairness::FairSemaphore;

/// A lookup cannot be cancelled, and holds one of the runtime's 512 threads for blocking work until
/// it ends.
const LOOKUPS: usize = 128;
const LONGEST_WAIT: Duration = Duration::from_secs(10);

tokio::task_local! {
    /// Whose permit a lookup needs. reqwest hands over nothing but the name.
    pub static ON_BEHALF_OF: TenantId;
}

#[derive(Clone)]
pub struct CheckingResolver {
    reach: Reach,
    lookups: Arc<FairSemaphore<TenantId>>,
}

#[derive(Debug, thiserror::Error)]
#[error("cannot be resolved; check the name in the URL")]
pub struct UnknownName;

impl CheckingResolver {
    pub fn new(reach: Reach) -> Self {
        Self {
            reach,
            lookups: FairSemaphore::new(LOOKUPS).into(),
        }
    }
}

impl Resolve for CheckingResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let Self { reach, lookups } = self.clone();
        let tenant = ON_BEHALF_OF.try_get().unwrap_or(TenantId::NOBODY);
        Box::pin(async move {
            let permit = lookups
                .acquire(tenant, LONGEST_WAIT)
                .await
                .map_err(|_| UnknownName)?;
            let look_up = move || {
                let _permit = permit;
                (name.as_str(), 0).to_socket_addrs()
            };
            let addresses: Vec<SocketAddr> = tokio::task::spawn_blocking(look_up)
                .await?
                .map_err(|_| UnknownName)?
                .collect();
            addresses
                .iter()
                .try_for_each(|address| reach.check(address.ip()))?;
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}
