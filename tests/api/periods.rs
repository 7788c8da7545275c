//! Closing periods. `books_model` holds their figures against a model.

use serde_json::{Value, json};

use crate::shop::{Shop, column, days_ago, movement, record_all, report};
use crate::support::{Client, Setup, await_books, eventually};

on_every_database!(a_sale_that_lands_during_a_closing_is_in_exactly_one_period);
on_sqlite_and_mysql!(
    periods_close_in_order_and_only_the_latest_reopens,
    a_closed_period_refuses_people_by_every_route,
    a_period_keeps_its_end_when_the_zone_changes,
    the_stock_at_a_periods_end_is_stored_and_follows_a_late_sale,
);

fn noon(days: i64) -> String {
    format!("{}T12:00:00Z", days_ago(days))
}

async fn close(admin: &Client, days: i64) -> Value {
    let period = json!({ "through": days_ago(days) });
    admin.post("/v1/periods", period).await.expect(201)
}

async fn open_statement(admin: &Client, from_days_ago: i64) -> Value {
    let path = format!("/v1/reports/statement?from={}", days_ago(from_days_ago));
    admin.get(&path).await.expect(200)
}

async fn a_sale_that_lands_during_a_closing_is_in_exactly_one_period(setup: Setup) {
    let (shop, second, _) = Shop::on_two_instances(setup).await;
    let key = json!({ "role": "device", "cabinet": "LOBBY" });
    let device = second.client(&shop.admin.new_key(key).await.1);
    let (sold, is_done) = (std::cell::Cell::new(0), std::cell::Cell::new(false));
    let sell = async |seller: i64| {
        while !is_done.get() {
            let id = uuid::Uuid::new_v4().to_string();
            let sale = movement(&id, "sale", &noon(10 + seller), &["COLA 1"]);
            device.record("LOBBY", sale).await.expect(201);
            sold.set(sold.get() + 1);
        }
    };
    let close_each_day = async {
        for days in (4..=12).rev() {
            let before = sold.get();
            eventually("more is sold", async || sold.get() > before + 2).await;
            close(&shop.admin, days).await;
        }
        is_done.set(true);
    };
    tokio::join!(sell(0), sell(1), sell(2), close_each_day);

    let mut periods = shop.admin.list("/v1/periods?limit=4").await;
    periods.push(open_statement(&shop.admin, 3).await);
    let units = |part| {
        periods
            .iter()
            .filter_map(move |period| period[part]["units"].as_i64())
    };
    assert!(units("adjustments").filter(|late| *late > 0).count() >= 8);
    assert_eq!(
        units("totals").chain(units("adjustments")).sum::<i64>(),
        sold.get()
    );
}

async fn periods_close_in_order_and_only_the_latest_reopens(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    record_all(
        admin,
        "LOBBY",
        [movement("a", "sale", &noon(400), &["COLA 2"])],
    )
    .await;
    let post = async |query: &str, days| {
        let period = json!({ "through": days_ago(days) });
        admin.post(&format!("/v1/periods{query}"), period).await
    };
    post("", -1)
        .await
        .expect_problem(422, "invalid", "has not ended");
    let preview = post("?dry_run=true", 9).await.expect(200);
    assert_eq!(preview["totals"]["revenue"], 700);
    assert!(admin.list("/v1/periods").await.is_empty());
    let first = close(admin, 9).await;
    assert_eq!(
        (&first["totals"], &first["from"]),
        (&preview["totals"], &Value::Null)
    );
    assert_eq!(post("", 9).await.expect(200), first);
    post("", 10)
        .await
        .expect_problem(409, "period_closed", &days_ago(9));
    assert_eq!(close(admin, 5).await["from"], days_ago(8));

    let reopen = async |days| {
        admin
            .delete(&format!("/v1/periods/{}", days_ago(days)))
            .await
    };
    reopen(9)
        .await
        .expect_problem(409, "period_closed", &days_ago(5));
    reopen(5).await.expect(204);
    reopen(5).await.expect(404);
    record_all(
        admin,
        "LOBBY",
        [movement("b", "sale", &noon(6), &["COLA 1"])],
    )
    .await;
    let events = admin
        .events("type=period.closed&type=period.reopened")
        .await;
    let closed = "period.closed";
    assert_eq!(
        column(&events, "type"),
        json!([closed, closed, "period.reopened"])
    );
    let export = format!("/v1/exports/periods/{}/statement.csv", days_ago(9));
    assert!(
        admin
            .get(&export)
            .await
            .text()
            .contains("COLA,Cola,2,7.00,0.00,7.00,")
    );
}

async fn a_closed_period_refuses_people_by_every_route(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let sale = movement("a", "sale", &noon(9), &["COLA 2"]);
    record_all(admin, "LOBBY", [sale.clone()]).await;
    close(admin, 5).await;
    admin.record("LOBBY", sale).await.expect(200);
    let lines = json!([{ "sku": "COLA", "added": 1 }, { "sku": "NUTS", "found": 1, "occurred_at": noon(6) }]);
    let driver = shop.as_role("driver").await;
    let counts = async |more| {
        let route = format!("counts?counted_at={}{more}", noon(6));
        admin.import(&route, "cabinet,sku,qty\nLOBBY,COLA,1").await
    };
    for reply in [
        driver
            .post(
                "/v1/cabinets/LOBBY/visits",
                json!({ "id": "v", "lines": lines }),
            )
            .await,
        counts("").await,
        counts("&dry_run=true").await,
    ] {
        reply.expect_problem(409, "period_closed", "reopen");
    }
    assert_eq!(admin.list("/v1/cabinets/LOBBY/movements").await.len(), 2);

    // A first cost holds for the past, but not for the part of it that is closed.
    record_all(
        admin,
        "LOBBY",
        [movement("b", "sale", &noon(4), &["COLA 1"])],
    )
    .await;
    admin
        .patch("/v1/products/COLA", json!({ "unit_cost": 400 }))
        .await
        .expect(200);
    let route = format!("statement?from={}&sku=COLA", days_ago(9));
    assert_eq!(
        report(admin, &route, "cost_of_sales uncosted").await,
        json!([[400, 2]])
    );

    let late = movement("c", "sale", &noon(9), &["NUTS 1"]);
    shop.as_role("device")
        .await
        .record("LOBBY", late)
        .await
        .expect(201);
    let export = admin
        .get(&format!("/v1/exports/statement.csv?from={}", days_ago(4)))
        .await
        .text();
    assert!(export.contains("COLA,Cola,1,3.50,4.00,-0.50,"), "{export}");
    assert!(
        export.contains("NUTS,Nuts,1,2.00,0.00,2.00,0.00,0.00,0.00,1,"),
        "{export}"
    );
    assert_eq!(export.matches(",adjustment").count(), 1);
}

async fn a_period_keeps_its_end_when_the_zone_changes(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let sale = |id, days, time| {
        movement(
            id,
            "sale",
            &format!("{}T{time}Z", days_ago(days)),
            &["COLA 1"],
        )
    };
    let around_midnight = [sale("a", 5, "23:59:59"), sale("b", 4, "00:00:00")];
    record_all(admin, "LOBBY", around_midnight).await;
    assert_eq!(close(admin, 5).await["totals"]["units"], 1);
    for zone in ["Asia/Tokyo", "America/Los_Angeles"] {
        admin
            .patch("/v1/settings", json!({ "timezone": zone }))
            .await
            .expect(200);
        assert_eq!(
            open_statement(admin, 4).await["totals"]["units"],
            1,
            "{zone}"
        );
    }
    assert_eq!(close(admin, 3).await["totals"]["units"], 1);
}

async fn the_stock_at_a_periods_end_is_stored_and_follows_a_late_sale(setup: Setup) {
    let shop = Shop::stocked(setup.clone()).await;
    let admin = &shop.admin;
    record_all(
        admin,
        "LOBBY",
        [movement("a", "restock", &noon(9), &["COLA 9"])],
    )
    .await;
    let end = close(admin, 5).await["ends_at"]
        .as_str()
        .unwrap()
        .to_owned();
    let held = async || report(admin, &format!("valuation?at={end}"), "quantity").await;
    let late = movement("b", "sale", &noon(8), &["COLA 2"]);
    shop.as_role("device")
        .await
        .record("LOBBY", late)
        .await
        .expect(201);
    assert_eq!(held().await, json!([[7]]));
    await_books(&setup.database).await;
    assert_eq!(held().await, json!([[7]]));
    setup
        .database
        .run("UPDATE closing_stock SET quantity = 99")
        .await;
    assert_eq!(held().await, json!([[99]]), "the stored rows were not read");
}
