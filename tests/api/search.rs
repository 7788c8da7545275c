//! `q` finds the same on every database.

use serde_json::{Value, json};

use crate::shop::{Shop, column};
use crate::support::{Client, Setup};

on_every_database!(words_are_found_in_any_case_script_and_order);

const PRODUCTS: &str = "sku;name;price;barcode;category\n\
    A;Café crème;1;049000006346;Boissons\nB;Weißbier ΟΔΟΣ;1;5049000006346;\nC;ЁЛКА İçecek;1;0000096385074;\n\
    D;Lay’s ガム;1;;\ncafé;カム 50%;1;;\n";

async fn found(client: &Client, list: &str, q: &str) -> Value {
    let q: String = url::form_urlencoded::byte_serialize(q.as_bytes()).collect();
    column(
        &client.list(&format!("/v1/{list}?limit=1&q={q}")).await,
        if list == "products" { "sku" } else { "code" },
    )
}

async fn words_are_found_in_any_case_script_and_order(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::empty(setup).await;
    admin.import("products", PRODUCTS).await.expect(200);
    let many_words = "creme ".repeat(15) + "cafe creme";
    let searches = [
        (
            "creme|CRÈME|cre\u{300}me|crème  cafe|boissons cre|0049000006346|00049000006346|04963406",
            json!(["A"]),
        ),
        (&many_words, json!(["A"])),
        ("cafe|ＣＡＦÉ", json!(["A", "CAFé"])),
        ("WEISSBIER|οδός|οδοσ|5049000006346", json!(["B"])),
        ("елка|icecek|ıçecek|96385074|00000096385074", json!(["C"])),
        ("lay's|ｶﾞﾑ", json!(["D"])),
        ("カム|%|0% caf", json!(["CAFé"])),
        ("creme weissbier|cr_me|0149000006346|boissons\0x", json!([])),
        ("| ", json!(["A", "B", "C", "CAFé", "D"])),
    ];
    for (spellings, skus) in searches {
        for q in spellings.split('|') {
            assert_eq!(found(&admin, "products", q).await, skus, "{q}");
        }
    }
    admin
        .import(
            "cabinets",
            "cabinet;name;location\nZ1;Gare;Zürich HB\nZ2;Gare;Genève\n",
        )
        .await
        .expect(200);
    assert_eq!(
        found(&admin, "cabinets", "zurich GARE").await,
        json!(["Z1"])
    );
}
