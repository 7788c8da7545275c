//! The fallback budget, shared among instances and among tenants, with Redis down.

use std::time::Instant;

use crate::report::fault_row;
use crate::stage::{Stage, cabinet, count, send_many, shared_mysql};
use crate::support::{Redis, eventually};
use crate::traffic::Traffic;

patient_drills!(
    three_cold_instances_share_one_budget,
    one_tenants_flood_leaves_another_its_share
);

async fn without_redis(cabinets: usize, budget: usize) -> Stage {
    let mut redis = Redis::single().await;
    redis.nodes[0].process.kill();
    Stage::new(&redis, cabinets)
        .await
        .cold()
        .unaudited()
        .with("limits.fallback_per_sec", budget)
}

async fn three_cold_instances_share_one_budget() {
    let stage = without_redis(1_200, 3).await;
    let nodes = [
        stage.start().await,
        stage.start().await,
        stage.start().await,
    ];
    let traffic = Traffic::start(&[&nodes[0].1, &nodes[1].1], 3).await;
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    let replies = send_many(1_200, 1_200, async |n| {
        nodes[n % 3].1.poll(&cabinet(n)).await
    })
    .await;
    let (loads, seconds) = (log.budgeted() as f64, began.elapsed().as_secs_f64());

    assert!(
        loads <= 3.0 * (seconds + 1.0),
        "{loads} loads in {seconds} s"
    );
    assert!(
        loads >= 1.5 * seconds,
        "only {loads} loads in {seconds} s: the budget goes unused"
    );
    assert!(count(&replies, 503) > 0);
    assert!(count(&replies, 200) + count(&replies, 503) == 1_200);
    let mut history = traffic.finish(&stage).await;
    history.assert_nothing_failed();
    history.add(&replies);
    fault_row(
        "Three cold instances, no Redis, budget 3 a second",
        &history,
        loads as usize,
        None,
    );
}

async fn one_tenants_flood_leaves_another_its_share() {
    let stage = without_redis(2_000, 6).await;
    let quiet_key = stage.setup.seed("quiet", 20, 2);
    let ((instance, noisy), (_second, elsewhere)) = (stage.start().await, stage.start().await);
    let quiet = instance.client(&quiet_key);
    let traffic = Traffic::start(&[&noisy, &elsewhere], 3).await;
    let log = shared_mysql().await.log_loads().await;

    let flood = send_many(20_000, 800, async |n| noisy.poll(&cabinet(n % 2_000)).await);
    let cold_reads = async {
        eventually("the flood exhausts the budget", async || {
            instance.metric("fallback_rejected_total").await > 0.0
        })
        .await;
        send_many(20, 5, async |n| quiet.poll(&cabinet(n)).await).await
    };
    let replies = tokio::select! {
        replies = cold_reads => replies,
        _ = flood => panic!("the flood ended first"),
    };
    assert_eq!(count(&replies, 200), 20);
    let mut history = traffic.finish(&stage).await;
    history.add(&replies);
    fault_row(
        "One tenant floods misses (not counted); another reads cold",
        &history,
        log.budgeted(),
        None,
    );
}
