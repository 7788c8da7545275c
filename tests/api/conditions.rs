//! `If-Match` and `If-None-Match` follow RFC 9110.

use serde_json::json;

use crate::shop::{Shop, sqlite_setup};

#[tokio::test]
async fn an_edit_heeds_both_headers_and_compares_if_match_strongly() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let edits = [
        (
            "PUT",
            "/v1/cabinets/LOBBY/assortment",
            Some(json!({ "items": [] })),
            200,
        ),
        (
            "PATCH",
            "/v1/cabinets/LOBBY",
            Some(json!({ "name": "Hall" })),
            200,
        ),
        (
            "PATCH",
            "/v1/products/COLA",
            Some(json!({ "price": 1 })),
            200,
        ),
        ("DELETE", "/v1/products/NUTS", None, 204),
        ("DELETE", "/v1/cabinets/LOBBY", None, 204),
    ];
    for (method, path, body, status) in edits {
        let before = admin.get(path).await;
        let (tag, weak) = (
            before.header("etag"),
            &format!("W/{}", before.header("etag")),
        );
        let failing = [
            ("if-none-match", "*"),
            ("if-none-match", tag),
            ("if-none-match", weak),
            ("if-match", weak),
            ("if-match", "\"other\""),
            ("if-match", "junk"),
        ];
        for (name, value) in failing {
            let reply = admin
                .with_header(name, value)
                .send(method, path, body.clone())
                .await;
            assert_eq!(reply.status, 412, "{method} {path} with {name}: {value}");
        }
        assert_eq!(admin.get(path).await.body, before.body);
        let editor = admin
            .with_header("if-match", &format!("\"a,b\", {tag}"))
            .with_header("if-none-match", "\"other\"");
        editor.send(method, path, body).await.expect(status);
    }
}

#[tokio::test]
async fn a_write_without_an_etag_does_not_pass_over_a_condition() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let zone = json!({ "timezone": "Asia/Tokyo" });
    admin
        .with_header("if-match", "\"1\"")
        .patch("/v1/settings", zone.clone())
        .await
        .expect(412);
    admin
        .with_header("if-none-match", "*")
        .patch("/v1/settings", zone.clone())
        .await
        .expect(412);
    assert_eq!(
        admin.get("/v1/settings").await.expect(200)["timezone"],
        "UTC"
    );
    admin
        .with_header("if-match", "*")
        .patch("/v1/settings", zone)
        .await
        .expect(200);
    let product = json!({ "sku": "TEA", "name": "Tea", "price": 1 });
    admin
        .with_header("if-none-match", "*")
        .post("/v1/products", product)
        .await
        .expect(201);
}

#[tokio::test]
async fn a_read_heeds_both_headers_and_compares_if_none_match_weakly() {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    for path in [
        "cabinets/LOBBY/stock",
        "cabinets/LOBBY/stock/COLA",
        "products/COLA",
        "cabinets/LOBBY",
    ] {
        let path = &format!("/v1/{path}");
        let first = admin.get(path).await;
        let (tag, weak) = (first.header("etag"), &format!("W/{}", first.header("etag")));
        let cases = [
            ("if-none-match", weak.as_str(), 304),
            ("if-none-match", "*", 304),
            ("if-none-match", "\"*\"", 200),
            ("if-match", tag, 200),
            ("if-match", weak, 412),
            ("if-match", "\"other\"", 412),
        ];
        for (name, value, status) in cases {
            assert_eq!(
                admin.with_header(name, value).get(path).await.status,
                status,
                "{path} with {name}: {value}"
            );
        }
    }
}
