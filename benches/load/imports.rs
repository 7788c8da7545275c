//! Imports of CSV files and workbooks, against `stockade seed` for the same fleet; what they do to
//! polls; and search.

use std::time::Instant;

use crate::cases::workbooks::{ods, xlsx, xlsx_sheet};
use crate::measure::resident_mb;
use crate::rig::{Fleet, Rig, runtime};
use crate::support::{Client, Instance};

pub async fn run(rig: &Rig) {
    let began = Instant::now();
    let fleet = rig.fleet(1_000).await;
    let seed_secs = began.elapsed().as_secs_f64();
    let instance = fleet.setup.serve().await;
    let admin = instance.client(&fleet.admin_key);
    println!("`stockade seed` took {seed_secs:.1} s for 1,000 cabinets.\n");
    beside_polls(&fleet, &instance).await;
    search(&admin).await;

    println!(
        "\n| Assortments | Rows | Dry run | Import | Peak memory so far |\n|---|--:|--:|--:|--:|"
    );
    for kind in ["CSV", "xlsx", "ods"] {
        for (size, cabinets) in [("S", 1_000), ("L", 10_000)] {
            // The larger one is over the limit of that kind of workbook.
            if kind == "ods" && size == "L" {
                continue;
            }
            let file = assortments_file(kind, &format!("{size}{kind}"), cabinets);
            let dry = import(
                &admin,
                "assortments?dry_run=true",
                file.clone(),
                50 * cabinets,
            )
            .await;
            let real = import(&admin, "assortments", file, 50 * cabinets).await;
            println!(
                "| {kind} | {} | {dry:.1} s | {real:.1} s | {:.0} MB |",
                50 * cabinets,
                resident_mb(&instance.process, "VmHWM")
            );
        }
    }
    exports(rig).await;
}

async fn beside_polls(fleet: &Fleet, instance: &Instance) {
    let polls = fleet.polls("", instance);
    let alone = polls.at_lunch_rate("5s");
    let file = assortments_file("CSV", "BUSY", 1_000);
    let (beside, secs) = std::thread::scope(|scope| {
        let importing = scope.spawn(|| {
            runtime().block_on(import(
                &instance.client(&fleet.admin_key),
                "assortments",
                file,
                50_000,
            ))
        });
        (polls.at_lunch_rate("5s"), importing.join().unwrap())
    });
    let stale = instance.metric("reads_total{source=\"stale\"}").await;
    println!(
        "5,000 polls a second: p99 {:.1} ms alone, and {:.1} ms with {} errors and {stale} stale answers \
         beside an import of 50,000 rows, which took {secs:.1} s.",
        alone.p99_millis, beside.p99_millis, beside.errors
    );
}

/// Searches that find the last product or none, and so read all.
async fn search(admin: &Client) {
    let row = |n: usize| format!("Z{n:05},Café crème n° {n},1,{:012}\n", 49_000_000_000 + n);
    import(
        admin,
        "products",
        ("sku,name,price,barcode\n".to_owned() + &(0..50_000).map(row).collect::<String>()).into(),
        50_000,
    )
    .await;
    println!("\n| Search in 50,000 products | Median of 9 |\n|---|--:|");
    for (q, found) in [
        ("", 100),
        ("49999 creme cafe", 1),
        ("0049000049999", 1),
        ("nothing", 0),
    ] {
        let mut millis = Vec::new();
        for _ in 0..9 {
            let began = Instant::now();
            assert_eq!(
                admin.get(&format!("/v1/products?q={q}")).await.expect(200)["items"]
                    .as_array()
                    .unwrap()
                    .len(),
                found
            );
            millis.push(began.elapsed().as_millis());
        }
        millis.sort_unstable();
        println!("| `q={q}` | {} ms |", millis[4]);
    }
}

async fn exports(rig: &Rig) {
    let fleet = rig.fleet(10_000).await;
    let instance = fleet.setup.serve().await;
    let admin = instance.client(&fleet.admin_key);
    println!(
        "\n| Stock, 500,000 rows | Size | Export | Import, unedited | Peak memory so far |\n|---|--:|--:|--:|--:|"
    );
    for kind in ["csv", "xlsx"] {
        let began = Instant::now();
        let file = admin.get(&format!("/v1/exports/stock.{kind}")).await.body;
        let (megabytes, exported) = (file.len() >> 20, began.elapsed().as_secs_f64());
        let began = Instant::now();
        assert_eq!(
            admin.import("counts", file).await.expect(200)["unchanged"],
            500_000
        );
        let imported = began.elapsed().as_secs_f64();
        let peak = resident_mb(&instance.process, "VmHWM");
        println!("| {kind} | {megabytes} MB | {exported:.1} s | {imported:.1} s | {peak:.0} MB |");
    }
}

/// For new cabinets of 50 items each.
pub fn assortments_file(kind: &str, prefix: &str, cabinets: usize) -> Vec<u8> {
    let row = |n: usize| format!("{prefix}-{}|S{}|SKU-{:04}|10\n", n / 50, n % 50, n % 500);
    let rows =
        "cabinet|slot|sku|capacity\n".to_owned() + &(0..50 * cabinets).map(row).collect::<String>();
    match kind {
        "xlsx" => xlsx(&[(r#"name="One""#, &xlsx_sheet(&rows))]),
        "ods" => ods(&rows),
        _ => rows.replace('|', ",").into(),
    }
}

/// Returns the seconds that it took.
pub async fn import(admin: &Client, route: &str, file: Vec<u8>, created: usize) -> f64 {
    let began = Instant::now();
    assert_eq!(
        admin.import(route, file).await.expect(200)["created"],
        created
    );
    began.elapsed().as_secs_f64()
}
