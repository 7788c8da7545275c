//! Polls and imports beside the last release. The parts `sales` and `reports` compare the rest.

use crate::imports::{assortments_file, import};
use crate::measure::{compare, median};
use crate::rig::Rig;
use crate::support::{Client, Database, await_numbering, cabinet};

const CABINETS: usize = 1_000;
const IMPORT_ROUNDS: usize = 7;

pub async fn run(rig: &Rig) {
    let fleets = [
        rig.released_fleet(CABINETS).await,
        rig.fleet(CABINETS).await,
    ];
    let on_one_core = [
        fleets[0].serve_on_one_core().await,
        fleets[1].serve_on_one_core().await,
    ];
    let targets = [
        fleets[0].polls("Last release", &on_one_core[0]),
        fleets[1].polls("Stockade", &on_one_core[1]),
    ];
    compare(&targets);
    drop(on_one_core);

    let instances = [fleets[0].setup.serve().await, fleets[1].setup.serve().await];
    let [released, ours] = [0, 1].map(|build| instances[build].client(&fleets[build].admin_key));
    let mut rounds = Vec::new();
    for round in 0..IMPORT_ROUNDS {
        rounds.push([
            import_a_fleet(&released, &fleets[0].setup.database, round).await,
            import_a_fleet(&ours, &fleets[1].setup.database, round).await,
        ]);
    }
    println!("\n| 50,000 rows of | Last release | Stockade | Ratio of speeds |\n|---|--:|--:|--:|");
    for (place, kind) in ["Assortments", "Counts"].into_iter().enumerate() {
        let secs = || rounds.iter().map(|[then, now]| (then[place], now[place]));
        println!(
            "| {kind} | {:.2} s | {:.2} s | {:.2} |",
            median(secs().map(|(then, _)| then)),
            median(secs().map(|(_, now)| now)),
            median(secs().map(|(then, now)| then / now)),
        );
    }
}

/// Returns the seconds that new cabinets' assortments took, and then their counts.
async fn import_a_fleet(admin: &Client, database: &Database, round: usize) -> [f64; 2] {
    let (prefix, rows) = (cabinet(round), 50 * CABINETS);
    let assortments = assortments_file("CSV", &prefix, CABINETS);
    let count = |n: usize| format!("{prefix}-{},SKU-{:04},7\n", n / 50, n % 500);
    let counts = "cabinet,sku,quantity\n".to_owned() + &String::from_iter((0..rows).map(count));
    let assortments_took = import(admin, "assortments", assortments, rows).await;
    await_numbering(database).await;
    let began = std::time::Instant::now();
    admin.import("counts", counts).await.expect(200);
    let counts_took = began.elapsed().as_secs_f64();
    // What is left to do in the background would slow the next import.
    await_numbering(database).await;
    [assortments_took, counts_took]
}
