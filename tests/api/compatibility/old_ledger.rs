//! What the first release wrote, before the upgrade or during it, is in the books.

use serde_json::{Value, json};

use super::{Exchange, load, stored};
use crate::shop::{Shop, minutes_ago, movement, record_all, report, sqlite_setup};
use crate::support::{Client, Setup, await_books, eventually};

on_every_database!(an_old_ledger_gives_the_figures_of_one_recorded_today, a_late_sale_of_an_old_instance_is_taken_in,);

async fn figures(admin: &Client) -> Vec<Value> {
    let period = "from=2026-02-28&to=2026-03-02";
    let mut figures = vec![report(admin, "discrepancies", "sku balance").await];
    figures.push(report(admin, &format!("losses?{period}"), "sku missing surplus waste").await);
    figures.push(report(admin, &format!("sales?{period}"), "day units revenue").await);
    for hour in 1..6 {
        figures.push(report(admin, &format!("valuation?at=2026-03-01T0{hour}:30:00Z"), "sku quantity retail").await);
    }
    let listed = admin.list("/v1/cabinets/LOBBY/movements").await;
    figures.extend(
        listed.iter().map(|it| json!([it["id"], it["lines"][0]["expected"], it["lines"][0]["running_balance"]])),
    );
    figures
}

async fn an_old_ledger_gives_the_figures_of_one_recorded_today(setup: Setup) {
    let today = Shop::empty(sqlite_setup()).await;
    super::record::catalogue(&today.admin).await;
    record_all(&today.admin, "LOBBY", super::record::movements()).await;
    let expected = figures(&today.admin).await;
    assert_eq!(expected[1], json!([["COLA", 0, 0, 1]]));

    let exchanges = std::fs::read(load(&setup, &stored("m0001")).await.with_extension("json")).unwrap();
    // The other test of this database has its epoch, and the same Redis.
    setup.run("migrate");
    setup.run("cache flush");
    let instance = setup.serve().await;
    let admin = instance.client(&serde_json::from_slice::<Vec<Exchange>>(&exchanges).unwrap()[0].key);
    assert_eq!(figures(&admin).await, expected);
    await_books(&setup.database).await;
    assert_eq!(figures(&admin).await, expected);
}

/// The benchmark runs the release itself. Here its statements stand in for it.
async fn a_late_sale_of_an_old_instance_is_taken_in(setup: Setup) {
    let Shop { admin, instance: _instance, .. } = Shop::stocked(setup.clone()).await;
    let at = |days: i64| minutes_ago(days * 24 * 60);
    admin.post("/v1/products", json!({ "sku": "EGG", "name": "Egg", "price": 100 })).await.expect(201);
    admin.import("assortments", "cabinet,sku,capacity\nLOBBY,EGG,9").await.expect(200);
    let history = [movement("a", "restock", &at(5), &["EGG 2 2030-01-01"]), movement("b", "count", &at(3), &["EGG 2"])];
    record_all(&admin, "LOBBY", history).await;
    await_books(&setup.database).await;
    assert_eq!(admin.poll("LOBBY").await.item("EGG")["expires_on"], "2030-01-01");

    let database = &setup.database;
    database.run(&format!("INSERT INTO instances VALUES ('{}', 9999999999)", "0".repeat(32))).await;
    eventually("it is noticed", async || database.number("SELECT COUNT(*) FROM rebuilt_cabinets").await == 1).await;
    let sold_at = at(4).parse::<jiff::Timestamp>().unwrap().as_microsecond();
    let sale = format!(
        "BEGIN; UPDATE cabinets SET version = version + 1;
         INSERT INTO movements SELECT 99, id, 'old', 'sale', '', {sold_at}, NULL, {sold_at}, 0, 1, NULL, NULL, version FROM cabinets;
         INSERT INTO movement_lines SELECT 99, 0, 1, 1, id, 'sale', {sold_at}, 2, 100, 2, 1 FROM products WHERE sku = 'EGG';
         COMMIT"
    );
    database.run(&sale).await;
    let figures =
        async || [report(&admin, "losses", "surplus").await, report(&admin, "sales?group_by=product", "units").await];
    assert_eq!(figures().await, [json!([[2]]), json!([[2]])]);
    assert_eq!(admin.confirmed().poll("LOBBY").await.item("EGG")["expires_on"], Value::Null);

    database.run("DELETE FROM instances WHERE seen_at_secs = 9999999999").await;
    await_books(database).await;
    assert_eq!(figures().await, [json!([[2]]), json!([[2]])]);
}
