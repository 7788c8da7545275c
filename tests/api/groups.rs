//! Tags, and changes to many cabinets at once.

use serde_json::{Value, json};

use crate::shop::{Shop, column, minutes_ago, movement, record_all, report};
use crate::support::{Setup, await_books, cabinet};

on_every_database!(
    a_tag_stands_for_its_cabinets_everywhere,
    only_a_change_of_tags_is_stored_and_has_an_event,
    a_tag_may_have_more_cabinets_than_a_url_could_name,
    an_assortment_is_copied_without_prices_or_stock,
    a_product_is_deleted_everywhere_and_revived,
);

/// GYM and HALL are NORTH, and HALL is also BIG. LOBBY has no tag.
async fn tagged_shop(setup: Setup) -> Shop {
    let shop = Shop::stocked(setup).await;
    shop.admin
        .import(
            "assortments",
            "cabinet,sku,capacity,price,low_at\nGYM,COLA,4,9,1\nHALL,NUTS,4,,",
        )
        .await
        .expect(200);
    shop.admin
        .patch("/v1/cabinets/GYM", json!({ "tags": [" north"] }))
        .await
        .expect(200);
    let hall = shop
        .admin
        .patch(
            "/v1/cabinets/HALL",
            json!({ "tags": ["North", "big", "NORTH"] }),
        )
        .await
        .expect(200);
    assert_eq!(hall["tags"], json!(["BIG", "NORTH"]));
    shop
}

async fn a_tag_stands_for_its_cabinets_everywhere(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = tagged_shop(setup).await;
    for code in ["GYM", "HALL", "LOBBY"] {
        let lines = [
            ("count", "COLA 3 2026-01-01"),
            ("count", "COLA 1"),
            ("sale", "NUTS 9"),
        ];
        let history = (0..)
            .zip(lines)
            .map(|(n, (kind, line))| movement(&format!("{n}"), kind, &minutes_ago(9 - n), &[line]));
        record_all(&admin, code, history).await;
        admin
            .patch(&format!("/v1/cabinets/{code}"), json!({ "name": code }))
            .await
            .expect(200);
        admin
            .new_key(json!({ "role": "device", "cabinet": code }))
            .await;
    }
    let by_cabinet =
        "cabinets?q= keys?role=device events?type=movement.recorded reports/silent-cabinets?q= reports/low-stock?
        reports/pick-list? reports/discrepancies? reports/expiring? reports/sales?group_by=cabinet
        reports/losses?group_by=cabinet reports/valuation?group_by=cabinet exports/stock.csv? exports/assortments.csv?
        exports/movements.csv? exports/pick-list.csv? exports/expiring.csv? exports/sales.csv?group_by=cabinet
        exports/losses.csv?group_by=cabinet exports/valuation.csv?group_by=cabinet";
    for route in by_cabinet.split_whitespace() {
        let named = async |query: &str| {
            let reply = admin
                .with_header("prefer", "handling=strict")
                .get(&format!("/v1/{route}&{query}"))
                .await;
            reply.expect(200);
            ["GYM", "HALL", "LOBBY"].map(|code| reply.text().contains(code))
        };
        assert_eq!(named("tag=big").await, [false, true, false], "{route}");
        assert_eq!(
            named("tag=BIG&tag=NORTH").await,
            [true, true, false],
            "{route}"
        );
        if !route.contains("cabinets?") {
            assert_eq!(
                named("tag=BIG&cabinet=LOBBY").await,
                [false, true, true],
                "{route}"
            );
        }
        admin
            .get(&format!("/v1/{route}&tag=BIG&tag=NOTRH"))
            .await
            .expect_problem(404, "not_found", "NOTRH");
    }
    assert_eq!(
        report(
            &admin,
            "sales?group_by=product&tag=BIG&tag=NORTH&cabinet=HALL",
            "units"
        )
        .await,
        json!([[18]])
    );
    assert_eq!(
        admin.get("/v1/reports/fleet?tag=NORTH").await.expect(200)["cabinets"],
        2
    );
    assert_eq!(
        column(&admin.list("/v1/cabinets?sku=cola").await, "code"),
        json!(["GYM", "LOBBY"])
    );
    assert_eq!(
        admin.list("/v1/tags?limit=1").await,
        [
            json!({ "tag": "BIG", "cabinets": 1 }),
            json!({ "tag": "NORTH", "cabinets": 2 })
        ]
    );

    admin.delete("/v1/cabinets/HALL").await.expect(204);
    assert_eq!(
        admin.list("/v1/tags").await,
        [json!({ "tag": "NORTH", "cabinets": 1 })]
    );
    assert_eq!(
        report(&admin, "sales?group_by=product&tag=NORTH", "units").await,
        json!([[18]])
    );
    assert_eq!(
        report(&admin, "sales?group_by=product&tag=BIG", "units").await,
        json!([[9]])
    );
    admin.get("/v1/cabinets?tag=BIG").await.expect(404);
}

async fn only_a_change_of_tags_is_stored_and_has_an_event(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = tagged_shop(setup).await;
    let too_many = json!({ "tags": Vec::from_iter((0..21).map(|n| n.to_string())) });
    admin
        .patch("/v1/cabinets/GYM", too_many)
        .await
        .expect_problem(422, "invalid", "20");
    let mut cursor = admin.latest().await;
    admin
        .patch("/v1/cabinets/GYM", json!({ "tags": ["NORTH"] }))
        .await
        .expect(200);
    assert_eq!(
        admin
            .patch("/v1/cabinets/GYM", json!({ "tags": null }))
            .await
            .expect(200)["tags"],
        json!([])
    );
    let told =
        json!([{ "cabinet": "GYM", "before": { "tags": ["NORTH"] }, "after": { "tags": [] } }]);
    assert_eq!(
        column(&admin.events_after(&mut cursor, "").await, "data"),
        told
    );
}

async fn a_tag_may_have_more_cabinets_than_a_url_could_name(setup: Setup) {
    let key = setup.seed("demo", 1_100, 1);
    setup
        .database
        .run("INSERT INTO cabinet_tags SELECT id, 'MOST', 1 FROM cabinets WHERE code >= 'CAB-0010'")
        .await;
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    for number in [0, 5, 10, 1_099] {
        record_all(
            &admin,
            &cabinet(number),
            [movement(
                "a",
                "sale",
                &minutes_ago(3 * 24 * 60),
                &["SKU-0000 1"],
            )],
        )
        .await;
    }
    await_books(&setup.database).await;
    let total = async |route: &str, field: &str| {
        let rows = admin
            .list(&format!(
                "/v1/reports/{route}&tag=MOST&cabinet=CAB-0005&limit=1000"
            ))
            .await;
        rows.iter()
            .map(|row| row[field].as_i64().unwrap())
            .sum::<i64>()
    };
    for grouping in ["day", "product", "cabinet", "cabinet&sort=units"] {
        assert_eq!(
            total(&format!("sales?group_by={grouping}"), "units").await,
            3,
            "{grouping}"
        );
    }
    let held = "SELECT CAST(SUM(quantity) AS SIGNED) FROM cabinets WHERE code >= 'CAB-0010' OR code = 'CAB-0005'";
    for grouping in ["product", "cabinet"] {
        assert_eq!(
            total(&format!("valuation?group_by={grouping}"), "quantity").await,
            setup.database.number(held).await
        );
    }
    admin
        .put(
            "/v1/cabinets/CAB-0000/assortment",
            json!({ "items": [{ "sku": "SKU-0000", "capacity": 99 }] }),
        )
        .await
        .expect(200);
    let copied = admin
        .post(
            "/v1/assortments/copy",
            json!({ "from": "CAB-0000", "tags": ["MOST"] }),
        )
        .await
        .expect(200);
    assert_eq!(copied["updated"], 1_090);
    admin
        .delete("/v1/products/SKU-0000?everywhere=true")
        .await
        .expect(204);
    assert_eq!(
        admin.get("/v1/reports/fleet").await.expect(200)["capacity"],
        0
    );
}

async fn an_assortment_is_copied_without_prices_or_stock(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = tagged_shop(setup).await;
    let layout = json!([{ "sku": "COLA", "slots": [{ "slot": "A1", "capacity": 12 }], "low_at": 3, "fill_to": 8, "price": 1 }]);
    let mut layout = admin
        .put("/v1/cabinets/LOBBY/assortment", json!({ "items": layout }))
        .await
        .expect(200);
    admin
        .import("counts", "cabinet,sku,quantity\nGYM,COLA,2\nHALL,NUTS,3")
        .await
        .expect(200);
    let copy = async |mut body: Value| {
        body["from"] = body.get("from").cloned().unwrap_or(json!("LOBBY"));
        admin.post("/v1/assortments/copy", body).await
    };
    let mut cursor = admin.latest().await;
    copy(json!({})).await.expect_problem(422, "invalid", "tags");
    copy(json!({ "tags": ["NORTH", "SOUTH"] }))
        .await
        .expect_problem(404, "not_found", "SOUTH");
    copy(json!({ "cabinets": ["GYM", "GIM"] }))
        .await
        .expect_problem(404, "not_found", "GIM");
    copy(json!({ "from": "LOBY", "tags": ["NORTH"] }))
        .await
        .expect_problem(404, "not_found", "LOBY");
    let preview = copy(json!({ "tags": ["NORTH"], "cabinets": ["GYM", "LOBBY"], "dry_run": true }))
        .await
        .expect(200);
    assert_eq!(
        ["created", "updated", "removed"].map(|name| preview[name].clone()),
        [1, 1, 1]
    );
    assert!(admin.events_after(&mut cursor, "").await.is_empty());

    assert_eq!(
        copy(json!({ "tags": ["NORTH"] })).await.expect(200),
        preview
    );
    for (code, price) in [("GYM", json!(900)), ("HALL", Value::Null)] {
        layout["items"][0]["price"] = price;
        assert_eq!(
            admin
                .get(&format!("/v1/cabinets/{code}/assortment"))
                .await
                .expect(200),
            layout
        );
    }
    assert_eq!(
        [
            admin.poll("GYM").await.quantity("COLA"),
            admin.poll("HALL").await.quantity("COLA")
        ],
        [2, 0]
    );
    assert_eq!(
        report(&admin, "discrepancies?tag=NORTH", "cabinet sku").await,
        json!([["HALL", "NUTS"]])
    );
    assert_eq!(
        admin
            .events_after(&mut cursor, "type=assortment.updated")
            .await
            .len(),
        2
    );
    assert_eq!(
        copy(json!({ "tags": ["NORTH"] })).await.expect(200)["unchanged"],
        2
    );
    assert!(admin.events_after(&mut cursor, "").await.is_empty());
}

async fn a_product_is_deleted_everywhere_and_revived(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = tagged_shop(setup).await;
    admin
        .patch(
            "/v1/products/COLA",
            json!({ "unit_cost": 100, "shelf_life_days": 9 }),
        )
        .await
        .expect(200);
    let mut cursor = admin.latest().await;
    admin
        .delete("/v1/products/COLA")
        .await
        .expect_problem(409, "product_in_use", "everywhere");
    admin
        .delete("/v1/products/COLA?everywhere=true")
        .await
        .expect(204);
    let told = json!([
        "assortment.updated",
        "assortment.updated",
        "product.deleted"
    ]);
    assert_eq!(
        column(&admin.events_after(&mut cursor, "sku=COLA").await, "type"),
        told
    );
    assert_eq!(admin.poll("LOBBY").await.item("COLA"), Value::Null);
    let fill =
        json!({ "items": 1, "capacity": 5, "quantity": 5, "low_items": 0, "empty_items": 0 });
    assert_eq!(
        admin.get("/v1/cabinets/LOBBY").await.expect(200)["fill"],
        fill
    );
    assert_eq!(
        report(&admin, "discrepancies", "sku balance").await,
        json!([["COLA", 7]])
    );

    admin.delete("/v1/cabinets/HALL").await.expect(204);
    for (code, revived) in [("HALL", json!(true)), ("NEW", Value::Null)] {
        let made = admin
            .post("/v1/cabinets", json!({ "code": code, "name": "N" }))
            .await
            .expect(201);
        assert_eq!((&made["revived"], &made["tags"]), (&revived, &json!([])));
    }
    for (sku, revived) in [("COLA", json!(true)), ("NEW", Value::Null)] {
        assert_eq!(
            admin
                .post(
                    "/v1/products",
                    json!({ "sku": sku, "name": "N", "price": 1 })
                )
                .await
                .expect(201)["revived"],
            revived
        );
        let stored = admin.get(&format!("/v1/products/{sku}")).await.expect(200);
        assert_eq!(
            (&stored["unit_cost"], &stored["shelf_life_days"]),
            (&Value::Null, &Value::Null)
        );
    }
}
