//! Bad requests, and faults. Most of this does not reach SQL, so one database is enough.

use serde_json::json;

use crate::shop::{Shop, mysql_setup, sqlite_setup};
use crate::support::Flavour;

#[tokio::test]
async fn a_bad_field_is_named_with_its_limit() {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    let refusals = [
        ("sku", json!(""), "sku: must not be empty"),
        ("sku", json!(".."), "sku: must not be"),
        ("sku", json!("x".repeat(65)), "limit of 64"),
        ("sku", json!(731), "sku: invalid type"),
        (
            "name",
            json!("x".repeat(201)),
            "name: is longer than the limit of 200",
        ),
        ("name", json!("a\u{0}b"), "control"),
        ("price", json!(3.5), "price: must be a whole number"),
        ("price", json!("350"), "price: must be a whole number"),
        ("price", json!(-1), "price: must be from 0"),
        ("price", json!(u64::MAX), "price: must be"),
        ("image_url", json!("javascript:alert(1)"), "image_url"),
        ("colour", json!("red"), "unknown field `colour`"),
    ];
    for (field, value, cause) in refusals {
        let mut product = json!({ "sku": "TEA", "name": "Tea", "price": 1 });
        product[field] = value;
        admin
            .post("/v1/products", product)
            .await
            .expect_problem(422, "invalid", cause);
    }
    admin
        .post("/v1/products", json!({ "sku": "TEA" }))
        .await
        .expect_problem(422, "invalid", "missing field `name`");
    admin
        .post("/v1/products", json!(["TEA", "Tea", 1]))
        .await
        .expect_problem(422, "invalid", "object");
    admin
        .patch("/v1/products/COLA", json!({ "name": null }))
        .await
        .expect_problem(422, "invalid", "name");
    admin
        .patch("/v1/products/COLA", json!({ "sku": "NEW" }))
        .await
        .expect_problem(422, "invalid", "sku");
    assert_eq!(admin.list("/v1/products").await.len(), 2);
}

#[tokio::test]
async fn the_frameworks_errors_are_problems_too() {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(sqlite_setup()).await;
    admin
        .get("/v1/nothing")
        .await
        .expect_problem(404, "not_found", "no such route");
    let wrong_method = admin.put("/v1/products", json!({})).await;
    wrong_method.expect_problem(405, "method_not_allowed", "POST, GET, HEAD");
    assert_eq!(wrong_method.header("allow"), "POST, GET, HEAD");
    admin
        .get("/v1/products/%FF")
        .await
        .expect_problem(400, "malformed", "UTF-8");
    admin
        .get("/v1/products/a%0Ab")
        .await
        .expect_problem(422, "invalid", "sku");
    admin
        .poll(&"x".repeat(65))
        .await
        .expect_problem(422, "invalid", "code");
    admin
        .delete("/v1/keys/abc")
        .await
        .expect_problem(422, "invalid", "id");
    for query in [
        "limit=0",
        "limit=1001",
        "limit=ten",
        "after=zz",
        "after=7b7d",
        "sort=colour",
    ] {
        admin
            .get(&format!("/v1/cabinets?{query}"))
            .await
            .expect_problem(422, "invalid", query.split('=').next().unwrap());
    }

    let post = async |content_type, body: &[u8]| {
        admin.post_bytes("/v1/products", content_type, body).await
    };
    post("application/json", b"{\"sku\":")
        .await
        .expect_problem(400, "malformed", "line 1");
    post("application/json", b"{} {}")
        .await
        .expect_problem(400, "malformed", "trailing");
    post("application/json", b"{\"sku\":\"caf\xE9\"}")
        .await
        .expect_problem(400, "malformed", "UTF-8");
    post("text/plain", b"{}").await.expect_problem(
        415,
        "unsupported_media_type",
        "application/json",
    );
    post("application/json", &vec![b' '; (1 << 20) + 1])
        .await
        .expect_problem(413, "too_large", "1 MiB");
    let saved_by_notepad = "\u{feff}{\r\n\"sku\":\"TEA\",\"name\":\"Tea\",\"price\":1}\r\n";
    post(
        "Application/JSON; charset=utf-8",
        saved_by_notepad.as_bytes(),
    )
    .await
    .expect(201);
}

#[tokio::test]
async fn whatever_takes_get_takes_head_and_says_so() {
    let shop = Shop::stocked(sqlite_setup()).await;
    for path in [
        "/v1/cabinets/LOBBY/stock",
        "/v1/me",
        "/openapi.json",
        "/docs/",
        "/docs/swagger-ui.css",
        "/healthz",
    ] {
        let (whole, head) = (
            shop.admin.get(path).await,
            shop.admin.send("HEAD", path, None).await,
        );
        assert_eq!(
            (head.status, head.header("content-length")),
            (200, &*whole.body.len().to_string()),
            "{path}"
        );
        assert_eq!(shop.admin.delete(path).await.header("allow"), "GET, HEAD");
    }
}

#[tokio::test]
#[ignore = "needs MySQL or MariaDB, and Redis: run scripts/test"]
async fn a_proxy_that_has_lost_its_server_causes_503() {
    let setup = mysql_setup(Flavour::best()).await;
    let shop = Shop::stocked(setup.clone()).await;
    // The server says what a proxy would. The last is no outage.
    for (number, status) in [
        (9001, 503),
        (9501, 503),
        (2013, 503),
        (2006, 503),
        (1644, 500),
    ] {
        let fail = format!("SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = {number}");
        setup
            .database
            .run(&format!(
                "CREATE TRIGGER away BEFORE INSERT ON movements FOR EACH ROW {fail}"
            ))
            .await;
        assert_eq!(
            shop.admin
                .record_one("LOBBY", "sale", "COLA", 1)
                .await
                .status,
            status,
            "{number}"
        );
        setup.database.run("DROP TRIGGER away").await;
    }
    assert_eq!(shop.quantity("COLA").await, 7);
}
