use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::shop::{Shop, sqlite_setup};
use crate::support::{Reply, Setup};

on_every_database!(an_error_that_no_retry_can_cure_is_a_500_whose_cause_is_logged_under_its_id);

fn log_line(shop: &Shop, reply: &Reply) -> Value {
    let log = shop.instance.process.log();
    let mut lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    lines
        .find(|line| line["request_id"] == reply.header("x-request-id"))
        .unwrap_or_else(|| panic!("{reply:?}: {log}"))
}

#[tokio::test]
async fn every_error_and_write_has_an_id_that_is_in_the_log() {
    let shop = Shop::stocked(
        sqlite_setup()
            .with("log.format", "json")
            .with("log.level", "debug"),
    )
    .await;
    let replies = [
        shop.admin.record_one("LOBBY", "sale", "COLA", 1).await,
        shop.admin
            .patch("/v1/products/COLA", json!({ "price": 1 }))
            .await,
        shop.admin.poll("NOWHERE").await,
        shop.admin.get("/no/such/route").await,
        shop.admin.delete("/v1/me").await,
        shop.instance.anonymous().poll("LOBBY").await,
    ];
    for reply in &replies {
        assert_eq!(log_line(&shop, reply)["status"], reply.status);
    }
    assert_eq!(shop.admin.poll("LOBBY").await.header("x-request-id"), "");

    let answered = async |id: &str| {
        shop.admin
            .with_header("x-request-id", id)
            .poll("NOWHERE")
            .await
    };
    assert_eq!(
        log_line(&shop, &answered("Root=1-67891233-abc").await)["request_id"],
        "Root=1-67891233-abc"
    );
    for insane in ["", "a b", "a\"status=200", &"a".repeat(129)] {
        assert_eq!(
            answered(insane).await.header("x-request-id").len(),
            36,
            "{insane}"
        );
    }
}

#[tokio::test]
async fn an_error_is_counted_once_and_logged_with_its_code_whoever_makes_it() {
    let setup = sqlite_setup()
        .with("log.format", "json")
        .with("log.level", "debug");
    let shop = Shop::stocked(
        setup
            .with("limits.key_per_sec", 3)
            .with("http.cors_origins", "https://a.example"),
    )
    .await;
    let stranger = shop.admin.with_header("origin", "https://b.example");
    let mut replies = vec![
        shop.admin.poll("NOWHERE").await,
        shop.admin.get("/v1/cabinets/NOWHERE/stock?wait=0").await,
        shop.admin.get("/no/such/route").await,
        shop.admin.delete("/v1/me").await,
        shop.admin
            .import("products", "sku,name,price\nTEA,Tea,dear\n")
            .await,
        stranger
            .with_header("access-control-request-method", "GET")
            .send("OPTIONS", "/v1/me", None)
            .await,
    ];
    replies.extend(join_all((0..40).map(|_| shop.admin.poll("NOWHERE"))).await);

    for reply in &replies {
        assert_eq!(log_line(&shop, reply)["code"], reply.json()["code"]);
    }
    for code in [
        "not_found",
        "method_not_allowed",
        "invalid_rows",
        "forbidden",
        "rate_limited",
    ] {
        let given = replies
            .iter()
            .filter(|reply| reply.json()["code"] == code)
            .count();
        assert!(given > 0, "no request was refused with {code}");
        assert_eq!(
            shop.instance
                .metric(&format!("errors_total{{code=\"{code}\"}}"))
                .await,
            given as f64,
            "{code}"
        );
    }
}

async fn an_error_that_no_retry_can_cure_is_a_500_whose_cause_is_logged_under_its_id(setup: Setup) {
    let shop = Shop::stocked(setup.clone().with("log.format", "json")).await;
    setup
        .database
        .run("CREATE UNIQUE INDEX one_of_each ON movement_lines (cabinet_id, product_id, quantity)")
        .await;
    let sale = |id, quantity| json!({ "id": id, "kind": "sale", "lines": [{ "sku": "COLA", "quantity": quantity }] });
    let failed = shop.admin.record("LOBBY", sale("alone", 7)).await;
    failed.expect_problem(500, "internal", "log");
    assert!(
        log_line(&shop, &failed)["cause"]
            .as_str()
            .unwrap()
            .contains("error returned from database")
    );

    let batch = json!({ "movements": [sale("before", 1), sale("bad", 7), sale("after", 2)] });
    let results = shop
        .admin
        .post("/v1/cabinets/LOBBY/movements/batch", batch)
        .await
        .expect(200);
    assert_eq!(
        crate::shop::column(results["results"].as_array().unwrap(), "status"),
        json!([201, 500, 201])
    );
    assert_eq!(shop.quantity("COLA").await, 4);
}

#[tokio::test]
async fn a_warning_of_the_database_carries_the_id_of_its_request() {
    let setup = sqlite_setup().with("log.format", "json");
    let shop = Shop::stocked(setup.clone()).await;
    setup.database.run("DROP TABLE cabinet_tags").await;
    let failed = shop.admin.get("/v1/cabinets").await;
    failed.expect(500);

    let log = shop.instance.process.log();
    let mut lines = log
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let warning = lines
        .find(|line| line["message"] == "a statement failed")
        .unwrap();
    assert_eq!(warning["span"]["request_id"], failed.header("x-request-id"));
}
