//! Many keys missing at once.

use std::time::Instant;

use crate::stage::{Stage, cabinet, count, send_many, shared_mysql};
use crate::support::{Redis, eventually};

drills!(warm_up_is_batched_and_spreads_entries_over_time_and_masters);
patient_drills!(loads_stay_within_a_small_budget);

async fn warm_up_is_batched_and_spreads_entries_over_time_and_masters() {
    let redis = Redis::shared_cluster().await;
    let stage = Stage::new(redis, 1_000).await;
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    let _instances = (stage.start().await, stage.start().await);
    assert_eq!(
        (log.count("warm-up stock"), log.count("miss")),
        (10, 0),
        "the second instance warms from Redis"
    );

    let pattern = stage.redis_key("stock", "*").await;
    let by_master: Vec<Vec<i64>> = redis
        .masters()
        .iter()
        .map(|master| master.ttls(&master.keys(&pattern)))
        .collect();
    assert!(by_master.len() == 3);
    assert!(by_master.iter().all(|ttls| ttls.len() > 250));
    let (ttls, aged) = (by_master.concat(), began.elapsed().as_millis() as i64);
    assert_eq!(ttls.len(), 1_000);
    assert!(
        ttls.iter()
            .all(|ttl| (3_600_000 - aged..=3_900_000).contains(ttl))
    );
    for minute in 60..65 {
        let expiring = ttls.iter().filter(|&&ttl| ttl / 60_000 == minute).count();
        assert!(
            (100..300).contains(&expiring),
            "{expiring} expire in minute {minute}"
        );
    }
}

async fn loads_stay_within_a_small_budget() {
    const MISSES: usize = 600;
    let stage = Stage::new(Redis::shared_cluster().await, MISSES + 1)
        .await
        .cold()
        .with("redis.url", "")
        .with("limits.fallback_per_sec", 1);
    let (instance, admin) = &stage.unaudited().start().await;
    admin.poll(&cabinet(MISSES)).await.expect(200);
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    let keys_before = instance.metric("missed_keys").await as usize;

    let misses = send_many(
        MISSES,
        MISSES,
        |n| async move { admin.poll(&cabinet(n)).await },
    );
    let hits = send_many(
        1_000,
        4,
        |_| async move { admin.poll(&cabinet(MISSES)).await },
    );
    let (misses, hits) = tokio::join!(async { (misses.await, began.elapsed()) }, hits);
    let ((misses, took), loads) = (misses, log.misses("stock"));

    assert!(loads >= 1, "{loads} loads in {took:?}");
    assert!(
        loads as f64 <= took.as_secs_f64() + 1.0,
        "{loads} loads in {took:?}"
    );
    let loaded = async || instance.metric("missed_keys").await as usize - keys_before;
    let rejected = async || instance.metric("fallback_rejected_total").await as usize;
    eventually("each miss was loaded or rejected", async || {
        loaded().await + rejected().await == MISSES
    })
    .await;
    assert!((2..=loaded().await).contains(&count(&misses, 200)));
    assert!(loaded().await <= 100 * log.misses("stock"));
    let refusals = Vec::from_iter(misses.iter().filter(|reply| reply.status != 200));
    refusals
        .iter()
        .for_each(|reply| reply.expect_problem(503, "unavailable", ""));
    assert!(refusals.iter().any(|reply| reply.text().contains("budget")));
    assert!(hits.iter().all(|hit| hit.source() == (200, "l1")));
}
