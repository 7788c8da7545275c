use serde_json::json;

use crate::shop::{Shop, column, new_tenant, sqlite_setup};
use crate::support::{ROOT_KEY, Setup, eventually};

on_every_database!(
    a_key_is_shown_once_stored_hashed_and_revoked_at_once,
    use_of_a_key_is_noted_for_it_and_its_cabinet,
    only_a_device_key_has_a_cabinet,
    suspending_a_tenant_shuts_out_its_keys,
    each_key_has_its_own_rate_limits,
);

async fn a_key_is_shown_once_stored_hashed_and_revoked_at_once(setup: Setup) {
    let shop = Shop::stocked(setup.clone()).await;
    let (id, key) = shop
        .admin
        .new_key(json!({ "role": "device", "name": "Door", "cabinet": "lobby" }))
        .await;
    let device = shop.instance.client(&key);
    let me = json!({ "id": id, "role": "device", "name": "Door", "cabinet": "LOBBY", "tenant": "acme", "currency": "USD", "currency_decimals": 2 });
    assert_eq!(device.get("/v1/me").await.expect(200), me);

    let listed = shop.admin.list("/v1/keys?limit=1").await;
    assert_eq!(
        (column(&listed, "role"), &listed[1]["created_by"]),
        (json!(["admin", "device"]), &listed[0]["id"])
    );
    assert_eq!(
        column(&shop.admin.list("/v1/keys?cabinet=lobby").await, "id"),
        json!([id])
    );
    assert_eq!(
        column(
            &shop.admin.list("/v1/keys?role=admin&role=staff").await,
            "role"
        ),
        json!(["admin"])
    );
    assert!(!json!(listed).to_string().contains(&key));
    let holding_the_secret = format!(
        "SELECT COUNT(*) FROM api_keys WHERE hash LIKE '%{}%'",
        &key[4..]
    );
    assert_eq!(setup.database.number(&holding_the_secret).await, 0);

    shop.admin
        .delete(&format!("/v1/keys/{id}"))
        .await
        .expect(204);
    let refused = device.poll("LOBBY").await;
    refused.expect_problem(401, "unauthenticated", "revoked");
    assert_eq!(refused.header("www-authenticate"), "Bearer");
    shop.admin
        .delete(&format!("/v1/keys/{id}"))
        .await
        .expect(404);
    assert_eq!(shop.admin.list("/v1/keys").await.len(), 1);
}

async fn use_of_a_key_is_noted_for_it_and_its_cabinet(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let device = shop.as_role("device").await;
    let used =
        async |index: usize| shop.admin.list("/v1/keys").await[index]["last_used_at"].clone();
    eventually("the admin key's use is stored", async || {
        used(0).await.is_string()
    })
    .await;
    assert!(used(1).await.is_null());
    assert!(shop.admin.get("/v1/cabinets/LOBBY").await.json()["last_seen_at"].is_null());

    device.poll("LOBBY").await.expect(200);
    eventually("the device key's use is stored", async || {
        used(1).await.is_string()
    })
    .await;
    assert_eq!(
        shop.admin.list("/v1/cabinets").await[0]["last_seen_at"],
        used(1).await
    );
}

async fn only_a_device_key_has_a_cabinet(setup: Setup) {
    let Shop {
        admin,
        instance: _running,
        ..
    } = Shop::stocked(setup).await;
    let refusals = [
        (json!({ "role": "device" }), "cabinet"),
        (json!({ "role": "device", "cabinet": "NOWHERE" }), "NOWHERE"),
        (json!({ "role": "staff", "cabinet": "LOBBY" }), "cabinet"),
        (json!({ "role": "shopper", "cabinet": "LOBBY" }), "role"),
        (json!({ "role": "owner" }), "role"),
    ];
    for (body, cause) in refusals {
        admin
            .post("/v1/keys", body)
            .await
            .expect_problem(422, "invalid", cause);
    }
}

async fn suspending_a_tenant_shuts_out_its_keys(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (root, device) = (shop.instance.client(ROOT_KEY), shop.as_role("device").await);
    let other = shop
        .instance
        .client(&new_tenant(&shop.instance, " Other", "jpy").await);
    root.post("/v1/tenants", json!({ "name": "ACME" }))
        .await
        .expect_problem(409, "already_exists", "acme");
    root.post("/v1/tenants", json!({ "name": "x", "currency": "ABC" }))
        .await
        .expect_problem(422, "invalid", "currency");
    device.poll("LOBBY").await.expect(200);

    root.patch("/v1/tenants/acme", json!({ "suspended": true }))
        .await
        .expect(200);
    device
        .poll("LOBBY")
        .await
        .expect_problem(403, "tenant_suspended", "suspended");
    shop.admin.get("/v1/products").await.expect(403);
    assert_eq!(
        other.get("/v1/me").await.expect(200)["currency_decimals"],
        0
    );
    let tenants = root.list("/v1/tenants?limit=1").await;
    assert_eq!(
        (column(&tenants, "name"), column(&tenants, "suspended")),
        (json!(["acme", "other"]), json!([true, false]))
    );

    root.patch("/v1/tenants/acme", json!({ "suspended": false }))
        .await
        .expect(200);
    device.poll("LOBBY").await.expect(200);
    root.patch("/v1/tenants/nobody", json!({ "suspended": true }))
        .await
        .expect(404);
}

async fn each_key_has_its_own_rate_limits(setup: Setup) {
    let seeded = setup.run("seed --cabinets 1 --items 1");
    let instance = setup
        .with("limits.key_per_sec", 3)
        .with("limits.key_sql_per_sec", 2)
        .serve()
        .await;
    for key in ["admin_key", "viewer_key"] {
        let client = instance.client(seeded[key].as_str().unwrap());
        for (path, per_sec) in [("/v1/cabinets/CAB-0000/stock", 3.0), ("/v1/products", 2.0)] {
            let began = std::time::Instant::now();
            let replies = futures_util::future::join_all((0..40).map(|_| client.get(path))).await;
            let (served, refused): (Vec<_>, Vec<_>) =
                replies.iter().partition(|reply| reply.status == 200);
            let allowed = per_sec..=per_sec * (1.0 + began.elapsed().as_secs_f64());
            assert!(
                allowed.contains(&(served.len() as f64)),
                "{} served for {path}",
                served.len()
            );
            refused
                .iter()
                .for_each(|reply| reply.expect_problem(429, "rate_limited", &format!("{per_sec}")));
        }
    }
}

#[tokio::test]
async fn ids_are_short_enough_for_a_spreadsheet_and_lists_stay_in_order_of_age() {
    let shop = Shop::stocked(sqlite_setup()).await;
    // Of a type that does not come, so nothing is ever sent.
    let webhook = json!({ "url": "https://hooks.example/", "types": ["cabinet.back"] });
    for (route, body) in [("keys", json!({ "role": "viewer" })), ("webhooks", webhook)] {
        let mut ids = Vec::new();
        for _ in 0..12 {
            ids.push(
                shop.admin
                    .post(&format!("/v1/{route}"), body.clone())
                    .await
                    .expect(201)["id"]
                    .clone(),
            );
        }
        assert!(ids.iter().all(|id| id.to_string().len() <= 11), "{ids:?}");
        let listed = shop.admin.list(&format!("/v1/{route}?limit=5")).await;
        assert_eq!(column(&listed[listed.len() - 12..], "id"), json!(ids));
    }
}
