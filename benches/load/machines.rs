//! Importing 500,000 sales beside a neighbour, and a fleet that sends its DEX files at once.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use jiff::Timestamp;

use crate::imports::{assortments_file, import};
use crate::lunch::{peak, with_devices};
use crate::measure::resident_mb;
use crate::rig::{Rig, runtime};
use crate::support::{Client, await_numbering, cabinet};

const CABINETS: usize = 1_000;
const ROWS: usize = 500_000;

pub async fn run(rig: &Rig) {
    dex_files(rig).await;
    sales_imports(rig).await;
}

async fn sales_imports(rig: &Rig) {
    let fleet = rig.fleet(10).await;
    let neighbour_key = fleet.setup.seed("neighbour", 1, 50);
    let instance = fleet.setup.serve().await;
    let (admin, neighbour) = (
        instance.client(&fleet.admin_key),
        instance.client(&neighbour_key),
    );
    println!(
        "\n| 500,000 rows of | Time | Ratio | A neighbour's slowest sale | Peak memory so far |\n|---|--:|--:|--:|--:|"
    );
    let mut first = None;
    let mut measure = async |name: &str, route: &str, file: Vec<u8>, created: usize| {
        let is_done = Cell::new(false);
        let importing = async {
            let secs = import(&admin, route, file, created).await;
            is_done.set(true);
            secs
        };
        let (secs, slowest) = tokio::join!(importing, slowest_sale(&neighbour, &is_done));
        let ratio = secs / *first.get_or_insert(secs);
        let memory = resident_mb(&instance.process, "VmHWM");
        println!("| {name} | {secs:.1} s | {ratio:.1} | {slowest:.0?} | {memory:.0} MB |");
        await_numbering(&fleet.setup.database).await;
    };
    measure(
        "Assortments",
        "assortments",
        assortments_file("CSV", "NEW", ROWS / 50),
        ROWS,
    )
    .await;
    measure("Sales, as history", "sales", sales_file(400), ROWS).await;
    measure("The same again", "sales", sales_file(400), 0).await;
    let counts = String::from_iter(
        (0..50 * CABINETS).map(|n| format!("NEW-{},SKU-{:04},10\n", n / 50, n % 500)),
    );
    let counted_at = Timestamp::now() - Duration::from_hours(24 * 40);
    let route = format!("counts?counted_at={counted_at}");
    admin
        .import(&route, format!("cabinet,sku,quantity\n{counts}"))
        .await
        .expect(200);
    measure("Sales after a count", "sales", sales_file(35), ROWS).await;
}

/// A month's, by slot, in order of time.
fn sales_file(days_ago: u64) -> Vec<u8> {
    let start = Timestamp::now().as_second() / 86_400 * 86_400 - 86_400 * days_ago as i64;
    let row = |n: usize| {
        let at = Timestamp::from_second(start + 5 * n as i64).unwrap();
        format!(
            "{n},NEW-{},S{},{},1.50\n",
            n % CABINETS,
            n / CABINETS % 50,
            at.strftime("%F %T")
        )
    };
    format!(
        "transaction,machine,coil,date,price\n{}",
        String::from_iter((0..ROWS).map(row))
    )
    .into()
}

async fn slowest_sale(neighbour: &Client, is_done: &Cell<bool>) -> Duration {
    let mut slowest = Duration::ZERO;
    while !is_done.get() {
        let began = Instant::now();
        neighbour
            .record_one(&cabinet(0), "sale", "SKU-0000", 1)
            .await
            .expect(201);
        slowest = slowest.max(began.elapsed());
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    slowest
}

#[derive(Clone)]
struct Machine {
    code: String,
    key: String,
    slots: Vec<String>,
}

async fn dex_files(rig: &Rig) {
    let fleet = rig.fleet(CABINETS).await;
    let (instance, keys) = with_devices(&fleet).await;
    let viewer = instance.client(&fleet.viewer_key);
    let mut machines = Vec::new();
    for (code, key) in (0..CABINETS).map(cabinet).zip(keys.clone()) {
        let stock = viewer.poll(&code).await.json();
        let items = stock["items"].as_array().unwrap().iter();
        let slots = Vec::from_iter(items.map(|item| item["slots"][0].as_str().unwrap().to_owned()));
        machines.push(Machine { code, key, slots });
    }
    let send = |round| send_files(instance.port, machines.clone(), round);
    let (baselines, with_sales) = (send(0).await, send(1).await);
    println!(
        "1,000 DEX files of 50 selections at once: baselines {baselines:.1} s, and with 25 sales each {with_sales:.1} s.\n"
    );
    let lunch = || peak(&instance.process, instance.port, &keys, &fleet.admin_key);
    lunch().await;
    println!("| Beside the lunch peak | Polls' median | Alone | Polls' p99 | Alone | Errors |");
    println!("|--:|--:|--:|--:|--:|--:|");
    for round in 2..5 {
        await_numbering(&fleet.setup.database).await;
        let alone = lunch().await;
        let is_done = Cell::new(false);
        let senders = async {
            // Once the devices have connected.
            tokio::time::sleep(Duration::from_millis(500)).await;
            let secs = send(round).await;
            is_done.set(true);
            secs
        };
        // The files may take longer than one peak lasts.
        let lunches = async {
            let mut peaks = Vec::new();
            while !is_done.get() {
                peaks.push(lunch().await);
            }
            peaks
        };
        let (peaks, secs) = tokio::join!(lunches, senders);
        let errors: usize = peaks.iter().map(|peak| peak.errors).sum();
        let worst = peaks.iter().max_by(|a, b| a.p99.total_cmp(&b.p99)).unwrap();
        println!(
            "| {secs:.1} s | {:.1} ms | {:.1} ms | {:.1} ms | {:.1} ms | {errors} |",
            worst.median, alone.median, worst.p99, alone.p99
        );
    }
    let stale = instance.metric("reads_total{source=\"stale\"}").await;
    println!("\n{stale} answers were stale.");
}

/// Returns the seconds until the last was taken. They go from a thread of their own, or making
/// them would count as the polls' latency.
async fn send_files(port: u16, machines: Vec<Machine>, round: usize) -> f64 {
    let send_all = async move {
        let (client, began) = (Client::new(port), Instant::now());
        let send = async |machine: &Machine| {
            let path = format!("/v1/cabinets/{}/dex", machine.code);
            let answer = client
                .with_key(&machine.key)
                .post_bytes(&path, "text/plain", dex_file(machine, round))
                .await
                .expect(201);
            assert_eq!(answer["sales"].as_array().unwrap().len(), 25 * round.min(1));
        };
        join_all(machines.iter().map(send)).await;
        began.elapsed().as_secs_f64()
    };
    let thread = tokio::task::spawn_blocking(|| runtime().block_on(send_all));
    thread.await.unwrap()
}

/// Every second selection sells one in each round.
fn dex_file(machine: &Machine, round: usize) -> String {
    let selections = machine.slots.iter().enumerate().map(|(place, slot)| {
        let vends = 100 + round * (place % 2);
        format!("PA1*{slot}*150\r\nPA2*{vends}*{}\r\n", 150 * vends)
    });
    format!("ID1*{}\r\n{}", machine.code, String::from_iter(selections))
}
