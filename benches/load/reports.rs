//! Reports for a tenant with 10,000 cabinets and 5 million ledger rows: by the last release, and
//! after an upgrade.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde_json::json;

use crate::lunch::peak;
use crate::measure::{median, resident_mb};
use crate::rig::{Fleet, Rig};
use crate::sales::crowd;
use crate::support::{
    Client, Instance, Session, Setup, await_numbering, cabinet, eventually, this_build, within,
};

const DAYS: i64 = 90;
const DAY: i64 = 86_400_000_000;
const REPORTS: [&str; 22] = [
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
    "reports/sales?group_by=cabinet&sort=revenue",
    "reports/losses",
    "reports/losses?group_by=cabinet",
    "reports/losses?group_by=recorder",
    "reports/valuation",
    "reports/valuation?group_by=cabinet",
    "reports/expiring",
    "reports/pick-list?group_by=product&by=2100-01-01",
];

pub async fn run(rig: &Rig) {
    let fleet = rig.released_fleet(10_000).await;
    let db = fleet.setup.database.session().await;
    add_history(&db).await;
    db.run("INSERT INTO product_details SELECT id, price DIV 2, NULL FROM products")
        .await;
    add_dates(&db).await;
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
    let month_ago = (Timestamp::now() - Duration::from_secs(30 * 86_400)).strftime("%FT00:00:00Z");
    let mut reports = REPORTS.map(String::from).to_vec();
    for grouping in ["product", "cabinet"] {
        reports.push(format!(
            "reports/valuation?group_by={grouping}&at={month_ago}"
        ));
    }
    let mut before = Vec::new();
    for report in &reports {
        before.push(two_pages(&db, &released.client(&fleet.viewer_key), report).await);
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
    // The upgrade has made the lots again from the ledger, which has no dates.
    add_dates(&db).await;
    println!(
        "| Report | First page, then | Now, with totals | Second page, then | Now | Rows read | For the neighbour |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let millis = |page: &Option<Cost>| match page {
        Some(page) => format!("{:.1} ms", page.millis),
        None => String::new(),
    };
    for (report, (first_then, second_then)) in reports.iter().zip(before) {
        let (first, second) = two_pages(&db, &large, report).await;
        println!(
            "| `{report}` | {:.1} ms | {:.1} ms | {} | {} | {} | {} |",
            first_then.millis,
            first.millis,
            millis(&second_then),
            millis(&second),
            first.rows_read,
            cost(&db, &small, report).await.rows_read,
        );
    }
    statements(&db, &instance.client(&fleet.admin_key)).await;
    forecasts(&db, &large).await;
    traffic_beside_fitting(&db, &instance, &fleet).await;
    println!(
        "\nThe instance's peak memory was {:.0} MB.",
        resident_mb(&instance.process, "VmHWM")
    );
}

async fn unfitted(db: &Session) -> i64 {
    let query = "SELECT (SELECT COUNT(*) FROM cabinets) - (SELECT COUNT(*) FROM fits FORCE INDEX (fit_heads) WHERE cabinet_id > 0)";
    db.rows(query).await[0]
}

/// Returns how long it took until every cabinet had a fit.
async fn await_fits(db: &Session) -> Duration {
    let are_fitted = async || {
        tokio::time::sleep(Duration::from_millis(500)).await;
        unfitted(db).await == 0
    };
    within(
        Duration::from_secs(900),
        "the rates are computed",
        are_fitted,
    )
    .await
}

async fn forecasts(db: &Session, client: &Client) {
    db.run("DELETE FROM fits").await;
    println!(
        "\nWith nothing else to do, all rates were computed in {:.0?}.",
        await_fits(db).await
    );
    let tomorrow = Timestamp::now() + Duration::from_hours(24);
    let visits = format!(
        "visit_at={tomorrow}&next_visit_at={}",
        tomorrow + Duration::from_hours(24 * 7)
    );
    let reports = [
        "reports/forecast",
        "reports/forecast?group_by=cabinet",
        "reports/forecast?cabinet=CAB-0007",
        "reports/lost-sales",
        "cabinets?sort=risk",
        &format!("reports/pick-list?{visits}"),
        &format!("reports/pick-list?group_by=product&cabinet=CAB-0003&cabinet=CAB-0007&{visits}"),
    ];
    println!("\n| Report | First page, with totals |\n|---|--:|");
    for report in reports {
        println!(
            "| `{report}` | {:.1} ms |",
            cost(db, client, report).await.millis
        );
    }
    // As if every cabinet had sold something since its fit.
    db.run("UPDATE fits SET version = version - 1").await;
    let millis = cost(db, client, reports[1]).await.millis;
    println!(
        "| `{}`, when all stock has changed | {millis:.1} ms |",
        reports[1]
    );
}

/// The lunch peak, and then 200 clients that sell: as usual, and while all rates are computed anew.
async fn traffic_beside_fitting(db: &Session, instance: &Instance, fleet: &Fleet) {
    let keys = vec![fleet.viewer_key.clone(); 1_000];
    let lunch = || peak(&instance.process, instance.port, &keys, &fleet.admin_key);
    let measure = async |name: &str| {
        let (mut peaks, mut sales) = (Vec::new(), Vec::new());
        for _ in 0..3 {
            peaks.push(lunch().await);
        }
        for _ in 0..5 {
            let (sold, secs) = crowd(instance, fleet, 200, 1_000).await;
            sales.push(sold / secs);
        }
        println!(
            "| {name} | {:.1} ms | {} | {:.0} |",
            median(peaks.iter().map(|round| round.p99)),
            peaks.iter().map(|round| round.errors).sum::<usize>(),
            median(sales.into_iter()),
        );
        await_numbering(&fleet.setup.database).await;
    };
    // Fills the cache.
    lunch().await;
    println!("\n| Rates | Polls' p99 | Errors | Sales a second |\n|---|--:|--:|--:|");
    measure("Known").await;
    db.run("DELETE FROM fits").await;
    let all = unfitted(db).await;
    eventually("the first are computed", async || unfitted(db).await < all).await;
    measure("Being computed").await;
    await_fits(db).await;
    measure("Known again").await;
}

/// A month that ended a month ago, with a change of every cost in its middle, and 100 sites.
async fn statements(db: &Session, admin: &Client) {
    let day = |ago: u64| {
        (Timestamp::now() - Duration::from_hours(24 * ago))
            .strftime("%F")
            .to_string()
    };
    for number in 0..100 {
        let site =
            json!({ "code": format!("SITE-{number}"), "name": "A site", "commission_bps": 1_000 });
        admin.post("/v1/sites", site).await.expect(201);
    }
    let sites = (0..10_000).map(|number| format!("{},SITE-{}\n", cabinet(number), number % 100));
    admin
        .import(
            "cabinets",
            format!("cabinet,site\n{}", String::from_iter(sites)),
        )
        .await
        .expect(200);
    for number in 0..500 {
        let entry = json!({ "unit_cost": 61.25, "from": format!("{}T00:00:00Z", day(45)) });
        admin
            .post(&format!("/v1/products/SKU-{number:04}/costs"), entry)
            .await
            .expect(201);
    }
    let (from, to) = (day(60), day(31));
    let mut reports = Vec::new();
    for grouping in ["product", "cabinet", "site"] {
        reports.push(format!(
            "reports/statement?group_by={grouping}&from={from}&to={to}"
        ));
        reports.push(format!("periods/{to}/statement?group_by={grouping}"));
    }
    for grouping in ["product", "cabinet"] {
        reports.push(format!(
            "reports/valuation?group_by={grouping}&at={}T00:00:00Z",
            day(30)
        ));
    }
    println!();
    for through in [day(61), to] {
        let began = Instant::now();
        admin
            .post("/v1/periods", json!({ "through": through }))
            .await
            .expect(201);
        println!("Closing through {through} took {:.1?}.", began.elapsed());
    }
    println!("\n| Report | First page, with totals | Second page |\n|---|--:|--:|");
    for report in reports {
        let (first, second) = two_pages(db, admin, &report).await;
        let second = second.map(|page| format!("{:.1} ms", page.millis));
        println!(
            "| `{report}` | {:.1} ms | {} |",
            first.millis,
            second.unwrap_or_default()
        );
    }
}

async fn upgrade(setup: &Setup, db: &Session) -> Instance {
    let began = Instant::now();
    setup.run("migrate");
    let migrated = began.elapsed();
    let instance = setup.serve().await;
    let (summed, fitted) = tokio::join!(await_sums(db), await_fits(db));
    println!(
        "The upgrade took {migrated:.0?}. The sales were summed again {summed:.0?} after the start, and all rates computed after {fitted:.0?}.\n"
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
         UPDATE variances SET occurred_at = occurred_at - {opened}, units = units + 9;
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
    db.run(
        "INSERT INTO variances (tenant_id, occurred_at, cabinet_id, product_id, movement_id, units, is_opening)
         SELECT tenant_id, occurred_at, cabinet_id, product_id, movement_id, -1, 0 FROM movement_lines
         WHERE kind = 'count' AND movement_id > 100000 AND position % 10 = 3",
    )
    .await;
}

/// Three products in ten are fresh, with a date within the week in every cabinet.
async fn add_dates(db: &Session) {
    db.run(
        "INSERT INTO lots SELECT cabinet_id, product_id, CAST(UTC_DATE() + INTERVAL (cabinet_id + product_id) % 7 DAY AS CHAR), balance, 0, 0
         FROM stock WHERE product_id % 10 IN (0, 4, 7) AND balance > 0",
    )
    .await;
}

struct Cost {
    millis: f64,
    rows_read: usize,
    next: Option<String>,
}

/// The last release gave no totals, so only later pages do the same work in both.
async fn two_pages(db: &Session, client: &Client, report: &str) -> (Cost, Option<Cost>) {
    let first = cost(db, client, report).await;
    let Some(next) = &first.next else {
        return (first, None);
    };
    let separator = if report.contains('?') { '&' } else { '?' };
    let second = cost(db, client, &format!("{report}{separator}after={next}")).await;
    (first, Some(second))
}

/// The median time, and the fewest rows read: background jobs read a few too. A quick page is
/// asked for more often.
async fn cost(db: &Session, client: &Client, report: &str) -> Cost {
    let (mut times, mut rows_read, mut next) = (Vec::new(), usize::MAX, None);
    while times.len() < 3 || (times.len() < 25 && times.iter().sum::<f64>() < 1_500.0) {
        let (before, began) = (db.rows_read().await, Instant::now());
        let page = client.get(&format!("/v1/{report}")).await.expect(200);
        times.push(began.elapsed().as_secs_f64() * 1_000.0);
        rows_read = rows_read.min(db.rows_read().await - before);
        next = page["next"].as_str().map(String::from);
    }
    Cost {
        millis: median(times.into_iter()),
        rows_read,
        next,
    }
}
