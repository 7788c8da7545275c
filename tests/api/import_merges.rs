//! Files of assortments that add and change, and remove nothing.

use serde_json::{Value, json};

use crate::exports::export;
use crate::imports::{assert_errors, assert_warnings, assortment, import_as_previewed, tally};
use crate::shop::{Shop, sqlite_setup};
use crate::support::{Client, Setup};

on_every_database!(
    a_merge_keeps_all_that_the_file_does_not_give,
    a_tag_stands_for_its_cabinets
);

const LAYOUT: &str = "cabinet,slot,sku,capacity,low_at,price,fill_to\n\
    LOBBY,A1,COLA,10,2,4,9\nLOBBY,A2,COLA,8,,,\nLOBBY,B1,NUTS,5,,,\nGYM,,NUTS,6,,3,\n";

async fn laid_out(setup: Setup) -> Shop {
    let shop = Shop::stocked(setup).await;
    shop.admin
        .import("products", "sku,name,price\nTEA,Tea,1\n")
        .await
        .expect(200);
    shop.admin.import("assortments", LAYOUT).await.expect(200);
    shop
}

/// Each item as `SKU capacity low_at price fill_to slot:capacity…`.
async fn items(client: &Client, cabinet: &str) -> Vec<String> {
    let item = |stored: &Value| {
        let slots = stored["slots"]
            .as_array()
            .unwrap()
            .iter()
            .map(|slot| format!(" {}:{}", slot["slot"], slot["capacity"]));
        let fields = ["sku", "capacity", "low_at", "price", "fill_to"]
            .map(|field| stored[field].to_string());
        (fields.join(" ") + &slots.collect::<String>())
            .replace('"', "")
            .replace("null", "-")
    };
    assortment(client, cabinet)
        .await
        .as_array()
        .unwrap()
        .iter()
        .map(item)
        .collect()
}

async fn a_merge_keeps_all_that_the_file_does_not_give(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(setup).await;
    let one_sku = export(&admin, "assortments.csv?sku=NUTS").await;
    assert_eq!(
        admin
            .import("assortments?dry_run=true&mode=replace", &*one_sku)
            .await
            .expect(200)["removed"],
        1
    );
    let report = import_as_previewed(&admin, "assortments", one_sku).await;
    assert_eq!(
        (tally(&report), &report["removed"], &report["changes"]),
        ([0, 0, 2, 0], &json!(0), &json!([]))
    );

    let roll_out =
        "cabinet,slot,sku,capacity\nLOBBY,A2,COLA,9\nLOBBY,C1,TEA,4\nGYM,1,NUTS,\nNEW,,TEA,3\n";
    let replaced = admin
        .import(
            "assortments?dry_run=true&mode=replace",
            "cabinet,sku,capacity\nGYM,NUTS,6\n",
        )
        .await
        .expect(200);
    assert_warnings(&replaced, &[(1, "lose their own prices; mode=merge")]);
    let report = import_as_previewed(&admin, "assortments", roll_out).await;
    assert_eq!(
        (tally(&report), &report["cabinets_created"]),
        ([2, 2, 0, 0], &json!(1))
    );
    assert_eq!(
        items(&admin, "LOBBY").await,
        [
            "COLA 19 2 400 9 A1:10 A2:9",
            "NUTS 5 - - - B1:5",
            "TEA 4 - - - C1:4"
        ]
    );
    assert_eq!(items(&admin, "GYM").await, ["NUTS 6 - 300 - 1:6"]);

    // A price that equals the product's is still the cabinet's own, and two items may swap slots.
    let file = "cabinet,slot,sku,capacity,price\nLOBBY,,COLA,,3.50\nLOBBY,C1,NUTS,5,\nLOBBY,B1,TEA,4,\nGYM,,NUTS,7,\n";
    import_as_previewed(&admin, "assortments", file).await;
    assert_eq!(
        items(&admin, "LOBBY").await,
        [
            "COLA 19 2 350 9 A1:10 A2:9",
            "NUTS 5 - - - C1:5",
            "TEA 4 - - - B1:4"
        ]
    );
    assert_eq!(items(&admin, "GYM").await, ["NUTS 7 - 300 - 1:7"]);
    assert_eq!(admin.poll("LOBBY").await.item("COLA")["price"], 350);
}

#[tokio::test]
async fn a_row_that_does_not_fit_what_is_stored_changes_nothing() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(sqlite_setup()).await;
    let before = export(&admin, "assortments.csv").await;
    let refusals = [
        ("LOBBY,,TEA,", "is needed, as TEA is new"),
        ("LOBBY,A3,COLA,", "slot A3 of COLA is new"),
        ("LOBBY,,COLA,30", "a row for each slot"),
        ("LOBBY,B1,TEA,4", "holds NUTS"),
        ("LOBBY,B1,TEA,4\nLOBBY,C1,NUTS,", "holds NUTS"),
        (
            "LOBBY,A1,COLA,1\nLOBBY,A2,COLA,1",
            "above the capacity of 2",
        ),
        ("GYM,,NUTS,4\nGYM,,NUTS,x", "only part of the capacity"),
        ("GYM,,NUTS,4\n,,NUTS,4", "only part of the capacity"),
    ];
    for (rows, cause) in refusals {
        let file = format!("cabinet,slot,sku,capacity\n{rows}\n");
        let report = import_as_previewed(&admin, "assortments?skip_invalid=true", file).await;
        assert!(
            report["errors"][0]["detail"]
                .as_str()
                .unwrap()
                .contains(cause),
            "{report}"
        );
        assert_eq!(tally(&report), [0, 0, 0, rows.lines().count() as i64]);
    }
    assert_eq!(export(&admin, "assortments.csv").await, before);
}

#[tokio::test]
async fn a_bad_row_in_the_last_cabinet_undoes_those_before_it() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(sqlite_setup()).await;
    let mut cursor = admin.latest().await;
    let file = (0..1_200).fold("cabinet,sku,capacity\n".to_owned(), |file, n| {
        file + &format!("A{n},TEA,1\n")
    }) + "LOBBY,TEA,\n";
    let refusal = admin.import("assortments", &*file).await.expect(422);
    assert_errors(&refusal, &[(1_202, "capacity", "is needed")]);
    assert_eq!(
        (
            admin.list("/v1/cabinets").await.len(),
            admin.events_after(&mut cursor, "").await.len()
        ),
        (2, 0)
    );

    let changes = admin
        .import("assortments?skip_invalid=true", file)
        .await
        .expect(200)["changes"]
        .clone();
    assert_eq!(
        (changes.as_array().unwrap().len(), &changes[999]["row"]),
        (1_000, &json!(501))
    );
}

async fn a_tag_stands_for_its_cabinets(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(setup).await;
    admin
        .import(
            "cabinets",
            "cabinet,tags\nLOBBY,\"north,indoor\"\nGYM,north\nPARK,\n",
        )
        .await
        .expect(200);
    let header = "tag,cabinet,sku,capacity,price\n";
    let file = format!("{header}north,,TEA,4,2\nindoor,,TEA,4,2\n,GYM,TEA,,2.50\n");
    assert_eq!(
        tally(&import_as_previewed(&admin, "assortments", file).await),
        [2, 0, 0, 0]
    );
    assert_eq!(
        [
            items(&admin, "LOBBY").await.pop(),
            items(&admin, "GYM").await.pop()
        ]
        .map(Option::unwrap),
        ["TEA 4 - 200 -", "TEA 4 - 250 -"]
    );
    assert!(items(&admin, "PARK").await.is_empty());

    // GYM lacks COLA, and comes first; SHED lacks NUTS, and comes last.
    admin
        .import("cabinets", "cabinet,tags\nSHED,north\n")
        .await
        .expect(200);
    let before = export(&admin, "assortments.csv").await;
    let file = format!(
        "{header}north,,COLA,,9\nnorth,,NUTS,,9\nnorth,,TEA,5,\nindoor,,TEA,6,\nsouth,,TEA,1,\n,,TEA,1,\n"
    );
    let errors = [
        (2, "capacity", "COLA is new (GYM)"),
        (3, "capacity", "NUTS is new (SHED)"),
        (4, "tag", "disagree about LOBBY"),
        (5, "tag", "disagree about LOBBY"),
        (6, "tag", "no cabinet has the tag SOUTH"),
        (7, "cabinet", "and so is the tag"),
    ];
    assert_errors(
        &admin.import("assortments", &*file).await.expect(422),
        &errors,
    );
    let skippable = file
        .replace(",,TEA,1,\n,", ",,TEA,1,\nnorth,LOBBY")
        .replace("LOBBY,TEA,1", "LOBBY,GHOST,1");
    assert_eq!(
        tally(&import_as_previewed(&admin, "assortments?skip_invalid=true", skippable).await),
        [0, 0, 0, 6]
    );
    assert_eq!(export(&admin, "assortments.csv").await, before);
    admin
        .import(
            "assortments?mode=replace",
            "tag,sku,capacity\nnorth,TEA,1\n",
        )
        .await
        .expect_problem(422, "invalid", "no column `cabinet`");
}

#[tokio::test]
async fn a_cabinets_own_rows_win_and_a_skipped_row_of_a_tag_is_skipped_everywhere() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(sqlite_setup()).await;
    admin
        .import("cabinets", "cabinet,tags\nA,T\nB,\"T,U\"\nC,\"T,U\"\n")
        .await
        .expect(200);
    let merge = async |rows: &str| {
        let file = format!("tag,cabinet,slot,sku,capacity,low_at\n{rows}\n");
        tally(&import_as_previewed(&admin, "assortments?skip_invalid=true", file).await)
    };
    assert_eq!(
        merge("T,,S1,TEA,9,5\n,A,S9,TEA,3,1\n,C,S1,NUTS,2,\n,C,S2,TEA,1,0").await,
        [4, 0, 0, 0]
    );
    assert_eq!(
        [items(&admin, "A").await, items(&admin, "B").await],
        [["TEA 3 1 - - S9:3"], ["TEA 9 5 - - S1:9"]]
    );

    // Row 2 does not fit C. Without it TEA stays in B's S1, so row 3 does not fit B, though it
    // would fit A.
    admin
        .import(
            "assortments?mode=replace",
            "cabinet,slot,sku,capacity\nB,S1,TEA,9\nB,S8,TEA,9\nC,S2,TEA,1\n",
        )
        .await
        .expect(200);
    assert_eq!(merge("T,,S2,TEA,3,5\nT,,S1,COLA,4,").await, [0, 0, 0, 2]);
    assert_eq!(items(&admin, "A").await.len(), 1);

    // Row 2 does not fit A, which leaves row 3 to both B and C.
    admin
        .import("assortments", "cabinet,slot,sku,capacity\nC,S2,TEA,9\n")
        .await
        .expect(200);
    assert_eq!(merge("T,,,TEA,,5\nU,,,TEA,,5").await, [0, 2, 0, 1]);
    let many_slots: String = (0..101)
        .map(|slot| format!("T,,S{slot},COLA,1,\n"))
        .collect();
    assert_eq!(merge(&many_slots).await, [0, 0, 0, 101]);
}

#[tokio::test]
async fn a_rename_is_previewed() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = laid_out(sqlite_setup()).await;
    let file = "cabinet,cabinet_name,sku,capacity,price\nGYM,The gym,NUTS,6,3\n";
    let report = import_as_previewed(&admin, "assortments", file).await;
    let (before, after) = (json!({ "name": "GYM" }), json!({ "name": "The gym" }));
    let change = json!({ "row": 2, "action": "updated", "cabinet": "GYM", "sku": null, "before": before, "after": after });
    assert_eq!(
        (&report["cabinets_updated"], &report["changes"]),
        (&json!(1), &json!([change]))
    );
    let by_a_bad_row = "cabinet,cabinet_name,sku,capacity\nGYM,Wrong,GHOST,1\nGYM,,NUTS,6\n";
    let report = admin
        .import("assortments?skip_invalid=true", by_a_bad_row)
        .await
        .expect(200);
    assert_eq!(report["changes"], json!([]));
}
