//! Deliveries to a receiver of the test's own. The reference verifier checks every one.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};

use crate::shop::{Shop, column, new_tenant, sqlite_setup, stock_up};
use crate::support::{
    Answer, Client, Delivery, Process, Receiver, Setup, eventually, free_port, python,
};

on_every_database!(
    #[ignore = "needs standardwebhooks: run scripts/test"]
    each_later_event_is_delivered_and_signed_through_a_rotation,
    #[ignore = "needs standardwebhooks: run scripts/test"]
    a_receiver_that_was_down_gets_everything,
    #[ignore = "needs standardwebhooks: run scripts/test"]
    a_410_disables_it_and_enabling_goes_on_from_there,
);

const SALES: &[&str] = &["movement.recorded"];

async fn shop(setup: Setup) -> Shop {
    Shop::stocked(
        setup
            .with("webhooks.allow_private", true)
            .with("log.level", "debug"),
    )
    .await
}

async fn sell(admin: &Client, sales: usize) {
    for _ in 0..sales {
        admin
            .record_one("LOBBY", "sale", "COLA", 1)
            .await
            .expect(201);
    }
}

/// Returns the webhook once one of its fields has that value.
async fn await_field(admin: &Client, path: &str, field: &str, value: Value) -> Value {
    eventually(&format!("{field} is {value}"), async || {
        admin.get(path).await.expect(200)[field] == value
    })
    .await;
    admin.get(path).await.json()
}

async fn each_later_event_is_delivered_and_signed_through_a_rotation(setup: Setup) {
    let (shop, receiver) = (shop(setup).await, Receiver::start().await);
    let second = shop.instance.setup.serve().await;
    let admin = &second.client(&shop.admin_key);
    let (path, old) = receiver.subscribe(admin, &[]).await;
    let mut cursor = admin.latest().await;
    admin
        .patch("/v1/products/COLA", json!({ "name": "Cola 绿茶 \"☕\"" }))
        .await
        .expect(200);
    sell(admin, 7).await;
    let events = admin.events_after(&mut cursor, "").await;
    let webhook = await_field(admin, &path, "backlog", json!(0)).await;
    let as_set = |events: Vec<Value>| BTreeSet::from_iter(events.iter().map(Value::to_string));
    assert_eq!(
        as_set(receiver.deliveries().iter().map(Delivery::event).collect()),
        as_set(events)
    );
    assert!(webhook["state"] == "active");
    assert!(webhook["last_success_at"].is_string());
    assert!(webhook["last_error"].is_null());

    let before = receiver.attempts();
    let new = admin
        .post(&format!("{path}/rotate"), json!({}))
        .await
        .expect(200)["secret"]
        .clone();
    sell(admin, 1).await;
    receiver.await_accepted(before + 2).await;
    let result = admin
        .post(&format!("{path}/test"), json!({}))
        .await
        .expect(200);
    assert_eq!(result, json!({ "ok": true, "status": 204, "error": null }));
    assert!(
        receiver
            .deliveries()
            .iter()
            .any(|delivery| delivery.event()["type"] == "webhook.test")
    );
    receiver.verify(&old);
    Delivery::verify_all(&receiver.deliveries()[before..], &[new.as_str().unwrap()]);

    let rival = second.client(&new_tenant(&second, "rival", "EUR").await);
    assert_eq!(
        (
            rival.get(&path).await.status,
            rival.delete(&path).await.status
        ),
        (404, 404)
    );
    let listed = json!(admin.list("/v1/webhooks").await);
    admin
        .patch(&path, json!({ "types": null }))
        .await
        .expect(200);
    admin.delete(&path).await.expect(204);
    let told = admin
        .events("type=webhook.created&type=webhook.updated&type=webhook.deleted")
        .await;
    assert_eq!(
        column(&told, "type"),
        json!(["webhook.created", "webhook.updated", "webhook.deleted"])
    );
    let open = format!(
        "{}{}{}",
        json!(told),
        shop.instance.process.log(),
        second.process.log()
    );
    for secret in [&old[6..], &new.as_str().unwrap()[6..]] {
        assert!(!open.contains(secret));
        assert!(!listed.to_string().contains(secret));
        assert!(!open.contains("s3cret-path"));
    }
}

async fn a_receiver_that_was_down_gets_everything(setup: Setup) {
    let (shop, receiver) = (shop(setup).await, Receiver::start().await);
    let (path, secret) = receiver.subscribe(&shop.admin, SALES).await;
    let said = format!("no such table;\n secret={secret}");
    let failure = format!(
        "HTTP/1.1 500 X\r\nContent-Length: {}\r\n\r\n{said}",
        said.len()
    );
    receiver.answer(move |_| Answer::Raw(failure.clone()));
    sell(&shop.admin, 40).await;
    let webhook = await_field(&shop.admin, &path, "state", json!("failing")).await;
    let error = format!(
        "127.0.0.1:{} answered 500 Internal Server Error: no such table; secret=whsec_…",
        receiver.port
    );
    assert!(
        webhook["last_error"].as_str().unwrap().starts_with(&error),
        "{webhook}"
    );
    await_field(&shop.admin, &path, "backlog", json!(40)).await;
    assert_eq!(shop.instance.metric("failing_webhooks").await, 1.0);
    eventually("the backlog is counted", async || {
        shop.instance.metric("webhook_backlog").await >= 40.0
    })
    .await;
    assert!(receiver.attempts() < 20, "{} attempts", receiver.attempts());

    receiver.answer(|_| Answer::Status(200));
    assert_eq!(
        await_field(&shop.admin, &path, "backlog", json!(0)).await["state"],
        "active"
    );
    let count = async |outcome| {
        shop.instance
            .metric(&format!("webhook_deliveries_total{{outcome=\"{outcome}\""))
            .await
    };
    assert_eq!(
        (receiver.accepted().len(), count("delivered").await),
        (40, 40.0)
    );
    assert_eq!(count("failed").await as usize, receiver.attempts() - 40);
    receiver.verify(&secret);
}

async fn a_410_disables_it_and_enabling_goes_on_from_there(setup: Setup) {
    let (shop, receiver) = (
        shop(setup).await,
        Receiver::answering(Answer::Status(410)).await,
    );
    let (path, secret) = receiver.subscribe(&shop.admin, SALES).await;
    sell(&shop.admin, 1).await;
    let webhook = await_field(&shop.admin, &path, "state", json!("disabled")).await;
    assert!(
        webhook["last_error"].as_str().unwrap().contains("410 Gone"),
        "{webhook}"
    );
    let [told] = &shop.admin.events("type=webhook.updated").await[..] else {
        panic!("it was not told of once")
    };
    assert_eq!(
        (&told["actor"], &told["data"]["after"]),
        (&Value::Null, &json!({ "disabled": true }))
    );
    sell(&shop.admin, 3).await;
    await_field(&shop.admin, &path, "backlog", json!(4)).await;
    assert_eq!(receiver.attempts(), 1);

    let elsewhere = Receiver::start().await;
    let enabled = shop
        .admin
        .patch(&path, json!({ "disabled": false, "url": elsewhere.url() }))
        .await
        .expect(200);
    assert_eq!(enabled["state"], "active");
    await_field(&shop.admin, &path, "backlog", json!(0)).await;
    assert_eq!((elsewhere.accepted().len(), receiver.attempts()), (4, 1));
    [receiver, elsewhere]
        .iter()
        .for_each(|receiver| receiver.verify(&secret));
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn a_refused_event_holds_up_no_other_and_outlives_a_restart() {
    let (mut shop, receiver) = (shop(sqlite_setup()).await, Receiver::start().await);
    receiver.answer(|delivery| {
        Answer::Status(if delivery.event()["type"] == "product.updated" {
            400
        } else {
            200
        })
    });
    let (path, secret) = receiver
        .subscribe(&shop.admin, &["product.updated", "movement.recorded"])
        .await;
    shop.admin
        .patch("/v1/products/COLA", json!({ "price": 1 }))
        .await
        .expect(200);
    sell(&shop.admin, 50).await;
    receiver.await_accepted(50).await;
    let refused = shop.admin.events("type=product.updated").await[0]["id"].clone();
    let webhook = await_field(&shop.admin, &path, "backlog", json!(1)).await;
    assert_eq!(
        (&webhook["retrying"], &webhook["state"]),
        (&json!([refused]), &json!("active"))
    );
    assert!(
        webhook["last_error"]
            .as_str()
            .unwrap()
            .contains(refused.as_str().unwrap())
    );

    shop.instance.restart().await;
    receiver.answer(|_| Answer::Status(200));
    receiver.await_accepted(51).await;
    assert_eq!(
        receiver
            .deliveries()
            .iter()
            .filter(|delivery| delivery.is_accepted)
            .count(),
        51
    );
    receiver.verify(&secret);
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn retry_after_is_honoured_in_seconds_and_as_a_date() {
    let shop = shop(sqlite_setup()).await;
    let in_4_secs = || {
        jiff::fmt::rfc2822::DateTimePrinter::new()
            .timestamp_to_rfc9110_string(&(jiff::Timestamp::now() + Duration::from_secs(4)))
    };
    let mut receivers = Vec::new();
    for is_date in [false, true] {
        let receiver = Receiver::start().await;
        receiver.answer(move |_| {
            let after = if is_date {
                in_4_secs().unwrap()
            } else {
                "3".into()
            };
            Answer::Raw(format!(
                "HTTP/1.1 429 X\r\nRetry-After: {after}\r\nContent-Length: 0\r\n\r\n"
            ))
        });
        receivers.push((receiver.subscribe(&shop.admin, SALES).await.1, receiver));
    }
    sell(&shop.admin, 1).await;
    for (secret, receiver) in receivers {
        eventually("it is tried again", async || receiver.attempts() > 1).await;
        let deliveries = receiver.deliveries();
        assert!(deliveries[1].arrived - deliveries[0].arrived >= Duration::from_secs(3));
        receiver.verify(&secret);
    }
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn an_edit_takes_effect_with_the_next_event_and_ends_a_pause() {
    let later = "HTTP/1.1 503 X\r\nRetry-After: 3600\r\nContent-Length: 0\r\n\r\n";
    let (shop, receiver) = (
        shop(sqlite_setup()).await,
        Receiver::answering(Answer::Raw(later.into())).await,
    );
    let (path, secret) = receiver.subscribe(&shop.admin, SALES).await;
    sell(&shop.admin, 1).await;
    await_field(&shop.admin, &path, "state", json!("failing")).await;
    receiver.answer(|_| Answer::Status(200));
    shop.admin.patch(&path, json!({})).await.expect(200);
    assert!(await_field(&shop.admin, &path, "backlog", json!(0)).await["last_error"].is_null());

    // Its event is too long to come with a page.
    let slots = |item| {
        Vec::from_iter((0..100).map(|n| json!({ "slot": format!("{item}{n:060}"), "capacity": 1 })))
    };
    let items = json!({ "items": [{ "sku": "COLA", "slots": slots("A") }, { "sku": "NUTS", "slots": slots("B") }] });
    shop.admin
        .patch(&path, json!({ "types": ["assortment.updated"] }))
        .await
        .expect(200);
    shop.admin
        .put("/v1/cabinets/LOBBY/assortment", items)
        .await
        .expect(200);
    receiver.await_accepted(2).await;
    assert!(receiver.deliveries()[2].body.len() > 16 << 10);
    receiver.verify(&secret);
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn hanging_receivers_delay_no_other_and_are_given_up_on() {
    let shop = shop(sqlite_setup()).await;
    let rival = shop
        .instance
        .client(&new_tenant(&shop.instance, "rival", "EUR").await);
    stock_up(&rival).await;
    let (hanging, good) = (
        Receiver::answering(Answer::Never).await,
        Receiver::start().await,
    );
    let endless = "HTTP/1.1 500 X\r\nContent-Length: 99999999999\r\n\r\n".to_owned()
        + &"word ".repeat(100_000);
    let talkative = Receiver::answering(Answer::Raw(endless)).await;
    let (talks, _) = talkative.subscribe(&shop.admin, SALES).await;
    let mut hangs = String::new();
    for _ in 0..30 {
        hangs = hanging.subscribe(&shop.admin, SALES).await.0;
    }
    let (path, secret) = good.subscribe(&shop.admin, SALES).await;
    let neighbour = Receiver::start().await;
    let (_, neighbours_secret) = neighbour.subscribe(&rival, SALES).await;
    sell(&shop.admin, 3).await;
    eventually("all hang", async || hanging.attempts() == 60).await;
    tokio::join!(sell(&shop.admin, 20), sell(&rival, 20));
    tokio::join!(good.await_accepted(23), neighbour.await_accepted(20));
    assert_eq!(
        hanging.connections(),
        60,
        "the others arrived only after these had timed out"
    );
    assert!(shop.admin.get(&path).await.json()["last_error"].is_null());

    let error = async |path| {
        await_field(&shop.admin, path, "state", json!("failing")).await["last_error"].to_string()
    };
    assert!((200..400).contains(&error(&talks).await.len()));
    assert!(error(&hangs).await.contains("did not answer within 15 s"));
    good.verify(&secret);
    neighbour.verify(&neighbours_secret);
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn events_that_are_pruned_before_they_are_sent_are_counted() {
    let (shop, receiver) = (shop(sqlite_setup()).await, Receiver::start().await);
    let (path, secret) = receiver.subscribe(&shop.admin, SALES).await;
    shop.admin
        .patch(&path, json!({ "disabled": true }))
        .await
        .expect(200);
    sell(&shop.admin, 2).await;
    shop.admin.latest().await;
    shop.instance
        .setup
        .database
        .run("UPDATE events SET created_at = 0")
        .await;
    eventually("they are pruned", async || {
        shop.admin.events("").await.is_empty()
    })
    .await;
    shop.admin
        .patch(&path, json!({ "disabled": false }))
        .await
        .expect(200);
    sell(&shop.admin, 1).await;
    let webhook = await_field(&shop.admin, &path, "backlog", json!(0)).await;
    eventually("the loss shows", async || {
        shop.admin.get(&path).await.json()["skipped"].as_i64() >= Some(2)
    })
    .await;
    assert_eq!(webhook["state"], "active");
    assert!(
        shop.admin
            .get(&path)
            .await
            .text()
            .contains("events.keep_days")
    );
    receiver.await_accepted(1).await;
    receiver.verify(&secret);
}

#[tokio::test]
#[ignore = "needs standardwebhooks: run scripts/test"]
async fn the_manuals_receiver_takes_what_is_signed_and_nothing_else() {
    let (shop, port) = (shop(sqlite_setup()).await, free_port());
    let create = async || {
        shop.admin
            .post(
                "/v1/webhooks",
                json!({ "url": format!("http://127.0.0.1:{port}"), "types": ["stock.out"] }),
            )
            .await
            .expect(201)
    };
    let (known, stranger) = (create().await, create().await);
    let script = include_str!("../../docs/events.md")
        .split("```python")
        .nth(2)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    let folder = shop.instance.setup.folder();
    let mut command = Process::command(folder, python());
    command
        .args(["-uc", &script.replace("9000", &port.to_string())])
        .env("SECRET", known["secret"].as_str().unwrap());
    let receiver = Process::start(&mut command, folder.join("receiver.log"));
    let test = async |webhook: &Value| {
        shop.admin
            .post(&format!("/v1/webhooks/{}/test", webhook["id"]), json!({}))
            .await
            .json()
    };
    eventually("it listens", async || test(&known).await["ok"] == true).await;
    assert_eq!(test(&stranger).await["status"], 401);
    sell(&shop.admin, 7).await;
    eventually("it is told", async || {
        receiver.log().contains("Cola is sold out in LOBBY")
    })
    .await;
}
