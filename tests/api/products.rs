use serde_json::json;

use crate::shop::{Shop, column};
use crate::support::Setup;

on_every_database!(
    a_create_edit_or_delete_shows_at_once,
    identifiers_have_one_spelling_and_any_script,
    an_edit_honours_if_match,
    a_carried_product_cannot_be_deleted,
    the_list_is_paged_and_searched_literally,
);

async fn a_create_edit_or_delete_shows_at_once(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::empty(setup).await;
    assert_eq!(admin.get("/v1/products/TEA").await.source(), (404, "bloom"));

    let tea = json!({ "sku": "TEA", "name": "Tea", "price": 200, "barcode": "007", "category": "Drinks", "image_url": null });
    assert_eq!(
        admin.post("/v1/products", tea.clone()).await.expect(201),
        tea
    );
    admin
        .post("/v1/products", tea.clone())
        .await
        .expect_problem(409, "already_exists", "TEA");
    assert_eq!(admin.get("/v1/products/TEA").await.source(), (200, "sql"));
    let cached = admin.get("/v1/products/TEA").await;
    assert_eq!((cached.source(), cached.json()), ((200, "l1"), tea.clone()));

    admin
        .patch(
            "/v1/products/TEA",
            json!({ "price": 250, "category": null }),
        )
        .await
        .expect(200);
    let edited = json!({ "sku": "TEA", "name": "Tea", "price": 250, "barcode": "007", "category": null, "image_url": null });
    assert_eq!(
        admin
            .having_seen(&cached)
            .get("/v1/products/TEA")
            .await
            .expect(200),
        edited
    );

    admin.delete("/v1/products/TEA").await.expect(204);
    admin
        .get("/v1/products/TEA")
        .await
        .expect_problem(404, "not_found", "TEA");
    admin.delete("/v1/products/TEA").await.expect(404);
    assert!(admin.list("/v1/products").await.is_empty());

    admin.post("/v1/products", tea.clone()).await.expect(201);
    assert_eq!(admin.get("/v1/products/TEA").await.expect(200), tea);
}

async fn identifiers_have_one_spelling_and_any_script(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::empty(setup).await;
    let spellings = [
        (" cola-330", "COLA-330", "%20Cola-330"),
        ("绿茶 500", "绿茶 500", "%E7%BB%BF%E8%8C%B6%20500"),
        ("café", "CAFé", "caf%C3%A9"),
        ("CAFÉ", "CAFÉ", "CAF%C3%89"),
        ("cafe", "CAFE", "CAFE"),
        ("a/b+c%2F?#", "A/B+C%2F?#", "a%2Fb%2Bc%252F%3F%23"),
        ("x}:lock", "X}:LOCK", "x%7D:lock"),
        ("'; --🥤", "'; --🥤", "%27;%20--%F0%9F%A5%A4"),
    ];
    for (sent, stored, _) in spellings {
        assert_eq!(
            admin
                .post(
                    "/v1/products?allow_lookalikes=true",
                    json!({ "sku": sent, "name": sent, "price": 1 })
                )
                .await
                .expect(201)["sku"],
            stored
        );
    }
    for (sent, stored, path) in spellings {
        let product = admin.get(&format!("/v1/products/{path}")).await.expect(200);
        assert_eq!(
            (&product["sku"], &product["name"]),
            (&json!(stored), &json!(sent.trim()))
        );
    }
    admin
        .post(
            "/v1/products",
            json!({ "sku": "Cola-330 ", "name": "Again", "price": 1 }),
        )
        .await
        .expect(409);
}

async fn an_edit_honours_if_match(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let read = admin.get("/v1/products/COLA").await;
    let editor = admin.with_header("if-match", read.header("etag"));
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);

    let edited = editor
        .patch("/v1/products/COLA", json!({ "price": 360 }))
        .await;
    assert_eq!(
        (edited.status, edited.header("etag")),
        (200, admin.get("/v1/products/COLA").await.header("etag"))
    );
    editor
        .patch("/v1/products/COLA", json!({ "price": 1 }))
        .await
        .expect_problem(412, "precondition_failed", "If-Match");
    editor.delete("/v1/products/COLA").await.expect(412);
    assert_eq!(
        admin.get("/v1/products/COLA").await.expect(200)["price"],
        360
    );
}

async fn a_carried_product_cannot_be_deleted(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    admin
        .delete("/v1/products/COLA")
        .await
        .expect_problem(409, "product_in_use", "LOBBY");
    admin
        .put("/v1/cabinets/LOBBY/assortment", json!({ "items": [] }))
        .await
        .expect(200);
    admin.delete("/v1/products/COLA").await.expect(204);
}

async fn the_list_is_paged_and_searched_literally(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::empty(setup).await;
    for (sku, name) in [
        ("E", "Éclair"),
        ("A", "100% juice"),
        ("C", "a_b"),
        ("B", "axb!"),
        ("D", "Water"),
    ] {
        admin
            .post(
                "/v1/products",
                json!({ "sku": sku, "name": name, "price": 1, "barcode": "042" }),
            )
            .await
            .expect(201);
    }
    assert_eq!(
        admin.get("/v1/products?limit=2").await.expect(200)["items"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(
        column(&admin.list("/v1/products?limit=2").await, "sku"),
        json!(["A", "B", "C", "D", "E"])
    );
    for (q, found) in [
        ("%25", json!(["A"])),
        ("A_B", json!(["C"])),
        ("!", json!(["B"])),
        ("%C3%A9CLAIR", json!(["E"])),
    ] {
        assert_eq!(
            column(&admin.list(&format!("/v1/products?q={q}")).await, "sku"),
            found,
            "q={q}"
        );
    }
    assert_eq!(admin.list("/v1/products?q=042").await.len(), 5);
}
