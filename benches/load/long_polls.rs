//! What 10,000 parked long polls cost.

use crate::measure::{compare, resident_mb};
use crate::rig::{Rig, stock_path};
use crate::support::Wire;
use crate::support::eventually;

const PARKED: usize = 10_000;

pub async fn run(rig: &Rig) {
    let fleet = rig.fleet(1_000).await;
    let (idle, crowded) = (
        fleet.serve_on_one_core().await,
        fleet.serve_on_one_core().await,
    );
    let viewer = crowded.client(&fleet.viewer_key);
    let mut seen = Vec::new();
    for cabinet in 0..1_000 {
        seen.push(format!(
            "If-None-Match: {}\r\n",
            viewer.get(&stock_path(cabinet)).await.header("etag")
        ));
    }
    let (before, mut wires) = (resident_mb(&crowded.process, "VmRSS"), Vec::new());
    for number in 0..PARKED {
        let mut wire = Wire::connect(crowded.port, &fleet.viewer_key).await;
        wire.send(
            "GET",
            &format!("{}?wait=60", stock_path(number % 1_000)),
            &seen[number % 1_000],
            "",
        )
        .await;
        wires.push(wire);
    }
    let are_parked = async || crowded.metric("long_polls").await == PARKED as f64;
    eventually("all are parked", are_parked).await;
    let each_kb = (resident_mb(&crowded.process, "VmRSS") - before) * 1_024.0 / PARKED as f64;
    println!("Each parked poll takes {each_kb:.1} KB.\n");

    compare(&[
        fleet.polls("None parked", &idle),
        fleet.polls("10,000 parked", &crowded),
    ]);
    assert!(
        are_parked().await,
        "the polls ran out before the comparison did"
    );
}
