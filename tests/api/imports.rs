//! What an import stores. `import_files` has the ways in which a file can be written.

use serde_json::{Value, json};

use crate::shop::{Shop, column};
use crate::support::{Client, Setup};

on_every_database!(
    products_are_created_and_updated_and_empty_cells_change_nothing,
    a_bad_row_stores_nothing_unless_it_may_be_skipped,
    a_file_of_assortments_replaces_assortments_and_creates_cabinets,
    a_file_of_assortments_that_contradicts_itself_names_the_rows,
    counts_load_opening_stock,
);

/// Created, updated, unchanged and skipped.
pub fn tally(report: &Value) -> [i64; 4] {
    ["created", "updated", "unchanged", "skipped"].map(|figure| report[figure].as_i64().unwrap())
}

/// Each error's row and column, with a word from its cause.
#[track_caller]
pub fn assert_errors(report: &Value, expected: &[(i64, &str, &str)]) {
    let errors = report["errors"].as_array().unwrap();
    assert_eq!(errors.len(), expected.len(), "{report}");
    for (error, &(row, column, cause)) in errors.iter().zip(expected) {
        let is_placed =
            error["row"] == row && error["column"].as_str().unwrap_or_default() == column;
        assert!(is_placed, "{error} is not {row} {column} {cause}");
        assert!(
            error["detail"].as_str().unwrap().contains(cause),
            "{error} is not {row} {column} {cause}"
        );
    }
}

/// A dry run, and then the real one, which must answer alike.
pub async fn import_as_previewed(client: &Client, route: &str, file: impl Into<Vec<u8>>) -> Value {
    let file = file.into();
    let joint = if route.contains('?') { '&' } else { '?' };
    let mut cursor = client.latest().await;
    let preview = client
        .import(&format!("{route}{joint}dry_run=true"), file.clone())
        .await
        .expect(200);
    assert!(client.events_after(&mut cursor, "").await.is_empty());
    assert_eq!(client.import(route, file).await.expect(200), preview);
    preview
}

/// Each warning's row, with a word from it.
#[track_caller]
pub fn assert_warnings(report: &Value, expected: &[(i64, &str)]) {
    let warnings = report["warnings"].as_array().unwrap();
    let agrees = |(warning, &(row, word)): (&Value, &(i64, &str))| {
        warning["row"] == row && warning["detail"].as_str().unwrap().contains(word)
    };
    assert!(warnings.len() == expected.len(), "{warnings:?}");
    assert!(warnings.iter().zip(expected).all(agrees), "{warnings:?}");
}

pub async fn assortment(client: &Client, cabinet: &str) -> Value {
    client
        .get(&format!("/v1/cabinets/{cabinet}/assortment"))
        .await
        .expect(200)["items"]
        .clone()
}

async fn products_are_created_and_updated_and_empty_cells_change_nothing(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin.poll("LOBBY").await.expect(200);
    admin.get("/v1/products/TEA").await.expect(404);
    let file = "sku,name,price,category\ncola,,3.75,Drinks\nNUTS,Nuts,,\nTEA,Tea,,\ntea,,2,\n";
    assert_eq!(
        tally(
            &admin
                .import("products?dry_run=true", file)
                .await
                .expect(200)
        ),
        [1, 1, 1, 0]
    );
    assert_eq!(
        column(&admin.list("/v1/products").await, "price"),
        json!([350, 200])
    );

    assert_eq!(
        tally(&admin.import("products", file).await.expect(200)),
        [1, 1, 1, 0]
    );
    assert_eq!(
        column(&admin.list("/v1/products").await, "name"),
        json!(["Cola", "Nuts", "Tea"])
    );
    assert_eq!(admin.poll("LOBBY").await.item("COLA")["price"], 375);
    assert_eq!(
        admin.get("/v1/products/TEA").await.expect(200)["price"],
        200
    );
    assert_eq!(
        tally(&admin.import("products", file).await.expect(200)),
        [0, 0, 3, 0]
    );

    admin.delete("/v1/products/TEA").await.expect(204);
    assert_errors(
        &admin
            .import("products", "sku,price\nTEA,1")
            .await
            .expect(422),
        &[(2, "name", "is new")],
    );
    assert_eq!(
        tally(&admin.import("products", file).await.expect(200)),
        [1, 0, 2, 0]
    );
    admin
        .import("products?dryrun=true", file)
        .await
        .expect_problem(422, "invalid", "dryrun");
}

async fn a_bad_row_stores_nothing_unless_it_may_be_skipped(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::empty(setup).await;
    let file = "SKU,Name,Unit price,EAN\nGUM,Gum,1,4.00638E+12\nBAR,Bar,ask,\nTEA,Tea,2,\ntea,Tea,2.5,\nMILK,Milk,1.2,\n";
    let errors = [
        (2, "EAN", "spreadsheet"),
        (3, "Unit price", "`ask`"),
        (4, "Unit price", "rows 4, 5"),
        (5, "Unit price", "TEA"),
    ];
    let refusal = admin.import("products", file).await;
    refusal.expect_problem(422, "invalid_rows", "row 2, column EAN");
    assert_errors(&refusal.json(), &errors);
    assert!(admin.list("/v1/products").await.is_empty());

    let report = admin
        .import("products?skip_invalid=true", file)
        .await
        .expect(200);
    assert_errors(&report, &errors);
    assert_eq!(tally(&report), [1, 0, 0, 4]);
    assert_eq!(
        column(&admin.list("/v1/products").await, "sku"),
        json!(["MILK"])
    );
}

async fn a_file_of_assortments_replaces_assortments_and_creates_cabinets(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin.poll("GYM").await.expect(404);
    let file = "Machine,Slot,SKU,Capacity,Price,Machine name,Min\n\
                lobby,A1,COLA,10,3.50,,\nGYM,010,cola,12,4,The gym,3\nLOBBY,A2,COLA,8,,Front lobby,\n";
    for route in [
        "assortments?mode=replace&dry_run=true",
        "assortments?mode=replace",
    ] {
        assert_eq!(admin.list("/v1/cabinets").await.len(), 1);
        let report = admin.import(route, file).await.expect(200);
        assert_eq!(
            (
                tally(&report),
                &report["removed"],
                &report["cabinets_created"]
            ),
            ([1, 1, 0, 0], &json!(1), &json!(1))
        );
    }
    let slots = json!([{ "slot": "A1", "capacity": 10 }, { "slot": "A2", "capacity": 8 }]);
    let laid_out =
        json!([{ "sku": "COLA", "capacity": 18, "low_at": null, "price": 350, "slots": slots }]);
    assert_eq!(assortment(&admin, "LOBBY").await, laid_out);
    assert_eq!(admin.poll("LOBBY").await.quantity("COLA"), 7);
    let gym = admin.poll("GYM").await;
    assert_eq!(
        [&gym.item("COLA")["price"], &gym.item("COLA")["slots"][0]],
        [&json!(400), &json!("010")]
    );
    let cabinets = admin.list("/v1/cabinets").await;
    assert_eq!(
        (column(&cabinets, "name"), &cabinets[1]["fill"]["capacity"]),
        (json!(["The gym", "Front lobby"]), &json!(18))
    );

    assert_eq!(
        tally(
            &admin
                .import("assortments?mode=replace", file)
                .await
                .expect(200)
        ),
        [0, 0, 2, 0]
    );
    admin.having_seen(&gym).poll("GYM").await.expect(304);
}

async fn a_file_of_assortments_that_contradicts_itself_names_the_rows(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    let before = assortment(&admin, "LOBBY").await;
    let file = "cabinet,slot,sku,capacity,price,low_at\n\
                LOBBY,A1,GHOST,5\nB,1,COLA,5\nB,1,NUTS,5\nC,1,COLA,5,1\nC,2,COLA,5,2\nD,,COLA,0\nE,,COLA,5,,6\nF,,NUTS,4\n";
    let errors = [
        (2, "sku", "no product GHOST"),
        (3, "slot", "rows 3, 4"),
        (4, "slot", "slot 1 of B"),
        (5, "price", "disagree"),
        (6, "price", "disagree"),
        (7, "capacity", "from 1"),
        (8, "low_at", "above the capacity"),
    ];
    assert_errors(
        &admin
            .import("assortments?mode=replace", file)
            .await
            .expect(422),
        &errors,
    );
    assert_eq!(admin.list("/v1/cabinets").await.len(), 1);
    assert_eq!(
        tally(
            &admin
                .import("assortments?mode=replace&skip_invalid=true", file)
                .await
                .expect(200)
        ),
        [1, 0, 0, 7]
    );
    assert_eq!(
        column(&admin.list("/v1/cabinets").await, "code"),
        json!(["F", "LOBBY"])
    );
    assert_eq!(assortment(&admin, "LOBBY").await, before);
}

async fn counts_load_opening_stock(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let staff = shop.as_role("staff").await;
    let bad =
        "cabinet,sku,qty\nLOBBY,COLA,1\nGYM,COLA,1\nLOBBY,GHOST,1\nLOBBY,NUTS,\nLOBBY,NUTS,1.5\n";
    let errors = [
        (3, "cabinet", "GYM"),
        (4, "sku", "GHOST"),
        (5, "qty", "empty"),
        (6, "qty", "whole number"),
    ];
    assert_errors(&staff.import("counts", bad).await.expect(422), &errors);

    for (bad, column, cause) in [
        ("6x", "qty", "whole number"),
        ("\"5,000\"", "qty", "ambiguous"),
        ("6,5", "", "more cells"),
    ] {
        let partly_bad = format!("cabinet,sku,qty\nLOBBY,COLA,1\nLOBBY,COLA,{bad}\n");
        let report = staff
            .import("counts?skip_invalid=true", partly_bad)
            .await
            .expect(200);
        assert_errors(
            &report,
            &[(2, "qty", "only part of the count"), (3, column, cause)],
        );
    }

    let file = "货柜编号,商品编码,数量\nLOBBY,COLA,1\nLOBBY,NUTS,5.0\nlobby,cola,2\n";
    for (route, quantity) in [("counts?dry_run=true", 7), ("counts", 3)] {
        assert_eq!(
            tally(&staff.import(route, file).await.expect(200)),
            [0, 1, 1, 0]
        );
        assert_eq!(shop.quantity("COLA").await, quantity);
    }
    let ledger = staff.list("/v1/cabinets/LOBBY/movements").await;
    assert_eq!(
        (
            ledger.len(),
            &ledger[0]["kind"],
            &ledger[0]["recorded_by"]["role"]
        ),
        (2, &json!("count"), &json!("staff"))
    );
}
