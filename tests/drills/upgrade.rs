//! Two instances of the last release are stopped, migrated and started again, while devices keep
//! sending. `scripts/upgrade` runs it.

use std::time::Duration;

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::report::fault_row;
use crate::stage::{Stage, cabinet, shared_mysql};
use crate::support::{
    Client, Database, Redis, Setup, await_books, eventually, last_release, rebuild_books,
    this_build,
};
use crate::traffic::Traffic;

const CABINETS: usize = 20;
/// The checker follows the other product.
const LATE_SKU: &str = "SKU-0001";
const KINDS: [&str; 6] = ["sale", "sale", "restock", "count", "waste", "void"];
/// Each row of these as text. What amounts to nothing may have a row or none, and so may a lot that
/// has since been sold.
const DERIVED: [&str; 5] = [
    "cabinet_id, expires_on, LEAST(quantity, balance - later)) FROM lots JOIN stock USING (cabinet_id, product_id)
     WHERE balance > later",
    "cabinet_id, product_id, movement_id, dates) FROM counted_lots WHERE dates <> '{}'",
    "occurred_at, cabinet_id, product_id, movement_id, units, is_opening) FROM variances WHERE units <> 0",
    "grain, starts_at, subject_id, units, revenue) FROM sales_sums WHERE units <> 0",
    "cabinet_id) FROM discrepant_cabinets",
];
const REPORTS: [&str; 8] = [
    "sales",
    "sales?group_by=product",
    "sales?group_by=cabinet",
    "losses",
    "losses?group_by=cabinet",
    "valuation?group_by=cabinet",
    "discrepancies",
    "expiring",
];

drills!(from_the_last_release_loses_and_misstates_nothing);

async fn from_the_last_release_loses_and_misstates_nothing() {
    let setup = Setup::on(shared_mysql().await.new_database().await).with_binary(last_release());
    let setup = setup
        .with("redis.url", &Redis::shared_cluster().await.url)
        .with("limits.key_per_sec", 1_000_000);
    let stage = Stage {
        admin_key: setup.seed("demo", CABINETS, 2),
        setup,
    };
    let database = &stage.setup.database;
    backdate_opening_stock(database).await;
    let ((mut first, here), (mut second, there)) = (stage.start().await, stage.start().await);
    let traffic = Traffic::start(&[&here, &there], CABINETS).await;
    let log = shared_mysql().await.log_loads().await;

    let (is_upgraded, is_over) = (CancellationToken::new(), CancellationToken::new());
    let upgrade = async {
        traffic.await_sales(400).await;
        let new = stage.setup.clone().with_binary(this_build());
        let mut old_cursor = here.latest().await;
        create_product(&here, "BEFORE").await;
        let too_early = new.clone();
        let complaint = tokio::task::spawn_blocking(move || too_early.refusal("migrate"))
            .await
            .unwrap();
        assert!(complaint.contains("still running"), "{complaint}");
        for instance in [&mut first, &mut second] {
            instance.process.signal(Signal::SIGTERM);
            eventually("the old process ends", async || {
                instance.process.exit_status().is_some()
            })
            .await;
        }
        let in_time = new.clone();
        tokio::task::spawn_blocking(move || in_time.run("migrate"))
            .await
            .unwrap();
        for instance in [&mut first, &mut second] {
            instance.setup = new.clone();
            instance.restart().await;
        }
        is_upgraded.cancel();
        create_product(&here, "AFTER").await;
        assert_eq!(
            created_since(&mut old_cursor, &there).await,
            ["BEFORE", "AFTER"]
        );
        traffic.await_sales(400).await;
        is_over.cancel();
    };
    let (late, ()) = tokio::join!(
        record_late_movements([&here, &there], &is_upgraded, &is_over),
        upgrade
    );

    let history = traffic.finish(&stage).await;
    fault_row(
        "Upgrade: stop, migrate, start",
        &history,
        log.budgeted(),
        None,
    );
    let failures = history
        .failed_polls
        .keys()
        .chain(history.failed_sales.keys());
    assert!(
        failures.into_iter().all(|status| *status == 0),
        "{:?} {:?}",
        history.failed_polls,
        history.failed_sales
    );
    assert_eq!(
        database
            .number("SELECT COUNT(*) FROM movements WHERE client_id LIKE 'late-%'")
            .await,
        late
    );

    check_books(&first.setup, &here, &there).await;
    println!("{} sales and {late} late movements.", history.writes.len());
}

async fn create_product(admin: &Client, sku: &str) {
    let product = json!({ "sku": sku, "name": sku, "price": 1 });
    admin.post("/v1/products", product).await.expect(201);
}

async fn created_since(cursor: &mut String, admin: &Client) -> Vec<Value> {
    let events = admin.events_after(cursor, "type=product.created").await;
    events
        .iter()
        .map(|event| event["data"]["sku"].clone())
        .collect()
}

/// The derived figures are what a rebuild makes of the ledger.
async fn check_books(setup: &Setup, here: &Client, there: &Client) {
    let database = &setup.database;
    await_books(database).await;
    let kept = figures(database, here).await;
    assert!(
        kept[..4].iter().all(|rows| !rows.is_empty()),
        "the movements left a table empty"
    );
    rebuild_books(setup).await;
    for (kept, rebuilt) in kept.iter().zip(figures(database, there).await) {
        assert_eq!(*kept, rebuilt);
    }
}

/// So that late movements fall after it.
async fn backdate_opening_stock(database: &Database) {
    let ten_days = Duration::from_secs(10 * 86_400).as_micros();
    for (table, time) in [
        ("movements", "occurred_at"),
        ("movement_lines", "occurred_at"),
        ("stock", "counted_at"),
        ("variances", "occurred_at"),
    ] {
        database
            .run(&format!("UPDATE {table} SET {time} = {time} - {ten_days}"))
            .await;
    }
}

/// Movements of every kind, dated in the last five days, each sent until it is acknowledged.
/// Returns how many.
async fn record_late_movements(
    clients: [&Client; 2],
    is_upgraded: &CancellationToken,
    is_over: &CancellationToken,
) -> i64 {
    let mut random = StdRng::seed_from_u64(5);
    let mut sales = Vec::new();
    let mut recorded = 0;
    while is_over
        .run_until_cancelled(tokio::time::sleep(Duration::from_millis(30)))
        .await
        .is_some()
    {
        let (id, kind) = (
            format!("late-{recorded}"),
            KINDS[random.random_range(0..KINDS.len())],
        );
        let at = jiff::Timestamp::now() - Duration::from_secs(random.random_range(0..5 * 86_400));
        let mut lines = json!([{ "sku": LATE_SKU, "quantity": random.random_range(1..9) }]);
        if is_upgraded.is_cancelled() && kind == "restock" {
            lines[0]["expires_on"] = json!(format!("2020-01-1{}", random.random_range(0..3)));
        }
        let mut code = cabinet(random.random_range(0..CABINETS));
        let mut movement = json!({ "id": id, "kind": kind, "occurred_at": at, "lines": lines });
        if kind == "sale" {
            sales.push((code.clone(), id));
        } else if kind == "void" {
            let Some((sold_in, sale)) = sales.pop() else {
                continue;
            };
            (code, movement) = (sold_in, json!({ "id": id, "kind": kind, "voids": sale }));
        }
        let path = format!("/v1/cabinets/{code}/movements");
        eventually("an instance takes the movement", async || {
            let reply = clients[random.random_range(0..2)]
                .try_send("POST", &path, Some(movement.clone()))
                .await;
            reply
                .inspect(|reply| assert!(matches!(reply.status, 200 | 201), "{reply:?}"))
                .is_some()
        })
        .await;
        recorded += 1;
    }
    recorded
}

async fn figures(database: &Database, admin: &Client) -> Vec<Vec<Value>> {
    let sql = database.session().await;
    let mut figures = Vec::new();
    for table in DERIVED {
        let rows = sql
            .rows::<String>(&format!("SELECT CONCAT_WS(' ', {table} ORDER BY 1"))
            .await;
        figures.push(rows.into_iter().map(Value::from).collect());
    }
    for report in REPORTS {
        figures.push(admin.list(&format!("/v1/reports/{report}")).await);
    }
    figures
}
