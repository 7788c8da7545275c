//! Redis fails under load, in each way that it can. Nobody may notice, and SQL must not suffer.

use std::time::Instant;

use serde_json::json;

use crate::report::{fault_row, timed};
use crate::stage::{Stage, cabinet, shared_mysql};
use crate::support::{Client, Instance, LoadLog, Redis, RedisNode, eventually};
use crate::traffic::Traffic;

const CABINETS: usize = 30;
const BUDGET: usize = 150;

patient_drills!(
    a_cluster_master_is_killed,
    a_cluster_master_is_frozen,
    a_sentinel_master_is_killed,
    all_of_redis_is_killed_and_restarted_empty,
    redis_is_flushed,
    a_replica_that_missed_writes_is_promoted,
    redis_runs_out_of_memory
);

struct Outage {
    stage: Stage,
    nodes: [(Instance, Client); 2],
    traffic: Traffic,
    log: LoadLog,
    began: Instant,
}

impl Outage {
    /// L1 lives for a second, so that reads keep depending on Redis.
    async fn prepare(redis: &Redis) -> Self {
        let stage = Stage::new(redis, CABINETS)
            .await
            .with("cache.l1_ttl_secs", 1)
            .with("limits.fallback_per_sec", BUDGET);
        let nodes = [stage.start().await, stage.start().await];
        let traffic = Traffic::start(&[&nodes[0].1, &nodes[1].1], CABINETS).await;
        Self {
            stage,
            nodes,
            traffic,
            log: shared_mysql().await.log_loads().await,
            began: Instant::now(),
        }
    }

    async fn await_noticed(&self) {
        for (instance, _) in &self.nodes {
            eventually("the instance stops using Redis", async || {
                instance.metric("redis_up").await == 0.0
            })
            .await;
            assert_eq!(instance.anonymous().get("/readyz").await.status, 200);
        }
    }

    /// Call as soon as Redis can serve again.
    async fn conclude(self, fault: &str) {
        let mut products = 0..;
        let recovery = eventually("Redis is in use again", async || {
            // Twelve new keys in a row, each way, are all but sure to cross every shard.
            for number in products.by_ref().take(12) {
                if !passes_through_redis(
                    &self.nodes[number % 2].1,
                    &self.nodes[(number + 1) % 2].1,
                    number,
                )
                .await
                {
                    return false;
                }
            }
            true
        })
        .await;
        self.traffic.await_sales(40).await;
        let history = self.traffic.finish(&self.stage).await;
        let (loads, seconds) = (self.log.budgeted(), self.began.elapsed().as_secs_f64());
        fault_row(fault, &history, loads, Some(recovery));
        timed(&format!("{fault}: Redis is in use again"), recovery, 15);
        history.assert_nothing_failed();
        assert!(
            loads as f64 <= BUDGET as f64 * (seconds + 1.0),
            "{loads} loads in {seconds} s"
        );
    }
}

/// Whether one instance finds in Redis what the other has just loaded.
async fn passes_through_redis(filler: &Client, reader: &Client, number: usize) -> bool {
    filler
        .post(
            "/v1/products",
            json!({ "sku": format!("NEW-{number}"), "name": "New", "price": 1 }),
        )
        .await
        .expect(201);
    let path = format!("/v1/products/NEW-{number}");
    filler.get(&path).await.expect(200);
    reader.get(&path).await.source() == (200, "redis")
}

async fn await_failover(survivors: &[RedisNode]) {
    let has_failed_over = || survivors.iter().filter(|node| node.is_master()).count() == 3;
    eventually("a replica takes over", async || {
        has_failed_over() && survivors.iter().all(RedisNode::sees_cluster_up)
    })
    .await;
}

async fn a_cluster_master_is_killed() {
    let mut redis = Redis::cluster().await;
    let outage = Outage::prepare(&redis).await;
    redis.nodes[0].process.kill();
    await_failover(&redis.nodes[1..]).await;
    outage.conclude("Cluster master killed").await;
}

async fn a_cluster_master_is_frozen() {
    let redis = Redis::cluster().await;
    let outage = Outage::prepare(&redis).await;
    redis.nodes[0].process.freeze();
    await_failover(&redis.nodes[1..]).await;
    outage.conclude("Cluster master frozen").await;
}

async fn a_sentinel_master_is_killed() {
    let mut redis = Redis::sentinel().await;
    let outage = Outage::prepare(&redis).await;
    redis.nodes[0].process.kill();
    let heir = redis.nodes[1].port.to_string();
    let names_heir = |sentinel: &RedisNode| {
        sentinel
            .run(&["SENTINEL", "get-master-addr-by-name", "main"])
            .ends_with(&heir)
    };
    eventually("the sentinels promote the replica", async || {
        redis.sentinels.iter().all(names_heir)
    })
    .await;
    outage.conclude("Sentinel master killed").await;
}

async fn all_of_redis_is_killed_and_restarted_empty() {
    let mut redis = Redis::cluster().await;
    let outage = Outage::prepare(&redis).await;
    redis.nodes.iter_mut().for_each(|node| node.process.kill());
    outage.await_noticed().await;
    outage.traffic.await_sales(100).await;
    for node in &mut redis.nodes {
        node.restart().await;
    }
    eventually("the cluster is back", async || {
        redis.nodes.iter().all(RedisNode::sees_cluster_up)
    })
    .await;
    outage
        .conclude("All of Redis killed, restarted empty")
        .await;
}

async fn redis_is_flushed() {
    let redis = Redis::cluster().await;
    let outage = Outage::prepare(&redis).await;
    redis
        .masters()
        .iter()
        .for_each(|master| assert_eq!(master.run(&["FLUSHALL"]), "OK"));
    outage.conclude("FLUSHALL").await;
}

async fn a_replica_that_missed_writes_is_promoted() {
    let mut redis = Redis::sentinel().await;
    let outage = Outage::prepare(&redis).await;
    let (master, replica, key) = (
        &redis.nodes[0],
        &redis.nodes[1],
        outage.stage.redis_key("stock", &cabinet(0)).await,
    );
    // With a wrong password it cannot sync again, yet the sentinels still think it fit to promote.
    replica.run(&["CONFIG", "SET", "masterauth", "wrong"]);
    master.run(&["CLIENT", "KILL", "TYPE", "replica"]);
    let version = |node: &RedisNode| node.run(&["GETRANGE", &key, "0", "14"]);
    eventually("the replica falls behind", async || {
        version(master) != version(replica)
    })
    .await;

    redis.nodes[0].process.kill();
    eventually("the replica is promoted", async || {
        redis.nodes[1].has_been_promoted()
    })
    .await;
    outage.conclude("Replica that missed writes promoted").await;
}

async fn redis_runs_out_of_memory() {
    let redis = Redis::single().await;
    let outage = Outage::prepare(&redis).await;
    redis.run(&[
        "CONFIG",
        "SET",
        "maxmemory",
        "1",
        "maxmemory-policy",
        "noeviction",
    ]);
    outage.traffic.await_sales(100).await;
    assert!(outage.nodes[0].0.metric("redis_errors_total").await > 0.0);
    redis.run(&["CONFIG", "SET", "maxmemory", "0"]);
    outage.conclude("Redis out of memory").await;
}
