//! Reaching Redis, and filling it from the command line.

use std::time::Instant;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::stage::{Stage, cabinet, shared_mysql};
use crate::support::{Redis, RedisNode, eventually, free_port, make_certificate};
use crate::traffic::Traffic;

drills!(
    an_instance_starts_while_redis_is_down,
    tls_is_used_and_its_certificate_is_checked,
    a_user_who_may_not_run_scripts_is_found_out,
    a_keys_rights_cannot_be_forged_in_redis,
    a_reshard_leaves_the_breaker_closed,
    an_entry_that_cannot_be_read_is_a_miss
);
patient_drills!(
    a_clusters_certificates_may_be_for_its_name,
    the_manuals_user_works_with_sentinel,
    the_warm_command_fills_redis_within_the_budget
);

async fn an_instance_starts_while_redis_is_down() {
    let mut redis = Redis::single().await;
    redis.nodes[0].process.kill();
    let stage = Stage::new(&redis, 1).await.cold();
    let (instance, admin) = stage.start().await;
    let readiness = admin.get("/readyz").await.expect(200);
    assert_eq!(
        [
            &readiness["status"],
            &readiness["redis"],
            &readiness["database"]
        ],
        ["degraded", "down", "up"]
    );
    admin.get("/v1/products/SKU-0000").await.expect(200);
    assert!(
        stage
            .setup
            .refusal("cache warm")
            .contains("cannot reach redis://:***@")
    );

    redis.nodes[0].restart().await;
    eventually("Redis is in use", async || {
        instance.metric("redis_up").await == 1.0
    })
    .await;
    admin.poll("CAB-0000").await.expect(200);
    assert_eq!(
        redis.run(&["EXISTS", &stage.redis_key("stock", "CAB-0000").await]),
        "1"
    );
}

async fn tls_is_used_and_its_certificate_is_checked() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    make_certificate(folder.path(), "IP:127.0.0.1");
    let path = folder.path().display();
    let tls = format!(
        "tls-port {port}\ntls-cert-file {path}/cert.pem\ntls-key-file {path}/key.pem\ntls-auth-clients no"
    );
    let redis = Redis {
        url: Redis::url_of("rediss", port),
        nodes: vec![RedisNode::start(&tls).await],
        sentinels: Vec::new(),
    };
    let mut stage = Stage::new(&redis, 1).await;
    let key = stage.redis_key("stock", "CAB-0000").await;

    let (distrustful, _) = stage.start().await;
    assert_eq!(
        (
            distrustful.metric("redis_up").await,
            redis.run(&["EXISTS", &key])
        ),
        (0.0, "0".into())
    );
    stage.setup = stage
        .setup
        .with_variable("SSL_CERT_FILE", format!("{path}/cert.pem"));
    let (trusting, _) = stage.start().await;
    assert_eq!(
        (
            trusting.metric("redis_up").await,
            redis.run(&["EXISTS", &key])
        ),
        (1.0, "1".into())
    );
}

async fn a_clusters_certificates_may_be_for_its_name() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    make_certificate(folder.path(), "DNS:localhost");
    let path = folder.path().display();
    let settings = format!(
        "tls-port {port}\ntls-cert-file {path}/cert.pem\ntls-key-file {path}/key.pem\ntls-ca-cert-file {path}/cert.pem\n\
         tls-auth-clients no\ntls-cluster yes\ncluster-enabled yes\ncluster-port {}\ncluster-announce-ip 127.0.0.1",
        free_port()
    );
    let node = RedisNode::start(&settings).await;
    node.run(&["CLUSTER", "ADDSLOTSRANGE", "0", "16383"]);
    eventually("the cluster is up", async || node.sees_cluster_up()).await;
    let url = Redis::url_of("rediss-cluster", port);
    let redis = Redis {
        url: url.replace("127.0.0.1", "localhost"),
        nodes: vec![node],
        sentinels: Vec::new(),
    };
    let mut stage = Stage::new(&redis, 1).await;
    stage.setup = stage
        .setup
        .with_variable("SSL_CERT_FILE", format!("{path}/cert.pem"));

    let (by_address, _) = stage.clone().with("redis.url", url).start().await;
    assert_eq!(by_address.metric("redis_up").await, 0.0);
    let (by_name, _) = stage.start().await;
    assert_eq!(by_name.metric("redis_up").await, 1.0);
    assert_eq!(
        redis.run(&["EXISTS", &stage.redis_key("stock", "CAB-0000").await]),
        "1"
    );
}

async fn a_user_who_may_not_run_scripts_is_found_out() {
    let redis = Redis::single().await;
    let manual = include_str!("../../docs/settings.md");
    let rights = manual
        .split('`')
        .find(|code| code.starts_with("~stockade:*"))
        .unwrap();
    let set_rights = |rights: &str| {
        let command = format!("ACL SETUSER limited reset on >secret {rights}");
        assert_eq!(redis.run(&Vec::from_iter(command.split(' '))), "OK");
    };
    set_rights(&rights.replace(" +eval", ""));
    let url = format!("redis://limited:secret@127.0.0.1:{}", redis.nodes[0].port);
    let stage = Stage::new(&redis, 2).await.cold().with("redis.url", url);
    let (instance, admin) = stage.start().await;
    let log = instance.process.log();
    assert!(log.contains("NOPERM"), "{log}");
    assert!(!log.contains("Redis is in use"), "{log}");

    set_rights(rights);
    eventually("Redis is in use", async || {
        instance.metric("redis_up").await == 1.0
    })
    .await;
    admin.poll(&cabinet(1)).await.expect(200);
    assert_eq!(stage.setup.run("cache audit")["wrong"], 0);
    assert_eq!(
        redis.run(&["EXISTS", &stage.redis_key("stock", &cabinet(1)).await]),
        "1"
    );
    assert_eq!(instance.metric("redis_errors").await, 0.0);
}

async fn the_manuals_user_works_with_sentinel() {
    let redis = Redis::sentinel().await;
    let rights = include_str!("../../docs/settings.md")
        .split('`')
        .find(|code| code.starts_with("~stockade:*"));
    let command = format!("ACL SETUSER limited on >secret {}", rights.unwrap());
    assert_eq!(redis.run(&Vec::from_iter(command.split(' '))), "OK");
    let url = format!(
        "redis-sentinel://limited:secret@{}",
        redis.url.split_once('@').unwrap().1
    );
    let stage = Stage::new(&redis, 1).await.with("redis.url", url);
    let (instance, _) = stage.start().await;
    assert_eq!(instance.metric("redis_up").await, 1.0);
    assert_eq!(
        redis.run(&["EXISTS", &stage.redis_key("stock", &cabinet(0)).await]),
        "1"
    );
    assert_eq!(
        redis.run(&["ACL", "LOG"]),
        "",
        "the manual's rights fall short"
    );
}

async fn a_keys_rights_cannot_be_forged_in_redis() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 1).await.cold().unaudited();
    let (_first, admin) = stage.start().await;
    let prefix = stage.redis_key("key", "").await.replace("{1:}", "");
    let name_of = |key: &str| format!("{prefix}{{0:{}}}", hex::encode(Sha256::digest(key)));
    let mut viewers = Vec::new();
    for _ in 0..4 {
        viewers.push(admin.new_key(json!({ "role": "viewer" })).await.1);
    }
    let [edited, unsigned, replaced, untouched] = &viewers[..] else {
        unreachable!()
    };
    let promoted = |key: &str| {
        redis
            .run(&["GET", &name_of(key)])
            .replace("viewer", "admin")
    };
    let forgeries = [
        (edited, promoted(edited)),
        (
            unsigned,
            format!("{}}}", promoted(unsigned).split(",\"mac\"").next().unwrap()),
        ),
        (replaced, redis.run(&["GET", &name_of(&stage.admin_key)])),
    ];
    for (key, forgery) in &forgeries {
        assert!(forgery.contains(r#""role":"admin""#), "{forgery}");
        assert_eq!(redis.run(&["SET", &name_of(key), forgery]), "OK");
    }

    let (second, _) = stage.start().await;
    let loads = async || second.metric("sql_loads_total{kind=\"key\"}").await;
    assert_eq!(
        second.client(untouched).get("/v1/me").await.expect(200)["role"],
        "viewer"
    );
    assert_eq!(
        loads().await,
        0.0,
        "a signed entry is used by every instance"
    );
    for (key, _) in forgeries {
        assert_eq!(
            second.client(key).get("/v1/me").await.expect(200)["role"],
            "viewer"
        );
    }
    assert_eq!(loads().await, 3.0);
}

async fn a_reshard_leaves_the_breaker_closed() {
    let redis = std::sync::Arc::new(Redis::cluster().await);
    let rights = include_str!("../../docs/settings.md")
        .split('`')
        .filter(|code| code.contains('+'));
    let command = format!(
        "ACL SETUSER limited on >secret {}",
        Vec::from_iter(rights).join(" ")
    );
    redis
        .nodes
        .iter()
        .for_each(|node| assert_eq!(node.run(&Vec::from_iter(command.split(' '))), "OK"));
    let url = format!(
        "redis-cluster://limited:secret@127.0.0.1:{}",
        redis.nodes[0].port
    );
    let stage = Stage::new(&redis, 100)
        .await
        .with("cache.l1_ttl_secs", 1)
        .with("redis.url", url);
    let (instance, admin) = stage.start().await;
    let traffic = Traffic::start(&[&admin], 100).await;
    let moving = redis.clone();
    tokio::task::spawn_blocking(move || moving.move_slots(2_000))
        .await
        .unwrap();
    traffic.await_sales(20).await;
    traffic.finish(&stage).await.assert_nothing_failed();
    assert!(
        redis.nodes[0]
            .run(&["INFO", "errorstats"])
            .contains("errorstat_MOVED"),
        "no command was redirected"
    );
    redis.nodes.iter().for_each(|node| {
        assert_eq!(
            node.run(&["ACL", "LOG"]),
            "",
            "the manual's rights fall short"
        )
    });
    assert!(
        !instance.process.log().contains("Redis is not usable"),
        "{}",
        instance.process.log()
    );
}

async fn the_warm_command_fills_redis_within_the_budget() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 800)
        .await
        .cold()
        .with("limits.fallback_per_sec", 3);
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    stage.setup.run("cache warm");
    assert_eq!(
        log.budgeted(),
        8 + 2,
        "eight batches of cabinets, one of products and one of keys"
    );
    assert!(10.0 <= 3.0 * (began.elapsed().as_secs_f64() + 1.0));
    assert_eq!(
        redis.nodes[0]
            .keys(&stage.redis_key("stock", "*").await)
            .len(),
        800
    );

    stage.setup.run("cache warm");
    let (_instance, admin) = stage.start().await;
    assert_eq!(
        (admin.poll("CAB-0799").await.source(), log.budgeted()),
        ((200, "redis"), 10)
    );
}

async fn an_entry_that_cannot_be_read_is_a_miss() {
    let redis = Redis::single().await;
    let stage = Stage::new(&redis, 4).await.cold();
    let (_instance, admin) = stage.start().await;
    let of_the_first_release =
        r#"{"version":1,"stamp":999,"expires_at":"2100-01-01T00:00:00Z","value":{"items":[]}}"#;
    let damage = [
        ("SET", "not JSON"),
        ("SET", of_the_first_release),
        ("SET", r#"{"from":"another release"}"#),
        ("LPUSH", "another type"),
    ];
    for (number, (command, value)) in damage.into_iter().enumerate() {
        let code = format!("CAB-000{number}");
        redis.run(&[command, &stage.redis_key("stock", &code).await, value]);
        assert_eq!(admin.poll(&code).await.source(), (200, "sql"));
    }
    assert!(
        redis
            .run(&["GET", &stage.redis_key("stock", "CAB-0000").await])
            .starts_with(r#"{"version":1,"#)
    );

    // `value` is what any device is given.
    admin
        .patch("/v1/products/SKU-0000", json!({ "unit_cost": 7 }))
        .await
        .expect(200);
    admin.get("/v1/products/SKU-0000").await.expect(200);
    let stored: Value = redis
        .run(&["GET", &stage.redis_key("product", "SKU-0000").await])
        .parse()
        .unwrap();
    assert_eq!(
        (
            &stored["value"]["unit_cost"],
            &stored["with_cost"]["unit_cost"]
        ),
        (&Value::Null, &json!(7))
    );
}
