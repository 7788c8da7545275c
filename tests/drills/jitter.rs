//! What jitter buys: 1,000 entries are filled together, then read steadily until all have been
//! loaded again.

use std::time::{Duration, Instant};

use crate::stage::{Stage, cabinet};
use crate::support::{Redis, eventually};

const ENTRIES: usize = 1_000;
const TTL_SECS: u64 = 5;
const JITTER_SECS: u64 = 10;
const POLLS_PER_SEC: u32 = 800;

drills!(logical_expiry_is_jittered_too);
patient_drills!(jitter_flattens_the_peak_of_loads);

async fn jitter_flattens_the_peak_of_loads() {
    let (together, spread) = (
        peak_loads_per_sec(0).await,
        peak_loads_per_sec(JITTER_SECS).await,
    );
    assert!(
        2 * spread < together,
        "peaks of {together} and {spread} keys a second"
    );
}

/// The budget is lifted, so that it is the jitter alone that is measured.
async fn peak_loads_per_sec(jitter_secs: u64) -> usize {
    let stage = Stage::new(Redis::shared_cluster().await, ENTRIES)
        .await
        .with("limits.fallback_per_sec", 1_000_000);
    let (instance, admin) = stage
        .with("cache.ttl_secs", TTL_SECS)
        .with("cache.ttl_jitter_secs", jitter_secs)
        .start()
        .await;
    let mut loaded = vec![instance.metric("missed_keys").await as usize];

    let mut ticks = tokio::time::interval(Duration::from_secs(1) / POLLS_PER_SEC);
    let mut polls = tokio::task::JoinSet::new();
    for n in 0..(TTL_SECS + JITTER_SECS + 1) as usize * POLLS_PER_SEC as usize {
        let (due, admin): (Instant, _) = (ticks.tick().await.into(), admin.clone());
        polls.spawn(async move {
            (
                admin.poll(&cabinet(n % ENTRIES)).await.status,
                due.elapsed(),
            )
        });
        if n % POLLS_PER_SEC as usize == 0 {
            loaded.push(instance.metric("missed_keys").await as usize);
        }
    }
    let (statuses, mut latencies): (Vec<_>, Vec<_>) = polls.join_all().await.into_iter().unzip();
    latencies.sort();

    let peak = loaded
        .windows(2)
        .map(|second| second[1] - second[0])
        .max()
        .unwrap();
    let errors = statuses.iter().filter(|&&status| status != 200).count();
    let (median, p99) = (
        latencies[latencies.len() / 2],
        latencies[latencies.len() * 99 / 100],
    );
    let waits = instance.metric("connection_waits_total").await;
    println!(
        "\njitter| {TTL_SECS} s + up to {jitter_secs} s | {peak} | {median:.1?} | {p99:.1?} | {errors} | {waits} |"
    );
    peak
}

async fn logical_expiry_is_jittered_too() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 100)
        .await
        .with("cache.rebuild", "logical");
    let (_running, pattern) = (stage.start().await, stage.redis_key("stock", "*").await);
    eventually("all are filled", async || {
        redis.nodes[0].keys(&pattern).len() == 100
    })
    .await;
    let lives = redis.nodes[0].keys(&pattern).into_iter().map(|key| {
        let stored: serde_json::Value = serde_json::from_str(&redis.run(&["GET", &key])).unwrap();
        stored["expires_at"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .unwrap()
            .as_second()
            - jiff::Timestamp::now().as_second()
    });
    let lives: std::collections::BTreeSet<i64> = lives.collect();
    assert!(lives.len() > 50, "{lives:?}");
    assert!(
        lives.iter().all(|life| (3_540..=3_900).contains(life)),
        "{lives:?}"
    );
}
