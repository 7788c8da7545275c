//! Connects, wires, starts and stops everything.

mod instance;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
pub use instance::{Instance, loader_of};

use crate::config::Settings;
use crate::domain::TenantId;
use crate::domain::access::usage::Usage;
use crate::domain::events::address::Reach;
use crate::events::Sender;
use crate::http::{self, Files, RateLimits, Shared};
use crate::jobs::{self, warm_up};
use crate::service::Shutdown;
use crate::store::Store;

/// For writes whose clients have hung up.
const DETACHED_WORK_TIMEOUT: Duration = Duration::from_secs(10);

/// Serves until SIGTERM or SIGINT. `on_ready` is called once the cache is warm. The demo's tenant
/// may see how this instance answers reads.
pub async fn serve(
    settings: &Settings,
    store: Store,
    demo_tenant: Option<TenantId>,
    on_ready: impl FnOnce(SocketAddr),
) -> anyhow::Result<()> {
    let Files {
        per_worker,
        for_webhooks,
    } = http::share_files(settings)?;
    let sender = Arc::new(Sender::new(
        Reach {
            allow_private: settings.webhooks.allow_private,
        },
        for_webhooks,
    )?);
    let mut instance = Instance::start(settings, store).await?;
    let usage = Arc::<Usage>::default();
    let limits = RateLimits::new(&settings.limits)?;
    let shutdown = shut_down_on_signal(Duration::from_secs(settings.http.drain_secs))?;
    let backend = instance.backend.clone();
    let services = Arc::new(instance.services(settings, usage.clone(), &shutdown, sender.clone()));
    let shared = Shared::new(
        backend.clone(),
        services.clone(),
        instance.metrics.clone(),
        limits.clone(),
        demo_tenant,
    );

    let listen = || {
        let api = http::api_server(settings, shared.clone(), per_worker)?;
        if let Some(listen) = &settings.metrics.listen {
            tokio::spawn(http::metrics_server(listen, shared.clone())?);
        }
        anyhow::Ok(api)
    };
    let listening = listen();
    if listening.is_err() {
        // Or they would find the database closed, and bury the cause under their warnings.
        instance.stop_jobs().await;
    }
    let (api, address) = listening?;
    instance.start_jobs(settings, &usage, &limits);
    let dispatcher = instance.start_deliveries(sender);
    let api_handle = api.handle();
    let mut api = tokio::spawn(api);
    let start_up = async {
        if settings.cache.warm_up {
            warm_up::warm_or_warn(&backend.store.loads, &backend.cache).await;
        }
        services.health.note_warm();
        let redis = settings
            .redis
            .url
            .as_ref()
            .map_or("none".into(), ToString::to_string);
        let max_clients = per_worker as u64 * settings.http.workers;
        tracing::info!(%address, database = %settings.database.url, %redis, max_clients, "ready");
        on_ready(address);
        (&mut api).await
    };
    if let Some(ended) = shutdown.stopping.run_until_cancelled(start_up).await {
        return ended?.context("the HTTP server failed");
    }

    tracing::info!("stopping");
    api_handle.stop(true).await;
    let last_writes = async {
        tokio::join!(
            dispatcher.hand_back(),
            jobs::last_used::flush(&backend.store.jobs, &usage)
        )
    };
    let _ = tokio::time::timeout(Duration::from_secs(1), last_writes).await;
    backend.tasks.finish(DETACHED_WORK_TIMEOUT).await;
    Ok(())
}

/// actix-web's own handling would not be graceful on SIGINT, nor release the long polls.
pub fn shut_down_on_signal(drain: Duration) -> std::io::Result<Shutdown> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        )
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = (
        tokio::signal::windows::ctrl_close()?,
        tokio::signal::windows::ctrl_c()?,
    );
    let shutdown = Shutdown::default();
    let Shutdown { draining, stopping } = shutdown.clone();
    tokio::spawn(async move {
        let mut signal = async || {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        };
        signal().await;
        draining.cancel();
        // A second signal cuts the drain short.
        let _ = tokio::time::timeout(drain, signal()).await;
        stopping.cancel();
    });
    Ok(shutdown)
}
