//! `/readyz` tells the truth.

use nix::sys::signal::Signal;
use serde_json::json;

use crate::shop::{Shop, mysql_setup, sqlite_setup};
use crate::support::{Flavour, Wire, eventually};

async fn expect_unwritable_until(shop: &Shop, mend: impl Future<Output = ()>) {
    let sell = async || shop.admin.record_one("LOBBY", "sale", "COLA", 1).await;
    let health = async || {
        let readiness = shop.admin.get("/readyz").await.expect(200);
        json!([
            readiness["status"],
            readiness["database"],
            shop.instance.metric("database_writable").await as i64
        ])
    };
    sell().await.expect_problem(503, "unavailable", "database");
    assert_eq!(health().await, json!(["degraded", "unwritable", 0]));
    assert_eq!(
        shop.admin.confirmed().poll("LOBBY").await.quantity("COLA"),
        7
    );
    mend.await;
    sell().await.expect(201);
    eventually("it is well again", async || {
        health().await == json!(["ok", "up", 1])
    })
    .await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_shows_on_sqlite() {
    let shop = Shop::stocked(sqlite_setup().after("trap '' XFSZ")).await;
    let limit_files_to = |bytes| {
        let limits = Some((bytes, rlimit::INFINITY));
        rlimit::prlimit(
            shop.instance.process.id() as i32,
            rlimit::Resource::FSIZE,
            limits,
            None,
        )
        .unwrap();
    };
    limit_files_to(0);
    expect_unwritable_until(&shop, async { limit_files_to(rlimit::INFINITY) }).await;
}

/// Heartbeats need no new page, and go on succeeding.
#[tokio::test]
#[ignore = "needs MySQL or MariaDB: run scripts/test"]
async fn a_full_table_shows_though_background_jobs_succeed() {
    let shop = Shop::stocked(mysql_setup(Flavour::best()).await).await;
    let database = &shop.instance.setup.database;
    let fail = "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114";
    database
        .run(&format!(
            "CREATE TRIGGER is_full BEFORE INSERT ON movements FOR EACH ROW {fail}"
        ))
        .await;
    expect_unwritable_until(&shop, database.run("DROP TRIGGER is_full")).await;
}

#[tokio::test]
async fn a_draining_instance_is_not_ready_and_still_serves() {
    let mut shop = Shop::stocked(sqlite_setup().with("http.drain_secs", 3_600)).await;
    shop.instance.process.signal(Signal::SIGTERM);
    let anyone = || shop.instance.anonymous();
    eventually("it is not ready", async || {
        anyone().get("/readyz").await.status == 503
    })
    .await;
    assert_eq!(anyone().get("/readyz").await.json()["status"], "stopping");
    anyone()
        .with_key(&shop.admin_key)
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    shop.instance.process.signal(Signal::SIGTERM);
    eventually("a second signal stops it", async || {
        shop.instance.process.exit_status().is_some()
    })
    .await;

    let mut brief = sqlite_setup().with("http.drain_secs", 1).serve().await;
    brief.process.signal(Signal::SIGTERM);
    eventually("the drain ends", async || {
        brief
            .process
            .exit_status()
            .is_some_and(|status| status.success())
    })
    .await;
}

#[tokio::test]
async fn an_idle_connection_is_kept_for_as_long_as_is_set() {
    let shop = Shop::empty(sqlite_setup().with("http.keep_alive_secs", 1)).await;
    let mut wire = Wire::connect(shop.instance.port, &shop.admin_key).await;
    assert_eq!(wire.poll("/v1/me").await, 200);
    assert_eq!(
        tokio::time::timeout(std::time::Duration::from_secs(30), wire.is_closed()).await,
        Ok(true)
    );
}
