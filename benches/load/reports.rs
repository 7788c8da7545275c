//! Reports for a tenant with 10,000 cabinets and 5 million ledger rows: by the last release, and
//! after an upgrade.

use std::time::{Duration, Instant};

use jiff::Timestamp;

use crate::measure::median;
use crate::rig::Rig;
use crate::support::{Client, Instance, Session, Setup, this_build, within};

const DAYS: i64 = 90;
const DAY: i64 = 86_400_000_000;
const RELEASED_REPORTS: [&str; 14] = [
    "cabinets?sort=attention",
    "reports/low-stock",
    "reports/silent-cabinets",
    "reports/pick-list",
    "reports/pick-list?group_by=product",
    "reports/pick-list?group_by=product&cabinet=CAB-0003&cabinet=CAB-0007",
    "reports/discrepancies",
    "reports/sales",
    "reports/sales?group_by=product",
    "reports/sales?group_by=cabinet",
    "reports/sales?tz=America/New_York",
    "reports/sales?group_by=product&tz=America/New_York",
    "reports/sales?cabinet=CAB-0007",
    "cabinets/CAB-0007/movements",
];
const NEW_REPORTS: [&str; 9] = [
    "reports/sales?group_by=cabinet&sort=revenue",
    "reports/losses",
    "reports/losses?group_by=cabinet",
    "reports/losses?group_by=recorder",
    "reports/valuation",
    "reports/valuation?group_by=cabinet",
    "reports/expiring",
    "reports/expiring?by=2000-01-01",
    "reports/pick-list?group_by=product&by=2100-01-01",
];

pub async fn run(rig: &Rig) {
    let fleet = rig.released_fleet(10_000).await;
    let db = fleet.setup.database.session().await;
    add_history(&db).await;
    let neighbour_key = fleet.setup.seed("neighbour", 10, 50);
    db.run("ANALYZE TABLE cabinets, stock, movements, movement_lines")
        .await;
    println!(
        "{} ledger rows.\n",
        db.rows::<i64>("SELECT COUNT(*) FROM movement_lines").await[0]
    );
    let released = fleet
        .setup
        .clone()
        .with("cache.warm_up", false)
        .serve()
        .await;
    await_sums(&db).await;
    let mut before = Vec::new();
    for report in RELEASED_REPORTS {
        before.push(
            cost(&db, &released.client(&fleet.viewer_key), report)
                .await
                .0,
        );
    }

    let setup = fleet
        .setup
        .clone()
        .with("cache.warm_up", false)
        .with_binary(this_build());
    drop(released);
    let instance = upgrade(&setup, &db).await;
    let (large, small) = (
        instance.client(&fleet.viewer_key),
        instance.client(&neighbour_key),
    );
    println!(
        "| First page of | Last release | Stockade | Rows read | For the neighbour |\n|---|--:|--:|--:|--:|"
    );
    let row = async |report: &str, before: Option<f64>| {
        let ((millis, rows), (_, neighbours_rows)) = (
            cost(&db, &large, report).await,
            cost(&db, &small, report).await,
        );
        let before = before.map_or(String::new(), |millis| format!("{millis:.0} ms"));
        println!("| `{report}` | {before} | {millis:.0} ms | {rows} | {neighbours_rows} |");
    };
    for (report, before) in RELEASED_REPORTS.into_iter().zip(before) {
        row(report, Some(before)).await;
    }
    add_costs_and_dates(&db).await;
    for report in NEW_REPORTS {
        row(report, None).await;
    }
    for days in [30, 60] {
        let at = Timestamp::now() - Duration::from_secs(days * 86_400);
        for grouping in ["product", "cabinet"] {
            row(
                &format!(
                    "reports/valuation?group_by={grouping}&at={}",
                    at.strftime("%FT00:00:00Z")
                ),
                None,
            )
            .await;
        }
    }
}

async fn upgrade(setup: &Setup, db: &Session) -> Instance {
    let began = Instant::now();
    setup.run("migrate");
    let migrated = began.elapsed();
    let instance = setup.serve().await;
    let summed = await_sums(db).await;
    println!(
        "The upgrade took {migrated:.0?}. The sales were summed again {summed:.0?} after the start.\n"
    );
    instance
}

/// Returns how long it took until both tenants' sales were summed.
async fn await_sums(db: &Session) -> Duration {
    let yesterday = Timestamp::now().as_microsecond() - DAY;
    let summed = format!("SELECT COUNT(*) FROM sales_heads WHERE summed_to > {yesterday}");
    let are_summed = async || {
        tokio::time::sleep(Duration::from_millis(500)).await;
        db.rows::<i64>(&summed).await[0] == 2
    };
    within(Duration::from_secs(900), "the sales are summed", are_summed).await
}

/// The opening count moves back 90 days, and five items have sold in every cabinet on each day
/// since, at all hours. Ten days ago a third of the cabinets were counted, and one line in ten was
/// short and had waste. Seeded ids stay below 100,000.
async fn add_history(db: &Session) {
    let opened = DAYS * DAY;
    db.run(&format!(
        "UPDATE movements SET occurred_at = occurred_at - {opened};
         UPDATE movement_lines SET occurred_at = occurred_at - {opened}, quantity = quantity + 9;
         UPDATE stock SET counted_at = counted_at - {opened}"
    ))
    .await;
    let copy = async |number: i64,
                      kind: &str,
                      later: &str,
                      quantity: &str,
                      of_cabinets: &str,
                      of_lines: &str| {
        let ids = 100_000 * number;
        db.run(&format!(
            "INSERT INTO movements
             SELECT id + {ids}, cabinet_id, 'copy-{number}', '{kind}', fingerprint, occurred_at + {later}, NULL,
                 received_at, 0, recorded_by, NULL, NULL, 1 FROM movements WHERE id < 100000 AND {of_cabinets};
             INSERT INTO movement_lines
             SELECT movement_id + {ids}, position, tenant_id, cabinet_id, product_id, '{kind}', occurred_at + {later},
                 {quantity}, IF('{kind}' = 'sale', 200, NULL), balance, NULL
             FROM movement_lines WHERE movement_id < 100000 AND {of_cabinets} AND {of_lines}"
        ))
        .await;
    };
    for day in 1..=DAYS {
        let later = format!("{day} * {DAY} - cabinet_id * {}", DAY / 10_001);
        copy(
            day,
            "sale",
            &later,
            "1",
            "TRUE",
            &format!("position % 10 = {day} % 10"),
        )
        .await;
    }
    let (later, visited) = (((DAYS - 10) * DAY).to_string(), "cabinet_id % 3 = 0");
    copy(
        DAYS + 1,
        "count",
        &later,
        "quantity - 8 - (position % 10 = 3)",
        visited,
        "TRUE",
    )
    .await;
    copy(
        DAYS + 2,
        "waste",
        &format!("{later} + 1"),
        "1",
        visited,
        "position % 10 = 3",
    )
    .await;
}

/// Every product has a cost, and three in ten are fresh, with a date within the week in every
/// cabinet.
async fn add_costs_and_dates(db: &Session) {
    db.run(
        "UPDATE products SET unit_cost = price DIV 2;
         INSERT INTO lots SELECT cabinet_id, product_id, CAST(UTC_DATE() + INTERVAL (cabinet_id + product_id) % 7 DAY AS CHAR), balance, 0, 0
         FROM stock WHERE product_id % 10 IN (0, 4, 7) AND balance > 0",
    )
    .await;
}

/// The median time, and the fewest rows read: background jobs read a few too.
async fn cost(db: &Session, client: &Client, report: &str) -> (f64, usize) {
    let mut runs = Vec::new();
    for _ in 0..3 {
        let (before, began) = (db.rows_read().await, Instant::now());
        client.get(&format!("/v1/{report}")).await.expect(200);
        runs.push((
            began.elapsed().as_secs_f64() * 1_000.0,
            db.rows_read().await - before,
        ));
    }
    (
        median(runs.iter().map(|run| run.0)),
        runs.iter().map(|run| run.1).min().unwrap(),
    )
}
