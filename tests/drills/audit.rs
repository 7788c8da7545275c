//! The caches are compared with the database, and put right.

use std::time::Instant;

use serde_json::json;

use crate::stage::{SKU, Stage, cabinet, shared_mysql};
use crate::support::{Redis, eventually};
use crate::traffic::Traffic;

drills!(
    a_write_that_races_the_audit_is_never_counted_as_wrong,
    the_command_checks_all_of_redis_and_puts_it_right
);
patient_drills!(
    hand_made_sql_heals_on_every_instance,
    hand_made_sql_that_a_renewal_brings_in_gets_a_new_etag,
    the_audit_stays_within_the_budget
);

async fn hand_made_sql_heals_on_every_instance() {
    let stage = Stage::new(Redis::shared_cluster().await, 30)
        .await
        .going_back();
    let ((auditor, here), (_unaudited, there)) =
        (stage.start().await, stage.clone().unaudited().start().await);
    let (key_id, key) = here.new_key(json!({ "role": "viewer" })).await;
    let old = there.with_key(&key).poll(&cabinet(7)).await;
    let database = &stage.setup.database;
    database.run("UPDATE stock SET balance = 77").await;
    database
        .run(&format!(
            "UPDATE products SET name = 'By hand' WHERE sku = '{SKU}'"
        ))
        .await;
    database
        .run(&format!(
            "UPDATE api_keys SET deleted = TRUE WHERE id = {key_id}"
        ))
        .await;

    for client in [&here, &there] {
        let is_right = async |code: &str| {
            let stock = client.having_seen(&old).poll(code).await;
            stock.status == 200 && stock.quantity(SKU) == 77 && stock.item(SKU)["name"] == "By hand"
        };
        for code in (0..30).map(cabinet) {
            eventually("a cabinet heals", async || is_right(&code).await).await;
        }
        eventually("the key is refused", async || {
            client.with_key(&key).get("/v1/me").await.status == 401
        })
        .await;
        let product = async || {
            client.get(&format!("/v1/products/{SKU}")).await.expect(200)["name"] == "By hand"
        };
        eventually("the product heals", product).await;
    }
    assert!(
        auditor
            .metric("audited_keys_total{outcome=\"wrong\"}")
            .await
            >= 3.0
    );
    let log = auditor.process.log();
    assert!(
        log.contains("the cache disagrees with the database"),
        "{log}"
    );
    assert!(!log.contains("new epoch"), "{log}");

    // A row that is gone has no version to raise, so this takes a new epoch.
    database
        .run("UPDATE cabinets SET code = 'RENAMED' WHERE code = 'CAB-0029'")
        .await;
    for client in [&here, &there] {
        eventually("the new code is known", async || {
            client.poll("RENAMED").await.status == 200
        })
        .await;
        eventually("the old code is gone", async || {
            client.poll(&cabinet(29)).await.status == 404
        })
        .await;
    }
}

async fn hand_made_sql_that_a_renewal_brings_in_gets_a_new_etag() {
    // At one key a second, the samples would need minutes to come upon it.
    let stage = Stage::new(Redis::shared_cluster().await, 1_000)
        .await
        .with("cache.audit_keys_per_sec", 1);
    let (instance, admin) = stage
        .with("redis.url", "")
        .with("cache.l1_ttl_secs", 1)
        .start()
        .await;
    let device = admin.having_seen(&admin.poll(&cabinet(500)).await);
    instance
        .setup
        .database
        .run("UPDATE stock SET balance = 77 WHERE cabinet_id = 501")
        .await;
    eventually("the ETag changes", async || {
        device.poll(&cabinet(500)).await.status == 200
    })
    .await;
    assert_eq!(device.poll(&cabinet(500)).await.quantity(SKU), 77);
}

async fn a_write_that_races_the_audit_is_never_counted_as_wrong() {
    let stage = Stage::new(Redis::shared_cluster().await, 3)
        .await
        .with("cache.audit_keys_per_sec", 1_000);
    let nodes = [stage.start().await, stage.start().await];
    let traffic = Traffic::with_sellers(&[&nodes[0].1, &nodes[1].1], 3, 12).await;
    let audited = async |outcome: &str| {
        let name = format!("audited_keys_total{{outcome=\"{outcome}\"}}");
        nodes[0].0.metric(&name).await + nodes[1].0.metric(&name).await
    };
    let mut price = 0;
    eventually("many keys have been checked", async || {
        price += 1;
        nodes[0]
            .1
            .patch("/v1/products/SKU-0001", json!({ "price": price }))
            .await
            .expect(200);
        audited("right").await + audited("wrong").await > 100.0
    })
    .await;
    assert_eq!(stage.setup.run_aside("cache audit").await["wrong"], 0);
    traffic.finish(&stage).await.assert_nothing_failed();
    assert_eq!(audited("wrong").await, 0.0);
}

async fn the_audit_stays_within_the_budget() {
    let stage = Stage::new(Redis::shared_cluster().await, 1_000)
        .await
        .with("cache.audit_keys_per_sec", 100_000);
    stage.setup.run("cache warm");
    let (log, began) = (shared_mysql().await.log_loads().await, Instant::now());
    let _running = stage.with("limits.fallback_per_sec", 2).start().await;
    eventually("the audit is under way", async || log.count("audit ") >= 10).await;
    assert!(log.budgeted() as f64 <= 2.0 * (began.elapsed().as_secs_f64() + 1.0));
}

async fn the_command_checks_all_of_redis_and_puts_it_right() {
    let redis = Redis::shared_cluster().await;
    let stage = Stage::new(redis, 250).await.unaudited();
    let (instance, admin) = stage.start().await;
    let everything = 250 + 2 + 2;
    assert_eq!(
        stage.setup.run("cache audit"),
        json!({ "checked": everything, "wrong": 0 })
    );

    let forged = stage.redis_key("stock", &cabinet(9)).await;
    redis.run(&[
        "SET",
        &forged,
        &redis.run(&["GET", &forged]).replace("USD", "EUR"),
    ]);
    stage
        .setup
        .database
        .run("UPDATE stock SET balance = 77 WHERE cabinet_id <= 2")
        .await;
    assert_eq!(
        stage.setup.run("cache audit"),
        json!({ "checked": everything, "wrong": 3 })
    );
    assert_eq!(admin.confirmed().poll(&cabinet(1)).await.quantity(SKU), 77);
    assert_eq!(stage.setup.run("cache audit")["wrong"], 0);
    assert_eq!(instance.metric("audited_keys").await, 0.0);
}
