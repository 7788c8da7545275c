//! The upgrade corrects the figures that version 0.1.0 stored.
//!
//! That version made the stored databases from `history`, with `STORE_WRONG_BOOKS=1` and
//! `TEST_STOCKADE`.

use serde_json::{Value, json};

use super::{load, record, stored};
use crate::shop::{Shop, column, movement, record_all, report};
use crate::support::{Client, Setup};

on_every_database!(the_upgrade_corrects_stored_figures);

async fn history(admin: &Client) {
    admin
        .import(
            "products",
            "sku,name,price,unit_cost\nCOLA,Cola,2,1\nEGG,Egg,3,1",
        )
        .await
        .expect(200);
    let layouts = ["TIE", "FIRST", "SHELF", "GONE", "DOOR"]
        .map(|code| format!("{code},COLA,20\n"))
        .concat();
    admin
        .import("assortments", format!("cabinet,sku,capacity\n{layouts}"))
        .await
        .expect(200);
    let at_8 = |id, kind, lines: &[&str]| movement(id, kind, "2026-03-01T08:00:00Z", lines);
    let at_9 = |id, kind, lines: &[&str]| movement(id, kind, "2026-03-01T09:00:00Z", lines);
    let counts = [
        at_8("a", "count", &["COLA 10"]),
        at_9("b", "count", &["COLA 60"]),
        at_9("c", "count", &["COLA 6"]),
    ];
    record_all(admin, "TIE", counts).await;
    record_all(
        admin,
        "FIRST",
        [
            at_8("a", "sale", &["COLA 5"]),
            at_9("b", "count", &["COLA 20"]),
        ],
    )
    .await;
    let shelf = [
        at_8("a", "restock", &["COLA 5", "COLA 4 2026-02-27"]),
        at_9("b", "waste", &["COLA 4"]),
    ];
    record_all(admin, "SHELF", shelf).await;
    record_all(
        admin,
        "GONE",
        [
            at_8("a", "count", &["COLA 7"]),
            at_9("b", "sale", &["EGG 2"]),
        ],
    )
    .await;
    admin.delete("/v1/cabinets/GONE").await.expect(204);
    admin
        .post("/v1/cabinets/DOOR/openings", json!({ "id": "door" }))
        .await
        .expect(201);
    admin
        .record(
            "DOOR",
            json!({ "id": "a", "kind": "sale", "opening": "door" }),
        )
        .await
        .expect(201);
    admin
        .record_one("DOOR", "count", "COLA", 10)
        .await
        .expect(201);
}

async fn the_upgrade_corrects_stored_figures(setup: Setup) {
    let folder = stored("m0003/wrong-books");
    if std::env::var_os("STORE_WRONG_BOOKS").is_some() {
        let shop = Shop::empty(setup).await;
        history(&shop.admin).await;
        record::save(&shop, &folder).await;
        return;
    }
    let setup = setup.with("events.keep_days", 36_500);
    load(&setup, &folder).await;
    setup.run("migrate");
    // No instance has run, so the command alone has done it.
    assert_eq!(setup.database.number("SELECT COUNT(*) FROM lots").await, 0);
    let key = setup.run("key create --tenant acme --role admin");
    let instance = setup.serve().await;
    let admin = &instance.client(key["key"].as_str().unwrap());

    let losses = report(
        admin,
        "losses?group_by=cabinet&from=2026-03-01&to=2026-03-01",
        "cabinet missing surplus waste",
    );
    assert_eq!(losses.await, json!([["SHELF", 0, 0, 4], ["TIE", 4, 0, 0]]));
    assert_eq!(
        report(admin, "pick-list?cabinet=SHELF", "pull pick").await,
        json!([[0, 15]])
    );
    assert_eq!(
        admin.poll("SHELF").await.item("COLA")["expires_on"],
        Value::Null
    );

    assert_eq!(
        report(admin, "valuation?cabinet=GONE", "quantity").await,
        json!([])
    );
    assert_eq!(
        report(
            admin,
            "valuation?cabinet=GONE&at=2026-06-01T00:00:00Z",
            "quantity"
        )
        .await,
        json!([[7]])
    );
    admin
        .post("/v1/cabinets", json!({ "code": "GONE", "name": "Back" }))
        .await
        .expect(201);
    assert_eq!(
        report(admin, "stock?cabinet=GONE", "balance").await,
        json!([])
    );
    let ledger = admin.list("/v1/cabinets/GONE/movements").await;
    assert_eq!(
        column(&ledger, "kind"),
        json!(["count", "remove", "sale", "count"])
    );
    assert_eq!(ledger[1]["recorded_by"]["name"], "Stockade upgrade");
    assert_eq!(
        ledger[1]["occurred_at"],
        admin.events("type=cabinet.deleted").await[0]["timestamp"]
    );

    let again = json!({ "id": "b", "kind": "sale", "opening": "door", "lines": [{ "sku": "COLA", "quantity": 1 }] });
    admin.record("DOOR", again).await.expect(201);
    assert_eq!(admin.poll("DOOR").await.quantity("COLA"), 9);
}
