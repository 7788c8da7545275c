use std::io::Read;

use serde_json::json;

use crate::shop::Shop;
use crate::support::Setup;

on_every_database!(
    the_poll_has_the_documented_body_and_etag,
    every_kind_of_change_shows_at_once,
    one_item_is_cut_from_the_same_entry,
    gzip_is_sent_to_those_who_accept_it,
    a_restart_is_warm_before_it_is_ready,
);

async fn the_poll_has_the_documented_body_and_etag(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let first = device.poll("lobby").await;
    let items = json!([
        { "sku": "COLA", "name": "Cola", "price": 350, "quantity": 7, "capacity": 10, "slots": ["A1"] },
        { "sku": "NUTS", "name": "Nuts", "price": 200, "quantity": 5, "capacity": 5, "slots": [] },
    ]);
    assert_eq!(
        first.expect(200),
        json!({ "cabinet": "LOBBY", "version": 3, "currency": "USD", "items": items })
    );

    let unchanged = device.having_seen(&first).poll("LOBBY").await;
    assert_eq!(
        (
            unchanged.source(),
            unchanged.header("etag"),
            unchanged.body.len()
        ),
        ((304, "l1"), first.header("etag"), 0)
    );
    let through_a_proxy = format!("\"other\", W/{}", first.header("etag"));
    device
        .with_header("if-none-match", &through_a_proxy)
        .poll("LOBBY")
        .await
        .expect(304);
    device
        .with_header("if-none-match", "\"0-3\"")
        .poll("LOBBY")
        .await
        .expect(200);
    assert_eq!(device.confirmed().poll("LOBBY").await.source(), (200, "l1"));
    assert_eq!(
        shop.as_role("viewer").await.poll("NOWHERE").await.source(),
        (404, "bloom")
    );
}

async fn every_kind_of_change_shows_at_once(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let mut last = admin.poll("LOBBY").await;
    let movement = |id, kind, quantity| json!({ "id": id, "kind": kind, "lines": [{ "sku": "COLA", "quantity": quantity }] });
    let changes = [
        (
            "POST",
            "/v1/cabinets/LOBBY/movements",
            movement("1", "sale", 2),
            "quantity",
            json!(5),
        ),
        (
            "POST",
            "/v1/cabinets/LOBBY/movements",
            movement("2", "restock", 4),
            "quantity",
            json!(9),
        ),
        (
            "POST",
            "/v1/cabinets/LOBBY/movements",
            movement("3", "count", 0),
            "quantity",
            json!(0),
        ),
        (
            "PATCH",
            "/v1/products/COLA",
            json!({ "price": 375 }),
            "price",
            json!(375),
        ),
        (
            "PATCH",
            "/v1/products/COLA",
            json!({ "name": "Cola Zero" }),
            "name",
            json!("Cola Zero"),
        ),
        (
            "PUT",
            "/v1/cabinets/LOBBY/assortment",
            json!({ "items": [{ "sku": "COLA", "capacity": 4 }] }),
            "capacity",
            json!(4),
        ),
    ];
    for (method, path, body, field, value) in changes {
        assert!(admin.send(method, path, Some(body)).await.status < 300);
        let next = admin.having_seen(&last).poll("LOBBY").await;
        assert_eq!(next.item("COLA")[field], value);
        assert!(next.json()["version"].as_i64() > last.json()["version"].as_i64());
        last = next;
    }
}

async fn one_item_is_cut_from_the_same_entry(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    shop.admin
        .post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 1 }),
        )
        .await
        .expect(201);
    let viewer = shop.as_role("viewer").await;
    let whole = viewer.poll("LOBBY").await;

    let item = viewer.get("/v1/cabinets/LOBBY/stock/cola").await;
    assert_eq!(
        (item.source(), item.header("etag")),
        ((200, "l1"), whole.header("etag"))
    );
    assert_eq!(
        (&item.json()["sku"], &item.json()["quantity"]),
        (&json!("COLA"), &json!(7))
    );
    viewer
        .having_seen(&item)
        .get("/v1/cabinets/LOBBY/stock/COLA")
        .await
        .expect(304);
    assert_eq!(
        viewer.get("/v1/cabinets/LOBBY/stock/TEA").await.source(),
        (404, "l1")
    );
    assert_eq!(
        viewer.get("/v1/cabinets/LOBBY/stock/GHOST").await.source(),
        (404, "bloom")
    );
    assert_eq!(
        viewer.get("/v1/cabinets/NOWHERE/stock/COLA").await.source(),
        (404, "bloom")
    );
}

async fn gzip_is_sent_to_those_who_accept_it(setup: Setup) {
    let key = setup.seed("demo", 1, 50);
    let instance = setup.serve().await;
    let client = instance.client(&key);
    let plain = client.poll("CAB-0000").await;
    let packed = client
        .with_header("accept-encoding", "br, GZIP;q=0.5")
        .poll("CAB-0000")
        .await;
    assert_eq!(
        (
            plain.header("content-encoding"),
            packed.header("content-encoding")
        ),
        ("", "gzip")
    );
    assert_eq!(packed.header("vary"), "accept-encoding, authorization");
    assert!(packed.body.len() < plain.body.len() / 3);
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&packed.body[..])
        .read_to_end(&mut unpacked)
        .unwrap();
    assert_eq!(unpacked, plain.body);
    assert_eq!(
        packed.header("etag").replace(".gzip", ""),
        plain.header("etag")
    );
    assert_ne!(packed.header("etag"), plain.header("etag"));
    for held in [&plain, &packed] {
        let unchanged = client
            .having_seen(held)
            .with_header("accept-encoding", "gzip")
            .poll("CAB-0000")
            .await;
        assert_eq!(
            (unchanged.status, unchanged.header("etag")),
            (304, held.header("etag"))
        );
    }
    let (plain_tag, packed_tag) = (plain.header("etag"), packed.header("etag"));
    for (held, accepted, named) in [
        (format!("W/{packed_tag}"), "gzip", packed_tag),
        (format!("\"other\", {packed_tag}"), "identity", packed_tag),
        (format!("{plain_tag}, {packed_tag}"), "gzip", packed_tag),
        (format!("{plain_tag}, {packed_tag}"), "identity", plain_tag),
        ("*".into(), "gzip", packed_tag),
    ] {
        let client = client
            .with_header("if-none-match", &held)
            .with_header("accept-encoding", accepted);
        let unchanged = client.poll("CAB-0000").await;
        assert_eq!(
            (unchanged.status, unchanged.header("etag")),
            (304, named),
            "{held} with {accepted}"
        );
    }
    let in_two_lines = client
        .with_header("if-none-match", "\"other\"")
        .with_another_line("if-none-match", packed_tag);
    let unchanged = in_two_lines.poll("CAB-0000").await;
    assert_eq!(
        (unchanged.status, unchanged.header("etag")),
        (304, packed_tag)
    );
    assert_eq!(
        client
            .with_header("accept-encoding", "gzip;Q=0")
            .poll("CAB-0000")
            .await
            .body,
        plain.body
    );
}

async fn a_restart_is_warm_before_it_is_ready(setup: Setup) {
    let mut shop = Shop::stocked(setup).await;
    let before = shop.admin.poll("LOBBY").await;
    shop.instance.restart().await;
    let admin = shop.instance.client(&shop.admin_key);
    assert_eq!(
        admin.having_seen(&before).poll("LOBBY").await.source(),
        (304, "l1")
    );
    assert_eq!(admin.get("/v1/products/NUTS").await.source(), (200, "l1"));
    assert_eq!(shop.instance.metric("sql_loads_total").await, 0.0);
}
