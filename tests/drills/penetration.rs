//! Requests for things that do not exist.

use std::time::Instant;

use serde_json::{Value, json};

use crate::stage::{Stage, count, send_many, shared_mysql};
use crate::support::{Redis, eventually};

drills!(unknown_identifiers_hardly_reach_sql);
patient_drills!(a_deleted_product_costs_one_load_per_null_marker);

async fn unknown_identifiers_hardly_reach_sql() {
    let (instance, admin) = Stage::new(Redis::shared_cluster().await, 1_000)
        .await
        .start()
        .await;
    let viewer = &instance.client(&admin.new_key(json!({ "role": "viewer" })).await.1);
    viewer.get("/v1/me").await.expect(200);
    let log = shared_mysql().await.log_loads().await;

    let cabinets = send_many(10_000, 200, |n| async move {
        viewer.poll(&format!("GHOST-{n}")).await
    })
    .await;
    let products = send_many(10_000, 200, |n| async move {
        viewer.get(&format!("/v1/products/GHOST-{n}")).await
    })
    .await;
    let keys = send_many(10_000, 200, |n| async move {
        viewer
            .with_key(&format!("stk_{n:040x}"))
            .poll("CAB-0000")
            .await
    })
    .await;

    assert_eq!(
        (
            count(&cabinets, 404),
            count(&products, 404),
            count(&keys, 401)
        ),
        (10_000, 10_000, 10_000)
    );
    let loads = ["stock", "product", "key"].map(|kind| log.misses(kind));
    println!("loads for 10,000 unknown cabinets, SKUs and keys: {loads:?}");
    assert!(loads.iter().all(|&loads| loads <= 30), "{loads:?}");
}

async fn a_deleted_product_costs_one_load_per_null_marker() {
    let redis = Redis::shared_cluster().await;
    let stage = Stage::new(redis, 1).await.with("cache.null_ttl_secs", 4);
    let ((_first, admin), (_second, elsewhere)) = (stage.start().await, stage.start().await);
    let tea = json!({ "sku": "TEA", "name": "Tea", "price": 200 });
    admin.post("/v1/products", tea.clone()).await.expect(201);
    admin.delete("/v1/products/TEA").await.expect(204);
    let (key, log, began) = (
        stage.redis_key("product", "TEA").await,
        shared_mysql().await.log_loads().await,
        Instant::now(),
    );

    assert_eq!(admin.get("/v1/products/TEA").await.status, 404);
    let marker: Value = serde_json::from_str(&redis.run(&["GET", &key])).unwrap();
    assert_eq!(
        (&marker["value"], &marker["version"]),
        (&Value::Null, &json!(2))
    );
    assert!((1..=4).contains(&redis.run(&["TTL", &key]).parse::<i64>().unwrap()));
    eventually("the marker expires and is loaded again", async || {
        let replies = send_many(40, 40, |n| {
            [&admin, &elsewhere][n % 2].get("/v1/products/TEA")
        })
        .await;
        assert_eq!(count(&replies, 404), 40);
        assert!(log.misses("product") as u64 <= 1 + began.elapsed().as_secs() / 4);
        log.misses("product") == 2
    })
    .await;

    admin.post("/v1/products", tea).await.expect(201);
    elsewhere.get("/v1/products/TEA").await.expect(200);
    admin.get("/v1/products/TEA").await.expect(200);
}
