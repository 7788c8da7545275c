//! Requests at the documented limits, many at once. Each is answered as it would be alone.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::neighbours::stocktake;
use crate::support::{Client, cabinet, send_many, within};

/// The seeded tenant needs this many products.
pub const LINES: usize = 500;

fn sale(id: String, lines: usize) -> Value {
    let lines: Vec<_> = (0..lines)
        .map(|n| json!({ "sku": format!("SKU-{n:04}"), "quantity": 1 }))
        .collect();
    json!({ "id": id, "kind": "sale", "lines": lines })
}

pub async fn record_long_sales(admin: &Client, sales: usize) {
    let replies = send_many(sales, 4, async |n| {
        admin
            .record(&cabinet(0), sale(format!("long-{n}"), LINES))
            .await
    });
    replies
        .await
        .iter()
        .for_each(|reply| drop(reply.expect(201)));
}

/// Three pages, each of all the long sales.
pub async fn ledger_pages(admin: &Client, sales: usize) {
    let path = format!(
        "/v1/cabinets/{}/movements?kind=sale&limit={sales}",
        cabinet(0)
    );
    for reply in join_all([(); 3].map(|()| admin.get(&path))).await {
        let page = reply.expect(200);
        let lines = page["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|sale| sale["lines"].as_array().unwrap().len());
        assert_eq!(
            (Vec::from_iter(lines), &page["next"]),
            (vec![LINES; sales], &Value::Null)
        );
    }
}

/// Each has 500 sales and nearly 1 MiB, and is for one of the cabinets after the first.
pub async fn batches(admin: &Client, how_many: usize) {
    let run = uuid::Uuid::new_v4().as_fields().0;
    let body =
        json!({ "movements": Vec::from_iter((0..500).map(|n| sale(format!("{run}-{n}"), 62))) })
            .to_string();
    assert!(
        (1_000_000..1 << 20).contains(&body.len()),
        "{} bytes",
        body.len()
    );
    let send = async |n| {
        let path = format!("/v1/cabinets/{}/movements/batch", cabinet(n + 1));
        // As a device would.
        let reply = loop {
            match admin
                .post_bytes(&path, "application/json", body.clone())
                .await
            {
                reply if reply.status == 503 => {
                    reply.expect_problem(503, "unavailable", "too many")
                }
                reply => break reply,
            }
        };
        let results = reply.expect(200);
        assert_eq!(
            results["results"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|result| result["status"] == 201)
                .count(),
            500
        );
    };
    join_all((0..how_many).map(send)).await;
}

/// Two files whose last row is bad.
pub async fn refused_imports(admin: &Client, rows: usize) {
    let row = |n: usize| format!("NEW-{},S{},SKU-{:04},10\n", n / 50, n % 50, n % LINES);
    let file = "cabinet,slot,sku,capacity\n".to_owned()
        + &(1..rows).map(row).collect::<String>()
        + "NEW,S,NONE,1\n";
    for reply in join_all([(); 2].map(|()| admin.import("assortments", file.clone()))).await {
        reply.expect_problem(422, "invalid_rows", "");
    }
}

/// Counts zero of everything, and waits until the events are in the log.
pub async fn empty_every_shelf(admin: &Client) {
    admin
        .import("counts", stocktake(admin, |_| 0).await)
        .await
        .expect(200);
    let is_at_rest = async || admin.latest().await == admin.latest().await;
    within(
        Duration::from_secs(600),
        "every event is numbered",
        is_at_rest,
    )
    .await;
}

/// About 48 bytes to a row.
pub fn cabinets_file(rows: usize) -> String {
    let row = |n: usize| {
        format!(
            "NEW-{n:06},Machine {n:06},Floor {:03} east,NORTH\n",
            n % 100
        )
    };
    "cabinet,name,location,tags\n".to_owned() + &String::from_iter((0..rows).map(row))
}
