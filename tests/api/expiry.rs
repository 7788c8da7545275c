use serde_json::{Value, json};

use crate::shop::{Shop, column, minutes_ago, movement, record_all, report, void};
use crate::support::{Client, Setup};

on_every_database!(
    the_poll_shows_the_earliest_date_that_is_left,
    a_shelf_life_counts_from_the_restocks_day_in_the_tenants_zone,
    the_pick_list_pulls_and_replaces,
);

async fn held(admin: &Client) -> Value {
    report(admin, "expiring?by=2100-01-01", "expires_on quantity").await
}

async fn the_poll_shows_the_earliest_date_that_is_left(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let undated =
        r#"{"sku":"NUTS","name":"Nuts","price":200,"quantity":5,"capacity":5,"slots":[]}"#;
    let step = async |id, kind, ago, lines: &[&str]| {
        record_all(
            &admin,
            "LOBBY",
            [movement(id, kind, &minutes_ago(ago), lines)],
        )
        .await;
        let poll = admin.poll("LOBBY").await;
        assert!(poll.text().contains(undated), "{poll:?}");
        poll.item("COLA")["expires_on"].clone()
    };
    assert_eq!(
        step(
            "a",
            "restock",
            60,
            &["COLA 2 2030-01-09", "COLA 3 2030-01-05"]
        )
        .await,
        "2030-01-05"
    );
    assert_eq!(step("b", "sale", 50, &["COLA 8"]).await, "2030-01-05");
    assert_eq!(
        held(&admin).await,
        json!([["2030-01-05", 2], ["2030-01-09", 2]])
    );
    assert_eq!(step("c", "count", 40, &["COLA 2"]).await, "2030-01-09");
    assert_eq!(step("d", "count", 30, &["COLA 6"]).await, "2030-01-09");
    assert_eq!(held(&admin).await, json!([["2030-01-09", 2]]));

    // A late sale takes what was there at its time.
    assert_eq!(step("late", "sale", 35, &["COLA 2"]).await, Value::Null);
    record_all(&admin, "LOBBY", [void("late")]).await;
    assert_eq!(
        admin.get("/v1/cabinets/LOBBY/stock/COLA").await.expect(200)["expires_on"],
        "2030-01-09"
    );

    assert_eq!(
        step(
            "e",
            "count",
            20,
            &["COLA 1 2030-02-02", "COLA 4", "COLA 2 2030-02-01"]
        )
        .await,
        "2030-02-01"
    );
    assert_eq!(
        held(&admin).await,
        json!([["2030-02-01", 2], ["2030-02-02", 1]])
    );
    let listed = admin.list("/v1/cabinets/LOBBY/movements").await;
    let lines = listed
        .iter()
        .find(|movement| movement["id"] == "e")
        .unwrap()["lines"]
        .as_array()
        .unwrap();
    assert_eq!(
        [column(lines, "quantity"), column(lines, "expected")],
        [json!([4, 2, 1]), json!([6, 6, 6])]
    );
    assert_eq!(step("f", "sale", 10, &["COLA 9"]).await, Value::Null);
    assert_eq!(step("g", "restock", 5, &["COLA 6"]).await, Value::Null);

    let sale = movement("h", "sale", &minutes_ago(1), &["COLA 1 2030-01-01"]);
    admin
        .record("LOBBY", sale)
        .await
        .expect_problem(422, "invalid", "lines[0].expires_on");
}

async fn a_shelf_life_counts_from_the_restocks_day_in_the_tenants_zone(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .patch("/v1/settings", json!({ "timezone": "Asia/Shanghai" }))
        .await
        .expect(200);
    let egg = json!({ "sku": "EGG", "name": "Egg", "price": 100, "shelf_life_days": 3 });
    admin.post("/v1/products", egg).await.expect(201);
    let restock = movement(
        "a",
        "restock",
        "2026-03-01T17:00:00Z",
        &["EGG 2", "EGG 1 2026-03-09"],
    );
    let first = admin.record("LOBBY", restock.clone()).await.expect(201);

    admin
        .patch("/v1/settings", json!({ "timezone": "UTC" }))
        .await
        .expect(200);
    admin
        .patch("/v1/products/EGG", json!({ "shelf_life_days": 30 }))
        .await
        .expect(200);
    assert_eq!(admin.record("LOBBY", restock).await.expect(200), first);
    assert_eq!(
        held(&admin).await,
        json!([["2026-03-05", 2], ["2026-03-09", 1]])
    );
    assert_eq!(
        report(&admin, "expiring?by=2026-03-05", "cabinet sku quantity").await,
        json!([["LOBBY", "EGG", 2]])
    );
    assert_eq!(
        report(&admin, "expiring?by=2026-03-04", "sku").await,
        json!([])
    );
}

async fn the_pick_list_pulls_and_replaces(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .import(
            "assortments",
            "cabinet,sku,capacity,fill_to\nGYM,COLA,10,6\nGYM,NUTS,9,0",
        )
        .await
        .expect(200);
    // The two zones are 25 hours apart, so that Kiritimati's day is always the later.
    let today = jiff::Timestamp::now()
        .in_tz("Pacific/Kiritimati")
        .unwrap()
        .date();
    let nuts = format!("NUTS 2 {today}");
    record_all(
        &admin,
        "LOBBY",
        [movement(
            "a",
            "count",
            &minutes_ago(9),
            &[&nuts, "NUTS 3 2099-01-01"],
        )],
    )
    .await;
    record_all(
        &admin,
        "GYM",
        [movement(
            "b",
            "restock",
            &minutes_ago(9),
            &["COLA 8 2099-01-01"],
        )],
    )
    .await;

    admin
        .patch("/v1/settings", json!({ "timezone": "Pacific/Kiritimati" }))
        .await
        .expect(200);
    let rows = json!([["LOBBY", "COLA", 0, 3], ["LOBBY", "NUTS", 2, 2]]);
    assert_eq!(
        report(&admin, "pick-list", "cabinet sku pull pick").await,
        rows
    );
    assert_eq!(report(&admin, "expiring", "quantity").await, json!([[2]]));
    let van = async |query: &str| {
        report(
            &admin,
            &format!("pick-list?group_by=product{query}"),
            "sku pull pick cabinets",
        )
        .await
    };
    assert_eq!(van("").await, json!([["COLA", 0, 3, 1], ["NUTS", 2, 2, 1]]));
    assert_eq!(
        van("&by=2099-01-01").await,
        json!([["COLA", 8, 9, 2], ["NUTS", 5, 5, 1]])
    );
    assert_eq!(van("&by=2020-01-01").await, json!([["COLA", 0, 3, 1]]));

    // What is no longer carried is pulled, and not replaced. A file without the column leaves
    // `fill_to` alone.
    admin
        .import(
            "assortments?mode=replace",
            "cabinet,sku,capacity\nGYM,NUTS,8",
        )
        .await
        .expect(200);
    assert_eq!(
        van("&by=2099-01-01&cabinet=GYM").await,
        json!([["COLA", 8, 0, 1]])
    );
    assert_eq!(
        report(
            &admin,
            "pick-list?by=2099-01-01&cabinet=GYM",
            "sku pull pick"
        )
        .await,
        json!([["COLA", 8, 0]])
    );
    let overfull = json!({ "items": [{ "sku": "COLA", "capacity": 4, "fill_to": 5 }] });
    admin
        .put("/v1/cabinets/GYM/assortment", overfull)
        .await
        .expect_problem(422, "invalid", "items[0].fill_to");
}
