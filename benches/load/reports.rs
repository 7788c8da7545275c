//! What reports read, for a tenant with 10,000 cabinets and 5 million ledger rows, and for its small neighbour.

use std::time::Instant;

use crate::measure::median;
use crate::rig::Rig;
use crate::support::{Client, Session};

const DAYS: i64 = 90;
const REPORTS: [&str; 13] = [
    "cabinets?sort=attention",
    "cabinets?q=lobby",
    "reports/fleet",
    "reports/low-stock",
    "reports/pick-list",
    "reports/pick-list?group_by=product",
    "reports/pick-list?group_by=product&cabinet=CAB-0003&cabinet=CAB-0007",
    "reports/discrepancies",
    "reports/silent-cabinets",
    "reports/sales",
    "reports/sales?group_by=product",
    "reports/sales?cabinet=CAB-0007",
    "cabinets/CAB-0007/movements",
];

pub async fn run(rig: &Rig) {
    let fleet = rig.fleet(10_000).await;
    let db = fleet.setup.database.session().await;
    add_sales(&db).await;
    let neighbour_key = fleet.setup.seed("neighbour", 10, 50);
    db.run("ANALYZE TABLE cabinets, stock, movements, movement_lines").await;
    let instance = fleet.setup.clone().with("cache.warm_up", false).serve().await;
    let (large, small) = (instance.client(&fleet.viewer_key), instance.client(&neighbour_key));

    println!("{} ledger rows.\n", db.rows::<i64>("SELECT COUNT(*) FROM movement_lines").await[0]);
    println!("| First page of | Time | Rows read | For the neighbour |\n|---|--:|--:|--:|");
    for report in REPORTS {
        let ((millis, rows), (_, neighbours_rows)) = (cost(&db, &large, report).await, cost(&db, &small, report).await);
        println!("| `{report}` | {millis:.0} ms | {rows} | {neighbours_rows} |");
    }
}

/// Five items sold in every cabinet on each day, copied from its opening count. Seeded ids count from 1.
async fn add_sales(db: &Session) {
    for day in 1..=DAYS {
        let (ids, earlier) = (10_000 * day, day * 86_400_000_000);
        db.run(&format!(
            "INSERT INTO movements
             SELECT id + {ids}, cabinet_id, 'day-{day}', 'sale', fingerprint, occurred_at - {earlier}, NULL,
                 received_at, 0, recorded_by, NULL, NULL, 1 FROM movements WHERE id <= 10000;
             INSERT INTO movement_lines
             SELECT movement_id + {ids}, position, tenant_id, cabinet_id, product_id, 'sale', occurred_at - {earlier},
                 1, 200, balance, NULL FROM movement_lines WHERE movement_id <= 10000 AND position % 10 = {day} % 10"
        ))
        .await;
    }
}

/// The median time, and the fewest rows read: background jobs read a few too.
async fn cost(db: &Session, client: &Client, report: &str) -> (f64, usize) {
    let mut runs = Vec::new();
    for _ in 0..3 {
        let (before, began) = (db.rows_read().await, Instant::now());
        client.get(&format!("/v1/{report}")).await.expect(200);
        runs.push((began.elapsed().as_secs_f64() * 1_000.0, db.rows_read().await - before));
    }
    (median(runs.iter().map(|run| run.0)), runs.iter().map(|run| run.1).min().unwrap())
}
