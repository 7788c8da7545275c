//! Planogram imports, against `stockade seed` for the same fleet, and what they do to polls.

use std::time::Instant;

use crate::rig::{Fleet, Rig};
use crate::support::Instance;

const LUNCH: [&str; 7] = ["-z", "5s", "-q", "5000", "-c", "64", "--latency-correction"];

pub async fn run(rig: &Rig) {
    let began = Instant::now();
    let fleet = rig.fleet(1_000).await;
    let seed_secs = began.elapsed().as_secs_f64();
    let instance = fleet.setup.serve().await;

    println!("| Work | Time | Of the seed's |\n|---|--:|--:|");
    println!("| `stockade seed`, 1,000 cabinets | {seed_secs:.1} s | 1.0 |");
    for (prefix, cabinets) in [("SMALL", 1_000), ("LARGE", 10_000)] {
        let secs = import(&fleet, &instance, prefix, cabinets).await;
        println!("| Import of {} rows | {secs:.1} s | {:.1} |", 50 * cabinets, secs / seed_secs);
    }

    let polls = fleet.polls("", &instance);
    let alone = polls.run(&LUNCH);
    let runtime = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (beside, secs) = std::thread::scope(|scope| {
        let importing = scope.spawn(|| runtime().block_on(import(&fleet, &instance, "BUSY", 1_000)));
        (polls.run(&LUNCH), importing.join().unwrap())
    });
    let stale = instance.metric("reads_total{source=\"stale\"}").await;
    println!(
        "\n5,000 polls a second: p99 {:.1} ms alone, and {:.1} ms with {} errors and {stale} stale answers \
         beside an import of 50,000 rows, which took {secs:.1} s.",
        alone.p99_millis, beside.p99_millis, beside.errors
    );
}

/// Creates new cabinets of 50 items each, and returns the seconds that it took.
async fn import(fleet: &Fleet, instance: &Instance, prefix: &str, cabinets: usize) -> f64 {
    let row = |n: usize| format!("{prefix}-{},S{},SKU-{:04},10\n", n / 50, n % 50, n % 500);
    let file = "cabinet,slot,sku,capacity\n".to_owned() + &(0..50 * cabinets).map(row).collect::<String>();
    let began = Instant::now();
    assert_eq!(
        instance.client(&fleet.admin_key).import("assortments", file).await.expect(200)["created"],
        50 * cabinets
    );
    began.elapsed().as_secs_f64()
}
