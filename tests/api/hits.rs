//! A poll that is answered ahead of the router is checked, counted and rendered as any other.

use serde_json::json;

use crate::shop::{Shop, new_tenant, sqlite_setup};
use crate::support::{Reply, Wire, eventually};

const POLL: &str = "/v1/cabinets/LOBBY/stock";

fn without_what_varies(reply: &Reply) -> (u16, Vec<String>, &[u8]) {
    let lasting = reply
        .headers
        .iter()
        .filter(|(name, _)| !["date", "x-request-id"].contains(&name.as_str()));
    let mut headers = Vec::from_iter(lasting.map(|(name, value)| format!("{name}: {value:?}")));
    headers.sort();
    (reply.status, headers, &reply.body)
}

#[tokio::test]
async fn it_is_the_answer_that_the_route_gives() {
    let shop =
        Shop::stocked(sqlite_setup().with("http.cors_origins", "https://kiosk.example")).await;
    shop.admin
        .import("products", "sku,name,price\n茶/5+,Tea,1\n")
        .await
        .expect(200);
    shop.admin
        .import("assortments", "cabinet,sku,capacity\n茶/5+,茶/5+,1\n")
        .await
        .expect(200);
    let viewer = shop.as_role("viewer").await;
    let awkward = "%E8%8C%B6%2F5%2B";
    let both = format!("{awkward}/stock/{awkward}");
    let paths = [
        "LOBBY/stock",
        "%20lobby/stock/nuts",
        &both,
        "NOWHERE/stock",
        "LOBBY/stock/",
        "LOBBY/stock/COLA/x",
        "%FF/stock",
        "%E8%8C%B6%2%465%2B/stock",
    ];
    let callers = [
        viewer.having_seen(&viewer.poll("LOBBY").await),
        viewer.with_header("accept-encoding", "gzip"),
        viewer.with_header("origin", "https://kiosk.example"),
        shop.as_role("device").await,
        viewer.clone(),
    ];
    viewer
        .get(&format!("/v1/cabinets/{both}"))
        .await
        .expect(200);
    for caller in callers {
        for path in paths {
            // Any query string leads to the route.
            let routed = caller.get(&format!("/v1/cabinets/{path}?a=b")).await;
            let ahead = caller.get(&format!("/v1/cabinets/{path}")).await;
            assert_eq!(
                without_what_varies(&ahead),
                without_what_varies(&routed),
                "{path}"
            );
            assert_eq!(ahead.header("x-request-id").is_empty(), ahead.status < 400);
        }
    }
    viewer.delete(POLL).await.expect(405);
}

#[tokio::test]
async fn a_connection_is_no_credential() {
    let (shop, _second, [here, there]) = Shop::on_two_instances(sqlite_setup()).await;
    let stranger = new_tenant(&shop.instance, "other", "EUR").await;
    let (id, key) = here.new_key(json!({ "role": "viewer" })).await;
    let mut wire = Wire::connect(shop.instance.port, &key).await;
    for (key, status) in [
        (&*key, 200),
        (&stranger, 404),
        ("", 401),
        (&format!("stk_{:040}", 0), 401),
        (&key, 200),
    ] {
        wire.present(key);
        for _ in 0..3 {
            assert_eq!(wire.poll(POLL).await, status);
        }
    }
    there.delete(&format!("/v1/keys/{id}")).await.expect(204);
    here.confirmed().get("/v1/me").await.expect(200);
    assert_eq!(wire.poll(POLL).await, 401);

    let expires_at = jiff::Timestamp::now() + std::time::Duration::from_secs(5);
    wire.present(
        &here
            .new_key(json!({ "role": "viewer", "expires_at": expires_at }))
            .await
            .1,
    );
    eventually("the key expires", async || {
        let (sent, status) = (jiff::Timestamp::now(), wire.poll(POLL).await);
        assert!(status == 401 || sent < expires_at);
        status == 401
    })
    .await;
}

#[tokio::test]
async fn every_workers_polls_are_counted_once() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let (_, key) = shop
        .admin
        .new_key(json!({ "role": "device", "cabinet": "LOBBY" }))
        .await;
    for _ in 0..4 {
        let mut wire = Wire::connect(shop.instance.port, &key).await;
        for path in [POLL, POLL, POLL, "/v1/cabinets/LOBBY/stock/COLA"] {
            assert_eq!(wire.poll(path).await, 200);
        }
    }
    let route = r#"route="/v1/cabinets/{code}/stock""#;
    let counts = [
        ("reads_total".to_owned(), 16.0),
        (format!("request_duration_seconds_count{{{route}"), 12.0),
        (
            format!(r#"request_duration_seconds_bucket{{le="60.0",{route}"#),
            12.0,
        ),
        (
            format!(r#"request_duration_seconds_bucket{{le="+Inf",{route}"#),
            12.0,
        ),
        (
            r#"request_duration_seconds_count{route="/v1/cabinets/{code}/stock/{sku}""#.to_owned(),
            4.0,
        ),
    ];
    for (series, count) in counts {
        assert_eq!(shop.instance.metric(&series).await, count, "{series}");
    }
}
