//! The lunch peak: 1,000 devices, each with its own key and connection.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use crate::measure::{cpu_micros, median, resident_mb, sorted};
use crate::rig::{Fleet, Rig, stock_path};
use crate::support::Wire;
use crate::support::{Instance, Process};

const DEVICES: usize = 1_000;
/// The servers take turns, so that the machine's moods fall on all alike.
const ROUNDS: usize = 12;
const DURATION: Duration = Duration::from_secs(5);
/// For each device; over the fleet, 5,000 polls and 100 sales a second.
const POLL_EVERY: Duration = Duration::from_millis(200);
const SELL_EVERY: Duration = Duration::from_secs(10);
const TILLS: usize = 20;

/// One server's round. Times are in milliseconds.
pub struct Round {
    polls: usize,
    pub errors: usize,
    pub median: f64,
    pub p99: f64,
    sale_p99: f64,
    busy_percent: f64,
}

pub async fn run(rig: &Rig) {
    let (released, fleet) = (rig.released_fleet(DEVICES).await, rig.fleet(DEVICES).await);
    let ((old, old_keys), (new, keys)) =
        (with_devices(&released).await, with_devices(&fleet).await);
    fleet.save_bodies(&new).await;
    let (bare, bare_port) = rig.baseline("bare", 1, &fleet).await;
    let servers = [
        ("Stockade", &new.process, new.port, &keys, &fleet.admin_key),
        (
            "Last release",
            &old.process,
            old.port,
            &old_keys,
            &released.admin_key,
        ),
        (
            "Bare actix-web handler",
            &bare,
            bare_port,
            &keys,
            &fleet.admin_key,
        ),
    ];
    let mut rounds: [Vec<Round>; 3] = Default::default();
    for _ in 0..ROUNDS {
        for ((_, process, port, keys, till_key), rounds) in servers.iter().zip(&mut rounds) {
            rounds.push(peak(process, *port, keys, till_key).await);
        }
    }
    println!("| Server | Errors | Median | p99 | Sale p99 | Core busy | Peak resident |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for ((name, process, ..), rounds) in servers.iter().zip(&rounds) {
        let of = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
        println!(
            "| {name} | {} | {:.2} ms | {:.2} ms | {:.1} ms | {:.0}% | {:.0} MB |",
            rounds.iter().map(|round| round.errors).sum::<usize>(),
            of(|round| round.median),
            of(|round| round.p99),
            of(|round| round.sale_p99),
            of(|round| round.busy_percent),
            resident_mb(process, "VmHWM"),
        );
    }
    let p99_against = |other: usize| {
        median(
            rounds[0]
                .iter()
                .zip(&rounds[other])
                .map(|(ours, other)| ours.p99 / other.p99),
        )
    };
    let (loaded, polls) = (
        new.metric("missed_keys").await,
        rounds[0].iter().map(|round| round.polls).sum::<usize>(),
    );
    println!(
        "\np99 is {:.2} × the last release's, and {:.2} × bare. {loaded} keys were loaded: {:.3}% of polls needed no SQL.",
        p99_against(1),
        p99_against(2),
        100.0 - 100.0 * loaded / polls as f64
    );
}

/// An instance, and a key for each device.
pub async fn with_devices(fleet: &Fleet) -> (Instance, Vec<String>) {
    let mut instance = fleet.setup.serve().await;
    let (admin, mut keys) = (instance.client(&fleet.admin_key), Vec::new());
    for number in 0..DEVICES {
        keys.push(
            admin
                .new_key(json!({ "role": "device", "cabinet": format!("CAB-{number:04}") }))
                .await
                .1,
        );
    }
    // So that the keys are warm, as they would be by lunch.
    instance.restart().await;
    (instance, keys)
}

pub async fn peak(server: &Process, port: u16, keys: &[String], till_key: &str) -> Round {
    let devices = join_all(keys.iter().map(|key| Wire::connect(port, key))).await;
    let tills = join_all((0..TILLS).map(|_| Wire::connect(port, till_key))).await;
    let (start, cpu_before) = (
        Instant::now() + Duration::from_millis(100),
        cpu_micros(server),
    );

    let pollers = devices.into_iter().enumerate().map(|(number, mut wire)| {
        let (first, path) = (
            start + POLL_EVERY * number as u32 / DEVICES as u32,
            stock_path(number),
        );
        tokio::task::spawn_local(on_schedule(first, POLL_EVERY, async move || {
            wire.poll(&path).await == 200
        }))
    });
    // Sales have connections of their own, so that a poll never queues behind a commit on the
    // client's side.
    let sellers = tills.into_iter().enumerate().map(|(till, mut wire)| {
        let (first, every) = (
            start + SELL_EVERY * till as u32 / DEVICES as u32,
            SELL_EVERY * TILLS as u32 / DEVICES as u32,
        );
        tokio::task::spawn_local(on_schedule(first, every, async move || {
            wire.sell(rand::random_range(0..DEVICES)).await == 201
        }))
    });
    let run = async { tokio::join!(join_all(pollers), join_all(sellers)) };
    let (polls, sales) = tokio::task::LocalSet::new().run_until(run).await;
    let [polls, sales] = [polls, sales].map(|tasks| {
        tasks
            .into_iter()
            .flat_map(Result::unwrap)
            .collect::<Vec<_>>()
    });

    let errors = polls
        .iter()
        .chain(&sales)
        .filter(|(is_ok, _)| !is_ok)
        .count();
    let percentile = |of: &[(bool, f64)], share: usize| {
        sorted(of.iter().map(|request| request.1))[of.len() * share / 100]
    };
    Round {
        polls: polls.len(),
        errors,
        median: percentile(&polls, 50),
        p99: percentile(&polls, 99),
        sale_p99: percentile(&sales, 99),
        busy_percent: (cpu_micros(server) - cpu_before) / DURATION.as_micros() as f64 * 100.0,
    }
}

/// Latency counts from when a request was due, not from when it was sent: no coordinated omission.
async fn on_schedule(
    first: Instant,
    every: Duration,
    mut request: impl AsyncFnMut() -> bool,
) -> Vec<(bool, f64)> {
    let mut outcomes = Vec::new();
    for turn in 0..(DURATION.as_millis() / every.as_millis()) as usize {
        let due = first + every * turn as u32;
        sleep_until(due).await;
        outcomes.push((request().await, due.elapsed().as_secs_f64() * 1_000.0));
    }
    outcomes
}
