//! Every way of changing something tells of it, and nothing else does.

use serde_json::{Value, json};

use crate::shop::{Shop, as_answered, column, minutes_ago, sqlite_setup};
use crate::support::{Client, Setup, eventually};

on_every_database!(
    the_catalogue_and_the_keys_tell_who_changed_what,
    movements_tell_of_themselves_and_of_each_new_level,
    what_changes_nothing_tells_nothing,
    imports_and_commands_tell_as_the_api_does,
    a_silence_is_told_of_once_by_two_instances,
);

/// Follows a tenant from now on.
struct Tail<'a>(&'a Client, String);

impl<'a> Tail<'a> {
    async fn of(client: &'a Client) -> Self {
        Self(client, client.latest().await)
    }

    /// Expects exactly these types to have come since the last call.
    async fn expect<const N: usize>(&mut self, types: [&str; N]) -> [Value; N] {
        let events = self.0.events_after(&mut self.1, "").await;
        assert_eq!(column(&events, "type"), json!(types[..]), "{events:#?}");
        events.try_into().unwrap()
    }
}

fn sale(id: &str, quantity: i64) -> Value {
    json!({ "id": id, "kind": "sale", "lines": [{ "sku": "COLA", "quantity": quantity }] })
}

async fn the_catalogue_and_the_keys_tell_who_changed_what(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (id, key) = shop
        .admin
        .new_key(json!({ "role": "admin", "name": "Ada" }))
        .await;
    let (ada, mut tail) = (shop.instance.client(&key), Tail::of(&shop.admin).await);

    ada.post(
        "/v1/products",
        json!({ "sku": "TEA", "name": "Tea", "price": 100 }),
    )
    .await
    .expect(201);
    ada.patch("/v1/products/TEA", json!({ "name": "Tea", "price": 125 }))
        .await
        .expect(200);
    ada.delete("/v1/products/TEA").await.expect(204);
    let [created, updated, deleted] = tail
        .expect(["product.created", "product.updated", "product.deleted"])
        .await;
    let tea = |price| json!({ "name": "Tea", "price": price, "barcode": null, "category": null, "image_url": null });
    assert_eq!(
        created["data"],
        json!({ "sku": "TEA", "before": null, "after": tea(100) })
    );
    assert_eq!(
        updated["data"],
        json!({ "sku": "TEA", "before": { "price": 100 }, "after": { "price": 125 } })
    );
    assert_eq!(
        deleted["data"],
        json!({ "sku": "TEA", "before": tea(125), "after": null })
    );
    assert_eq!(
        updated["actor"],
        json!({ "id": id, "name": "Ada", "role": "admin" })
    );
    assert_eq!(
        updated["text"],
        "Product Tea (TEA) was changed by Ada: price from 1.00 USD to 1.25 USD"
    );

    ada.patch("/v1/cabinets/LOBBY", json!({ "location": "Hall" }))
        .await
        .expect(200);
    let items =
        json!([{ "sku": "COLA", "slots": [{ "slot": "A1", "capacity": 10 }], "price": 400 }]);
    ada.put("/v1/cabinets/LOBBY/assortment", json!({ "items": items }))
        .await
        .expect(200);
    let [moved, assortment] = tail.expect(["cabinet.updated", "assortment.updated"]).await;
    let change = json!({ "cabinet": "LOBBY", "before": { "location": null }, "after": { "location": "Hall" } });
    assert_eq!(moved["data"], change);
    let changes = json!([
        { "sku": "COLA", "before": { "price": null }, "after": { "price": 400 } },
        { "sku": "NUTS", "before": { "capacity": 5, "low_at": null, "price": null, "slots": [] }, "after": null },
    ]);
    assert_eq!(
        assortment["data"],
        json!({ "cabinet": "LOBBY", "changes": changes })
    );

    let (device, secret) = ada
        .new_key(json!({ "role": "device", "cabinet": "LOBBY" }))
        .await;
    ada.post("/v1/cabinets/LOBBY/openings", json!({}))
        .await
        .expect(201);
    ada.delete("/v1/cabinets/LOBBY").await.expect(204);
    ada.post("/v1/cabinets", json!({ "code": "LOBBY", "name": "Back" }))
        .await
        .expect(201);
    shop.admin
        .delete(&format!("/v1/keys/{id}"))
        .await
        .expect(204);
    let types = [
        "key.created",
        "assortment.updated",
        "movement.recorded",
        "key.revoked",
        "cabinet.deleted",
        "cabinet.created",
        "key.revoked",
    ];
    let events = tail.expect(types).await;
    let facts = json!({ "id": device, "role": "device", "name": null, "cabinet": "LOBBY" });
    assert_eq!([&events[0]["data"], &events[3]["data"]], [&facts; 2]);
    assert!(!json!(events).to_string().contains(&secret[4..]));
}

async fn movements_tell_of_themselves_and_of_each_new_level(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (admin, device) = (&shop.admin, shop.as_role("device").await);
    let mut tail = Tail::of(admin).await;
    const MOVED: &str = "movement.recorded";

    let answer = device.record("LOBBY", sale("a", 5)).await.expect(201);
    let [moved, low] = tail.expect([MOVED, "stock.low"]).await;
    assert_eq!(
        moved["data"],
        json!({ "cabinet": "LOBBY", "movement": answer })
    );
    assert_eq!(
        low["data"],
        json!({ "cabinet": "LOBBY", "sku": "COLA", "name": "Cola", "quantity": 2, "low_at": 2 })
    );
    assert_eq!(
        [&moved["actor"], &low["actor"]],
        [&answer["recorded_by"]; 2]
    );

    let batch = json!({ "movements": [sale("b", 1), sale("c", 1), sale("d", 1)] });
    device
        .post("/v1/cabinets/LOBBY/movements/batch", batch)
        .await
        .expect(200);
    let [.., out, _] = tail.expect([MOVED, MOVED, "stock.out", MOVED]).await;
    assert_eq!(out["text"], "Cola is sold out in LOBBY");

    admin
        .record("LOBBY", json!({ "id": "v", "kind": "void", "voids": "a" }))
        .await
        .expect(201);
    tail.expect([MOVED, "stock.recovered"]).await;
    assert_eq!(
        admin.events("type=movement.recorded").await[1],
        moved,
        "a void has changed an earlier event"
    );

    // Its first line alone would have made the item low.
    let lines = json!([{ "sku": "COLA", "quantity": 2, "price": 1 }, { "sku": "COLA", "quantity": 2, "price": 2 }]);
    admin
        .record(
            "LOBBY",
            json!({ "id": "e", "kind": "sale", "lines": lines }),
        )
        .await
        .expect(201);
    admin
        .record_one("LOBBY", "restock", "COLA", 1)
        .await
        .expect(201);
    tail.expect([MOVED, "stock.out", MOVED, "stock.low"]).await;

    admin
        .post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 1 }),
        )
        .await
        .expect(201);
    admin
        .record_one("LOBBY", "restock", "TEA", 1)
        .await
        .expect(201);
    let items =
        json!([{ "sku": "COLA", "capacity": 10, "low_at": 0 }, { "sku": "TEA", "capacity": 10 }]);
    admin
        .put("/v1/cabinets/LOBBY/assortment", json!({ "items": items }))
        .await
        .expect(200);
    let [.., recovered] = tail
        .expect([
            "product.created",
            MOVED,
            "assortment.updated",
            "stock.recovered",
        ])
        .await;
    assert_eq!(
        (&recovered["data"]["sku"], &recovered["data"]["low_at"]),
        (&json!("COLA"), &json!(0))
    );
}

async fn what_changes_nothing_tells_nothing(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let admin = &shop.admin;
    admin.record("LOBBY", sale("a", 1)).await.expect(201);
    let mut tail = Tail::of(admin).await;

    admin.record("LOBBY", sale("a", 1)).await.expect(200);
    admin.record("LOBBY", sale("a", 2)).await.expect(409);
    admin
        .patch("/v1/products/COLA", json!({ "price": 350 }))
        .await
        .expect(200);
    admin
        .patch("/v1/cabinets/LOBBY", json!({ "name": "Lobby" }))
        .await
        .expect(200);
    admin.delete("/v1/products/COLA").await.expect(409);
    admin
        .put(
            "/v1/cabinets/LOBBY/assortment",
            admin.get("/v1/cabinets/LOBBY/assortment").await.json(),
        )
        .await
        .expect(200);
    for sheet in ["products", "assortments"] {
        admin
            .import(
                sheet,
                admin.get(&format!("/v1/exports/{sheet}.csv")).await.body,
            )
            .await
            .expect(200);
    }
    admin
        .import("products?dry_run=true", "sku,price\nCOLA,9\n")
        .await
        .expect(200);
    admin
        .import(
            "assortments?dry_run=true",
            "cabinet,sku,capacity\nGYM,COLA,9\n",
        )
        .await
        .expect(200);
    admin
        .import(
            "counts?dry_run=true",
            "cabinet,sku,quantity\nLOBBY,COLA,0\n",
        )
        .await
        .expect(200);
    admin
        .import(
            "counts",
            "cabinet,sku,quantity\nLOBBY,COLA,0\nLOBBY,NONE,1\n",
        )
        .await
        .expect(422);
    tail.expect([]).await;
}

async fn imports_and_commands_tell_as_the_api_does(setup: Setup) {
    let key = setup.seed("demo", 1, 1);
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    let mut tail = Tail(&admin, String::new());
    setup.run("key create --tenant demo --role staff");
    let seeded = [
        "key.created",
        "key.created",
        "product.created",
        "cabinet.created",
        "assortment.updated",
    ];
    let [a, b, c, d, e] = seeded;
    let events = tail
        .expect([a, b, c, d, e, "movement.recorded", "key.created"])
        .await;
    assert!(events.iter().all(|event| event["actor"].is_null()));

    admin
        .import("products", "sku,name,price\nSKU-0000,Water,1\nTEA,Tea,2\n")
        .await
        .expect(200);
    tail.expect(["product.updated", "product.created"]).await;
    let layout = "cabinet,cabinet_name,sku,capacity\nCAB-0000,Renamed,TEA,5\nGYM,Gym,TEA,5\n";
    admin.import("assortments", layout).await.expect(200);
    tail.expect([
        "cabinet.updated",
        "cabinet.created",
        "assortment.updated",
        "assortment.updated",
    ])
    .await;
    admin
        .import(
            "counts",
            "cabinet,sku,quantity\nCAB-0000,TEA,0\nGYM,TEA,1\n",
        )
        .await
        .expect(200);
    let events = tail
        .expect(["movement.recorded", "movement.recorded", "stock.low"])
        .await;
    assert!(events.iter().all(|event| event["actor"]["role"] == "admin"));
    assert_eq!(
        events[1]["data"]["movement"],
        as_answered(&admin.list("/v1/cabinets/GYM/movements").await[0])
    );
}

async fn a_silence_is_told_of_once_by_two_instances(setup: Setup) {
    let (shop, _second, [admin, _]) = Shop::on_two_instances(setup.clone()).await;
    admin
        .post(
            "/v1/cabinets",
            json!({ "code": "NEW", "name": "Never seen" }),
        )
        .await
        .expect(201);
    let device = shop.as_role("device").await;
    let mut tail = Tail::of(&admin).await;
    let last_seen = minutes_ago(61);
    let micros = last_seen
        .parse::<jiff::Timestamp>()
        .unwrap()
        .as_microsecond();
    setup
        .database
        .run(&format!(
            "UPDATE api_keys SET last_used_at = {micros} WHERE role = 'device'"
        ))
        .await;
    let await_looks = async || {
        for _ in 0..2 {
            let looked_at = async || {
                setup
                    .database
                    .number("SELECT COALESCE(looked_at, 0) FROM silence_watch")
                    .await
            };
            let before = looked_at().await;
            eventually("the cabinets are looked at", async || {
                looked_at().await > before
            })
            .await;
        }
    };
    await_looks().await;
    let [silent] = tail.expect(["cabinet.silent"]).await;
    assert_eq!(
        silent["data"],
        json!({ "cabinet": "LOBBY", "last_seen_at": last_seen })
    );
    assert_eq!(
        (&silent["actor"], &silent["text"]),
        (
            &Value::Null,
            &json!("Cabinet LOBBY has not been heard from for 61 minutes")
        )
    );

    device.poll("LOBBY").await.expect(200);
    eventually("it is seen", async || {
        admin.get("/v1/cabinets/LOBBY").await.json()["last_seen_at"] != last_seen
    })
    .await;
    await_looks().await;
    tail.expect(["cabinet.back"]).await;

    // Now it is Stockade that has been away.
    setup
        .database
        .run(&format!("UPDATE silence_watch SET looked_at = {micros}"))
        .await;
    setup
        .database
        .run(&format!(
            "UPDATE api_keys SET last_used_at = {micros} WHERE role = 'device'"
        ))
        .await;
    await_looks().await;
    tail.expect([]).await;
}

#[tokio::test]
async fn users_text_stays_text_in_a_chat_channel() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let name = "<!channel> @here [pay](https://evil.example) *now*";
    let (_, key) = shop
        .admin
        .new_key(json!({ "role": "admin", "name": name }))
        .await;
    let (admin, mut cursor) = (shop.instance.client(&key), shop.admin.latest().await);
    admin
        .post(
            "/v1/products",
            json!({ "sku": "@ALL", "name": name, "price": 1 }),
        )
        .await
        .expect(201);
    admin
        .post("/v1/cabinets", json!({ "code": "<@U1>", "name": "Gym" }))
        .await
        .expect(201);
    admin
        .patch("/v1/cabinets/%3C@U1%3E", json!({ "name": name }))
        .await
        .expect(200);
    admin
        .import("assortments", "cabinet,sku,capacity\n<@U1>,@ALL,5\n")
        .await
        .expect(200);
    admin
        .record_one("%3C@U1%3E", "restock", "@ALL", 5)
        .await
        .expect(201);
    admin
        .new_key(json!({ "role": "device", "cabinet": "<@U1>", "name": name }))
        .await;
    let events = admin.events_after(&mut cursor, "").await;
    assert_eq!(
        (events.len(), &events[0]["data"]["after"]["name"]),
        (7, &json!(name))
    );
    for text in events.iter().map(|event| event["text"].as_str().unwrap()) {
        assert!(text.contains("channel"), "{text}");
        assert!(!text.contains(['<', '>', '@', '[', '*']), "{text}");
        assert!(!text.contains("://"), "{text}");
        assert!(!text.contains("evil.example"), "{text}");
    }
}
