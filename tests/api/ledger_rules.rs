//! Wrong clocks, repeated ids and corrections leave the stock and the books right.

use serde_json::{Value, json};

use crate::shop::{Shop, column, minutes_ago, movement, record_all, report, void};
use crate::support::{Setup, count, send_many};

on_sqlite_and_mysql!(
    require_stock_sells_the_last_unit_once_whatever_the_clock,
    a_count_from_a_wrong_clock_is_refused,
    a_device_that_was_long_offline_is_believed_back_to_its_key,
    an_opening_dates_only_its_first_sale,
    a_corrected_count_has_no_effect,
    a_count_that_only_sales_precede_is_the_opening_stock,
    waste_takes_expired_units_first,
    waste_and_removals_may_name_their_dates,
    deleting_a_cabinet_removes_its_stock,
);

const DAY: i64 = 24 * 60;

async fn require_stock_sells_the_last_unit_once_whatever_the_clock(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    device
        .post("/v1/cabinets/LOBBY/openings", json!({ "id": "door" }))
        .await
        .expect(201);
    for (round, (kind, opening)) in [("sale", None), ("sale", Some("door")), ("waste", None)]
        .into_iter()
        .enumerate()
    {
        shop.admin
            .record_one("LOBBY", "count", "COLA", 1)
            .await
            .expect(201);
        let take = |number| {
            let mut sent = movement(
                &format!("{round}-{number}"),
                kind,
                &minutes_ago(2),
                &["COLA 1"],
            );
            sent["require_stock"] = true.into();
            sent["opening"] = opening.into();
            device.record("LOBBY", sent)
        };
        let replies = send_many(6, 3, take).await;
        assert_eq!(
            [count(&replies, 201), count(&replies, 409)],
            [1, 5],
            "{kind} {opening:?}"
        );
        assert_eq!(shop.quantity("COLA").await, 0);
    }
}

async fn a_count_from_a_wrong_clock_is_refused(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let wrong = [
        (minutes_ago(365 * DAY), "before this key"),
        (minutes_ago(-60), "in the future"),
    ];
    for role in ["device", "driver"] {
        let client = shop.as_role(role).await;
        for (at, cause) in &wrong {
            client
                .record("LOBBY", movement("c", "count", at, &["COLA 1"]))
                .await
                .expect_problem(422, "invalid", cause);
            let lines = json!([{ "sku": "NUTS", "added": 1 }, { "sku": "COLA", "found": 1, "occurred_at": at }]);
            let visit = client
                .post(
                    "/v1/cabinets/LOBBY/visits",
                    json!({ "id": "v", "lines": lines }),
                )
                .await;
            visit.expect_problem(422, "invalid", "lines[1].occurred_at");
        }
        let restock = client
            .record("LOBBY", movement(role, "restock", &wrong[0].0, &["COLA 1"]))
            .await
            .expect(201);
        assert_eq!(
            (&restock["clock_suspect"], &restock["lines"][0]["applied"]),
            (&json!(true), &json!(true))
        );
    }
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [9, 5]
    );

    let staff = shop.as_role("staff").await;
    staff
        .record(
            "LOBBY",
            movement("ahead", "count", &wrong[1].0, &["COLA 1"]),
        )
        .await
        .expect(422);
    let old = staff
        .record("LOBBY", movement("old", "count", &wrong[0].0, &["COLA 1"]))
        .await
        .expect(201);
    assert_eq!(old["occurred_at"], wrong[0].0);
}

async fn a_device_that_was_long_offline_is_believed_back_to_its_key(setup: Setup) {
    let shop = Shop::stocked(setup.clone()).await;
    let device = shop.as_role("device").await.confirmed();
    let hundred_days = 100 * DAY * 60_000_000;
    setup
        .database
        .run(&format!(
            "UPDATE api_keys SET created_at = created_at - {hundred_days}"
        ))
        .await;
    setup.run("cache flush");
    let at = minutes_ago(90 * DAY);
    let sale = device
        .record("LOBBY", movement("s", "sale", &at, &["COLA 1"]))
        .await
        .expect(201);
    assert_eq!(
        (&sale["occurred_at"], &sale["clock_suspect"]),
        (&json!(at), &json!(false))
    );
    device
        .record(
            "LOBBY",
            movement("c", "count", &minutes_ago(110 * DAY), &["COLA 1"]),
        )
        .await
        .expect(422);
}

async fn an_opening_dates_only_its_first_sale(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let sale = |id, door| json!({ "id": id, "kind": "sale", "opening": door, "lines": [{ "sku": "COLA", "quantity": 1 }] });
    for door in ["one", "two"] {
        device
            .post("/v1/cabinets/LOBBY/openings", json!({ "id": door }))
            .await
            .expect(201);
    }
    shop.admin
        .record_one("LOBBY", "count", "COLA", 7)
        .await
        .expect(201);
    let first = device.record("LOBBY", sale("a", "one")).await.expect(201);
    assert_eq!(
        first["lines"][0]["applied"], false,
        "it happened before the count"
    );
    device
        .post("/v1/cabinets/LOBBY/openings", json!({ "id": "one" }))
        .await
        .expect(200);
    device.record("LOBBY", sale("b", "one")).await.expect(201);
    assert_eq!(shop.quantity("COLA").await, 6);

    let in_one_commit =
        json!({ "movements": [sale("c", "two"), sale("d", "two"), sale("e", "two")] });
    device
        .post("/v1/cabinets/LOBBY/movements/batch", in_one_commit)
        .await
        .expect(200);
    assert_eq!(shop.quantity("COLA").await, 4);
}

async fn a_corrected_count_has_no_effect(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let at = minutes_ago(10);
    let restock = movement("r", "restock", &minutes_ago(20), &["COLA 3 2099-01-01"]);
    let slip = movement("count-1", "count", &at, &["COLA 60 2098-01-01"]);
    record_all(&admin, "LOBBY", [restock, slip]).await;
    let correction = admin
        .record("LOBBY", movement("count-2", "count", &at, &["COLA 6"]))
        .await
        .expect(201);
    assert_eq!(correction["lines"][0]["expected"], 10);
    assert_eq!(
        report(&admin, "losses", "missing surplus").await,
        json!([[4, 0]])
    );
    assert_eq!(
        report(&admin, "expiring?by=2100-01-01", "expires_on quantity").await,
        json!([["2099-01-01", 3]])
    );

    record_all(&admin, "LOBBY", [void("count-2")]).await;
    assert_eq!(
        report(&admin, "losses", "missing surplus").await,
        json!([[0, 50]])
    );
}

async fn a_count_that_only_sales_precede_is_the_opening_stock(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .import("assortments", "cabinet,sku,capacity\nGYM,COLA,30")
        .await
        .expect(200);
    let sale = |id, minutes| movement(id, "sale", &minutes_ago(minutes), &["COLA 5"]);
    record_all(&admin, "GYM", [sale("before", 60)]).await;
    let first = admin
        .record(
            "GYM",
            movement("first", "count", &minutes_ago(30), &["COLA 20"]),
        )
        .await
        .expect(201);
    assert_eq!(first["lines"][0].get("expected"), Some(&Value::Null));
    record_all(&admin, "GYM", [sale("arrives late", 90)]).await;
    assert_eq!(
        report(&admin, "losses?cabinet=GYM", "surplus").await,
        json!([])
    );
    assert_eq!(
        report(
            &admin,
            &format!("valuation?cabinet=GYM&at={}", minutes_ago(45)),
            "quantity"
        )
        .await,
        json!([])
    );

    record_all(
        &admin,
        "GYM",
        [movement(
            "filled",
            "restock",
            &minutes_ago(120),
            &["COLA 28"],
        )],
    )
    .await;
    assert_eq!(
        report(&admin, "losses?cabinet=GYM", "surplus").await,
        json!([[2]])
    );
}

async fn waste_takes_expired_units_first(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (admin, driver) = (&shop.admin, shop.as_role("driver").await);
    let shelf = ["COLA 5", "COLA 4 2020-01-01", "COLA 1 2099-01-01"];
    record_all(
        admin,
        "LOBBY",
        [movement("shelf", "count", &minutes_ago(60), &shelf)],
    )
    .await;
    assert_eq!(report(&driver, "pick-list", "pull").await, json!([[4]]));
    let visit = json!({ "id": "v", "lines": [{ "sku": "COLA", "found": 10, "waste": 5 }] });
    driver
        .post("/v1/cabinets/LOBBY/visits", visit)
        .await
        .expect(201);
    assert_eq!(
        report(&driver, "pick-list", "pull pick").await,
        json!([[0, 5]])
    );
    assert_eq!(
        driver.poll("LOBBY").await.item("COLA")["expires_on"],
        "2099-01-01"
    );
}

async fn waste_and_removals_may_name_their_dates(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let shelf = [
        "COLA 2",
        "COLA 2 2020-01-01",
        "COLA 3 2098-01-01",
        "COLA 3 2099-01-01",
    ];
    let removal = movement("out", "remove", &minutes_ago(50), &["COLA 2 2099-01-01"]);
    record_all(
        &admin,
        "LOBBY",
        [
            movement("shelf", "count", &minutes_ago(60), &shelf),
            removal,
        ],
    )
    .await;
    let visit =
        json!({ "id": "v", "lines": [{ "sku": "COLA", "waste": 3, "expires_on": "2098-01-01" }] });
    let visit = admin
        .post("/v1/cabinets/LOBBY/visits", visit)
        .await
        .expect(201);
    assert_eq!(
        visit["movements"][0]["lines"][0]["expires_on"],
        "2098-01-01"
    );
    let dates = async || report(&admin, "expiring?by=2100-01-01", "expires_on quantity").await;
    assert_eq!(dates().await, json!([["2020-01-01", 2], ["2099-01-01", 1]]));

    record_all(&admin, "LOBBY", [void("out")]).await;
    assert_eq!(dates().await, json!([["2020-01-01", 2], ["2099-01-01", 3]]));
    let sale = movement("s", "sale", &minutes_ago(1), &["COLA 1 2099-01-01"]);
    admin
        .record("LOBBY", sale)
        .await
        .expect_problem(422, "invalid", "expires_on");
}

async fn deleting_a_cabinet_removes_its_stock(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .record_one("LOBBY", "sale", "NUTS", 6)
        .await
        .expect(201);
    record_all(
        &admin,
        "LOBBY",
        [movement(
            "r",
            "restock",
            &minutes_ago(60),
            &["COLA 2 2099-01-01"],
        )],
    )
    .await;
    let mut cursor = admin.latest().await;
    admin.delete("/v1/cabinets/LOBBY").await.expect(204);
    let types = json!([
        "assortment.updated",
        "movement.recorded",
        "movement.recorded",
        "cabinet.deleted"
    ]);
    assert_eq!(
        column(&admin.events_after(&mut cursor, "").await, "type"),
        types
    );
    assert_eq!(report(&admin, "valuation", "quantity").await, json!([]));
    assert_eq!(
        report(
            &admin,
            &format!("valuation?at={}", minutes_ago(30)),
            "quantity"
        )
        .await,
        json!([[9], [5]])
    );
    assert_eq!(
        report(&admin, "losses?sku=COLA", "missing").await,
        json!([])
    );

    admin
        .import(
            "assortments",
            "cabinet,sku,capacity\nLOBBY,COLA,9\nLOBBY,NUTS,9",
        )
        .await
        .expect(200);
    assert_eq!(
        report(&admin, "stock", "sku balance").await,
        json!([["COLA", 0], ["NUTS", 0]])
    );
    assert_eq!(
        report(&admin, "expiring?by=2100-01-01", "sku").await,
        json!([])
    );
    assert_eq!(
        admin.get("/v1/cabinets/LOBBY").await.expect(200)["fill"]["quantity"],
        0
    );
}
