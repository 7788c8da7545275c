//! Nothing of a tenant's reaches a cache, a file or a client that is not its own.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::json;

use crate::shop::{Shop, minutes_ago, new_tenant, sqlite_setup, stock_up};
use crate::support::{ROOT_KEY, Setup};

on_sqlite_and_mysql!(an_etag_holds_for_one_thing_of_one_tenant);

async fn an_etag_holds_for_one_thing_of_one_tenant(setup: Setup) {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(setup).await;
    let neighbour = instance.client(&new_tenant(&instance, "other", "USD").await);
    stock_up(&neighbour).await;
    for path in [
        "products/COLA",
        "cabinets/LOBBY",
        "cabinets/LOBBY/assortment",
        "cabinets/LOBBY/stock",
        "cabinets/LOBBY/stock/COLA",
    ] {
        let path = &format!("/v1/{path}");
        let ours = admin.get(path).await;
        assert_eq!(
            admin.having_seen(&ours).get(path).await.status,
            304,
            "{path}"
        );
        assert_eq!(
            neighbour.having_seen(&ours).get(path).await.status,
            200,
            "{path}"
        );
    }
    let cola = admin.get("/v1/products/COLA").await;
    admin
        .having_seen(&cola)
        .get("/v1/products/NUTS")
        .await
        .expect(200);
    for (client, sku) in [(&neighbour, "COLA"), (&admin, "NUTS")] {
        let editor = client.with_header("if-match", cola.header("etag"));
        editor
            .patch(&format!("/v1/products/{sku}"), json!({ "price": 1 }))
            .await
            .expect(412);
    }
}

#[tokio::test]
async fn an_etag_does_not_match_other_content_under_the_same_version() {
    let setup = sqlite_setup();
    let mut shop = Shop::stocked(setup.clone()).await;
    let before = shop.admin.poll("LOBBY").await;
    // As after a restore that nobody has told the instances of.
    shop.instance.process.kill();
    setup.database.run("UPDATE stock SET balance = 1").await;
    shop.instance.restart().await;
    assert_eq!(
        shop.admin
            .having_seen(&before)
            .poll("LOBBY")
            .await
            .quantity("COLA"),
        1
    );
}

#[tokio::test]
async fn no_shared_cache_may_keep_any_answer() {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(sqlite_setup()).await;
    let api = admin.get("/openapi.json").await.expect(200);
    let routes = api["paths"]
        .as_object()
        .unwrap()
        .keys()
        .filter(|route| route.starts_with("/v1/"));
    let paths = routes.map(|route| {
        route
            .replace("{code}", "LOBBY")
            .replace("{sku}", "COLA")
            .replace(['{', '}'], "")
    });
    let mut found = 0;
    for path in paths.chain(["/v1/nowhere".into(), "/v1/cabinets/NOWHERE/stock".into()]) {
        let unchanged = admin.with_header("if-none-match", "*");
        for client in [
            &admin,
            &unchanged,
            &instance.client(ROOT_KEY),
            &instance.anonymous(),
        ] {
            let reply = client.get(&path).await;
            assert!(
                reply.header("cache-control").starts_with("private, no-"),
                "{path}: {:?}",
                reply.headers
            );
            assert!(
                reply.header("vary").contains("authorization"),
                "{path}: {:?}",
                reply.headers
            );
            found += usize::from(reply.status == 200);
        }
    }
    assert!(found > 40, "{found}");
    let key = admin.post("/v1/keys", json!({ "role": "viewer" })).await;
    assert_eq!(key.header("cache-control"), "private, no-store");
}

#[tokio::test]
async fn metrics_are_not_served_through_a_proxy() {
    let instance = sqlite_setup().serve().await;
    instance.anonymous().get("/metrics").await.expect(200);
    for header in [
        "forwarded",
        "x-forwarded-for",
        "x-forwarded-proto",
        "x-real-ip",
        "via",
    ] {
        instance
            .anonymous()
            .with_header(header, "127.0.0.1")
            .get("/metrics")
            .await
            .expect(404);
    }
}

#[tokio::test]
async fn a_key_that_expires_makes_none_that_outlasts_it_but_for_a_device() {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(sqlite_setup()).await;
    let limit = minutes_ago(-60);
    let temporary = instance.client(
        &admin
            .new_key(json!({ "role": "admin", "expires_at": limit }))
            .await
            .1,
    );
    for role in ["admin", "staff", "viewer", "driver"] {
        for expires_at in [None, Some(minutes_ago(-61))] {
            let key = json!({ "role": role, "expires_at": expires_at });
            temporary
                .post("/v1/keys", key)
                .await
                .expect_problem(403, "forbidden", &limit);
        }
        temporary
            .new_key(json!({ "role": role, "expires_at": limit }))
            .await;
    }
    temporary
        .new_key(json!({ "role": "device", "cabinet": "LOBBY" }))
        .await;
}

#[tokio::test]
async fn files_can_be_read_by_their_owner_alone() {
    let setup = Setup::bare().after("umask 000");
    setup.run("tenant create acme");
    let mut instance = setup.serve().await;
    setup.run("backup backup.db");
    setup.run("tenant export acme out");
    let mode = |file: &Path| file.metadata().unwrap().permissions().mode() & 0o777;
    let live =
        ["stockade.db", "stockade.db-wal", "stockade.db-shm"].map(|name| setup.folder().join(name));
    let exported = std::fs::read_dir(setup.folder().join("out"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for file in exported
        .chain(live.clone())
        .chain([setup.folder().join("backup.db")])
    {
        assert_eq!(mode(&file), 0o600, "{file:?}");
    }
    assert_eq!(mode(&setup.folder().join("out")), 0o700);

    // As version 0.1.0 left them.
    instance.process.kill();
    live.iter()
        .for_each(|file| std::fs::set_permissions(file, PermissionsExt::from_mode(0o644)).unwrap());
    instance.restart().await;
    assert_eq!(live.each_ref().map(|file| mode(file)), [0o600; 3]);
}
