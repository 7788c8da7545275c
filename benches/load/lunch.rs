//! The lunch peak: 1,000 devices, each with its own key and connection.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{Instant, sleep_until};

use crate::measure::{cpu_micros, resident_mb, sorted};
use crate::rig::{Fleet, Rig, stock_path};
use crate::support::Wire;
use crate::support::{Instance, Process};

const DEVICES: usize = 1_000;
const DURATION: Duration = Duration::from_secs(60);
/// For each device; over the fleet, 5,000 polls and 100 sales a second.
const POLL_EVERY: Duration = Duration::from_millis(200);
const SELL_EVERY: Duration = Duration::from_secs(10);
const TILLS: usize = 20;

pub async fn run(rig: &Rig) {
    println!("| Server | Polls | Sales | Errors | Median | p99 | Sale p99 | Core busy | Peak resident |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let released = rig.released_fleet(DEVICES).await;
    let (instance, keys) = with_devices(&released).await;
    let body = instance.client(&released.admin_key).poll("CAB-0000").await.body;
    let (released_p99, _) = peak("Last release", &instance.process, instance.port, &keys, &released.admin_key).await;
    drop(instance);

    let fleet = rig.fleet(DEVICES).await;
    let (instance, keys) = with_devices(&fleet).await;
    let (p99, polls) = peak("Stockade", &instance.process, instance.port, &keys, &fleet.admin_key).await;
    let loads = instance.metric("sql_loads_total").await;
    let (bare, bare_port) = rig.baseline("bare", &fleet, &body).await;
    let (bare_p99, _) = peak("Bare actix-web handler", &bare, bare_port, &keys, &fleet.admin_key).await;
    println!(
        "\np99 is {:.2} × the last release's, and {:.2} × bare. {loads} SQL loads: {:.3}% of polls caused none.",
        p99 / released_p99,
        p99 / bare_p99,
        100.0 - 100.0 * loads / polls as f64
    );
}

/// An instance, and a key for each device.
async fn with_devices(fleet: &Fleet) -> (Instance, Vec<String>) {
    let mut instance = fleet.setup.serve().await;
    let (admin, mut keys) = (instance.client(&fleet.admin_key), Vec::new());
    for number in 0..DEVICES {
        keys.push(admin.new_key(json!({ "role": "device", "cabinet": format!("CAB-{number:04}") })).await.1);
    }
    // So that the keys are warm, as they would be by lunch.
    instance.restart().await;
    (instance, keys)
}

/// Returns the polls' p99, and their number.
async fn peak(name: &str, server: &Process, port: u16, keys: &[String], till_key: &str) -> (f64, usize) {
    let devices = join_all(keys.iter().map(|key| Wire::connect(port, key))).await;
    let tills = join_all((0..TILLS).map(|_| Wire::connect(port, till_key))).await;
    let (start, cpu_before) = (Instant::now() + Duration::from_millis(100), cpu_micros(server));

    let pollers = devices.into_iter().enumerate().map(|(number, mut wire)| {
        let (first, path) = (start + POLL_EVERY * number as u32 / DEVICES as u32, stock_path(number));
        tokio::task::spawn_local(on_schedule(first, POLL_EVERY, async move |_| wire.poll(&path).await == 200))
    });
    // Sales have connections of their own, so that a poll never queues behind a commit on the client's side.
    let sellers = tills.into_iter().enumerate().map(|(till, mut wire)| {
        let (first, every) =
            (start + SELL_EVERY * till as u32 / DEVICES as u32, SELL_EVERY * TILLS as u32 / DEVICES as u32);
        tokio::task::spawn_local(on_schedule(first, every, async move |turn| {
            wire.sell((turn * TILLS + till) % DEVICES).await == 201
        }))
    });
    let run = async { tokio::join!(join_all(pollers), join_all(sellers)) };
    let (polls, sales) = tokio::task::LocalSet::new().run_until(run).await;
    let [polls, sales] = [polls, sales].map(|tasks| tasks.into_iter().flat_map(Result::unwrap).collect::<Vec<_>>());

    let errors = polls.iter().chain(&sales).filter(|(is_ok, _)| !is_ok).count();
    let percentile =
        |of: &[(bool, f64)], share: usize| sorted(of.iter().map(|request| request.1))[of.len() * share / 100];
    let busy = (cpu_micros(server) - cpu_before) / DURATION.as_micros() as f64 * 100.0;
    println!(
        "| {name} | {} | {} | {errors} | {:.2} ms | {:.2} ms | {:.1} ms | {busy:.0}% | {:.0} MB |",
        polls.len(),
        sales.len(),
        percentile(&polls, 50),
        percentile(&polls, 99),
        percentile(&sales, 99),
        resident_mb(server, "VmHWM"),
    );
    (percentile(&polls, 99), polls.len())
}

/// Latency counts from when a request was due, not from when it was sent: no coordinated omission.
async fn on_schedule(first: Instant, every: Duration, mut request: impl AsyncFnMut(usize) -> bool) -> Vec<(bool, f64)> {
    let mut outcomes = Vec::new();
    for turn in 0..(DURATION.as_millis() / every.as_millis()) as usize {
        let due = first + every * turn as u32;
        sleep_until(due).await;
        outcomes.push((request(turn).await, due.elapsed().as_secs_f64() * 1_000.0));
    }
    outcomes
}
