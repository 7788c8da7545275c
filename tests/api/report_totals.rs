//! Reports' totals, searches and orders.

use serde_json::{Value, json};

use crate::shop::{Shop, column, minutes_ago, movement, new_tenant, record_all, stock_up};
use crate::support::{Client, Setup};

on_every_database!(
    totals_cover_every_row_that_matches,
    a_search_narrows_rows_and_exports,
    rows_come_in_the_order_asked_for
);

const REPORTS: [&str; 15] = [
    "low-stock?",
    "pick-list?",
    "pick-list?group_by=product&",
    "discrepancies?",
    "silent-cabinets?",
    "sales?",
    "sales?group_by=product&",
    "sales?group_by=cabinet&",
    "losses?",
    "losses?group_by=cabinet&",
    "valuation?",
    "valuation?group_by=cabinet&",
    "expiring?by=2040-01-01&",
    "expiring-by-day?by=2040-01-01&",
    "stock?",
];

/// Each report has at least two rows. A rival's figures would spoil them all.
async fn busy_shop(setup: Setup) -> Shop {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    admin
        .import("products", "sku;cost\nCOLA;1\nNUTS;0,5\n")
        .await
        .expect(200);
    admin
        .import("cabinets", "cabinet,name\nGYM,Café du Gymnase\nYARD,Yard\n")
        .await
        .expect(200);
    admin
        .import(
            "assortments",
            "cabinet,sku,capacity\nGYM,COLA,14\nGYM,NUTS,9\nYARD,NUTS,30\n",
        )
        .await
        .expect(200);
    let at = |minutes| minutes_ago(minutes);
    let lobby = [
        movement(
            "in",
            "restock",
            &at(9),
            &["COLA 2 2031-01-02", "NUTS 3 2031-01-01"],
        ),
        movement("lost", "count", &at(8), &["COLA 6", "NUTS 7"]),
        movement("sold", "sale", &at(7), &["COLA 5", "NUTS 1"]),
    ];
    record_all(admin, "LOBBY", lobby).await;
    let gym = [
        movement("in", "restock", &at(9), &["NUTS 9 2031-01-02"]),
        movement("bad", "waste", &at(8), &["NUTS 4"]),
        movement("sold", "sale", &at(7), &["COLA 2"]),
    ];
    record_all(admin, "GYM", gym).await;
    admin
        .record_one("YARD", "sale", "NUTS", 3)
        .await
        .expect(201);
    let rival = shop
        .instance
        .client(&new_tenant(&shop.instance, "rival", "USD").await);
    stock_up(&rival).await;
    record_all(
        &rival,
        "LOBBY",
        [movement("in", "restock", &at(9), &["NUTS 1 2031-01-01"])],
    )
    .await;
    rival
        .record_one("LOBBY", "sale", "COLA", 99)
        .await
        .expect(201);
    shop
}

async fn rows_of(client: &Client, route: &str) -> Vec<Value> {
    client.list(&format!("/v1/reports/{route}limit=1")).await
}

async fn totals_cover_every_row_that_matches(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = busy_shop(setup).await;
    for route in REPORTS
        .into_iter()
        .flat_map(|report| [report.to_owned(), format!("{report}q=l&")])
    {
        let rows = rows_of(&admin, &route).await;
        assert!(rows.len() > 1 || route.contains("q="), "{route}");
        let first_page = admin
            .get(&format!("/v1/reports/{route}limit=1"))
            .await
            .expect(200);
        let whole = admin
            .get(&format!("/v1/reports/{route}limit=100"))
            .await
            .expect(200);
        assert_eq!(first_page["totals"], whole["totals"], "{route}");
        for (figure, total) in first_page["totals"].as_object().unwrap() {
            let value = |row: &Value| {
                if figure == "rows" {
                    1
                } else {
                    row[figure].as_i64().unwrap()
                }
            };
            assert_eq!(
                *total,
                rows.iter().map(value).sum::<i64>(),
                "{figure} of {route}"
            );
        }
        if let Some(next) = first_page["next"].as_str() {
            let second_page = admin
                .get(&format!("/v1/reports/{route}limit=1&after={next}"))
                .await
                .expect(200);
            assert_eq!(second_page.get("totals"), None, "{route}");
        }
    }
    let sales = admin
        .get("/v1/reports/sales?group_by=product&limit=1")
        .await
        .expect(200);
    assert_eq!(
        sales["totals"],
        json!({ "rows": 2, "units": 11, "revenue": 3_250 })
    );
}

async fn a_search_narrows_rows_and_exports(setup: Setup) {
    let shop = busy_shop(setup).await;
    let admin = &shop.admin;
    let cases = [
        ("stock?q=cafe+nuts&", "cabinet", json!(["GYM"])),
        ("stock?cabinet_q=nuts&", "cabinet", json!([])),
        ("low-stock?q=COLA&", "cabinet", json!(["GYM", "LOBBY"])),
        ("sales?group_by=cabinet&q=gymnase&", "units", json!([2])),
        ("sales?group_by=product&q=nuts&", "units", json!([4])),
        (
            "sales?group_by=product&cabinet_q=lobby&",
            "units",
            json!([5, 1]),
        ),
        ("valuation?q=%25&", "sku", json!([])),
        ("losses?group_by=recorder&q=nobody&", "recorder", json!([])),
    ];
    for (route, field, expected) in cases {
        assert_eq!(
            column(&rows_of(admin, route).await, field),
            expected,
            "{route}"
        );
    }
    assert_eq!(
        admin.get("/v1/reports/sales?q=nuts").await.expect(200)["totals"]["units"],
        4
    );
    let sam = shop.instance.client(
        &admin
            .new_key(json!({ "role": "staff", "name": "Sâm" }))
            .await
            .1,
    );
    sam.record_one("LOBBY", "waste", "NUTS", 2)
        .await
        .expect(201);
    assert_eq!(
        column(
            &rows_of(admin, "losses?group_by=recorder&q=sam&").await,
            "waste"
        ),
        json!([2])
    );
    assert_eq!(
        crate::exports::export(admin, "stock.csv?cabinet_q=yard")
            .await
            .lines()
            .count(),
        2
    );
}

async fn rows_come_in_the_order_asked_for(setup: Setup) {
    let shop = busy_shop(setup).await;
    let cases = [
        (
            "low-stock?sort=emptiest&",
            "cabinet",
            json!(["GYM", "YARD", "LOBBY"]),
        ),
        ("discrepancies?sort=size&", "balance", json!([-3, -2])),
        ("losses?sort=cost&", "sku", json!(["COLA", "NUTS"])),
        ("losses?sort=units&", "sku", json!(["NUTS", "COLA"])),
        ("losses?group_by=recorder&sort=waste&", "waste", json!([4])),
        (
            "valuation?group_by=cabinet&sort=quantity&",
            "quantity",
            json!([7, 5]),
        ),
        (
            "expiring?by=2040-01-01&sort=soonest&",
            "quantity",
            json!([3, 5, 1]),
        ),
        (
            "expiring?by=2040-01-01&sort=quantity&",
            "quantity",
            json!([5, 3, 1]),
        ),
        (
            "silent-cabinets?sort=last_seen&",
            "code",
            json!(["GYM", "LOBBY", "YARD"]),
        ),
    ];
    for (route, field, expected) in cases {
        assert_eq!(
            column(&rows_of(&shop.admin, route).await, field),
            expected,
            "{route}"
        );
    }
}
