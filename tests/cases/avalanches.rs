//! Writes and commands that outdate a whole fleet at once.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::task::JoinSet;

use crate::support::{Client, Database, Instance, SKU, Setup, Wire, cabinet, eventually};

const NEW_PRICE: i64 = 777;

/// A seeded tenant.
#[derive(Clone, Copy)]
pub struct Fleet<'a> {
    pub setup: &'a Setup,
    pub admin_key: &'a str,
    pub cabinets: usize,
}

pub struct PriceEdit {
    /// The head of each answer that was stale, or lacked the new price.
    pub behind: Vec<String>,
    pub queries: usize,
    pub took: Duration,
}

/// Every cabinet is on a long poll, at one of two instances.
pub async fn price_edit(fleet: Fleet<'_>) -> PriceEdit {
    let instances = [fleet.setup.serve().await, fleet.setup.serve().await];
    let admin = instances[0].client(fleet.admin_key);
    let mut wires = Vec::new();
    for number in 0..fleet.cabinets {
        let seen = format!(
            "If-None-Match: {}\r\n",
            admin.poll(&cabinet(number)).await.header("etag")
        );
        let mut wire = Wire::connect(instances[number % 2].port, fleet.admin_key).await;
        wire.send(
            "GET",
            &format!("/v1/cabinets/{}/stock?wait=60", cabinet(number)),
            &seen,
            "",
        )
        .await;
        wires.push(wire);
    }
    let total = async |name| {
        instances[0].metric(name).await as usize + instances[1].metric(name).await as usize
    };
    let queries = async || total("sql_loads").await + total("background_loads").await;
    eventually("all are parked", async || {
        total("long_polls").await == fleet.cabinets
    })
    .await;

    let (queries_before, began) = (queries().await, Instant::now());
    admin
        .patch(
            &format!("/v1/products/{SKU}"),
            json!({ "price": NEW_PRICE }),
        )
        .await
        .expect(200);
    let replies = join_all(wires.iter_mut().map(Wire::reply)).await;
    let (took, queries) = (began.elapsed(), queries().await - queries_before);
    let is_behind = |(head, body): &(String, Vec<u8>)| {
        let stock = serde_json::from_slice(body).unwrap_or(Value::Null);
        head.contains("x-cache: stale") || stock["items"][0]["price"] != NEW_PRICE
    };
    PriceEdit {
        behind: replies
            .into_iter()
            .filter(is_behind)
            .map(|(head, _)| head)
            .collect(),
        queries,
        took,
    }
}

/// What came of steady polls while the caches were empty.
pub struct Cold {
    pub answered: usize,
    pub refused: usize,
    /// Until the caches were warm again, without the polls and with them.
    pub idle: Duration,
    pub busy: Duration,
}

pub async fn restart(fleet: Fleet<'_>, polls_per_sec: u32) -> Cold {
    go_cold(fleet, polls_per_sec, Instance::restart).await
}

pub async fn flush(fleet: Fleet<'_>, polls_per_sec: u32) -> Cold {
    go_cold(fleet, polls_per_sec, async |instance| {
        let warm_ups = |instance: &Instance| instance.process.log().matches("warm again").count();
        let before = warm_ups(instance);
        fleet.setup.run_aside("cache flush").await;
        eventually("the caches are warm again", async || {
            warm_ups(instance) > before
        })
        .await;
    })
    .await
}

async fn go_cold(
    fleet: Fleet<'_>,
    polls_per_sec: u32,
    empty_and_warm: impl AsyncFn(&mut Instance),
) -> Cold {
    let mut instance = fleet.setup.serve().await;
    let client = instance.client(fleet.admin_key);
    let mut timed = async || {
        let began = Instant::now();
        empty_and_warm(&mut instance).await;
        began.elapsed()
    };
    let idle = timed().await;
    let mut polls = JoinSet::new();
    let busy = tokio::select! {
        busy = timed() => busy,
        () = keep_polling(&client, fleet.cabinets, polls_per_sec, &mut polls) => unreachable!(),
    };
    let statuses = polls.join_all().await;
    let answered = statuses
        .iter()
        .filter(|status| **status == Some(200))
        .count();
    Cold {
        answered,
        refused: statuses.iter().flatten().count() - answered,
        idle,
        busy,
    }
}

/// On time, however slow the answers. A poll has no status if nothing was listening.
async fn keep_polling(
    client: &Client,
    cabinets: usize,
    per_sec: u32,
    polls: &mut JoinSet<Option<u16>>,
) {
    let mut ticks = tokio::time::interval(Duration::from_secs(1) / per_sec);
    for turn in 0.. {
        ticks.tick().await;
        // A stride that is unlike the warm-up's order.
        let (client, path) = (
            client.clone(),
            format!("/v1/cabinets/{}/stock", cabinet(turn * 7_919 % cabinets)),
        );
        polls.spawn(async move { Some(client.try_get(&path).await?.status) });
    }
}

/// Repeats what a seed left in the feed, under new numbers.
pub async fn lengthen_feed(database: &Database, rows: i64) {
    let columns = "kind, tenant_id, name, version, created_at";
    while let missing @ 1.. = rows - database.number("SELECT COUNT(*) FROM changes").await {
        let head = database.number("SELECT head FROM feed_head").await;
        let copy = format!(
            "INSERT INTO changes (seq, {columns}) SELECT seq + {head}, {columns} FROM changes"
        );
        database
            .run(&format!(
                "{copy} LIMIT {missing}; UPDATE feed_head SET head = 2 * head"
            ))
            .await;
    }
}

/// How long it takes until a poll is answered: after a start, and after a flush.
pub async fn first_answers(fleet: Fleet<'_>) -> [Duration; 2] {
    let began = Instant::now();
    let instance = fleet
        .setup
        .clone()
        .with("cache.warm_up", false)
        .serve()
        .await;
    let client = instance.client(fleet.admin_key).confirmed();
    let old = client.poll(&cabinet(0)).await;
    old.expect(200);
    let started = began.elapsed();
    fleet.setup.run_aside("cache flush").await;
    let is_answered = async || client.having_seen(&old).poll(&cabinet(0)).await.status == 200;
    [
        started,
        eventually("a poll is answered anew", is_answered).await,
    ]
}
