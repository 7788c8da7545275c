//! Reaching Redis, and filling it from the command line.

use std::process::Command;
use std::time::Instant;

use crate::stage::{Stage, shared_mysql};
use crate::support::{Redis, RedisNode, eventually, free_port};

drills!(
    an_instance_starts_while_redis_is_down,
    tls_is_used_and_its_certificate_is_checked,
    the_warm_command_fills_redis_within_the_budget,
    an_entry_that_cannot_be_read_is_a_miss,
);

async fn an_instance_starts_while_redis_is_down() {
    let mut redis = Redis::single().await;
    redis.nodes[0].process.kill();
    let stage = Stage::new(&redis, 1).await.cold();
    let (instance, admin) = stage.start().await;
    let readiness = admin.get("/readyz").await.expect(200);
    assert_eq!([&readiness["status"], &readiness["redis"], &readiness["database"]], ["degraded", "down", "up"]);
    admin.get("/v1/products/SKU-0000").await.expect(200);
    assert!(stage.setup.refusal("cache warm").contains("cannot reach redis://:***@"));

    redis.nodes[0].restart().await;
    eventually("Redis is in use", async || instance.metric("redis_up").await == 1.0).await;
    admin.poll("CAB-0000").await.expect(200);
    assert_eq!(redis.run(&["EXISTS", &stage.redis_key("stock", "CAB-0000").await]), "1");
}

async fn tls_is_used_and_its_certificate_is_checked() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    assert!(Command::new("openssl").args(request.split(' ')).current_dir(&folder).output().unwrap().status.success());
    let path = folder.path().display();
    let tls =
        format!("tls-port {port}\ntls-cert-file {path}/cert.pem\ntls-key-file {path}/key.pem\ntls-auth-clients no");
    let redis =
        Redis { url: Redis::url_of("rediss", port), nodes: vec![RedisNode::start(&tls).await], sentinels: Vec::new() };
    let mut stage = Stage::new(&redis, 1).await;
    let key = stage.redis_key("stock", "CAB-0000").await;

    let (distrustful, _) = stage.start().await;
    assert_eq!((distrustful.metric("redis_up").await, redis.run(&["EXISTS", &key])), (0.0, "0".into()));
    stage.setup = stage.setup.with_variable("SSL_CERT_FILE", format!("{path}/cert.pem"));
    let (trusting, _) = stage.start().await;
    assert_eq!((trusting.metric("redis_up").await, redis.run(&["EXISTS", &key])), (1.0, "1".into()));
}

async fn the_warm_command_fills_redis_within_the_budget() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 800).await.cold().with("limits.fallback_per_sec", 3);
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    stage.setup.run("cache warm");
    assert_eq!(log.budgeted(), 8 + 2, "eight batches of cabinets, one of products and one of keys");
    assert!(10.0 <= 3.0 * (began.elapsed().as_secs_f64() + 1.0));
    assert_eq!(redis.nodes[0].keys(&stage.redis_key("stock", "*").await).len(), 800);

    stage.setup.run("cache warm");
    let (_instance, admin) = stage.start().await;
    assert_eq!((admin.poll("CAB-0799").await.source(), log.budgeted()), ((200, "redis"), 10));
}

async fn an_entry_that_cannot_be_read_is_a_miss() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 3).await.cold();
    let (_instance, admin) = stage.start().await;
    let damage = [("SET", "not JSON"), ("SET", r#"{"from":"another release"}"#), ("LPUSH", "another type")];
    for (number, (command, value)) in damage.into_iter().enumerate() {
        let code = format!("CAB-000{number}");
        redis.run(&[command, &stage.redis_key("stock", &code).await, value]);
        assert_eq!(admin.poll(&code).await.source(), (200, "sql"));
    }
    assert!(redis.run(&["GET", &stage.redis_key("stock", "CAB-0000").await]).starts_with(r#"{"version":1,"#));
}
