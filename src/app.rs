//! Connects, wires, starts and stops everything.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::cache::{Cache, Loader};
use crate::config::Settings;
use crate::domain::access::usage::Usage;
use crate::http::{self, RateLimits, Shared};
use crate::jobs::feed::Follower;
use crate::jobs::heartbeat::Heartbeat;
use crate::jobs::{self, warm_up};
use crate::service::{Backend, Services};
use crate::store::Store;
use crate::tasks::Tasks;
use crate::telemetry::Metrics;

/// For writes whose clients have hung up.
const DETACHED_WORK_TIMEOUT: Duration = Duration::from_secs(10);

/// A cache that follows the feed and is counted in the budget. Its jobs end when it is dropped.
pub struct Instance {
    pub backend: Backend,
    metrics: Arc<Metrics>,
    emptied: Arc<Notify>,
    jobs: JoinSet<()>,
    _feed: DropGuard,
}

impl Instance {
    pub async fn start(settings: &Settings, store: Store) -> anyhow::Result<Self> {
        let tasks = Tasks::on_this_runtime();
        let metrics = Arc::new(Metrics::new());
        let emptied = Arc::default();
        let loading = store.clone();
        let loader: Loader = Box::new(move |keys, purpose| Box::pin(loading.clone().load(keys, purpose)));
        let cache = Cache::new(settings, loader, store.load_connections(), tasks.clone(), metrics.clone())?;

        let mut jobs = JoinSet::new();
        jobs.spawn(Heartbeat::start(store.clone()).await.context("cannot write to the database")?.run());
        // Before the feed is followed: a long backlog can be read only once it has been numbered.
        jobs.spawn(jobs::sequencer::run(store.clone()));
        let (feed, ()) =
            tokio::join!(follow_feed(Follower::new(store.clone(), cache.clone()), &emptied), cache.tend_redis());
        jobs.spawn(jobs::redis::run(cache.clone()));
        Ok(Self { backend: Backend { store, cache, tasks }, metrics, emptied, jobs, _feed: feed? })
    }

    pub fn redis_errors(&self) -> u64 {
        self.metrics.redis_errors.get()
    }

    fn start_jobs(&mut self, settings: &Settings, usage: &Arc<Usage>, limits: &RateLimits) {
        let Backend { store, cache, .. } = &self.backend;
        self.jobs.spawn(jobs::prune::run(store.clone(), settings.cache.longest_life()));
        self.jobs.spawn(jobs::bloom::run(store.clone(), cache.clone()));
        self.jobs.spawn(jobs::last_used::run(store.clone(), usage.clone()));
        self.jobs.spawn(limits.clone().forget_idle_keys());
        if settings.cache.warm_up {
            self.jobs.spawn(warm_up::run(store.clone(), cache.clone(), self.emptied.clone()));
        }
    }
}

/// Follows the feed on a thread of its own, which requests cannot starve. Returns once it has caught up.
async fn follow_feed(mut follower: Follower, emptied: &Arc<Notify>) -> anyhow::Result<DropGuard> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let stop = CancellationToken::new();
    let emptied = emptied.clone();
    let (report, caught_up) = oneshot::channel();
    let follow = stop.clone().run_until_cancelled_owned(async move {
        let _ = report.send(follower.catch_up().await);
        follower.run(emptied).await;
    });
    std::thread::Builder::new().name("feed".into()).spawn(move || runtime.block_on(follow))?;
    let guard = stop.drop_guard();
    caught_up.await?.context("cannot read the change feed")?;
    Ok(guard)
}

/// Serves until SIGTERM or SIGINT. `on_ready` is called once the cache is warm.
pub async fn serve(settings: &Settings, store: Store, on_ready: impl FnOnce(SocketAddr)) -> anyhow::Result<()> {
    let mut instance = Instance::start(settings, store).await?;
    let usage = Arc::default();
    let limits = RateLimits::new(&settings.limits)?;
    let stopping = stop_signal()?;
    instance.start_jobs(settings, &usage, &limits);
    let backend = instance.backend.clone();
    let services = Arc::new(Services::new(
        &backend,
        settings.auth.root_key.as_ref(),
        usage.clone(),
        instance.metrics.clone(),
        stopping.clone(),
    ));
    let shared = Shared::new(backend.clone(), services.clone(), instance.metrics.clone(), limits);

    let (api, address) = http::api_server(settings, shared.clone())?;
    if let Some(listen) = &settings.metrics.listen {
        tokio::spawn(http::metrics_server(listen, shared)?);
    }
    let api_handle = api.handle();
    let mut api = tokio::spawn(api);
    let start_up = async {
        if settings.cache.warm_up {
            warm_up::warm_or_warn(&backend.store, &backend.cache).await;
        }
        services.health.note_warm();
        let redis = settings.redis.url.as_ref().map_or("none".into(), ToString::to_string);
        tracing::info!(%address, database = %settings.database.url, %redis, "ready");
        on_ready(address);
        (&mut api).await
    };
    if let Some(ended) = stopping.run_until_cancelled(start_up).await {
        return ended?.context("the HTTP server failed");
    }

    tracing::info!("stopping");
    api_handle.stop(true).await;
    let _ = tokio::time::timeout(Duration::from_secs(1), jobs::last_used::flush(&backend.store, &usage)).await;
    backend.tasks.finish(DETACHED_WORK_TIMEOUT).await;
    Ok(())
}

/// actix-web's own handling would not be graceful on SIGINT, nor release the long polls.
fn stop_signal() -> std::io::Result<CancellationToken> {
    #[cfg(unix)]
    let (mut terminate, mut interrupt) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
    };
    #[cfg(windows)]
    let (mut terminate, mut interrupt) = (tokio::signal::windows::ctrl_close()?, tokio::signal::windows::ctrl_c()?);
    let stopping = CancellationToken::new();
    let stop = stopping.clone();
    tokio::spawn(async move {
        tokio::select! {
            _ = terminate.recv() => stop.cancel(),
            _ = interrupt.recv() => stop.cancel(),
        }
    });
    Ok(stopping)
}
