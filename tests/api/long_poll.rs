use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::shop::Shop;
use crate::support::{Client, Reply, Setup, eventually};

on_sqlite_and_mysql!(
    it_is_held_until_the_version_changes_or_time_is_up,
    it_checks_its_key_again_before_it_answers,
    it_is_answered_on_shutdown,
);

/// Parks a long poll, does `then`, and returns the poll's reply.
async fn parked_during(shop: &Shop, client: &Client, then: impl Future) -> Reply {
    let waiting = client.having_seen(&client.poll("LOBBY").await);
    let then = async {
        eventually("the poll is parked", async || {
            shop.instance.metric("long_polls").await == 1.0
        })
        .await;
        then.await;
        Instant::now()
    };
    let (reply, done_at) = tokio::join!(waiting.get("/v1/cabinets/LOBBY/stock?wait=60"), then);
    assert!(
        done_at.elapsed() < Duration::from_secs(30),
        "it was not woken, but ran out"
    );
    reply
}

async fn it_is_held_until_the_version_changes_or_time_is_up(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let woken = parked_during(&shop, admin, admin.record_one("LOBBY", "sale", "COLA", 1)).await;
    assert_eq!(woken.quantity("COLA"), 6);

    let began = Instant::now();
    admin
        .having_seen(&woken)
        .get("/v1/cabinets/LOBBY/stock?wait=1")
        .await
        .expect(304);
    admin
        .get("/v1/cabinets/LOBBY/stock?wait=60")
        .await
        .expect(200);
    admin
        .with_header("if-none-match", "*")
        .get("/v1/cabinets/LOBBY/stock?wait=60")
        .await
        .expect(304);
    assert!((1..30).contains(&began.elapsed().as_secs()));
    admin
        .get("/v1/cabinets/LOBBY/stock?wait=61")
        .await
        .expect_problem(422, "invalid", "wait: must be from 0 to 60");

    parked_during(&shop, admin, admin.delete("/v1/cabinets/LOBBY"))
        .await
        .expect(404);
    assert_eq!(shop.instance.metric("long_polls").await, 0.0);
}

async fn it_checks_its_key_again_before_it_answers(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (id, key) = shop.admin.new_key(json!({ "role": "viewer" })).await;
    let revoke_then_sell = async {
        shop.admin
            .delete(&format!("/v1/keys/{id}"))
            .await
            .expect(204);
        shop.admin
            .record_one("LOBBY", "sale", "COLA", 1)
            .await
            .expect(201);
    };
    parked_during(&shop, &shop.instance.client(&key), revoke_then_sell)
        .await
        .expect(401);
}

async fn it_is_answered_on_shutdown(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    parked_during(&shop, &shop.admin, async {
        shop.instance.process.signal(Signal::SIGTERM)
    })
    .await
    .expect(304);
}
