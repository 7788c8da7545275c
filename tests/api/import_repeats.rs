//! The same thing, given twice.

use serde_json::json;

use crate::exports::export;
use crate::import_edits::edited;
use crate::import_faults::assert_refused;
use crate::imports::tally;
use crate::shop::{Shop, minutes_ago, sqlite_setup};
use crate::support::Setup;

on_every_database!(
    a_row_that_was_pasted_twice_is_not_added_up,
    a_count_that_is_sent_again_undoes_no_sale
);

async fn a_row_that_was_pasted_twice_is_not_added_up(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let cases = [
        (
            "counts",
            "cabinet,slot,sku,qty\nLOBBY,A1,COLA,8\nLOBBY,a1,COLA,7\n",
            "a slot of COLA twice",
        ),
        (
            "counts",
            "cabinet,sku,qty\nLOBBY,COLA,8\nLOBBY,COLA,8\n",
            "one repeats another",
        ),
        (
            "assortments",
            "cabinet,sku,capacity\nLOBBY,NUTS,8\nLOBBY,NUTS,8\n",
            "one repeats another",
        ),
        (
            "counts",
            "No,cabinet,sku,qty\n1,LOBBY,NUTS,8\n2,LOBBY,NUTS,8\n",
            "one repeats another",
        ),
        (
            "counts",
            "cabinet,slot,sku,qty\nLOBBY,A1,COLA,8\nLOBBY,A01,COLA,8\n",
            "a slot of COLA twice",
        ),
        (
            "counts",
            "cabinet,slot,sku,qty\nLOBBY,A1,COLA,8\nLOBBY,,COLA,8\n",
            "with a slot and without one",
        ),
        (
            "counts",
            "cabinet,slot,sku,qty\nLOBBY,A1,COLA,8\nLOBBY,Total,COLA,8\n",
            "a row of totals",
        ),
        (
            "assortments",
            "cabinet,slot,sku,capacity\nLOBBY,A1,COLA,8\nLOBBY,Total,COLA,8\n",
            "a row of totals",
        ),
        (
            "products",
            "sku,name,price\nTEA,Tea,1.50\nDrinks Total,Drinks Total,1.50\n",
            "a row of totals",
        ),
    ];
    assert_refused(admin, &cases).await;

    admin
        .import(
            "counts",
            "cabinet,slot,sku,qty\nLOBBY,A1,COLA,4\nLOBBY,A2,COLA,4\n",
        )
        .await
        .expect(200);
    assert_eq!(shop.quantity("COLA").await, 8);
    admin
        .import(
            "assortments",
            "cabinet,slot,sku,capacity\nLOBBY,A2,COLA,10\n",
        )
        .await
        .expect(200);
    admin.import("counts", cases[1].1).await.expect(200);
    assert_eq!(shop.quantity("COLA").await, 16);
}

async fn a_count_that_is_sent_again_undoes_no_sale(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let file = "cabinet,sku,qty\nLOBBY,COLA,9\nLOBBY,NUTS,4\n";
    admin.import("counts", file).await.expect(200);
    assert_eq!(
        tally(&admin.import("counts", file).await.expect(200)),
        [0, 0, 2, 0]
    );

    admin
        .record_one("LOBBY", "sale", "COLA", 2)
        .await
        .expect(201);
    let again = "was already imported at";
    let (resaved, corrected) = (file.replace(',', ";"), file.replace(",4", ",3"));
    assert_refused(
        admin,
        &[
            ("counts", file, again),
            ("counts", &resaved, again),
            ("counts", &corrected, again),
        ],
    )
    .await;

    // A new count follows the books. After it, the first file is still known.
    admin
        .import("counts", "cabinet,sku,qty\nLOBBY,COLA,6\nLOBBY,NUTS,4\n")
        .await
        .expect(200);
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    assert_refused(admin, &[("counts", file, again)]).await;
    admin
        .import(
            &format!("counts?counted_at={}", jiff::Timestamp::now()),
            file,
        )
        .await
        .expect(200);
    assert_eq!(shop.quantity("COLA").await, 9);

    let stock = edited(&export(admin, "stock.csv").await, "Nuts,4,", "Nuts,2,");
    admin.import("counts", &*stock).await.expect(200);
    admin
        .record_one("LOBBY", "sale", "NUTS", 1)
        .await
        .expect(201);
    assert_refused(admin, &[("counts", &stock, again)]).await;
}

#[tokio::test]
async fn a_count_that_would_lose_to_another_of_its_instant_is_refused() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let at = minutes_ago(10);
    let visit = json!({ "id": "v", "lines": [{ "sku": "COLA", "occurred_at": at, "found": 60 }] });
    admin
        .post("/v1/cabinets/LOBBY/visits", visit)
        .await
        .expect(201);
    let route = format!("counts?counted_at={at}");
    assert_refused(
        &admin,
        &[(
            &route,
            "cabinet,sku,qty\nLOBBY,COLA,6\n",
            "another count at that very time",
        )],
    )
    .await;
}
