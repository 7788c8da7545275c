//! Webhooks for chat services.

use serde_json::{Value, json};

use crate::shop::{Shop, column, sqlite_setup};
use crate::support::{Answer, Client, Delivery, Receiver, Setup, eventually};

on_sqlite_and_mysql!(
    events_that_wait_together_share_a_message,
    a_failed_message_is_sent_again_whole
);

/// Cabinet BIG holds one of each of this many products, and a chat webhook waits for them to sell
/// out.
async fn shop_with_a_channel(setup: Setup, products: usize, receiver: &Receiver) -> (Shop, String) {
    let shop = Shop::empty(setup.with("webhooks.allow_private", true)).await;
    let rows = |row: fn(usize) -> String| String::from_iter((0..products).map(row));
    let imports = [
        (
            "products",
            "sku,name,price\n",
            rows(|n| format!("P{n},Product number {n},1\n")),
        ),
        (
            "assortments",
            "cabinet,sku,capacity\n",
            rows(|n| format!("BIG,P{n},5\n")),
        ),
        (
            "counts",
            "cabinet,sku,quantity\n",
            rows(|n| format!("BIG,P{n},1\n")),
        ),
    ];
    for (route, headings, rows) in imports {
        shop.admin
            .import(route, format!("{headings}{rows}"))
            .await
            .expect(200);
    }
    let webhook = json!({ "url": receiver.url(), "types": ["stock.out"], "format": "chat" });
    let made = shop.admin.post("/v1/webhooks", webhook).await.expect(201);
    assert_eq!(made["format"], "chat");
    (shop, format!("/v1/webhooks/{}", made["id"]))
}

/// Returns the text of each event that it made.
async fn write_off(admin: &Client, products: usize) -> Value {
    let lines =
        Vec::from_iter((0..products).map(|n| json!({ "sku": format!("P{n}"), "quantity": 1 })));
    admin
        .record(
            "BIG",
            json!({ "id": "all", "kind": "waste", "lines": lines }),
        )
        .await
        .expect(201);
    column(&admin.events("type=stock.out").await, "text")
}

fn lines_of(delivery: &Delivery) -> Vec<String> {
    let body = delivery.event();
    assert_eq!(Vec::from_iter(body.as_object().unwrap().keys()), ["text"]);
    let text = body["text"].as_str().unwrap();
    assert!(text.len() <= 4_000);
    text.lines().map(String::from).collect()
}

fn accepted_lines(receiver: &Receiver) -> Vec<String> {
    receiver
        .deliveries()
        .iter()
        .filter(|delivery| delivery.is_accepted)
        .flat_map(lines_of)
        .collect()
}

async fn events_that_wait_together_share_a_message(setup: Setup) {
    let receiver = Receiver::start().await;
    let (shop, webhook) = shop_with_a_channel(setup, 180, &receiver).await;
    let texts = write_off(&shop.admin, 180).await;
    eventually("every line has come", async || {
        accepted_lines(&receiver).len() >= 180
    })
    .await;
    assert_eq!(json!(accepted_lines(&receiver)), texts);
    assert_eq!(receiver.attempts(), 2);

    assert_eq!(
        shop.admin
            .post(&format!("{webhook}/test"), json!({}))
            .await
            .expect(200)["ok"],
        true
    );
    assert!(lines_of(&receiver.deliveries()[2])[0].starts_with("A test was sent"));
}

async fn a_failed_message_is_sent_again_whole(setup: Setup) {
    let receiver = Receiver::answering(Answer::Status(500)).await;
    let (mut shop, webhook) = shop_with_a_channel(setup, 60, &receiver).await;
    let texts = write_off(&shop.admin, 60).await;
    let shown = async |admin: &Client| admin.get(&webhook).await.expect(200);
    eventually("it is failing", async || {
        shown(&shop.admin).await["state"] == "failing"
    })
    .await;
    assert_eq!(shown(&shop.admin).await["backlog"], 60);

    shop.instance.restart().await;
    receiver.answer(|_| Answer::Status(200));
    eventually("nothing is left", async || {
        shown(&shop.admin).await["backlog"] == 0
    })
    .await;
    assert_eq!(json!(accepted_lines(&receiver)), texts);
    let deliveries = receiver.deliveries();
    assert!(
        deliveries
            .iter()
            .all(|delivery| delivery.id() == deliveries[0].id())
    );
}

#[tokio::test]
async fn a_change_of_format_loses_no_event_of_a_failed_message() {
    let receiver = Receiver::answering(Answer::Status(500)).await;
    let (shop, webhook) = shop_with_a_channel(sqlite_setup(), 10, &receiver).await;
    write_off(&shop.admin, 10).await;
    eventually("it is failing", async || {
        shop.admin.get(&webhook).await.json()["state"] == "failing"
    })
    .await;
    receiver.answer(|delivery| {
        Answer::Status(if delivery.event().get("type").is_some() {
            204
        } else {
            500
        })
    });
    shop.admin
        .patch(&webhook, json!({ "format": "event" }))
        .await
        .expect(200);
    receiver.await_accepted(10).await;
    let change = &shop.admin.events("type=webhook.updated").await[0]["data"];
    assert_eq!(
        (&change["before"], &change["after"]),
        (&json!({ "format": "chat" }), &json!({ "format": "event" }))
    );
}
