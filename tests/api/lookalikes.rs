//! The API makes no twin of a stored code.

use serde_json::json;

use crate::shop::{Shop, new_tenant};
use crate::support::Setup;

on_sqlite_and_mysql!(a_code_that_only_looks_like_a_stored_one_is_refused);

async fn a_code_that_only_looks_like_a_stored_one_is_refused(setup: Setup) {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(setup).await;
    let product = |sku| json!({ "sku": sku, "name": "Tea", "price": 1 });
    let cabinet = |code, tag| json!({ "code": code, "name": "Hall", "tags": [tag] });
    admin
        .post("/v1/products", product("00731"))
        .await
        .expect(201);
    admin
        .post("/v1/cabinets", cabinet("HALL-2", "ROUTE 1"))
        .await
        .expect(201);
    admin
        .post("/v1/products", product("00731"))
        .await
        .expect(409);

    let slots = |names: &[&str]| {
        let slots = Vec::from_iter(
            names
                .iter()
                .map(|slot| json!({ "slot": slot, "capacity": 5 })),
        );
        json!({ "items": [{ "sku": "COLA", "slots": slots }] })
    };
    admin
        .put("/v1/cabinets/LOBBY/assortment", slots(&["7"]))
        .await
        .expect(200);
    admin
        .put("/v1/cabinets/LOBBY/assortment", slots(&["07"]))
        .await
        .expect(200);
    let both_new = json!({ "tags": ["NORTH", "NОRTH"] });
    admin
        .patch("/v1/cabinets/LOBBY", both_new)
        .await
        .expect_problem(422, "invalid", "which is new too");

    let twins = [
        (
            "PUT",
            "cabinets/LOBBY/assortment",
            slots(&["7", "07"]),
            "items[0].slots",
            200,
        ),
        ("POST", "products", product("731"), "sku", 201),
        ("POST", "products", product("COLA\u{200b}"), "sku", 201),
        (
            "POST",
            "cabinets",
            cabinet("HALL–2", "ROUTE 1"),
            "code",
            201,
        ),
        (
            "POST",
            "cabinets",
            cabinet("GYM", "ROUTE\u{a0}1"),
            "tags",
            201,
        ),
        (
            "PATCH",
            "cabinets/LOBBY",
            json!({ "tags": ["ROUTE  1"] }),
            "tags",
            200,
        ),
    ];
    for (method, route, body, field, status) in twins {
        let refusal = admin
            .send(method, &format!("/v1/{route}"), Some(body.clone()))
            .await;
        refusal.expect_problem(422, "invalid", &format!("{field}: "));
        refusal.expect_problem(422, "invalid", "looks like the stored");
        admin
            .send(
                method,
                &format!("/v1/{route}?allow_lookalikes=true"),
                Some(body),
            )
            .await
            .expect(status);
    }
    let neighbour = instance.client(&new_tenant(&instance, "other", "USD").await);
    neighbour
        .post("/v1/products", product("0731"))
        .await
        .expect(201);
}
