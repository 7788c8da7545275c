//! A write on one instance, as another sees it.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::stage::{SKU, Stage};
use crate::support::{Client, Redis, Reply, eventually};

drills!(every_kind_of_write_shows_at_once_here_and_within_a_second_there);
patient_drills!(a_confirmed_read_never_lags);

async fn every_kind_of_write_shows_at_once_here_and_within_a_second_there() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let ((first, admin), (second, _)) = (stage.start().await, stage.start().await);
    // A viewer's 404s are not confirmed, so it sees exactly what the feed has delivered.
    let (key_id, key) = admin.new_key(json!({ "role": "viewer" })).await;
    let (here, there) = (first.client(&key), second.client(&key));
    let (tea, stock, own_key) = (
        "/v1/products/TEA",
        &format!("/v1/cabinets/CAB-0000/stock/{SKU}"),
        &format!("/v1/keys/{key_id}"),
    );
    let movement = |id, kind, quantity| {
        Some(json!({ "id": id, "kind": kind, "lines": [{ "sku": SKU, "quantity": quantity }] }))
    };

    type Shows = fn(&Reply) -> bool;
    let writes: [(_, &str, _, &str, Shows); 7] = [
        (
            "POST",
            "/v1/products",
            Some(json!({ "sku": "TEA", "name": "Tea", "price": 1 })),
            tea,
            |read| read.status == 200,
        ),
        ("PATCH", tea, Some(json!({ "price": 2 })), tea, |read| {
            read.json()["price"] == 2
        }),
        ("DELETE", tea, None, tea, |read| read.status == 404),
        (
            "POST",
            "/v1/cabinets/CAB-0000/movements",
            movement("1", "count", 70),
            stock,
            |read| read.json()["quantity"] == 70,
        ),
        (
            "POST",
            "/v1/cabinets/CAB-0000/movements",
            movement("2", "sale", 1),
            stock,
            |read| read.json()["quantity"] == 69,
        ),
        (
            "PATCH",
            "/v1/products/SKU-0000",
            Some(json!({ "price": 3 })),
            stock,
            |read| read.json()["price"] == 3,
        ),
        ("DELETE", own_key, None, stock, |read| read.status == 401),
    ];
    for (method, path, body, read_path, shows) in writes {
        assert!(!shows(&here.get(read_path).await));
        assert!(!shows(&there.get(read_path).await));
        assert!(admin.send(method, path, body).await.status < 300);
        let acknowledged = Instant::now();
        assert!(
            shows(&here.get(read_path).await),
            "{method} {path} does not show on its own instance"
        );
        await_showing(&there, read_path, acknowledged, shows).await;
    }
}

async fn await_showing(
    reader: &Client,
    path: &str,
    acknowledged: Instant,
    shows: fn(&Reply) -> bool,
) {
    eventually("the other instance shows the write", async || {
        let is_late = acknowledged.elapsed() > Duration::from_secs(1);
        let read = reader.get(path).await;
        assert!(
            shows(&read) || !is_late || read.source().1 == "stale",
            "{path} is behind and unmarked: {read:?}"
        );
        shows(&read)
    })
    .await;
}

async fn a_confirmed_read_never_lags() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let ((_first, here), (second, there)) = (stage.start().await, stage.start().await);
    for round in 0..10 {
        let version = here
            .record_one("CAB-0000", "sale", SKU, 1)
            .await
            .expect(201)["version"]
            .clone();
        assert_eq!(
            there.confirmed().poll("CAB-0000").await.expect(200)["version"],
            version
        );

        here.record_one("CAB-0000", "sale", SKU, 1)
            .await
            .expect(201);
        there
            .having_seen(&here.poll("CAB-0000").await)
            .poll("CAB-0000")
            .await
            .expect(304);

        let (_, key) = here.new_key(json!({ "role": "staff" })).await;
        second.client(&key).get("/v1/me").await.expect(200);

        here.post(
            "/v1/cabinets",
            json!({ "code": format!("NEW-{round}"), "name": "New" }),
        )
        .await
        .expect(201);
        there.poll(&format!("NEW-{round}")).await.expect(200);
    }
}
