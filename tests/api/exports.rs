use serde_json::json;

use crate::imports::tally;
use crate::shop::{Shop, minutes_ago, new_tenant};
use crate::support::{Client, Setup};

on_every_database!(
    exports_hold_no_formula_and_import_back_unchanged,
    long_exports_have_every_row_once,
    the_ledger_and_the_pick_list_are_exported_with_their_filters,
);

pub async fn export(client: &Client, route: &str) -> String {
    let reply = client.get(&format!("/v1/exports/{route}")).await;
    reply.expect(200);
    assert_eq!(
        [
            reply.header("content-type"),
            reply.header("transfer-encoding")
        ],
        ["text/csv; charset=utf-8", "chunked"]
    );
    assert!(reply.text().starts_with('\u{feff}'));
    reply.text()
}

fn rows(file: &str) -> Vec<csv::StringRecord> {
    csv::Reader::from_reader(file.as_bytes())
        .records()
        .map(Result::unwrap)
        .collect()
}

async fn exports_hold_no_formula_and_import_back_unchanged(setup: Setup) {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(setup).await;
    let texts = [
        "=1+1",
        "+1",
        "-007",
        "@A",
        "'=B",
        "A;=2+2",
        "\"绿茶\", 5\"",
        "6.9E+12",
        "#N/A",
        "00731",
        "NULL",
    ];
    for text in texts {
        let product = json!({ "sku": text, "name": text, "price": 123_405, "barcode": text, "category": text });
        admin.post("/v1/products", product).await.expect(201);
    }
    admin
        .post("/v1/cabinets", json!({ "code": "=CAB", "name": "@home" }))
        .await
        .expect(201);
    let slots = |text| json!([{ "slot": text, "capacity": 2 }, { "slot": format!("{text}0"), "capacity": 3 }]);
    let items =
        texts.map(|text| json!({ "sku": text, "price": 99, "low_at": 1, "slots": slots(text) }));
    admin
        .put("/v1/cabinets/=CAB/assortment", json!({ "items": items }))
        .await
        .expect(200);
    admin
        .record_one("=CAB", "restock", "=1+1", 4)
        .await
        .expect(201);

    let copy = instance.client(&new_tenant(&instance, "copy", "USD").await);
    for (file, import) in [
        ("products", "products"),
        ("assortments", "assortments"),
        ("stock", "counts"),
    ] {
        let exported = export(&admin, &format!("{file}.csv")).await;
        let every_cell = format!("{import}?only_edited=false");
        assert_eq!(
            tally(&admin.import(&every_cell, &*exported).await.expect(200)),
            [0, 0, 13, 0],
            "{file}"
        );
        copy.import(import, &*exported).await.expect(200);
        assert_eq!(export(&copy, &format!("{file}.csv")).await, exported);
    }
    assert_eq!(
        copy.list("/v1/products").await,
        admin.list("/v1/products").await
    );
    for file in ["products", "assortments", "stock", "movements", "pick-list"] {
        let exported = export(&admin, &format!("{file}.csv")).await;
        assert!(exported.contains(",\"A;=2+2\","), "{exported}");
        assert!(
            rows(&exported)
                .iter()
                .flatten()
                .all(|cell| !cell.starts_with(['=', '+', '-', '@'])),
            "{exported}"
        );
    }

    // An override that has come to equal the product's price stays an override.
    admin
        .patch("/v1/products/00731", json!({ "price": 99 }))
        .await
        .expect(200);
    let exported = export(&admin, "assortments.csv").await;
    assert_eq!(
        tally(&admin.import("assortments", exported).await.expect(200)),
        [0, 0, 13, 0]
    );
}

async fn long_exports_have_every_row_once(setup: Setup) {
    let key = setup.run("seed --cabinets 105 --items 11 --products 1100")["admin_key"]
        .as_str()
        .unwrap()
        .to_owned();
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    let sale = |n| json!({ "id": format!("s{n}"), "kind": "sale", "lines": [{ "sku": "SKU-0000", "quantity": 1 }] });
    let batch = json!({ "movements": (0..130).map(sale).collect::<Vec<_>>() });
    admin
        .post("/v1/cabinets/CAB-0003/movements/batch", batch)
        .await
        .expect(200);
    let expected = [
        ("products.csv", 1_100),
        ("stock.csv", 1_155),
        ("assortments.csv", 1_155),
        ("movements.csv", 1_285),
        ("movements.csv?kind=sale", 130),
        ("movements.csv?kind=waste", 0),
    ];
    for (file, count) in expected {
        let exported = export(&admin, file).await;
        let distinct = exported
            .lines()
            .collect::<std::collections::HashSet<_>>()
            .len();
        assert_eq!(
            (rows(&exported).len(), distinct),
            (count, count + 1),
            "{file}"
        );
    }
}

async fn the_ledger_and_the_pick_list_are_exported_with_their_filters(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup).await;
    admin
        .record_one("LOBBY", "sale", "COLA", 9)
        .await
        .expect(201);
    admin
        .record(
            "LOBBY",
            json!({ "id": "none", "kind": "sale", "opening": "door" }),
        )
        .await
        .expect(201);
    let picks = export(&admin, "pick-list.csv?group_by=product&cabinet=lobby").await;
    assert_eq!(
        picks,
        "\u{feff}sku,name,cabinets,pick,pull\r\nCOLA,Cola,1,10,0\r\n"
    );
    admin
        .get("/v1/exports/stock.csv?cabinet=GYM")
        .await
        .expect_problem(404, "not_found", "GYM");

    admin.delete("/v1/cabinets/LOBBY").await.expect(204);
    let ledger = rows(&export(&admin, &format!("movements.csv?from={}", minutes_ago(5))).await);
    let lines: Vec<_> = ledger
        .iter()
        .map(|row| row.iter().skip(4).take(4).collect::<Vec<_>>())
        .collect();
    assert_eq!(
        lines,
        [
            ["COLA", "9", "3.50", "-2"],
            [""; 4],
            ["NUTS", "5", "", "0"],
            ["COLA", "0", "", "0"]
        ]
    );
}
