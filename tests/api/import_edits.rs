//! Export, edit a cell, and import again, while the cabinets go on selling.

use serde_json::{Value, json};

use crate::exports::export;
use crate::imports::{assert_errors, assert_warnings, assortment, import_as_previewed, tally};
use crate::shop::{Shop, column, minutes_ago, movement, new_tenant, sqlite_setup};
use crate::support::Setup;

on_sqlite_and_mysql!(
    an_edited_stock_export_undoes_no_sale,
    an_edited_product_export_changes_the_edited_cells_alone,
    an_edited_assortment_export_changes_the_edited_cells_alone,
    a_count_is_dated_when_it_was_made,
    cabinets_are_imported_and_exported,
);

#[track_caller]
pub fn edited(file: &str, old: &str, new: &str) -> String {
    assert_eq!(file.matches(old).count(), 1, "{old} in {file}");
    file.replace(old, new)
}

fn change(
    row: i64,
    cabinet: Option<&str>,
    sku: Option<&str>,
    before: Value,
    after: Value,
) -> Value {
    let action = if before.is_null() {
        "created"
    } else {
        "updated"
    };
    json!({ "row": row, "action": action, "cabinet": cabinet, "sku": sku, "before": before, "after": after })
}

async fn an_edited_stock_export_undoes_no_sale(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let file = edited(&export(admin, "stock.csv").await, "Nuts,5,", "Nuts,4,");
    admin
        .record_one("LOBBY", "sale", "COLA", 3)
        .await
        .expect(201);
    let careless = admin
        .import("counts?dry_run=true&only_edited=false", &*file)
        .await
        .expect(200);
    assert_warnings(&careless, &[(2, "only_edited=false")]);

    let report = import_as_previewed(admin, "counts", &*file).await;
    let expected = change(
        3,
        Some("LOBBY"),
        Some("NUTS"),
        json!({ "quantity": 5 }),
        json!({ "quantity": 4 }),
    );
    assert_eq!(
        (tally(&report), &report["changes"], &report["warnings"]),
        ([0, 1, 1, 0], &json!([expected]), &json!([]))
    );
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [4, 4]
    );
    assert_eq!(
        admin
            .list("/v1/cabinets/LOBBY/movements?sku=COLA&kind=count")
            .await
            .len(),
        1
    );

    let copied = format!("{file}{}\n", file.lines().nth(1).unwrap());
    admin
        .import("counts", copied)
        .await
        .expect_problem(422, "invalid_rows", "one repeats another");
}

async fn an_edited_product_export_changes_the_edited_cells_alone(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    for sku in ["GONE", "TEA"] {
        admin
            .post(
                "/v1/products",
                json!({ "sku": sku, "name": sku, "price": 100, "barcode": "42" }),
            )
            .await
            .expect(201);
    }
    let file = export(&admin, "products.csv").await;
    admin
        .patch("/v1/products/COLA", json!({ "price": 390 }))
        .await
        .expect(200);
    admin
        .patch("/v1/products/NUTS", json!({ "price": 220 }))
        .await
        .expect(200);
    admin.delete("/v1/products/GONE").await.expect(204);

    let copy = file.lines().last().unwrap().replacen("TEA", "CHAI", 1);
    let file = edited(
        &edited(&file, "Nuts,2.00", "Peanuts,2"),
        "TEA,1.00,42",
        "TEA,1.00,",
    ) + &copy;
    let report = import_as_previewed(&admin, "products", &*file).await;
    assert_eq!(tally(&report), [1, 2, 2, 0]);
    assert_eq!(
        report["changes"][0],
        change(
            4,
            None,
            Some("NUTS"),
            json!({ "name": "Nuts" }),
            json!({ "name": "Peanuts" })
        )
    );
    assert_eq!(report["changes"][1]["after"], json!({ "barcode": null }));
    let products = admin.list("/v1/products").await;
    assert_eq!(
        column(&products, "sku"),
        json!(["CHAI", "COLA", "NUTS", "TEA"])
    );
    assert_eq!(column(&products, "price"), json!([100, 390, 220, 100]));

    let careless = admin
        .import("products?dry_run=true&only_edited=false", &*file)
        .await
        .expect(200);
    assert_warnings(
        &careless,
        &[(2, "not edited"), (3, "not edited"), (3, "was deleted")],
    );
    let without_a_column = admin
        .import("products?only_edited=true&map=image_url:", &*file)
        .await
        .expect(200);
    assert_eq!(tally(&without_a_column), [0, 0, 5, 0]);
}

async fn an_edited_assortment_export_changes_the_edited_cells_alone(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let layout = "cabinet,slot,sku,capacity,price\nLOBBY,A1,COLA,10,4\nLOBBY,A2,COLA,8,4\nLOBBY,B1,NUTS,5,\nGYM,1,NUTS,5,\n";
    admin
        .import("assortments?mode=replace", layout)
        .await
        .expect(200);
    let file = export(&admin, "assortments.csv").await;
    admin
        .import(
            "assortments?mode=merge",
            "cabinet,slot,sku,capacity,price\nLOBBY,A1,COLA,12,\nLOBBY,,NUTS,,3\n",
        )
        .await
        .expect(200);
    admin
        .patch("/v1/cabinets/LOBBY", json!({ "name": "Front" }))
        .await
        .expect(200);
    admin.delete("/v1/cabinets/GYM").await.expect(204);

    for (mode, price) in [("merge", 450), ("replace", 460)] {
        let file = edited(
            &file,
            "A2,8,,4.00",
            &format!("A2,8,,{}", f64::from(price) / 100.0),
        );
        let report = import_as_previewed(&admin, &format!("assortments?mode={mode}"), file).await;
        assert_eq!(
            (tally(&report), &report["changes"][0]["after"]),
            ([0, 1, 2, 0], &json!({ "price": price }))
        );
        let items = assortment(&admin, "LOBBY").await;
        assert_eq!(
            json!([items[0]["capacity"], items[0]["price"], items[1]["price"]]),
            json!([20, price, 300])
        );
        assert_eq!(
            column(&admin.list("/v1/cabinets").await, "name"),
            json!(["Front"])
        );
    }

    // In a replacement, an emptied cell and a deleted row are edits too.
    let rows = Vec::from_iter(
        file.lines()
            .filter(|row| !row.contains("A2") && !row.contains("B1")),
    );
    let report = import_as_previewed(
        &admin,
        "assortments?mode=replace",
        edited(&rows.join("\n"), "4.00", ""),
    )
    .await;
    let cola = json!({ "sku": "COLA", "capacity": 12, "low_at": null, "price": null, "slots": [{ "slot": "A1", "capacity": 12 }] });
    assert_eq!(assortment(&admin, "LOBBY").await, json!([cola]));
    assert_eq!(
        column(report["changes"].as_array().unwrap(), "action"),
        json!(["updated", "removed"])
    );
    assert_warnings(&report, &[(3, "loses NUTS, of which it holds 5")]);
}

#[tokio::test]
async fn an_edit_brings_back_nothing_that_has_changed_since_the_export() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let lay_out = async |rows: &str| {
        admin
            .import(
                "assortments?mode=replace",
                format!("cabinet,cabinet_name,slot,sku,capacity,price\n{rows}\n"),
            )
            .await
            .expect(200);
    };
    lay_out("LOBBY,Old,A1,COLA,5,2").await;
    let file = export(&admin, "assortments.csv").await;
    let cases = [
        (
            "LOBBY,New,B7,COLA,9,3",
            "merge",
            ("2.00", "4"),
            "LOBBY,New,COLA,Cola,B7,9,,4.00",
        ),
        (
            "LOBBY,New,B7,COLA,9,3",
            "replace",
            ("2.00", "4"),
            "LOBBY,New,COLA,Cola,B7,9,,4.00",
        ),
        (
            "LOBBY,New,A1,COLA,5,3",
            "replace",
            ("A1", "A2"),
            "LOBBY,New,COLA,Cola,A2,5,,3.00",
        ),
        (
            "LOBBY,New,A1,COLA,5,3",
            "replace",
            ("COLA", "NUTS"),
            "LOBBY,New,NUTS,Nuts,A1,5,,2.00,",
        ),
        (
            "LOBBY,New,B7,COLA,9,3",
            "merge",
            ("A1,5", "A1,6"),
            "COLA has left slot A1 since the export",
        ),
        (
            "LOBBY,New,A1,NUTS,9,3",
            "merge",
            ("A1,5", "A1,6"),
            "COLA has gone since the export",
        ),
    ];
    for (meanwhile, mode, (old, new), expected) in cases {
        lay_out(meanwhile).await;
        let route = format!("assortments?mode={mode}");
        let reply = admin
            .import(
                &route,
                edited(&file, &format!(",{old},"), &format!(",{new},")),
            )
            .await;
        if expected.contains("since the export") {
            reply.expect_problem(422, "invalid_rows", expected);
        } else {
            let rows = Vec::from_iter(
                export(&admin, "assortments.csv")
                    .await
                    .lines()
                    .skip(1)
                    .map(str::to_owned),
            );
            assert!(rows.len() == 1, "{new}: {rows:?}");
            assert!(rows[0].starts_with(expected), "{new}: {rows:?}");
        }
    }
}

#[tokio::test]
async fn only_edited_needs_the_check_as_it_was_exported() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    admin
        .import(
            "counts?only_edited=true",
            "cabinet,sku,quantity\nLOBBY,COLA,7\n",
        )
        .await
        .expect_problem(422, "invalid", "row_check");
    let planogram = export(&admin, "assortments.csv").await;
    admin
        .import("assortments?only_edited=true&map=slot:", &*planogram)
        .await
        .expect_problem(422, "invalid", "`slot`");
    let damaged = admin
        .import("assortments", planogram.replacen(",a", ",", 1))
        .await
        .expect(422);
    assert_errors(&damaged, &[(2, "row_check", "has been changed")]);

    // People keep such files, so the check must not change from one release to the next.
    let kept = "cabinet,sku,quantity,row_check\nLOBBY,COLA,7,sII66F\n";
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    assert_eq!(
        tally(
            &admin
                .import("counts?only_edited=true", kept)
                .await
                .expect(200)
        ),
        [0, 0, 1, 0]
    );
}

async fn a_count_is_dated_when_it_was_made(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    admin
        .patch("/v1/settings", json!({ "timezone": "Asia/Shanghai" }))
        .await
        .expect(200);
    let morning = minutes_ago(8 * 60);
    let local = morning
        .parse::<jiff::Timestamp>()
        .unwrap()
        .in_tz("Asia/Shanghai")
        .unwrap()
        .datetime();
    admin
        .record(
            "LOBBY",
            movement("early", "sale", &minutes_ago(9 * 60), &["COLA 1"]),
        )
        .await
        .expect(201);
    admin
        .record(
            "LOBBY",
            movement("lunch", "sale", &minutes_ago(5 * 60), &["COLA 2", "NUTS 1"]),
        )
        .await
        .expect(201);

    // The second corrects the first, for the same instant.
    for (counted, before) in [(9, 4), (5, 7), (8, 3), (6, 6)] {
        let file = format!("cabinet,sku,quantity\nLOBBY,COLA,{counted}\n");
        let report = import_as_previewed(admin, &format!("counts?counted_at={local}"), file).await;
        let after = json!({ "quantity": counted - 2, "counted": counted, "counted_at": morning });
        assert_eq!(
            report["changes"],
            json!([change(
                2,
                Some("LOBBY"),
                Some("COLA"),
                json!({ "quantity": before }),
                after
            )])
        );
        assert_eq!(shop.quantity("COLA").await, counted - 2);
    }

    let header = "cabinet,sku,quantity,counted_at\n";
    let file = format!(
        "{header}LOBBY,COLA,1,{}\nLOBBY,NUTS,3,{}\n",
        minutes_ago(10 * 60),
        local.strftime("%d.%m.%Y %H:%M:%S")
    );
    assert_warnings(
        &import_as_previewed(admin, "counts", file).await,
        &[(2, "already covers")],
    );
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [4, 2]
    );

    let refusals = [
        (
            format!("LOBBY,COLA,1,{morning}\nLOBBY,NUTS,1,"),
            "row 3, column counted_at: is empty",
        ),
        (
            format!("LOBBY,COLA,1,{morning}\nLOBBY,COLA,1,{}", minutes_ago(1)),
            "different times",
        ),
        (format!("LOBBY,COLA,1,{}", minutes_ago(-60)), "future"),
        ("LOBBY,COLA,1,2026-03-01".into(), "time of day"),
    ];
    for (rows, cause) in refusals {
        admin
            .import("counts", format!("{header}{rows}"))
            .await
            .expect_problem(422, "invalid_rows", cause);
    }
    let future = format!("counts?counted_at={}", minutes_ago(-60));
    admin
        .import(&future, format!("{header}LOBBY,COLA,1,"))
        .await
        .expect_problem(422, "invalid", "counted_at");
    admin
        .import("products?counted_at=2026-03-01T09:00", "sku\nA\n")
        .await
        .expect_problem(422, "invalid", "counted_at");
}

#[tokio::test]
async fn a_count_that_is_hard_to_believe_is_stored_with_a_warning() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    admin
        .import("products", "sku,name,price\nTEA,Tea,1\n")
        .await
        .expect(200);
    let file = "cabinet;sku;qty;Date\nLOBBY;COLA;70;\nLOBBY;NUTS;6;\nLOBBY;TEA;1;\n";
    let warnings = [
        (1, "map=counted_at:Date"),
        (2, "far above its capacity of 10"),
        (4, "does not carry TEA"),
    ];
    assert_warnings(
        &import_as_previewed(&admin, "counts", file).await,
        &warnings,
    );
}

async fn cabinets_are_imported_and_exported(setup: Setup) {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(setup).await;
    admin.poll("GYM").await.expect(404);
    let file =
        "Code;Bezeichnung;Standort;Tags\nlobby;;Hall 1;north, 007\nGYM;;;\"south; \"\"a,b\"\"\"\n";
    let report = import_as_previewed(&admin, "cabinets", file).await;
    let (before, after) = (
        json!({ "location": null, "tags": [] }),
        json!({ "location": "Hall 1", "tags": ["007", "NORTH"] }),
    );
    let gym = json!({ "name": "GYM", "location": null, "tags": ["A,B", "SOUTH"] });
    let changes = json!([
        change(2, Some("LOBBY"), None, before, after),
        change(3, Some("GYM"), None, Value::Null, gym)
    ]);
    assert_eq!(
        (tally(&report), &report["changes"]),
        ([1, 1, 0, 0], &changes)
    );
    admin.poll("GYM").await.expect(200);
    assert_eq!(admin.poll("LOBBY").await.quantity("COLA"), 7);

    let exported = export(&admin, "cabinets.csv").await;
    assert_eq!(
        tally(&admin.import("cabinets", &*exported).await.expect(200)),
        [0, 0, 2, 0]
    );
    let copy = instance.client(&new_tenant(&instance, "copy", "USD").await);
    copy.import("cabinets", &*exported).await.expect(200);
    assert_eq!(export(&copy, "cabinets.csv").await, exported);
    assert_eq!(
        export(&admin, "cabinets.csv?tag=north")
            .await
            .lines()
            .count(),
        2
    );

    admin
        .patch("/v1/cabinets/LOBBY", json!({ "tags": ["007", "EAST"] }))
        .await
        .expect(200);
    admin
        .import("cabinets", edited(&exported, "Hall 1", "Hall 2"))
        .await
        .expect(200);
    let lobby = admin.get("/v1/cabinets/LOBBY").await.expect(200);
    assert_eq!(
        json!([lobby["location"], lobby["tags"]]),
        json!(["Hall 2", ["007", "EAST"]])
    );
    let bad = admin
        .import("cabinets", "cabinet,name,tags\nA,One,\nA,Two,\nB,,7\n")
        .await
        .expect(422);
    assert_errors(
        &bad,
        &[
            (2, "name", "disagree"),
            (3, "name", "disagree"),
            (4, "tags", "`007`"),
        ],
    );
}

#[tokio::test]
async fn an_unedited_export_changes_nothing_by_default() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let admin = &shop.admin;
    admin
        .import("assortments", "cabinet,sku,capacity\nNEVER-COUNTED,COLA,5")
        .await
        .expect(200);
    let routes = [
        ("products", "products.csv"),
        ("cabinets", "cabinets.csv"),
        ("assortments", "assortments.csv?sku=NUTS"),
        ("assortments", "assortments.xlsx"),
        ("counts", "stock.csv"),
        ("counts", "stock.xlsx"),
    ];
    let mut files = Vec::new();
    for (route, name) in routes {
        files.push((route, admin.get(&format!("/v1/exports/{name}")).await.body));
    }
    admin
        .record_one("LOBBY", "sale", "COLA", 3)
        .await
        .expect(201);
    admin
        .patch("/v1/products/COLA", json!({ "price": 1 }))
        .await
        .expect(200);
    admin
        .patch("/v1/cabinets/LOBBY", json!({ "name": "Hall" }))
        .await
        .expect(200);
    let mut cursor = admin.latest().await;
    for (route, file) in files {
        admin.import(route, file).await.expect(200);
    }
    assert_eq!(admin.events_after(&mut cursor, "").await.len(), 0);
    assert_eq!(
        [shop.quantity("COLA").await, shop.quantity("NUTS").await],
        [4, 5]
    );
}
