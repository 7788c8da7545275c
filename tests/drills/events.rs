//! Events and webhooks on several instances, among faults and bulk changes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::cases::events::{FILTERS, MANY, lengthen_log, quiet_crowd};
use crate::stage::{SKU, Stage, cabinet, count, send_many};
use crate::support::{Answer, Client, Receiver, Redis, Wire, eventually};

drills!(
    a_follower_that_hops_between_instances_gets_each_event_once_and_in_order,
    a_bulk_change_is_one_event_or_holds_up_no_neighbours,
    a_page_reads_as_many_rows_in_a_long_log_as_in_a_short_one
);
patient_drills!(
    another_instance_takes_over_the_deliveries_of_one_that_ends,
    quiet_webhooks_and_waiting_followers_cost_no_query_each
);

/// Sends a sale to one instance after another, until it is acknowledged.
async fn sell(clients: &[Client], first: usize, code: &str, id: &str) {
    let sale = json!({ "id": id, "kind": "sale", "lines": [{ "sku": SKU, "quantity": 1 }] });
    for client in clients.iter().cycle().skip(first % clients.len()).take(200) {
        let reply = client
            .try_send(
                "POST",
                &format!("/v1/cabinets/{code}/movements"),
                Some(sale.clone()),
            )
            .await;
        if reply.is_some_and(|reply| reply.status < 300) {
            return;
        }
    }
    panic!("{id} was never acknowledged");
}

async fn a_follower_that_hops_between_instances_gets_each_event_once_and_in_order() {
    let stage = Stage::new(Redis::shared_cluster().await, 12).await;
    let mut nodes = [
        stage.start().await,
        stage.start().await,
        stage.start().await,
    ];
    let clients = &nodes.each_ref().map(|(_, client)| client.clone());
    // `changes` is written after the events, so their ids commit out of order.
    let slow = "CREATE TRIGGER slow AFTER INSERT ON changes FOR EACH ROW DO SLEEP(IF(RAND() < 0.1, 0.25, 0))";
    stage.setup.database.run(slow).await;
    let (sold, is_over, followed) = (Cell::new(0), Cell::new(false), RefCell::new(Vec::new()));
    let start = clients[0].latest().await;
    let mut cursor = start.clone();

    let writers = join_all((0..24).map(async |writer| {
        for turn in (0..).take_while(|_| !is_over.get()) {
            sell(
                clients,
                writer + turn,
                &cabinet((writer + turn) % 12),
                &format!("{writer}-{turn}"),
            )
            .await;
            sold.set(sold.get() + 1);
        }
    }));
    let follower = async {
        for client in clients.iter().cycle().take_while(|_| !is_over.get()) {
            let reply = client
                .try_get(&format!("/v1/events?after={cursor}&limit=17&wait=1"))
                .await;
            let Some(page) = reply
                .filter(|reply| reply.status != 503)
                .map(|reply| reply.expect(200))
            else {
                continue;
            };
            followed
                .borrow_mut()
                .extend(page["items"].as_array().unwrap().iter().cloned());
            cursor = page["next"].as_str().unwrap().into();
        }
    };
    let faults = async {
        for round in 0..4 {
            let before = followed.borrow().len();
            eventually("the follower moves on", async || {
                followed.borrow().len() > before + 150
            })
            .await;
            match round {
                1 => drop(stage.setup.run_aside("cache flush").await),
                _ => nodes[round % 3].0.restart().await,
            }
        }
        is_over.set(true);
    };
    tokio::join!(writers, follower, faults);

    let mut followed = followed.into_inner();
    followed.extend(clients[1].events_after(&mut cursor, "").await);
    let mut versions: BTreeMap<String, Vec<i64>> = BTreeMap::new();
    for data in followed
        .iter()
        .filter(|event| event["type"] == "movement.recorded")
        .map(|event| &event["data"])
    {
        versions
            .entry(data["cabinet"].to_string())
            .or_default()
            .push(data["movement"]["version"].as_i64().unwrap());
    }
    assert_eq!(versions.values().map(Vec::len).sum::<usize>(), sold.get());
    assert!(
        versions
            .values()
            .all(|versions| versions.iter().copied().eq(2..2 + versions.len() as i64)),
        "{versions:?}"
    );
    assert_eq!(
        followed,
        clients[2].events_after(&mut start.clone(), "").await
    );
}

async fn another_instance_takes_over_the_deliveries_of_one_that_ends() {
    let stage = Stage::new(Redis::shared_cluster().await, 10)
        .await
        .with("webhooks.allow_private", true);
    let (mut sender, admin) = stage.start().await;
    let receiver = Receiver::start().await;
    let (_, secret) = receiver.subscribe(&admin, &["movement.recorded"]).await;
    let mut cursor = admin.latest().await;
    let sell = async |admin: &Client| {
        let sales = send_many(50, 5, async |n| {
            admin.record_one(&cabinet(n % 10), "sale", SKU, 1).await
        })
        .await;
        assert_eq!(count(&sales, 201), 50);
    };
    sell(&admin).await;
    receiver.await_accepted(50).await;

    for (signal, accepted) in [
        (Signal::SIGKILL, 100),
        (Signal::SIGTERM, 150),
        (Signal::SIGSTOP, 200),
    ] {
        let (next, admin) = stage.start().await;
        receiver.answer(|_| Answer::Never);
        let before = receiver.attempts();
        sell(&admin).await;
        eventually("deliveries are in flight", async || {
            receiver.attempts() > before + 20
        })
        .await;
        assert_eq!(
            next.metric("webhook_backlog").await,
            0.0,
            "both are sending"
        );
        sender.process.signal(signal);
        receiver.answer(|_| Answer::Status(200));
        receiver.await_accepted(accepted).await;
        assert!(
            next.metric("webhook_deliveries_total{outcome=\"delivered\"")
                .await
                >= 18.0
        );
        sender = next;
    }
    let events = sender
        .client(&stage.admin_key)
        .events_after(&mut cursor, "type=movement.recorded")
        .await;
    assert_eq!(
        receiver.accepted(),
        BTreeSet::from_iter(
            events
                .iter()
                .map(|event| event["id"].as_str().unwrap().into())
        )
    );
    receiver.verify(&secret);
}

async fn quiet_webhooks_and_waiting_followers_cost_no_query_each() {
    let stage = Stage::new(Redis::shared_cluster().await, 2)
        .await
        .with("webhooks.allow_private", true)
        .unaudited();
    let ((instance, admin), receiver) = (stage.start().await, Receiver::start().await);
    let mut wires = quiet_crowd(&instance, &stage.admin_key, &receiver).await;

    // Even events that are not for them cost nothing.
    let sql = stage.setup.database.session().await;
    let before = sql.statements().await;
    for _ in 0..5 {
        admin
            .record_one(&cabinet(0), "sale", SKU, 1)
            .await
            .expect(201);
        admin.latest().await;
    }
    let spent = sql.statements().await - before;
    assert!(spent < MANY, "{spent} statements");

    admin
        .post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 1 }),
        )
        .await
        .expect(201);
    admin.delete("/v1/products/TEA").await.expect(204);
    for (head, body) in join_all(wires.iter_mut().map(Wire::reply)).await {
        assert_eq!(
            serde_json::from_slice::<Value>(&body).unwrap()["items"][0]["data"]["sku"],
            "TEA",
            "{head}"
        );
    }
    eventually("each is delivered", async || receiver.attempts() == MANY).await;
}

async fn a_bulk_change_is_one_event_or_holds_up_no_neighbours() {
    let stage = Stage::new(Redis::shared_cluster().await, 1_000)
        .await
        .cold();
    let quiet = stage.setup.seed("quiet", 1, 2);
    let (instance, admin) = stage.start().await;
    let (quiet, mut cursor) = (instance.client(&quiet), admin.latest().await);
    admin
        .patch(&format!("/v1/products/{SKU}"), json!({ "price": 1 }))
        .await
        .expect(200);
    assert_eq!(admin.events_after(&mut cursor, "").await.len(), 1);

    // Numbering waits until both have committed.
    let sql = stage.setup.database.session().await;
    sql.run("BEGIN; SELECT * FROM event_heads FOR UPDATE").await;
    let file = "sku,name,price\n".to_owned()
        + &(0..20_000)
            .map(|n| format!("N{n},New,1\n"))
            .collect::<String>();
    admin.import("products", file).await.expect(200);
    quiet
        .record_one(&cabinet(0), "sale", SKU, 1)
        .await
        .expect(201);
    let note_backlog = "CREATE TABLE backlog (rows_left BIGINT);
        CREATE TRIGGER note AFTER INSERT ON events FOR EACH ROW
        IF NEW.tenant_id = 2 THEN INSERT INTO backlog SELECT COUNT(*) FROM event_outbox; END IF";
    stage.setup.database.run(note_backlog).await;
    sql.run("ROLLBACK").await;

    let mut followed = 0;
    eventually("all are followed", async || {
        followed += admin.events_after(&mut cursor, "limit=1000").await.len();
        followed == 20_000
    })
    .await;
    assert!(
        stage
            .setup
            .database
            .number("SELECT MIN(rows_left) FROM backlog")
            .await
            > 10,
        "the sale came last"
    );
}

async fn a_page_reads_as_many_rows_in_a_long_log_as_in_a_short_one() {
    let stage = Stage::new(Redis::shared_cluster().await, 3)
        .await
        .unaudited();
    let (_instance, admin) = stage.start().await;
    lengthen_log(&stage.setup.database, 100_000).await;
    let sql = stage.setup.database.session().await;
    let bounds = FILTERS
        .map(|filter| (filter, 3_000))
        .into_iter()
        .chain([("cabinet=CAB-0001&sku=NOTHING", 15_000)]);
    for (filter, bound) in bounds {
        let before = sql.rows_read().await;
        admin.get(&format!("/v1/events?{filter}")).await.expect(200);
        let rows = sql.rows_read().await - before;
        assert!(rows < bound, "{filter} read {rows} rows");
    }
}
