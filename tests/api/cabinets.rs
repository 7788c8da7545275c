use serde_json::json;

use crate::shop::{Shop, column};
use crate::support::Setup;

const ASSORTMENT: &str = "/v1/cabinets/LOBBY/assortment";

on_every_database!(
    a_cabinet_is_unchanged_only_while_its_whole_body_is,
    a_sale_never_fails_an_edit,
    deleting_revokes_device_keys_and_keeps_the_ledger,
    the_list_puts_what_needs_attention_first,
    an_assortment_can_be_put_back_and_never_changes_a_quantity,
    a_bad_assortment_changes_nothing,
);

async fn a_sale_never_fails_an_edit(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let editor = admin.with_header(
        "if-match",
        admin.get("/v1/cabinets/LOBBY").await.header("etag"),
    );
    let planner = admin.with_header("if-match", admin.get(ASSORTMENT).await.header("etag"));
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);

    let edited = editor
        .patch("/v1/cabinets/lobby", json!({ "location": "Floor 1" }))
        .await
        .expect(200);
    assert_eq!(
        (&edited["name"], &edited["location"]),
        (&json!("Lobby"), &json!("Floor 1"))
    );
    planner
        .put(ASSORTMENT, json!({ "items": [] }))
        .await
        .expect(200);

    editor
        .patch("/v1/cabinets/LOBBY", json!({ "name": "Late" }))
        .await
        .expect(412);
    editor.delete("/v1/cabinets/LOBBY").await.expect(412);
    planner
        .put(ASSORTMENT, json!({ "items": [] }))
        .await
        .expect(412);
    assert!(
        admin
            .patch("/v1/cabinets/LOBBY", json!({ "location": null }))
            .await
            .expect(200)["location"]
            .is_null()
    );
}

async fn deleting_revokes_device_keys_and_keeps_the_ledger(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (admin, device) = (&shop.admin, shop.as_role("device").await);
    let version = device.poll("LOBBY").await.expect(200)["version"].as_i64();
    admin
        .post("/v1/cabinets", json!({ "code": "lobby", "name": "Twin" }))
        .await
        .expect_problem(409, "already_exists", "LOBBY");

    admin.delete("/v1/cabinets/LOBBY").await.expect(204);
    device.poll("LOBBY").await.expect(401);
    for path in ["", "/stock", "/stock/COLA", "/assortment", "/movements"] {
        admin
            .get(&format!("/v1/cabinets/LOBBY{path}"))
            .await
            .expect_problem(404, "not_found", "LOBBY");
    }
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(404);

    admin
        .post(
            "/v1/cabinets",
            json!({ "code": "LOBBY", "name": "Lobby again" }),
        )
        .await
        .expect(201);
    assert!(admin.poll("LOBBY").await.expect(200)["version"].as_i64() > version);
    assert_eq!(
        column(&admin.list("/v1/cabinets/LOBBY/movements").await, "kind"),
        json!(["remove", "count"])
    );
    admin
        .put(
            ASSORTMENT,
            json!({ "items": [{ "sku": "COLA", "capacity": 9 }] }),
        )
        .await
        .expect(200);
    assert_eq!(shop.quantity("COLA").await, 0);
    device.poll("LOBBY").await.expect(401);
}

async fn the_list_puts_what_needs_attention_first(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    for (code, quantity) in [("A-FULL", 12), ("B-LOW", 2), ("C-EMPTY", 0), ("D-LOW", 1)] {
        admin
            .post(
                "/v1/cabinets",
                json!({ "code": code, "name": "Gym", "location": "Zürich" }),
            )
            .await
            .expect(201);
        let items = json!({ "items": [{ "sku": "COLA", "capacity": 10 }] });
        admin
            .put(&format!("/v1/cabinets/{code}/assortment"), items)
            .await
            .expect(200);
        admin
            .record_one(code, "count", "COLA", quantity)
            .await
            .expect(201);
    }
    let by_attention = admin.list("/v1/cabinets?sort=attention&limit=2").await;
    assert_eq!(
        column(&by_attention, "code"),
        json!(["C-EMPTY", "B-LOW", "D-LOW", "A-FULL", "LOBBY"])
    );
    assert_eq!(
        by_attention[0]["fill"],
        json!({ "items": 1, "capacity": 10, "quantity": 0, "low_items": 1, "empty_items": 1 })
    );
    assert_eq!(by_attention[3]["fill"]["quantity"], 10);
    assert_eq!(
        by_attention[4]["fill"],
        json!({ "items": 2, "capacity": 15, "quantity": 12, "low_items": 0, "empty_items": 0 })
    );
    assert_eq!(
        column(
            &admin.list("/v1/cabinets?q=Z%C3%9CRICH&limit=3").await,
            "code"
        ),
        json!(["A-FULL", "B-LOW", "C-EMPTY", "D-LOW"])
    );
}

async fn an_assortment_can_be_put_back_and_never_changes_a_quantity(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    let slots = json!([{ "slot": "B1", "capacity": 2 }, { "slot": "010", "capacity": 1 }]);
    let put = admin
        .put(
            ASSORTMENT,
            json!({ "items": [{ "sku": "cola", "price": 400, "low_at": 1, "slots": slots }] }),
        )
        .await;
    let stored = json!({ "items": [{ "sku": "COLA", "capacity": 3, "low_at": 1, "price": 400, "slots": slots }] });
    assert_eq!(
        (put.expect(200), admin.get(ASSORTMENT).await.expect(200)),
        (stored.clone(), stored.clone())
    );

    let polled = admin.poll("LOBBY").await;
    let cola = json!({ "sku": "COLA", "name": "Cola", "price": 400, "quantity": 7, "capacity": 3, "slots": ["B1", "010"] });
    assert_eq!(polled.expect(200)["items"], json!([cola]));
    assert_eq!(
        admin.put(ASSORTMENT, stored).await.header("etag"),
        put.header("etag")
    );
    admin.having_seen(&polled).poll("LOBBY").await.expect(304);

    admin
        .put(
            ASSORTMENT,
            json!({ "items": [{ "sku": "NUTS", "capacity": 5 }] }),
        )
        .await
        .expect(200);
    assert_eq!(shop.quantity("NUTS").await, 5);
    admin
        .put(ASSORTMENT, admin.get(ASSORTMENT).await.json())
        .await
        .expect(200);
}

async fn a_bad_assortment_changes_nothing(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let before = admin.get(ASSORTMENT).await.json();
    let in_a1 = |sku| json!({ "sku": sku, "slots": [{ "slot": "a1", "capacity": 1 }] });
    let refusals = [
        (
            json!([{ "sku": "COLA", "capacity": 1 }, { "sku": "GHOST", "capacity": 1 }]),
            "unknown_sku",
            "items[1].sku",
        ),
        (
            json!([{ "sku": "COLA", "capacity": 1 }, { "sku": "cola", "capacity": 1 }]),
            "invalid",
            "listed twice",
        ),
        (
            json!([in_a1("COLA"), in_a1("NUTS")]),
            "invalid",
            "a slot holds one SKU",
        ),
        (json!([{ "sku": "COLA" }]), "invalid", "items[0].capacity"),
        (
            json!([{ "sku": "COLA", "capacity": 5, "slots": [{ "slot": "A1", "capacity": 4 }] }]),
            "invalid",
            "add up to 4",
        ),
        (
            json!([{ "sku": "COLA", "capacity": 5, "low_at": 6 }]),
            "invalid",
            "items[0].low_at",
        ),
        (
            json!(vec![json!({ "sku": "COLA", "capacity": 1 }); 501]),
            "invalid",
            "the limit is 500",
        ),
    ];
    for (items, code, cause) in refusals {
        admin
            .put(ASSORTMENT, json!({ "items": items }))
            .await
            .expect_problem(422, code, cause);
    }
    assert_eq!(admin.get(ASSORTMENT).await.json(), before);
}

async fn a_cabinet_is_unchanged_only_while_its_whole_body_is(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let path = "/v1/cabinets/LOBBY";
    let (cabinet, assortment) = (admin.get(path).await, admin.get(ASSORTMENT).await);
    let unchanged = admin.having_seen(&cabinet).get(path).await;
    assert_eq!(
        (unchanged.status, unchanged.header("etag")),
        (304, cabinet.header("etag"))
    );
    admin
        .with_header(
            "if-none-match",
            &format!("\"x\", W/{}", cabinet.header("etag")),
        )
        .get(path)
        .await
        .expect(304);

    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    assert_eq!(
        admin.having_seen(&cabinet).get(path).await.expect(200)["fill"]["quantity"],
        11
    );
    admin
        .having_seen(&assortment)
        .get(ASSORTMENT)
        .await
        .expect(304);
    admin
        .delete("/v1/products/NUTS?everywhere=true")
        .await
        .expect(204);
    admin
        .having_seen(&assortment)
        .get(ASSORTMENT)
        .await
        .expect(200);

    let editor = admin.with_header("if-match", cabinet.header("etag"));
    let edited = editor.patch(path, json!({ "name": "Hall" })).await;
    admin.having_seen(&edited).get(path).await.expect(304);
    editor
        .patch(path, json!({ "name": "Porch" }))
        .await
        .expect(412);
}
