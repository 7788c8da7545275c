//! What the first release wrote is in the books.

use serde_json::{Value, json};

use super::{Exchange, load, stored};
use crate::shop::{Shop, record_all, report, sqlite_setup};
use crate::support::{Client, Setup, await_books};

on_every_database!(an_old_ledger_gives_the_figures_of_one_recorded_today);

async fn figures(admin: &Client) -> Vec<Value> {
    let period = "from=2026-02-28&to=2026-03-02";
    let mut figures = vec![report(admin, "discrepancies", "sku balance").await];
    figures.push(
        report(
            admin,
            &format!("losses?{period}"),
            "sku missing surplus waste",
        )
        .await,
    );
    figures.push(report(admin, &format!("sales?{period}"), "day units revenue").await);
    for hour in 1..6 {
        figures.push(
            report(
                admin,
                &format!("valuation?at=2026-03-01T0{hour}:30:00Z"),
                "sku quantity retail",
            )
            .await,
        );
    }
    let listed = admin.list("/v1/cabinets/LOBBY/movements").await;
    figures.extend(listed.iter().map(|movement| {
        json!([
            movement["id"],
            movement["lines"][0]["expected"],
            movement["lines"][0]["running_balance"]
        ])
    }));
    figures
}

async fn an_old_ledger_gives_the_figures_of_one_recorded_today(setup: Setup) {
    let today = Shop::empty(sqlite_setup()).await;
    super::record::catalogue(&today.admin).await;
    record_all(&today.admin, "LOBBY", super::record::movements()).await;
    let expected = figures(&today.admin).await;
    assert_eq!(expected[1], json!([["COLA", 0, 0, 1]]));

    let exchanges =
        std::fs::read(load(&setup, &stored("m0001")).await.with_extension("json")).unwrap();
    // The other test of this database has its epoch, and the same Redis.
    setup.run("migrate");
    setup.run("cache flush");
    let instance = setup.serve().await;
    let admin =
        instance.client(&serde_json::from_slice::<Vec<Exchange>>(&exchanges).unwrap()[0].key);
    assert_eq!(figures(&admin).await, expected);
    await_books(&setup.database).await;
    assert_eq!(figures(&admin).await, expected);
}
