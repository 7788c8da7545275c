//! Events and webhooks. The receivers run in this process, on the same two cores.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::cases::events::{FILTERS, lengthen_log, quiet_crowd};
use crate::lunch;
use crate::measure::{median, sorted};
use crate::rig::{Fleet, Rig};
use crate::sales::crowd;
use crate::support::{Answer, Instance, Receiver, eventually};

const CABINETS: usize = 1_000;
const ROUNDS: usize = 7;

pub async fn run(rig: &Rig) {
    sales(rig).await;
    at_lunch(rig).await;
    idle(rig).await;
    long_log(rig).await;
}

async fn fleet(rig: &Rig, cabinets: usize) -> Fleet {
    let fleet = rig.fleet(cabinets).await;
    Fleet {
        setup: fleet.setup.with("webhooks.allow_private", true),
        ..fleet
    }
}

async fn sales(rig: &Rig) {
    let (released, fleet) = (
        rig.released_fleet(CABINETS).await,
        fleet(rig, CABINETS).await,
    );
    let (old, new) = (released.setup.serve().await, fleet.setup.serve().await);
    let (admin, sql) = (
        new.client(&fleet.admin_key),
        fleet.setup.database.session().await,
    );
    let mut cursor = admin.latest().await;
    let sell = async |instance: &Instance, fleet: &Fleet| {
        let before = sql.statements().await;
        let (sold, took) = crowd(instance, fleet, 200, CABINETS).await;
        [sold / took, (sql.statements().await - before) as f64 / sold]
    };
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let ([before, _], [plain, _]) = (sell(&old, &released).await, sell(&new, &fleet).await);
        let receiver = Receiver::start().await;
        let (path, _) = receiver.subscribe(&admin, &[]).await;
        admin
            .record_one("CAB-0000", "sale", "SKU-0000", 1)
            .await
            .expect(201);
        receiver.await_accepted(1).await;
        let [hooked, statements] = sell(&new, &fleet).await;
        let in_time = receiver.attempts() as f64;
        eventually("it has caught up", async || {
            admin.get(&path).await.json()["backlog"] == 0
        })
        .await;
        admin.delete(&path).await.expect(204);
        rounds.push([
            hooked,
            hooked / before,
            plain / before,
            statements,
            in_time / receiver.attempts() as f64,
            plain,
        ]);
    }
    let [rate, hooked, unhooked, statements, in_time, plain] =
        std::array::from_fn(|at| median(rounds.iter().map(|round| round[at])));
    println!(
        "- With a webhook, 200 clients sell {rate:.0} a second: {hooked:.2} × the last release ({unhooked:.2} without it), \
         at {statements:.2} statements each. {:.0}% were delivered before the sales ended.",
        100.0 * in_time
    );
    let (began, mut followed) = (Instant::now(), 0);
    while let Page { items, next } = admin
        .get(&format!("/v1/events?limit=1000&after={cursor}"))
        .await
        .parse()
        && !items.is_empty()
    {
        followed += items.len();
        cursor = next;
    }
    let per_sec = followed as f64 / began.elapsed().as_secs_f64();
    println!(
        "- A follower reads {per_sec:.0} events a second, {:.1} × what they sell.",
        per_sec / plain
    );
}

#[derive(serde::Deserialize)]
struct Page {
    items: Vec<serde::de::IgnoredAny>,
    next: String,
}

/// From an event's own timestamp, which is from before its commit.
fn age_millis(event: &Value, arrived: Instant) -> f64 {
    let written: Timestamp = event["timestamp"].as_str().unwrap().parse().unwrap();
    (Timestamp::now().duration_since(written).as_secs_f64() - arrived.elapsed().as_secs_f64())
        * 1_000.0
}

async fn at_lunch(rig: &Rig) {
    let fleet = fleet(rig, CABINETS).await;
    let (instance, keys) = lunch::with_devices(&fleet).await;
    let other = fleet.setup.serve().await;
    let follower = other.client(&fleet.admin_key);
    let receivers = [
        Receiver::start().await,
        Receiver::answering(Answer::After(Duration::from_millis(100))).await,
    ];
    for receiver in &receivers {
        receiver.subscribe(&follower, &["movement.recorded"]).await;
    }
    let (mut cursor, followed) = (follower.latest().await, RefCell::new(Vec::new()));
    let follow = async {
        loop {
            let page = follower
                .get(&format!("/v1/events?wait=30&after={cursor}"))
                .await
                .expect(200);
            let ages = page["items"]
                .as_array()
                .unwrap()
                .iter()
                .map(|event| age_millis(event, Instant::now()));
            followed.borrow_mut().extend(ages);
            cursor = page["next"].as_str().unwrap().into();
        }
    };
    let sell = async {
        for round in 1..=6 {
            lunch::peak(&instance.process, instance.port, &keys, &fleet.admin_key).await;
            // The next round's 1,000 connections would keep this thread from receiving.
            for receiver in &receivers {
                receiver.await_accepted(500 * round).await;
            }
        }
    };
    tokio::select! {
        () = follow => {}
        () = sell => {}
    }
    let ages = |receiver: &Receiver| {
        receiver
            .deliveries()
            .iter()
            .map(|delivery| age_millis(&delivery.event(), delivery.arrived))
            .collect()
    };
    let waits: [(_, Vec<f64>); 3] = [
        ("a follower on another instance", followed.take()),
        ("a receiver", ages(&receivers[0])),
        ("a receiver that takes 100 ms", ages(&receivers[1])),
    ];
    for (whom, ages) in waits {
        let ages = sorted(ages.into_iter());
        let [median, p99] = [50, 99].map(|share| ages[ages.len() * share / 100]);
        println!(
            "- At the lunch peak, an event reaches {whom} in {median:.0} ms, and {p99:.0} ms at p99."
        );
    }
}

async fn idle(rig: &Rig) {
    let (fleet, receiver) = (fleet(rig, 1).await, Receiver::start().await);
    let (instance, sql) = (
        fleet.setup.serve().await,
        fleet.setup.database.session().await,
    );
    let per_sec = async || {
        let before = sql.statements().await;
        tokio::time::sleep(Duration::from_secs(10)).await;
        (sql.statements().await - before) / 10
    };
    let alone = per_sec().await;
    let _followers = quiet_crowd(&instance, &fleet.admin_key, &receiver).await;
    println!(
        "- An idle instance makes {alone} statements a second, and {} with 1,000 webhooks and 1,000 followers.",
        per_sec().await
    );
}

async fn long_log(rig: &Rig) {
    let mut logs = Vec::new();
    for events in [5_000, 5_000_000] {
        let setup = fleet(rig, 1).await.setup;
        let instance = setup.serve().await;
        let admin = instance.client(
            setup.run("key create --tenant demo --role admin")["key"]
                .as_str()
                .unwrap(),
        );
        for (code, sku) in ["CAB-0001", "CAB-0002"]
            .into_iter()
            .zip(["SKU-0001", "SKU-0002"])
        {
            admin
                .post("/v1/cabinets", json!({ "code": code, "name": code }))
                .await
                .expect(201);
            for _ in 0..250 {
                admin.record_one(code, "sale", sku, 1).await.expect(201);
            }
        }
        admin.latest().await;
        lengthen_log(&setup.database, events).await;
        logs.push((instance, admin));
    }
    println!("\n| A page, in ms | 5,000 events | 5 million |\n|---|--:|--:|");
    for filter in FILTERS.into_iter().chain([
        "cabinet=CAB-0001&sku=SKU-0001",
        "cabinet=CAB-0001&sku=NOTHING",
    ]) {
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..21 {
            for ((_, admin), times) in logs.iter().zip(&mut times) {
                let began = Instant::now();
                assert_eq!(admin.get(&format!("/v1/events?{filter}")).await.status, 200);
                times.push(began.elapsed().as_secs_f64() * 1_000.0);
            }
        }
        let [short, long] = times.map(|times| median(times.into_iter()));
        println!("| `{filter}` | {short:.1} | {long:.1} |");
    }
}
