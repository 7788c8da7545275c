//! Avalanches that our own writes and commands would cause.

use serde_json::json;

use crate::cases::avalanches::{self, Fleet};
use crate::stage::{SKU, Stage, cabinet, shared_mysql};
use crate::support::{Redis, eventually};

const CABINETS: usize = 2_000;
/// With one query a key, this would take 40 s over the fleet.
const BUDGET: usize = 50;

drills!(
    a_price_edit_reaches_every_long_poll_in_a_few_queries,
    a_long_feed_is_not_replayed
);
patient_drills!(
    a_long_poll_that_starts_stale_tries_again,
    a_restart_or_a_flush_under_polls_refuses_none,
    a_token_of_our_own_making_causes_no_miss
);

fn fleet(stage: &Stage, cabinets: usize) -> Fleet<'_> {
    Fleet {
        setup: &stage.setup,
        admin_key: &stage.admin_key,
        cabinets,
    }
}

async fn a_price_edit_reaches_every_long_poll_in_a_few_queries() {
    let stage = Stage::new(Redis::shared_cluster().await, CABINETS).await;
    let log = shared_mysql().await.log_loads().await;
    let edit = avalanches::price_edit(fleet(&stage, CABINETS)).await;
    let queries = log.count("miss ") + log.count("after-write");
    assert!(
        edit.behind.is_empty(),
        "{} are behind, such as {}",
        edit.behind.len(),
        edit.behind[0]
    );
    assert!(queries < 200, "{queries} queries");
}

async fn a_long_poll_that_starts_stale_tries_again() {
    let stage = Stage::new(Redis::shared_cluster().await, 1)
        .await
        .with("redis.url", "")
        .unaudited();
    let ((_first, here), (second, there)) = (stage.start().await, stage.start().await);
    let waiting = there.having_seen(&there.poll(&cabinet(0)).await);
    here.patch(&format!("/v1/products/{SKU}"), json!({ "price": 777 }))
        .await
        .expect(200);
    there.confirmed().get("/v1/me").await.expect(200);

    let hold = stage.hold_stock_loads().await;
    let release = async {
        eventually("the load is tried again", async || {
            second.metric("sql_loads_total").await >= 2.0
        })
        .await;
        hold.run("UNLOCK TABLES").await;
    };
    let (reply, ()) = tokio::join!(waiting.get("/v1/cabinets/CAB-0000/stock?wait=60"), release);
    assert!(reply.item(SKU)["price"] == 777, "{reply:?}");
    assert!(reply.source().1 != "stale", "{reply:?}");
}

async fn a_restart_or_a_flush_under_polls_refuses_none() {
    let stage = Stage::new(Redis::shared_cluster().await, CABINETS)
        .await
        .with("limits.fallback_per_sec", BUDGET);
    let restart =
        avalanches::restart(fleet(&stage.clone().with("redis.url", ""), CABINETS), 400).await;
    let flush = avalanches::flush(fleet(&stage, CABINETS), 400).await;
    for cold in [restart, flush] {
        assert!(
            cold.answered > BUDGET,
            "{} answered, {} refused",
            cold.answered,
            cold.refused
        );
        assert!(
            cold.refused == 0,
            "{} answered, {} refused",
            cold.answered,
            cold.refused
        );
    }
}

async fn a_long_feed_is_not_replayed() {
    let stage = Stage::new(Redis::shared_cluster().await, 500).await;
    avalanches::lengthen_feed(&stage.setup.database, 100_000).await;
    let sql = stage.setup.database.session().await;
    let before = sql.rows_read().await;
    avalanches::first_answers(fleet(&stage, 500)).await;
    let read = sql.rows_read().await - before;
    assert!(read < 30_000, "a start and a flush read {read} rows");
}

async fn a_token_of_our_own_making_causes_no_miss() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let (first, second) = (stage.start().await, stage.start().await);
    let log = shared_mysql().await.log_loads().await;
    for visit in 0..20 {
        let door = format!("door-{visit}");
        let opening = first
            .1
            .post("/v1/cabinets/CAB-0000/openings", json!({ "id": door }))
            .await
            .expect(201);
        let phones =
            [&first.1, &second.1].map(|client| client.with_key(opening["token"].as_str().unwrap()));
        for phone in &phones {
            phone.poll(&cabinet(0)).await.expect(200);
        }
        second
            .1
            .record(
                &cabinet(0),
                json!({ "id": door, "kind": "sale", "opening": door }),
            )
            .await
            .expect(201);
        for phone in &phones {
            phone.confirmed().poll(&cabinet(0)).await.expect(401);
        }
    }
    assert_eq!(log.misses("key"), 0);
}
