use serde_json::{Value, json};

use crate::shop::{Shop, column, minutes_ago, movement, record_all, void};
use crate::support::{Client, Reply, Setup, count, send_many};

on_every_database!(
    each_line_takes_its_own_place_among_the_sales,
    a_visit_is_stored_once_and_whole_or_not_at_all,
    a_visit_tells_of_an_items_level_once,
    the_largest_visit_is_taken,
);

async fn visit(client: &Client, id: &str, lines: Value) -> Reply {
    client
        .post(
            "/v1/cabinets/LOBBY/visits",
            json!({ "id": id, "lines": lines }),
        )
        .await
}

async fn each_line_takes_its_own_place_among_the_sales(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let driver = shop.as_role("driver").await;
    let [cola_at, sold_at, nuts_at] = [30, 20, 10].map(minutes_ago);
    record_all(
        &shop.admin,
        "LOBBY",
        [movement("sold", "sale", &sold_at, &["COLA 2", "NUTS 1"])],
    )
    .await;
    let lines = json!([
        { "sku": "NUTS", "occurred_at": nuts_at, "found": 4, "waste": 1, "removed": 2, "added": 3 },
        { "sku": "cola", "occurred_at": cola_at, "found": 6, "waste": 0, "added": 4 },
    ]);
    let sent = json!({ "id": "van", "note": " Door sticks\r\nagain ", "lines": lines });
    let made = driver
        .post("/v1/cabinets/LOBBY/visits", sent)
        .await
        .expect(201);
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [8, 4]
    );

    let movements = made["movements"].as_array().unwrap();
    assert_eq!(
        column(movements, "kind"),
        json!(["count", "restock", "count", "waste", "remove", "restock"])
    );
    assert_eq!(
        json!([movements[0]["occurred_at"], movements[2]["occurred_at"]]),
        json!([cola_at, nuts_at])
    );
    assert_eq!(
        json!([
            movements[0]["lines"][0]["expected"],
            movements[2]["lines"][0]["expected"]
        ]),
        json!([7, 4])
    );
    let listed = shop
        .admin
        .list("/v1/cabinets/LOBBY/movements?kind=waste")
        .await;
    assert_eq!(
        json!([listed[0]["visit"], listed[0]["note"]]),
        json!(["van", "Door sticks\nagain"])
    );

    record_all(
        &shop.admin,
        "LOBBY",
        [void(movements[3]["id"].as_str().unwrap())],
    )
    .await;
    assert_eq!(shop.quantity("NUTS").await, 5);

    // Without a time, or with one that is not believed, the steps still keep their order.
    for (id, at) in [("undated", Value::Null), ("ahead", json!(minutes_ago(-2)))] {
        visit(
            &driver,
            id,
            json!([{ "sku": "COLA", "occurred_at": at, "found": 5, "waste": 2, "added": 4 }]),
        )
        .await
        .expect(201);
        assert_eq!(shop.quantity("COLA").await, 7);
    }
}

async fn a_visit_is_stored_once_and_whole_or_not_at_all(setup: Setup) {
    let (shop, _second, clients) = Shop::on_two_instances(setup).await;
    let good = json!({ "sku": "COLA", "found": 6, "added": 4 });
    let refusals = [
        (
            json!({ "sku": "TEA", "found": 1 }),
            "unknown_sku",
            "lines[1].sku",
        ),
        (json!({ "sku": "TEA" }), "unknown_sku", "lines[1].sku"),
        (
            json!({ "sku": "NUTS", "found": 2, "waste": 2, "removed": 1 }),
            "invalid",
            "lines[1].found",
        ),
        (
            json!({ "sku": "NUTS", "found": 2, "expires_on": "2026-03-04" }),
            "invalid",
            "lines[1].expires_on",
        ),
        (
            json!({ "sku": "NUTS", "added": 2, "expires_on": "26-03-04" }),
            "invalid",
            "lines[1].expires_on",
        ),
        (
            json!({ "sku": "COLA", "found": 2, "occurred_at": minutes_ago(5) }),
            "invalid",
            "another time",
        ),
        (
            json!({ "sku": "COLA", "added": 2, "occurred_at": minutes_ago(5) }),
            "invalid",
            "before it is `found`",
        ),
        (
            json!({ "sku": "COLA", "added": 1_000_000 }),
            "invalid",
            "add up",
        ),
    ];
    for (line, code, cause) in refusals {
        visit(&shop.admin, "van", json!([good, line]))
            .await
            .expect_problem(422, code, cause);
    }
    visit(&shop.admin, "van", json!([{ "sku": "COLA", "added": 0 }]))
        .await
        .expect_problem(422, "invalid", "nothing");
    assert_eq!(
        shop.admin.list("/v1/cabinets/LOBBY/movements").await.len(),
        1
    );

    let lines = json!([good, { "sku": "COLA", "found": 1 }]);
    let replies = send_many(10, 10, |n| visit(&clients[n % 2], "van", lines.clone())).await;
    assert_eq!((count(&replies, 201), count(&replies, 200)), (1, 9));
    assert!(
        replies
            .iter()
            .all(|reply| reply.json() == replies[0].json()),
        "{replies:?}"
    );
    visit(&shop.admin, "van", json!([{ "sku": "NUTS", "waste": 1 }]))
        .await
        .expect_problem(409, "id_reused", "van");
    assert_eq!(
        shop.admin.confirmed().poll("LOBBY").await.quantity("COLA"),
        11
    );
}

async fn a_visit_tells_of_an_items_level_once(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let mut cursor = admin.latest().await;
    let lines = json!([{ "sku": "COLA", "found": 0, "added": 9 }, { "sku": "NUTS", "found": 1, "waste": 1 }]);
    let made = visit(&admin, "van", lines.clone()).await.expect(201);
    visit(&admin, "van", lines).await.expect(200);
    let events = admin.events_after(&mut cursor, "").await;
    let recorded = "movement.recorded";
    assert_eq!(
        column(&events, "type"),
        json!([recorded, recorded, recorded, "stock.out"])
    );
    assert_eq!(
        Value::from_iter(
            events[..3]
                .iter()
                .map(|event| event["data"]["movement"].clone())
        ),
        made["movements"]
    );
}

async fn the_largest_visit_is_taken(setup: Setup) {
    let key = setup.seed("demo", 1, 500);
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    let line = |n: i64| {
        let sku = format!("SKU-{n:04}");
        json!({ "sku": sku, "occurred_at": minutes_ago(n + 1), "found": 3, "waste": 1, "removed": 1, "added": 1 })
    };
    let sent = json!({ "id": "v".repeat(128), "note": "茶".repeat(1_000), "lines": Vec::from_iter((0..500).map(line)) });
    for status in [201, 200] {
        let made = admin
            .post("/v1/cabinets/CAB-0000/visits", sent.clone())
            .await
            .expect(status);
        assert_eq!(made["movements"].as_array().unwrap().len(), 2_000);
    }
}
