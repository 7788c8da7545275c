//! Ten and a hundred times the fleet.

use std::time::Instant;

use crate::measure::{compare, resident_mb};
use crate::rig::{Fleet, Rig};
use crate::support::Instance;

pub async fn ten_times(rig: &Rig) {
    let (small, large) = (rig.fleet(1_000).await, rig.fleet(10_000).await);
    let (first, second) = (start_cold(&small).await, start_cold(&large).await);
    println!();
    compare(&[
        small.polls("1,000 cabinets", &first),
        large.polls("10,000 cabinets", &second),
    ]);
}

pub async fn a_hundred_times(rig: &Rig) {
    let fleet = rig.huge_fleet().await;
    let redis_mb = || {
        let used = rig.redis.masters().into_iter().map(|master| {
            let info = master.run(&["INFO", "memory"]);
            info.lines()
                .find_map(|line| line.strip_prefix("used_memory:"))
                .unwrap()
                .trim()
                .parse::<f64>()
                .unwrap()
        });
        used.sum::<f64>() / f64::from(1 << 20)
    };
    let redis_before = redis_mb();
    let instance = start_cold(fleet).await;
    let sample = fleet.polls("", &instance).at_lunch_rate("60s");
    let answers = async |source: &str| {
        instance
            .metric(&format!("reads_total{{source=\"{source}\"}}"))
            .await
    };
    println!(
        "- {:.0} polls a second for 60 s: {} errors, p99 {:.1} ms, {:.0} µs of CPU each.",
        sample.per_sec, sample.errors, sample.p99_millis, sample.cpu_micros
    );
    let (l1, redis, sql, stale) = (
        answers("l1").await,
        answers("redis").await,
        answers("sql").await,
        answers("stale").await,
    );
    println!("- Answered by L1 {l1}, Redis {redis}, SQL {sql}, stale {stale}.");
    let peak = resident_mb(&instance.process, "VmHWM");
    println!(
        "- Peak resident {peak:.0} MB. The Redis masters grew by {:.0} MB.",
        redis_mb() - redis_before
    );
}

/// Redis holds nothing of this fleet yet, so the time includes warming it from SQL.
async fn start_cold(fleet: &Fleet) -> Instance {
    let began = Instant::now();
    let instance = fleet.serve_on_one_core().await;
    let (took, resident) = (began.elapsed(), resident_mb(&instance.process, "VmRSS"));
    println!(
        "- {} cabinets: ready after {took:.1?}, {resident:.0} MB resident.",
        fleet.cabinets
    );
    instance
}
