//! The sales report gives the ledger's figures, whether or not its days have been summed.

use jiff::{Timestamp, ToSpan};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::shop::{Shop, movement, record_all, report, void};
use crate::support::{Client, Setup, await_books};

on_every_database!(
    days_follow_the_tenants_zone_whatever_has_been_summed,
    a_finished_day_is_read_from_its_sums_until_a_late_sale_lands,
    sales_are_sorted_across_pages,
);

/// On 7 September 2025 Santiago had no midnight, and Kathmandu's days begin at a quarter past the
/// hour.
const ZONES: [&str; 4] = [
    "America/Santiago",
    "Asia/Kathmandu",
    "UTC",
    "Pacific/Kiritimati",
];
const DAYS: [&str; 5] = [
    "2025-09-05",
    "2025-09-06",
    "2025-09-07",
    "2025-09-08",
    "2025-09-09",
];

struct Sale {
    at: Timestamp,
    cabinet: &'static str,
    sku: &'static str,
    units: i64,
}

async fn sell(admin: &Client, rng: &mut StdRng, sales: &mut Vec<Sale>, at: Timestamp) {
    let (cabinet, sku) = (
        *["GYM", "LOBBY"].choose(rng).unwrap(),
        *["COLA", "NUTS"].choose(rng).unwrap(),
    );
    let (id, units) = (rng.random::<u64>().to_string(), rng.random_range(1..99));
    record_all(
        admin,
        cabinet,
        [movement(
            &id,
            "sale",
            &at.to_string(),
            &[&format!("{sku} {units}")],
        )],
    )
    .await;
    if rng.random_bool(0.2) {
        record_all(admin, cabinet, [void(&id)]).await;
    } else {
        sales.push(Sale {
            at,
            cabinet,
            sku,
            units,
        });
    }
}

async fn expect_every_report(admin: &Client, sales: &[Sale]) {
    for zone in ZONES {
        admin
            .patch("/v1/settings", json!({ "timezone": zone }))
            .await
            .expect(200);
        let day_of = |sale: &Sale| sale.at.in_tz(zone).unwrap().date().to_string();
        for filter in ["", "sku=COLA", "cabinet=GYM"] {
            let is_in = |sale: &&Sale| {
                DAYS.contains(&&*day_of(sale))
                    && ["", sale.sku, sale.cabinet]
                        .contains(&filter.split('=').next_back().unwrap())
            };
            for (grouping, keys) in [
                ("day", &DAYS[..]),
                ("product", &["COLA", "NUTS"]),
                ("cabinet", &["GYM", "LOBBY"]),
            ] {
                let units = |key| {
                    let of_key = sales
                        .iter()
                        .filter(is_in)
                        .filter(|sale| [&*day_of(sale), sale.sku, sale.cabinet].contains(key));
                    of_key.map(|sale| sale.units).sum::<i64>()
                };
                let rows = keys
                    .iter()
                    .map(units)
                    .filter(|units| *units > 0 || grouping == "day")
                    .map(|units| json!([units]));
                let route = format!(
                    "sales?from={}&to={}&group_by={grouping}&{filter}",
                    DAYS[0], DAYS[4]
                );
                assert_eq!(
                    report(admin, &route, "units").await,
                    Value::from_iter(rows),
                    "{route} in {zone}"
                );
            }
        }
    }
}

async fn days_follow_the_tenants_zone_whatever_has_been_summed(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup.clone()).await;
    admin
        .post("/v1/cabinets", json!({ "code": "GYM", "name": "Gym" }))
        .await
        .expect(201);
    let (mut rng, mut sales) = (StdRng::seed_from_u64(1), Vec::new());
    for zone in ZONES {
        for day in DAYS {
            let start = day
                .parse::<jiff::civil::Date>()
                .unwrap()
                .in_tz(zone)
                .unwrap()
                .timestamp();
            for at in [
                start - 1.microsecond(),
                start,
                start + 23.hours().minutes(30),
            ] {
                sell(&admin, &mut rng, &mut sales, at).await;
            }
        }
    }
    await_books(&setup.database).await;
    expect_every_report(&admin, &sales).await;
    for at in [
        "2025-09-06T03:59:59Z",
        "2025-09-08T12:00:00Z",
        "2025-09-08T23:00:00Z",
    ] {
        sell(&admin, &mut rng, &mut sales, at.parse().unwrap()).await;
    }
    expect_every_report(&admin, &sales).await;
    admin
        .patch("/v1/settings", json!({ "timezone": "Mars" }))
        .await
        .expect_problem(422, "invalid", "timezone");
}

async fn a_finished_day_is_read_from_its_sums_until_a_late_sale_lands(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup.clone()).await;
    let sale = |id| movement(id, "sale", "2025-03-01T12:00:00Z", &["COLA 1"]);
    let units =
        async || report(&admin, "sales?from=2025-03-01&to=2025-03-01", "units").await[0][0].clone();
    record_all(&admin, "LOBBY", [sale("a")]).await;
    for (late, after) in [(sale("b"), 2), (void("a"), 1)] {
        await_books(&setup.database).await;
        setup.database.run("UPDATE sales_sums SET units = 99").await;
        assert_eq!(units().await, 99);
        record_all(&admin, "LOBBY", [late]).await;
        assert_eq!(units().await, after);
        await_books(&setup.database).await;
        assert_eq!(units().await, after);
    }
}

async fn sales_are_sorted_across_pages(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .import("products", "sku,name,price\nGUM,Gum,0.10\nTEA,Tea,9")
        .await
        .expect(200);
    let sales = [
        ("a", "2025-03-01T12:00:00Z", ["GUM 9", "COLA 3"]),
        ("b", "2025-03-03T12:00:00Z", ["NUTS 3", "TEA 3"]),
    ];
    record_all(
        &admin,
        "LOBBY",
        sales.map(|(id, at, lines)| movement(id, "sale", at, &lines)),
    )
    .await;
    let sorted = async |query: &str, field| {
        report(
            &admin,
            &format!("sales?from=2025-03-01&to=2025-03-03&{query}"),
            field,
        )
        .await
    };
    assert_eq!(
        sorted("group_by=product&sort=units", "sku").await,
        json!([["GUM"], ["COLA"], ["NUTS"], ["TEA"]])
    );
    assert_eq!(
        sorted("group_by=product&sort=revenue", "sku").await,
        json!([["TEA"], ["COLA"], ["NUTS"], ["GUM"]])
    );
    assert_eq!(
        sorted("sort=revenue", "day").await,
        json!([["2025-03-03"], ["2025-03-01"], ["2025-03-02"]])
    );
}
