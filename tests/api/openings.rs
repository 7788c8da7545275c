use serde_json::{Value, json};

use crate::shop::{Shop, minutes_ago, sqlite_setup};
use crate::support::{Client, Setup, eventually};

const OPENINGS: &str = "/v1/cabinets/LOBBY/openings";

on_every_database!(
    a_token_polls_one_cabinet_until_its_sale,
    a_sale_is_dated_at_its_opening_however_late_it_comes,
    a_token_ends_with_the_key_that_made_it,
    a_sale_takes_the_earlier_of_its_own_time_and_its_openings,
);

fn shopper(shop: &Shop, opening: &Value) -> Client {
    shop.instance.client(opening["token"].as_str().unwrap())
}

async fn a_token_polls_one_cabinet_until_its_sale(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let opening = device
        .post(OPENINGS, json!({ "id": "door-1" }))
        .await
        .expect(201);
    assert_eq!(
        device
            .post(OPENINGS, json!({ "id": "door-1" }))
            .await
            .expect(200),
        opening
    );
    shop.admin
        .post(OPENINGS, json!({ "id": "door-1" }))
        .await
        .expect_problem(409, "id_reused", "door-1");
    assert!(
        (minutes_ago(-9)..minutes_ago(-11))
            .contains(&opening["expires_at"].as_str().unwrap().to_owned())
    );
    let next_shopper = shopper(
        &shop,
        &device.send("POST", OPENINGS, None).await.expect(201),
    );

    let phone = shopper(&shop, &opening);
    assert_eq!(phone.poll("LOBBY").await.quantity("COLA"), 7);
    phone.poll("GYM").await.expect(403);
    assert_eq!(shop.admin.list("/v1/keys").await.len(), 2);

    device
        .record(
            "LOBBY",
            json!({ "id": "nothing-taken", "kind": "sale", "opening": "door-1" }),
        )
        .await
        .expect(201);
    phone.poll("LOBBY").await.expect(401);
    assert_eq!(next_shopper.poll("LOBBY").await.quantity("COLA"), 7);
}

async fn a_sale_is_dated_at_its_opening_however_late_it_comes(setup: Setup) {
    let mut shop = Shop::stocked(setup.clone()).await;
    let opening = shop.admin.post(OPENINGS, json!({})).await.expect(201);
    shop.admin
        .record_one("LOBBY", "count", "COLA", 6)
        .await
        .expect(201);

    // Ages the token by hand, and restarts on a flushed cache so that nothing remembers it young.
    let expire = async |ago_secs: i64| {
        let at = jiff::Timestamp::now().as_microsecond() - ago_secs * 1_000_000;
        setup
            .database
            .run(&format!(
                "UPDATE api_keys SET expires_at = {at} WHERE role = 'shopper'"
            ))
            .await;
    };
    expire(1).await;
    setup.run("cache flush");
    shop.instance.restart().await;
    shopper(&shop, &opening)
        .poll("LOBBY")
        .await
        .expect_problem(401, "unauthenticated", "expired");
    expire(3_600).await;
    let tokens = "SELECT COUNT(*) FROM api_keys WHERE role = 'shopper'";
    eventually("the token is cleaned up", async || {
        setup.database.number(tokens).await == 0
    })
    .await;

    let admin = shop.instance.client(&shop.admin_key);
    let sale = |id, opening| json!({ "id": id, "kind": "sale", "opening": opening, "lines": [{ "sku": "COLA", "quantity": 1 }] });
    assert_eq!(
        admin
            .record("LOBBY", sale("late", &opening["id"]))
            .await
            .expect(201)["lines"][0]["applied"],
        false
    );
    assert_eq!(
        admin
            .record("LOBBY", sale("stray", &json!("unknown")))
            .await
            .expect(201)["lines"][0]["balance"],
        5
    );
}

async fn a_sale_takes_the_earlier_of_its_own_time_and_its_openings(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let cola = |quantity| json!([{ "sku": "COLA", "quantity": quantity }]);
    let count =
        json!({ "id": "driver", "kind": "count", "occurred_at": minutes_ago(5), "lines": cola(6) });
    shop.admin.record("LOBBY", count).await.expect(201);
    let open_and_sell = async |id: &str, at: &str| {
        device.post(OPENINGS, json!({ "id": id })).await.expect(201);
        let sale =
            json!({ "id": id, "kind": "sale", "opening": id, "occurred_at": at, "lines": cola(1) });
        device.record("LOBBY", sale).await.expect(201)
    };

    let sold_offline = minutes_ago(10);
    assert_eq!(
        open_and_sell("offline", &sold_offline).await["occurred_at"],
        sold_offline
    );
    assert_eq!(
        shop.quantity("COLA").await,
        6,
        "the count had already seen this sale"
    );
    for (id, unbelievable) in [
        ("past", minutes_ago(60 * 24 * 40)),
        ("future", minutes_ago(-60)),
    ] {
        let sale = open_and_sell(id, &unbelievable).await;
        assert_eq!(
            (&sale["clock_suspect"], &sale["lines"][0]["applied"]),
            (&json!(true), &json!(true))
        );
    }
    assert_eq!(shop.quantity("COLA").await, 4);
}

async fn a_token_ends_with_the_key_that_made_it(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (id, key) = shop
        .admin
        .new_key(json!({ "role": "device", "cabinet": "LOBBY" }))
        .await;
    let phone = shopper(
        &shop,
        &shop
            .instance
            .client(&key)
            .post(OPENINGS, json!({}))
            .await
            .expect(201),
    );
    phone.poll("LOBBY").await.expect(200);
    shop.admin
        .delete(&format!("/v1/keys/{id}"))
        .await
        .expect(204);
    phone.poll("LOBBY").await.expect(401);
}

#[tokio::test]
async fn a_browser_on_an_allowed_origin_can_poll() {
    let shop =
        Shop::stocked(sqlite_setup().with("http.cors_origins", "https://shop.example")).await;
    let preflight = async |origin| {
        let browser = shop
            .instance
            .anonymous()
            .with_header("origin", origin)
            .with_header("access-control-request-method", "GET");
        let browser = browser.with_header(
            "access-control-request-headers",
            "authorization,if-none-match,cache-control",
        );
        browser
            .send("OPTIONS", "/v1/cabinets/LOBBY/stock", None)
            .await
    };
    assert_eq!(
        preflight("https://shop.example")
            .await
            .header("access-control-allow-origin"),
        "https://shop.example"
    );
    preflight("https://other.example")
        .await
        .expect_problem(403, "forbidden", "http.cors_origins");

    let phone = shopper(
        &shop,
        &shop.admin.post(OPENINGS, json!({})).await.expect(201),
    );
    for (cabinet, status) in [("LOBBY", 200), ("GYM", 403)] {
        let reply = phone
            .with_header("origin", "https://shop.example")
            .poll(cabinet)
            .await;
        assert_eq!(
            (reply.status, reply.header("access-control-allow-origin")),
            (status, "https://shop.example")
        );
        assert!(
            ["etag", "x-cache", "age"]
                .iter()
                .all(|name| reply.header("access-control-expose-headers").contains(name))
        );
    }
    let foreign = phone
        .with_header("origin", "https://other.example")
        .poll("LOBBY")
        .await;
    assert_eq!(foreign.header("access-control-allow-origin"), "");
}
