//! Clients that are broken, or mean harm. Each gets a clear refusal, and others are served
//! meanwhile.

use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::shop::{Shop, sqlite_setup};
use crate::support::eventually;

async fn send(shop: &Shop, bytes: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(("127.0.0.1", shop.instance.port))
        .await
        .unwrap();
    socket.write_all(bytes).await.unwrap();
    socket
}

async fn start_post(shop: &Shop, headers: &str) -> TcpStream {
    let head = "POST /v1/products HTTP/1.1\r\nHost: x\r\nContent-Type: application/json";
    send(
        shop,
        format!(
            "{head}\r\nAuthorization: Bearer {}\r\n{headers}\r\n\r\n",
            shop.admin_key
        )
        .as_bytes(),
    )
    .await
}

async fn reply(socket: &mut (impl AsyncReadExt + Unpin)) -> String {
    let mut buffer = vec![0; 4_096];
    let length = tokio::time::timeout(std::time::Duration::from_secs(60), socket.read(&mut buffer))
        .await
        .unwrap()
        .unwrap();
    String::from_utf8_lossy(&buffer[..length]).into_owned()
}

#[tokio::test]
async fn slow_requests_are_timed_out_while_others_are_served() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let mut slow_bodies = join_all((0..50).map(|_| start_post(&shop, "Content-Length: 100"))).await;
    let mut slow_head = send(&shop, b"GET /v1/me HTT").await;
    shop.admin.poll("LOBBY").await.expect(200);
    assert!(reply(&mut slow_head).await.starts_with("HTTP/1.1 408"));
    for socket in &mut slow_bodies {
        assert!(reply(socket).await.contains("request_timeout"));
    }
}

#[tokio::test]
async fn a_body_that_comes_steadily_over_a_slow_link_is_accepted() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let body = format!("{:36000}", r#"{"sku":"A","name":"A","price":1}"#);
    let mut socket = start_post(&shop, "Content-Length: 36000").await;
    let mut link = tokio::time::interval(std::time::Duration::from_secs(1));
    for part in body.as_bytes().chunks(3_000) {
        link.tick().await;
        socket.write_all(part).await.unwrap();
    }
    assert!(reply(&mut socket).await.starts_with("HTTP/1.1 201"));
}

#[tokio::test]
async fn bodies_under_way_share_a_bounded_memory() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let unfinished = async |_| {
        let mut socket = start_post(&shop, "Content-Length: 1048576").await;
        let _ = socket.write_all(&vec![b' '; 1_048_000]).await;
        socket
    };
    let sockets = join_all((0..300).map(unfinished)).await;
    let refusals = async || {
        shop.instance
            .metric("errors_total{code=\"unavailable\"}")
            .await
    };
    eventually("those past 256 MiB are refused", async || {
        refusals().await >= 44.0
    })
    .await;
    shop.admin.poll("LOBBY").await.expect(200);
    drop(sockets);
    eventually("the memory is free again", async || {
        shop.admin
            .record_one("LOBBY", "sale", "COLA", 1)
            .await
            .status
            == 201
    })
    .await;
}

#[tokio::test]
async fn huge_and_endless_bodies_are_refused_unread() {
    let shop = Shop::stocked(sqlite_setup()).await;
    assert!(
        reply(&mut start_post(&shop, "Content-Length: 999999999999").await)
            .await
            .contains("too_large")
    );

    let (mut replies, mut requests) = start_post(&shop, "Transfer-Encoding: chunked")
        .await
        .into_split();
    let chunk = format!("10000\r\n{}\r\n", " ".repeat(0x10000));
    let pour = async {
        for _ in 0..2_000 {
            requests.write_all(chunk.as_bytes()).await?;
        }
        std::io::Result::Ok(())
    };
    assert!(
        tokio::join!(reply(&mut replies), pour)
            .0
            .contains("too_large")
    );
}

#[tokio::test]
async fn deep_nesting_bad_encodings_and_edge_numbers_are_refused() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let nested = format!("{}{}", "[".repeat(200_000), "]".repeat(200_000));
    let product = |field: &str, value: &str| {
        format!(r#"{{"{field}":{value},"sku":"A","name":"A","price":1}}"#)
    };
    let bodies = [
        ("[".repeat(500_000), 400, "EOF"),
        (product("barcode", &nested), 422, "barcode"),
        (product("barcode", r#""\ud800""#), 422, "barcode"),
        (product("price", "1e999"), 422, "price"),
        (product("price", "-9223372036854775809"), 422, "price"),
        (product("price", &"9".repeat(100_000)), 422, "price"),
        (product("price", "NaN"), 400, "line 1"),
        (product("price", "2"), 422, "duplicate field `price`"),
        (product(&"k".repeat(100_000), "1"), 422, "kkk"),
    ];
    for (body, status, cause) in bodies {
        let refusal = shop
            .admin
            .post_bytes("/v1/products", "application/json", body)
            .await;
        refusal.expect_problem(
            status,
            if status == 400 {
                "malformed"
            } else {
                "invalid"
            },
            cause,
        );
        assert!(refusal.body.len() < 1_000);
    }
    let batch = format!(r#"{{"movements":[{nested}]}}"#);
    let results = shop
        .admin
        .post_bytes(
            "/v1/cabinets/LOBBY/movements/batch",
            "application/json",
            batch,
        )
        .await;
    assert_eq!(results.expect(200)["results"][0]["status"], 422);
    let zipped = shop
        .admin
        .with_header("content-encoding", "gzip")
        .post("/v1/products", json!({}))
        .await;
    zipped.expect_problem(415, "unsupported_media_type", "Content-Encoding");

    for etag in ["\"\"", "\"-\"", "\"1-99999999999999999999\"", "W/", ",,,"] {
        shop.admin
            .with_header("if-none-match", etag)
            .poll("LOBBY")
            .await
            .expect(200);
    }
    assert!(
        reply(
            &mut send(
                &shop,
                b"GET /v1/me HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer \xFF\xFE\r\n\r\n"
            )
            .await
        )
        .await
        .contains("401")
    );
    assert!(
        reply(&mut send(&shop, b"\x16\x03\x01 not HTTP\r\n\r\n").await)
            .await
            .contains("400")
    );
    assert_eq!(shop.admin.list("/v1/products").await.len(), 2);
}
