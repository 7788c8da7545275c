//! One instance: its cache, the thread that follows the feed, and its background jobs.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use prometheus_client::metrics::counter::Counter;
use tokio::sync::{Notify, oneshot};
use tokio::task::JoinSet;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::cache::{Cache, Loader, Switches};
use crate::config::Settings;
use crate::domain::access::usage::Usage;
use crate::events::{Heads, Sender, WorkerContext};
use crate::http::RateLimits;
use crate::jobs::feed::Follower;
use crate::jobs::heartbeat::Heartbeat;
use crate::jobs::webhooks::Dispatcher;
use crate::jobs::{self, warm_up};
use crate::service::{Backend, Services, Shutdown};
use crate::store::Store;
use crate::tasks::Tasks;
use crate::telemetry::Metrics;

/// A cache that follows the feed and is counted in the budget. Its jobs end when it is dropped.
pub struct Instance {
    pub backend: Backend,
    pub metrics: Arc<Metrics>,
    emptied: Arc<Notify>,
    id: String,
    heads: Heads,
    jobs: RunningJobs,
    _feed: DropGuard,
}

impl Instance {
    pub async fn start(settings: &Settings, store: Store) -> anyhow::Result<Self> {
        let loader = loader_of(&store);
        Self::start_with(settings, Switches::ALL_ON, store, loader).await
    }

    pub async fn start_with(
        settings: &Settings,
        switches: Switches,
        store: Store,
        loader: Loader,
    ) -> anyhow::Result<Self> {
        let tasks = Tasks::on_this_runtime();
        let metrics = Arc::new(Metrics::new());
        let emptied = Arc::<Notify>::default();
        let secret = store.feed.cache_secret().await?;
        let cache = Cache::new(
            settings,
            switches,
            &secret,
            loader,
            store.loads.connections(),
            tasks.clone(),
            metrics.clone(),
        )?;

        let heartbeat = Heartbeat::new(store.jobs.clone());
        let mut jobs = RunningJobs {
            running: JoinSet::new(),
            metrics: metrics.clone(),
        };
        let backend = Backend {
            store,
            cache,
            tasks,
        };
        let id = heartbeat.instance.clone();
        jobs.start(
            "keep-alive",
            backend.store.jobs.clone(),
            jobs::heartbeat::keep_connections_open,
        );
        // Before the feed is followed: a long backlog can be read only once it has been numbered.
        let heads = Heads::default();
        jobs.start(
            "numbering",
            (backend.clone(), heads.clone()),
            |(backend, heads)| jobs::numbering::run(backend.store, backend.cache, heads),
        );
        backend.cache.tend_redis().await;
        let feed = follow_feed(
            backend.clone(),
            heartbeat,
            emptied.clone(),
            metrics.job_panics.clone(),
        )
        .await?;
        jobs.start("redis", backend.cache.clone(), jobs::redis::run);
        Ok(Self {
            backend,
            metrics,
            emptied,
            id,
            heads,
            jobs,
            _feed: feed,
        })
    }

    pub fn redis_errors(&self) -> u64 {
        self.metrics.redis_errors.get()
    }

    pub fn services(
        &self,
        settings: &Settings,
        usage: Arc<Usage>,
        shutdown: &Shutdown,
        sender: Arc<Sender>,
    ) -> Services {
        Services::new(
            &self.backend,
            settings.auth.root_key.as_ref(),
            usage,
            self.metrics.clone(),
            shutdown,
            self.heads.clone(),
            sender,
        )
    }

    pub(super) fn start_deliveries(&mut self, sender: Arc<Sender>) -> Arc<Dispatcher> {
        let Self {
            backend,
            heads,
            metrics,
            id,
            ..
        } = &*self;
        let deliveries = WorkerContext::new(
            backend.store.clone(),
            heads.clone(),
            sender,
            metrics.clone(),
            id.clone(),
        );
        let dispatcher = Dispatcher::new(deliveries);
        self.jobs
            .start("webhooks", dispatcher.clone(), Dispatcher::run);
        dispatcher
    }

    pub(super) async fn stop_jobs(&mut self) {
        self.jobs.running.shutdown().await;
    }

    pub(super) fn start_jobs(
        &mut self,
        settings: &Settings,
        usage: &Arc<Usage>,
        limits: &RateLimits,
    ) {
        let Self {
            backend,
            jobs,
            emptied,
            ..
        } = self;
        let event_life = Duration::from_secs(settings.events.keep_days * 24 * 3600);
        let longest_life = settings.cache.longest_life();
        let audit_rate = settings.cache.audit_keys_per_sec as usize;
        jobs.start("prune", backend.store.clone(), move |store| {
            jobs::prune::run(store, longest_life, event_life)
        });

        jobs.start(
            "outbox",
            backend.store.jobs.clone(),
            jobs::numbering::watch_outbox,
        );
        jobs.start("silences", backend.store.jobs.clone(), jobs::silences::run);
        jobs.start(
            "forecasts",
            backend.store.jobs.clone(),
            jobs::forecasts::run,
        );
        jobs.start("day sums", backend.store.jobs.clone(), jobs::day_sums::run);
        jobs.start("bloom", backend.clone(), |backend| {
            jobs::bloom::run(backend.store.loads, backend.cache)
        });
        jobs.start(
            "last-used",
            (backend.store.jobs.clone(), usage.clone()),
            |(store, usage)| jobs::last_used::run(store, usage),
        );
        jobs.start("rate-limits", limits.clone(), RateLimits::forget_idle_keys);
        if audit_rate > 0 {
            jobs.start("audit", backend.clone(), move |backend| {
                jobs::audit::run(backend.store, backend.cache, audit_rate)
            });
        }
        if settings.cache.warm_up {
            jobs.start(
                "warm-up",
                (backend.clone(), emptied.clone()),
                |(backend, emptied)| warm_up::run(backend.store.loads, backend.cache, emptied),
            );
        }
    }
}

pub fn loader_of(store: &Store) -> Loader {
    let loads = store.loads.clone();
    Box::new(move |keys, purpose| Box::pin(loads.clone().load(keys, purpose)))
}

struct RunningJobs {
    running: JoinSet<()>,
    metrics: Arc<Metrics>,
}

impl RunningJobs {
    /// Each start of the job, the first and any after a panic, gets its own copy of `needs`.
    fn start<T, F>(&mut self, name: &'static str, needs: T, run: impl Fn(T) -> F + Send + 'static)
    where
        T: Clone + Send + 'static,
        F: Future<Output = ()> + Send + 'static,
    {
        self.running.spawn(jobs::supervise(
            name,
            self.metrics.job_panics.clone(),
            move || run(needs.clone()),
        ));
    }
}

/// Beats and follows the feed on a thread of its own, which requests cannot starve. Returns once it
/// has caught up.
async fn follow_feed(
    backend: Backend,
    heartbeat: Arc<Heartbeat>,
    emptied: Arc<Notify>,
    panics: Counter,
) -> anyhow::Result<DropGuard> {
    let Backend { store, cache, .. } = backend;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let stop = CancellationToken::new();
    let (report, caught_up) = oneshot::channel();
    let follow = stop.clone().run_until_cancelled_owned(async move {
        // So that the others know of this instance before it spends any of the budget.
        if let Err(error) = heartbeat.beat().await {
            let _ = report.send(Err(error).context("cannot write to the database"));
            return;
        }
        tokio::spawn(jobs::supervise("heartbeat", panics.clone(), move || {
            heartbeat.clone().run()
        }));
        let mut follower = Follower::new(store.clone(), cache.clone());
        let _ = report.send(
            follower
                .catch_up()
                .await
                .context("cannot read the change feed"),
        );
        let mut first = Some(follower);
        let next = || Follower::after_a_failure(store.clone(), cache.clone());
        jobs::supervise("feed", panics, || {
            first.take().unwrap_or_else(next).run(emptied.clone())
        })
        .await;
    });
    std::thread::Builder::new()
        .name("feed".into())
        .spawn(move || runtime.block_on(follow))?;
    let guard = stop.drop_guard();
    caught_up.await??;
    Ok(guard)
}
