//! Many readers of one key that is not cached.

use tokio::io::AsyncWriteExt;

use crate::stage::{Stage, count, send_many, shared_mysql};
use crate::support::{Client, Instance, Redis, Reply, Session, eventually};

pub const HOT: &str = "CAB-0000";

drills!(
    five_hundred_readers_on_two_instances_cause_one_load,
    a_holder_whose_lock_expired_leaves_its_successors_alone,
    a_failed_load_frees_the_lock_and_writes_no_null_marker,
    the_first_reader_hanging_up_strands_nobody
);

pub async fn await_lock(redis: &Redis, lock: &str) {
    eventually("the lock is taken", async || {
        redis.run(&["EXISTS", lock]) == "1"
    })
    .await;
}

/// 500 polls of the hot cabinet. Its load is held until one instance waits for the other's lock.
pub async fn stampede(nodes: &[(Instance, Client); 2], hold: Session) -> Vec<Reply> {
    let release = async {
        let lock_waits =
            async || nodes[0].0.metric("lock_waits").await + nodes[1].0.metric("lock_waits").await;
        eventually("one instance waits for the other", async || {
            lock_waits().await > 0.0
        })
        .await;
        hold.run("UNLOCK TABLES").await;
    };
    tokio::join!(send_many(500, 500, |n| nodes[n % 2].1.poll(HOT)), release).0
}

/// With 250 connections open to each, so that a stampede arrives all at once.
pub async fn two_instances(stage: &Stage) -> [(Instance, Client); 2] {
    let nodes = [stage.start().await, stage.start().await];
    send_many(500, 500, |n| nodes[n % 2].1.get("/healthz")).await;
    nodes
}

async fn five_hundred_readers_on_two_instances_cause_one_load() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await.cold();
    let nodes = two_instances(&stage).await;
    let log = shared_mysql().await.log_loads().await;
    let replies = stampede(&nodes, stage.hold_stock_loads().await).await;
    assert_eq!((count(&replies, 200), log.misses("stock")), (500, 1));
    assert!(replies.iter().any(|reply| reply.source().1 == "redis"));
}

async fn a_holder_whose_lock_expired_leaves_its_successors_alone() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 1)
        .await
        .cold()
        .with("cache.lock_ttl_secs", 1);
    let (_instance, admin) = stage.start().await;
    let (lock, hold) = (
        stage.redis_key("stock", HOT).await + ":lock",
        stage.hold_stock_loads().await,
    );
    redis.run(&["CONFIG", "RESETSTAT"]);
    let succeed = async {
        await_lock(&redis, &lock).await;
        assert!((0..=1_000).contains(&redis.run(&["PTTL", &lock]).parse::<i64>().unwrap()));
        eventually("the lock expires", async || {
            redis.run(&["SET", &lock, "successor", "NX"]) == "OK"
        })
        .await;
        hold.run("UNLOCK TABLES").await;
    };
    tokio::join!(admin.poll(HOT), succeed);
    let scripts_run = || {
        redis
            .run(&["INFO", "commandstats"])
            .contains("cmdstat_eval:calls=2,")
    };
    eventually(
        "the holder fills the entry and tries to unlock",
        async || scripts_run(),
    )
    .await;
    assert_eq!(redis.run(&["GET", &lock]), "successor");
}

async fn a_failed_load_frees_the_lock_and_writes_no_null_marker() {
    let redis = Redis::shared_cluster().await;
    let stage = Stage::new(redis, 1).await.cold();
    let ((_instance, admin), key) = (stage.start().await, stage.redis_key("stock", HOT).await);
    stage
        .setup
        .database
        .run("RENAME TABLE stock TO elsewhere")
        .await;
    admin
        .poll(HOT)
        .await
        .expect_problem(503, "unavailable", "database");
    // One command for both keys also shows that they share a hash slot.
    assert_eq!(redis.run(&["EXISTS", &key, &format!("{key}:lock")]), "0");
    stage
        .setup
        .database
        .run("RENAME TABLE elsewhere TO stock")
        .await;
    assert_eq!(admin.poll(HOT).await.source(), (200, "sql"));
    assert_eq!(redis.run(&["EXISTS", &key, &format!("{key}:lock")]), "1");
}

async fn the_first_reader_hanging_up_strands_nobody() {
    let redis = Redis::shared_cluster().await;
    let stage = Stage::new(redis, 1).await.cold();
    let (instance, admin) = stage.start().await;
    let (lock, log) = (
        stage.redis_key("stock", HOT).await + ":lock",
        shared_mysql().await.log_loads().await,
    );
    let hold = stage.hold_stock_loads().await;

    let mut first = tokio::net::TcpStream::connect(("127.0.0.1", instance.port))
        .await
        .unwrap();
    let request = format!(
        "GET /v1/cabinets/{HOT}/stock HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\n\r\n",
        stage.admin_key
    );
    first.write_all(request.as_bytes()).await.unwrap();
    await_lock(redis, &lock).await;
    let hang_up = async {
        eventually("the others join", async || {
            instance.metric("joined_flights").await == 20.0
        })
        .await;
        // A reset, which makes the server drop the request's handler.
        first.set_zero_linger().unwrap();
        drop(first);
        instance.anonymous().get("/healthz").await.expect(200);
        hold.run("UNLOCK TABLES").await;
    };
    let (others, ()) = tokio::join!(send_many(20, 20, |_| admin.poll(HOT)), hang_up);
    assert_eq!((count(&others, 200), log.misses("stock")), (20, 1));
}
