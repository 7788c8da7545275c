//! Starting, stopping and watching an instance.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::shop::{Shop, new_tenant, sqlite_setup};
use crate::support::{Client, ROOT_KEY, Setup, eventually, free_port};

on_every_database!(
    instances_that_start_together_on_an_empty_database_all_come_up,
    logs_are_json_and_hold_no_secret
);

async fn instances_that_start_together_on_an_empty_database_all_come_up(setup: Setup) {
    let (first, second) = (setup.launch("serve"), setup.launch("serve"));
    let (first, second) = tokio::join!(first.ready(), second.ready());
    let key = new_tenant(&first, "acme", "USD").await;
    second.client(&key).get("/v1/me").await.expect(200);
}

async fn logs_are_json_and_hold_no_secret(setup: Setup) {
    let shop = Shop::stocked(setup.with("log.format", "json").with("log.level", "debug")).await;
    shop.admin.poll("NOWHERE").await.expect(404);
    let log = shop.instance.process.log();
    let lines: Vec<serde_json::Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert!(lines.iter().any(|line| line["message"] == "ready"));
    assert!(lines.iter().any(|line| line["code"] == "not_found"));
    for secret in [&shop.admin_key, ROOT_KEY, "pa55word"] {
        assert!(!log.contains(secret), "{log}");
    }
}

#[tokio::test]
async fn health_metrics_and_docs_need_no_key() {
    let shop = Shop::stocked(sqlite_setup()).await;
    shop.admin.get("/v1/products/COLA").await.expect(200);
    shop.admin.get("/v1/products/COLA").await.expect(200);
    let anyone = shop.instance.anonymous();
    anyone.get("/healthz").await.expect(200);
    assert_eq!(
        anyone.get("/readyz").await.expect(200),
        json!({ "ready": true, "status": "ok", "database": "up", "redis": "off", "events": "up" })
    );

    let metrics = anyone.get("/metrics").await.text();
    let expected = [
        "stockade_reads_total{source=\"sql\"} 1\n",
        "stockade_reads_total{source=\"l1\"} 1\n",
        "stockade_sql_loads_total{kind=\"product\"} 1\n",
        "stockade_fallback_rejected_total 0\n",
        "stockade_feed_lag_seconds ",
        "stockade_redis_up 0\n",
        "stockade_request_duration_seconds_count{route=\"/v1/products/{sku}\",method=\"GET\"} 2\n",
    ];
    expected.iter().for_each(|series| {
        assert!(
            metrics.contains(series),
            "{series} is missing from {metrics}"
        )
    });
    assert!(!metrics.contains("COLA"));
    assert!(!metrics.contains("acme"));

    let page = anyone.get("/docs").await.text();
    assert!(page.contains("swagger-ui"));
    assert!(!page.contains("https://"));
    assert!(
        anyone
            .get("/docs/swagger-initializer.js")
            .await
            .text()
            .contains("\"validatorUrl\": \"none\"")
    );
    anyone.get("/docs/swagger-ui-bundle.js").await.expect(200);
}

#[tokio::test]
async fn metrics_can_move_to_a_port_of_their_own() {
    let port = free_port();
    let instance = sqlite_setup()
        .with("metrics.listen", format!("127.0.0.1:{port}"))
        .serve()
        .await;
    instance.anonymous().get("/metrics").await.expect(404);
    assert!(
        Client::new(port)
            .get("/metrics")
            .await
            .text()
            .contains("stockade_reads_total")
    );
    Client::new(port).get("/v1/me").await.expect(404);
}

#[tokio::test]
async fn either_signal_stops_it_cleanly_with_connections_open() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let mut shop = Shop::stocked(sqlite_setup()).await;
        shop.instance.process.signal(signal);
        let took = eventually("it stops", async || {
            shop.instance.process.exit_status().is_some()
        })
        .await;
        assert!(shop.instance.process.exit_status().unwrap().success());
        assert!(
            took.as_secs() < 15,
            "it gave an idle connection the time that a request in flight gets"
        );
    }
}
