//! An instance's own clock is wrong.

use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use crate::stage::{SKU, Stage, cabinet};
use crate::support::{
    Client, Instance, Redis, await_books, await_numbering, eventually, output_of,
};

patient_drills!(
    a_clock_that_is_days_ahead_touches_nothing_that_is_stored,
    a_silence_is_noticed_by_an_instance_that_is_minutes_behind,
    a_day_that_was_summed_too_early_is_summed_again,
);

/// `offset` is such as `+100d`. Only the wall clock is wrong, as it would be on a real machine.
async fn start_with_clock(stage: &Stage, offset: &str) -> (Instance, Client) {
    let library = output_of(Command::new("faketime").args(["-f", "+0", "printenv", "LD_PRELOAD"]));
    let setup = stage
        .setup
        .clone()
        .with_variable("LD_PRELOAD", library.trim())
        .with_variable("FAKETIME", offset)
        .with_variable("DONT_FAKE_MONOTONIC", 1);
    Stage {
        setup,
        ..stage.clone()
    }
    .start()
    .await
}

async fn units_sold(client: &Client) -> serde_json::Value {
    client.get("/v1/reports/sales").await.expect(200)["totals"]["units"].clone()
}

async fn a_clock_that_is_days_ahead_touches_nothing_that_is_stored() {
    let stage = Stage::new(Redis::shared_cluster().await, 2).await;
    let (right, here) = stage.start().await;
    here.record_one(&cabinet(0), "sale", SKU, 10)
        .await
        .expect(201);
    let events = here.events("").await.len();

    // Its jobs begin with a round of pruning and summing.
    let (wrong, there) = start_with_clock(&stage, "+100d").await;
    let sale = there
        .record_one(&cabinet(1), "sale", SKU, 40)
        .await
        .expect(201);
    let occurred_at: Timestamp = sale["occurred_at"].as_str().unwrap().parse().unwrap();
    assert!(occurred_at.duration_until(Timestamp::now()).abs() < SignedDuration::from_mins(1));
    await_numbering(&stage.setup.database).await;
    await_books(&stage.setup.database).await;
    let skew = wrong.metric("clock_skew_seconds").await;
    assert_eq!((skew / 86_400.0).round(), 100.0);
    assert!(right.metric("clock_skew_seconds").await.abs() < 1.0);
    assert!(wrong.process.log().contains("clock differs"));
    assert!(!right.process.log().contains("clock differs"));
    drop(wrong);

    here.record_one(&cabinet(0), "sale", SKU, 50)
        .await
        .expect(201);
    assert_eq!(units_sold(&here).await, 100);
    assert!(here.events("").await.len() >= events + 2);
}

async fn a_silence_is_noticed_by_an_instance_that_is_minutes_behind() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let (_right, admin) = stage.start().await;
    let (_wrong, there) = start_with_clock(&stage, "-3m").await;
    admin
        .patch("/v1/settings", json!({ "silent_after_secs": 1 }))
        .await
        .expect(200);
    let (_, key) = admin
        .new_key(json!({ "role": "device", "cabinet": cabinet(0) }))
        .await;
    there
        .with_key(&key)
        .confirmed()
        .poll(&cabinet(0))
        .await
        .expect(200);
    eventually("the cabinet is reported", async || {
        admin.events("type=cabinet.silent").await.len() == 1
    })
    .await;
}

/// Version 0.1.0 could leave this behind, and so can a database whose own clock was ahead.
async fn a_day_that_was_summed_too_early_is_summed_again() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let (_instance, admin) = stage.start().await;
    await_books(&stage.setup.database).await;
    admin
        .record_one(&cabinet(0), "sale", SKU, 7)
        .await
        .expect(201);
    let in_two_days = (Timestamp::now().as_second() / 86_400 + 2) * 86_400_000_000;
    let database = &stage.setup.database;
    database
        .run(&format!("UPDATE sales_heads SET summed_to = {in_two_days}"))
        .await;
    assert_eq!(units_sold(&admin).await, 7);
    eventually("the mark is taken back", async || {
        database.number("SELECT summed_to FROM sales_heads").await
            < Timestamp::now().as_microsecond()
    })
    .await;
}
