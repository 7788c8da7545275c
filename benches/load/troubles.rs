//! The cases of `tests/cases`, at full size.

use std::time::Duration;

use futures_util::future::join_all;

use crate::cases::avalanches::{self, Cold};
use crate::cases::bounds;
use crate::cases::neighbours::{Business, Street};
use crate::cases::tenants;
use crate::measure::resident_mb;
use crate::rig::{Fleet, Rig};
use crate::support::{Client, Database, Setup};

const POLLS_PER_SEC: u32 = 2_000;

fn case<'a>(fleet: &'a Fleet, setup: &'a Setup) -> avalanches::Fleet<'a> {
    avalanches::Fleet {
        setup,
        admin_key: &fleet.admin_key,
        cabinets: fleet.cabinets,
    }
}

pub async fn avalanches(rig: &Rig) {
    let (half, whole) = (rig.fleet(5_000).await, rig.fleet(10_000).await);
    for fleet in [&half, &whole] {
        let edit = avalanches::price_edit(case(fleet, &fleet.setup)).await;
        println!(
            "- A price edit: {} of {} long polls have it after {:.1?}, for {} queries.",
            fleet.cabinets - edit.behind.len(),
            fleet.cabinets,
            edit.took,
            edit.queries
        );
    }
    let report = |name: &str,
                  Cold {
                      answered,
                      refused,
                      idle,
                      busy,
                  }| {
        println!(
            "- {name}: warm after {busy:.1?}, or {idle:.1?} when idle; {answered} polls answered, {refused} refused."
        );
    };
    let without_redis = whole.setup.clone().with("redis.url", "");
    report(
        "A restart without Redis",
        avalanches::restart(case(&whole, &without_redis), POLLS_PER_SEC).await,
    );
    report(
        "A flush",
        avalanches::flush(case(&whole, &whole.setup), POLLS_PER_SEC).await,
    );

    let fleet = rig.fleet(1_000).await;
    for rows in [0, 400_000] {
        avalanches::lengthen_feed(&fleet.setup.database, rows).await;
        let [start, flush] = avalanches::first_answers(case(&fleet, &fleet.setup)).await;
        println!(
            "- With the feed filled to {rows} rows, the first answer takes {start:.0?} at a start, {flush:.0?} at a flush."
        );
    }
}

pub async fn neighbours(rig: &Rig) {
    println!(
        "| Median wait (and longest), in ms | {} | Failed or stale |",
        Business::KINDS.join(" | ")
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let row = |name: &str, Business { failed, waits }| {
        let millis = |waits: &[std::time::Duration], at: usize| waits[at].as_secs_f64() * 1_000.0;
        let cells = waits.map(|wait| {
            format!(
                "{:.1} ({:.0})",
                millis(&wait, wait.len() / 2),
                millis(&wait, wait.len() - 1)
            )
        });
        println!("| {name} | {} | {} |", cells.join(" | "), failed.len());
    };
    let setup = Setup::on(rig.mysql.new_database().await).with("redis.url", &rig.redis.url);
    let street = Street::new(&setup, "--cabinets 30000 --items 10 --products 50000").await;
    row("As usual", street.usual().await);
    row(
        "Beside 50,000 new prices in 30,000 cabinets",
        street.beside_new_prices(50_000).await,
    );
    row("Beside locked fleets", street.beside_locks().await);
    row(
        "Beside stalled uploads",
        street.beside_stalled_uploads().await,
    );
    row(
        "Beside abandoned reports",
        street.beside_abandoned_reports().await,
    );
    row(
        "Beside the deletion of 30,000 cabinets",
        street.beside_the_large_tenants_deletion().await,
    );
    drop(street);
    let street = Street::new(&Setup::on(Database::sqlite()), "--cabinets 10000").await;
    row("On SQLite, as usual", street.usual().await);
    row(
        "On SQLite, beside a stocktake of 500,000 rows",
        street.beside_a_stocktake(500_000).await,
    );
    row(
        "On SQLite, beside the deletion of that tenant",
        street.beside_the_large_tenants_deletion().await,
    );
}

pub async fn bounds(rig: &Rig) {
    let fleet = &rig.fleet(1_000).await;
    let pages = async |admin: &Client| bounds::ledger_pages(admin, 1_000).await;
    let batches = async |admin: &Client| bounds::batches(admin, 100).await;
    let imports = async |admin: &Client| bounds::refused_imports(admin, 500_000).await;
    println!("| Work | Peak resident |\n|---|--:|");
    peak(fleet, "1,000 sales of 500 lines", async |admin| {
        bounds::record_long_sales(admin, 1_000).await
    })
    .await;
    peak(fleet, "Three pages of them", pages).await;
    peak(fleet, "100 batches of 1 MiB", batches).await;
    peak(fleet, "Two refused imports of 500,000 rows", imports).await;
    peak(fleet, "The last three at once", async |fleet| {
        _ = tokio::join!(pages(fleet), batches(fleet), imports(fleet))
    })
    .await;
    peak(fleet, "A refused file of 500,000 cabinets", async |admin| {
        let reply = admin
            .import("cabinets", bounds::cabinets_file(500_000))
            .await;
        reply.expect(422);
    })
    .await;
    cabinet_files(rig).await;
    let large = &rig.fleet(10_000).await;
    peak(
        large,
        "A stocktake of 500,000 rows, in which every item sells out",
        bounds::empty_every_shelf,
    )
    .await;
}

async fn cabinet_files(rig: &Rig) {
    let instance = Setup::on(rig.mysql.new_database().await).serve().await;
    let keys = tenants::create(&instance, 10, 1).await;
    let import = async |key: &String| {
        let admin = Client::with_patience(instance.port, Duration::from_secs(600)).with_key(key);
        let send = || admin.import("cabinets", bounds::cabinets_file(49_999));
        let mut reply = send().await;
        // They take turns at the memory for imports, and the last may be told to try again.
        if reply.status == 503 {
            reply.expect_problem(503, "unavailable", "too many imports");
            reply = send().await;
        }
        reply.expect(200);
    };
    join_all(keys.iter().map(import)).await;
    println!(
        "| Ten tenants' files of 50,000 cabinets at once | {:.0} MB |",
        resident_mb(&instance.process, "VmHWM")
    );
}

/// Each on a new instance.
async fn peak(fleet: &Fleet, name: &str, work: impl AsyncFnOnce(&Client)) {
    let instance = fleet.setup.serve().await;
    work(&instance.client(&fleet.admin_key)).await;
    println!(
        "| {name} | {:.0} MB |",
        resident_mb(&instance.process, "VmHWM")
    );
}
