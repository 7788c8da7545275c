use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::shop::{Shop, as_answered, column, minutes_ago};
use crate::support::Setup;

const LEDGER: &str = "/v1/cabinets/LOBBY/movements";

on_every_database!(
    a_movement_says_who_when_and_at_what_price,
    a_replay_changes_nothing_and_a_reused_id_is_refused,
    a_late_sale_does_not_undo_a_count,
    a_wrong_clock_is_flagged_and_not_believed,
    goods_that_left_are_a_fact_unless_stock_is_required,
    what_odd_firmware_sends_is_still_recorded,
    a_void_cancels_once,
    a_batch_gives_each_movement_its_own_result,
    a_bad_movement_names_its_field,
    the_ledger_is_filtered_and_paged,
    concurrent_sales_are_neither_lost_nor_doubled,
);

fn cola(id: &str, kind: &str, quantity: i64) -> Value {
    json!({ "id": id, "kind": kind, "lines": [{ "sku": "COLA", "quantity": quantity }] })
}

fn with(mut movement: Value, field: &str, value: impl Into<Value>) -> Value {
    movement[field] = value.into();
    movement
}

async fn a_movement_says_who_when_and_at_what_price(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (key_id, key) = shop
        .admin
        .new_key(json!({ "role": "staff", "name": "Van 2" }))
        .await;
    let lines = json!([{ "sku": "cola", "quantity": 1 }, { "sku": "NUTS", "quantity": 1, "price": 150 }, { "sku": "COLA", "quantity": 2 }]);
    let sale =
        json!({ "id": "txn-1", "kind": "sale", "occurred_at": minutes_ago(5), "lines": lines });
    let recorded = shop
        .instance
        .client(&key)
        .record("LOBBY", sale.clone())
        .await
        .expect(201);

    let expected_lines = json!([
        { "sku": "COLA", "quantity": 3, "price": 350, "balance": 4, "applied": true },
        { "sku": "NUTS", "quantity": 1, "price": 150, "balance": 4, "applied": true },
    ]);
    assert_eq!(recorded["lines"], expected_lines);
    assert_eq!(
        recorded["recorded_by"],
        json!({ "id": key_id, "role": "staff", "name": "Van 2" })
    );
    assert!(recorded["occurred_at"] == sale["occurred_at"]);
    assert!(recorded["received_at"].as_str() > sale["occurred_at"].as_str());
    assert_eq!(
        recorded["version"],
        shop.admin.poll("LOBBY").await.json()["version"]
    );
    assert_eq!(as_answered(&shop.admin.list(LEDGER).await[0]), recorded);

    for (kind, left) in [("waste", 3), ("remove", 2), ("restock", 3), ("count", 1)] {
        shop.admin
            .record_one("LOBBY", kind, "COLA", 1)
            .await
            .expect(201);
        assert_eq!(shop.quantity("COLA").await, left, "after a {kind}");
    }
}

async fn a_replay_changes_nothing_and_a_reused_id_is_refused(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let sale = with(cola("a", "sale", 7), "require_stock", true);
    let first = shop.admin.record("LOBBY", sale.clone()).await.expect(201);
    // Neither the new price nor the empty shelf may change the answer.
    shop.admin
        .patch("/v1/products/COLA", json!({ "price": 1 }))
        .await
        .expect(200);
    let before = shop.admin.poll("LOBBY").await;
    assert_eq!(shop.admin.record("LOBBY", sale).await.expect(200), first);
    shop.admin
        .record("LOBBY", cola("a", "sale", 1))
        .await
        .expect_problem(409, "id_reused", "a");
    shop.admin
        .having_seen(&before)
        .poll("LOBBY")
        .await
        .expect(304);

    shop.admin
        .record("LOBBY", cola("A", "restock", 1))
        .await
        .expect(201);
    shop.admin
        .post("/v1/cabinets", json!({ "code": "GYM", "name": "Gym" }))
        .await
        .expect(201);
    shop.admin
        .record("GYM", cola("a", "sale", 1))
        .await
        .expect(201);
}

async fn a_late_sale_does_not_undo_a_count(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let counted_at = minutes_ago(5);
    shop.admin
        .record(
            "LOBBY",
            with(cola("count", "count", 8), "occurred_at", &*counted_at),
        )
        .await
        .expect(201);
    let late = shop
        .admin
        .record(
            "LOBBY",
            with(cola("late", "sale", 2), "occurred_at", minutes_ago(10)),
        )
        .await
        .expect(201);
    assert_eq!(
        (&late["lines"][0]["applied"], shop.quantity("COLA").await),
        (&json!(false), 8)
    );
    assert!(
        late["lines"][0]["reason"]
            .as_str()
            .unwrap()
            .contains(&counted_at)
    );
}

async fn a_wrong_clock_is_flagged_and_not_believed(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let reports = [
        (minutes_ago(-2), false),
        (minutes_ago(-600), true),
        ("1970-01-01T00:00:00Z".into(), true),
        ("0001-01-01T00:00:00Z".into(), true),
    ];
    for (reported, is_suspect) in reports {
        let sale = with(cola(&reported, "sale", 1), "occurred_at", &*reported);
        let recorded = device.record("LOBBY", sale.clone()).await.expect(201);
        assert_eq!(
            (&recorded["reported_at"], &recorded["clock_suspect"]),
            (&json!(reported), &json!(is_suspect))
        );
        assert_eq!(recorded["occurred_at"], recorded["received_at"]);
        assert_eq!(device.record("LOBBY", sale).await.expect(200), recorded);
    }
    assert_eq!(shop.quantity("COLA").await, 3);
}

async fn goods_that_left_are_a_fact_unless_stock_is_required(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let lines = json!([{ "sku": "NUTS", "quantity": 1 }, { "sku": "COLA", "quantity": 4, "price": 1 }, { "sku": "COLA", "quantity": 4 }]);
    let sale = json!({ "id": "big", "kind": "sale", "lines": lines });
    admin
        .record("LOBBY", with(sale.clone(), "require_stock", true))
        .await
        .expect_problem(409, "insufficient_stock", "COLA: 8 wanted, 7");
    assert_eq!(
        (shop.quantity("NUTS").await, shop.quantity("COLA").await),
        (5, 7)
    );

    assert_eq!(
        admin.record("LOBBY", sale).await.expect(201)["lines"][2]["balance"],
        -1
    );
    assert_eq!(shop.quantity("COLA").await, 0);
    admin
        .record_one("LOBBY", "restock", "COLA", 3)
        .await
        .expect(201);
    assert_eq!(shop.quantity("COLA").await, 2);

    admin
        .post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 90 }),
        )
        .await
        .expect(201);
    admin
        .record_one("LOBBY", "sale", "TEA", 1)
        .await
        .expect(201);
    admin.delete("/v1/products/TEA").await.expect(204);
    let line = admin
        .record_one("LOBBY", "sale", "TEA", 1)
        .await
        .expect(201)["lines"][0]
        .clone();
    assert_eq!((&line["price"], &line["balance"]), (&json!(90), &json!(-2)));
    assert!(admin.poll("LOBBY").await.item("TEA").is_null());
}

async fn a_void_cancels_once(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let void = async |id: &str, voids: &str| {
        shop.admin
            .record("LOBBY", json!({ "id": id, "kind": "void", "voids": voids }))
            .await
    };
    for movement in [
        cola("sale", "sale", 2),
        cola("typo", "count", 99),
        cola("after", "sale", 1),
    ] {
        shop.admin.record("LOBBY", movement).await.expect(201);
    }
    assert_eq!(
        void("v1", "typo").await.expect(201)["lines"][0]["balance"],
        4
    );
    void("v2", "sale").await.expect(201);
    void("v2", "sale").await.expect(200);
    void("v3", "sale")
        .await
        .expect_problem(409, "already_voided", "v2");
    void("v3", "v2")
        .await
        .expect_problem(422, "invalid", "voids");
    void("v3", "never")
        .await
        .expect_problem(422, "unknown_movement", "never");
    assert_eq!(shop.quantity("COLA").await, 6);
    assert_eq!(
        column(
            &shop.admin.list(&format!("{LEDGER}?kind=sale")).await,
            "voided_by"
        ),
        json!([null, "v2"])
    );
}

async fn a_batch_gives_each_movement_its_own_result(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let send = async |movements: Value| {
        device
            .post(
                &format!("{LEDGER}/batch"),
                json!({ "movements": movements }),
            )
            .await
    };
    let queue = json!([
        cola("1", "sale", 1),
        { "id": "2", "kind": "sale", "lines": [{ "sku": "COLA", "quantity": 1 }, { "sku": "GHOST", "quantity": 1 }] },
        cola("3", "theft", 1),
        "nonsense",
        cola("1", "sale", 1),
        cola("1", "sale", 2),
        { "id": "4", "kind": "void", "voids": "opening-stock" },
        cola("5", "sale", 2),
    ]);
    let results = send(queue).await.expect(200)["results"]
        .as_array()
        .unwrap()
        .clone();
    assert_eq!(
        column(&results, "id"),
        json!(["1", "2", "3", null, "1", "1", "4", "5"])
    );
    assert_eq!(
        column(&results, "status"),
        json!([201, 422, 422, 422, 200, 409, 403, 201])
    );
    assert_eq!(
        (&results[1]["code"], shop.quantity("COLA").await),
        (&json!("unknown_sku"), 4)
    );

    let day_offline: Vec<_> = (0..501)
        .map(|n| cola(&format!("r{n}"), "restock", 1))
        .collect();
    send(json!(day_offline))
        .await
        .expect_problem(422, "invalid", "the limit is 500");
    send(json!(day_offline[..500])).await.expect(200);
    assert_eq!(shop.quantity("COLA").await, 504);
}

async fn a_bad_movement_names_its_field(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let line = |quantity| json!({ "sku": "COLA", "quantity": quantity });
    let refusals = [
        (cola("a ", "sale", 1), "id:"),
        (cola("a", "sale", 0), "lines[0].quantity"),
        (cola("a", "sale", 1_000_001), "1000000"),
        (
            with(
                cola("a", "sale", 1),
                "lines",
                json!([line(1_000_000), line(1)]),
            ),
            "1000000",
        ),
        (
            with(cola("a", "sale", 1), "lines", json!(vec![line(1); 501])),
            "the limit is 500",
        ),
        (with(cola("a", "sale", 1), "lines", json!([])), "lines"),
        (
            with(cola("a", "sale", 1), "occurred_at", "2026-03-01T12:04:05"),
            "occurred_at",
        ),
        (with(cola("a", "sale", 1), "voids", "b"), "voids"),
        (
            with(cola("a", "count", 1), "require_stock", true),
            "require_stock",
        ),
        (with(cola("a", "waste", 1), "opening", "b"), "opening"),
        (
            with(
                cola("a", "waste", 1),
                "lines",
                json!([{ "sku": "COLA", "quantity": 1, "price": 1 }]),
            ),
            "lines[0].price",
        ),
    ];
    for (movement, cause) in refusals {
        shop.admin
            .record("LOBBY", movement)
            .await
            .expect_problem(422, "invalid", cause);
    }
    assert_eq!(shop.admin.list(LEDGER).await.len(), 1);
}

async fn the_ledger_is_filtered_and_paged(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (early, middle, late) = (minutes_ago(30), minutes_ago(20), minutes_ago(10));
    for (id, kind, at) in [
        ("d", "sale", &late),
        ("a", "sale", &early),
        ("b", "waste", &middle),
        ("c", "sale", &middle),
    ] {
        shop.admin
            .record("LOBBY", with(cola(id, kind, 1), "occurred_at", &**at))
            .await
            .expect(201);
    }
    let ids =
        async |query: &str| column(&shop.admin.list(&format!("{LEDGER}?{query}")).await, "id");
    assert_eq!(
        ids("limit=2").await,
        json!(["d", "c", "b", "a", "opening-stock"])
    );
    assert_eq!(
        ids(&format!("from={middle}&to={late}")).await,
        json!(["c", "b"])
    );
    assert_eq!(
        ids("kind=sale&sku=cola&limit=1").await,
        json!(["d", "c", "a"])
    );
    assert_eq!(
        (ids("sku=NUTS").await, ids("sku=GHOST").await),
        (json!(["opening-stock"]), json!([]))
    );
}

async fn concurrent_sales_are_neither_lost_nor_doubled(setup: Setup) {
    let (shop, _second, clients) = Shop::on_two_instances(setup).await;
    shop.admin
        .record("LOBBY", cola("fill", "count", 50))
        .await
        .expect(201);
    let statuses = async |movements: Vec<Value>| {
        let replies = join_all(
            movements
                .into_iter()
                .enumerate()
                .map(|(n, sale)| clients[n % 2].record("LOBBY", sale)),
        )
        .await;
        [201, 200, 409].map(|status| {
            replies
                .iter()
                .filter(|reply| reply.status == status)
                .count()
        })
    };
    let rush = (0..200).map(|n| with(cola(&n.to_string(), "sale", 1), "require_stock", true));
    assert_eq!(statuses(rush.collect()).await, [50, 0, 150]);
    let one_sale =
        json!({ "id": "once", "kind": "sale", "lines": [{ "sku": "NUTS", "quantity": 1 }] });
    assert_eq!(statuses(vec![one_sale; 50]).await, [1, 49, 0]);

    for client in &clients {
        let stock = client.confirmed().poll("LOBBY").await;
        assert_eq!((stock.quantity("COLA"), stock.quantity("NUTS")), (0, 4));
    }
    assert_eq!(
        shop.admin.list(&format!("{LEDGER}?kind=sale")).await.len(),
        51
    );
}

async fn what_odd_firmware_sends_is_still_recorded(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let nulls = json!({ "id": "a", "kind": "sale", "opening": "door", "lines": null, "require_stock": null });
    assert_eq!(
        shop.admin.record("LOBBY", nulls).await.expect(201)["lines"],
        json!([])
    );
    let mut sale = cola("b", "sale", 1);
    sale["occurred_at"] = json!("9999-12-31T23:59:59Z");
    assert_eq!(
        shop.admin.record("LOBBY", sale).await.expect(201)["clock_suspect"],
        true
    );
    assert_eq!(shop.quantity("COLA").await, 6);
}
