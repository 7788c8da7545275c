//! Following the log: filters, pages, waiting, and cursors that are gone.

use serde_json::{Value, json};

use crate::shop::{Shop, column, new_tenant, sqlite_setup, stock_up};
use crate::support::{Process, ROOT_KEY, Setup, eventually, python};

on_every_database!(
    every_filter_gives_its_part_of_the_whole_in_both_directions,
    a_waiting_follower_is_answered_from_another_instance,
    a_cursor_is_gone_only_when_it_would_miss_events,
);

fn names_sku(event: &Value, sku: &str) -> bool {
    let data = &event["data"];
    let mut parts = [&data["movement"]["lines"], &data["changes"]]
        .into_iter()
        .filter_map(Value::as_array)
        .flatten();
    data["sku"] == sku || parts.any(|part| part["sku"] == sku)
}

async fn every_filter_gives_its_part_of_the_whole_in_both_directions(setup: Setup) {
    let shop = Shop::stocked(setup).await;
    let (admin, viewer) = (&shop.admin, shop.as_role("viewer").await);
    stock_up(
        &shop
            .instance
            .client(&new_tenant(&shop.instance, "rival", "EUR").await),
    )
    .await;
    admin
        .import(
            "assortments",
            "cabinet,sku,capacity\nGYM,COLA,5\nGYM,NUTS,5\n",
        )
        .await
        .expect(200);
    for turn in 0..12 {
        let (cabinet, sku) = (
            ["LOBBY", "GYM"][turn % 2],
            ["COLA", "NUTS", "NUTS"][turn % 3],
        );
        admin
            .record_one(cabinet, "count", sku, turn as i64 % 5)
            .await
            .expect(201);
    }
    let all = admin.events("").await;
    assert_eq!(
        all.iter()
            .filter(|event| event["type"] == "product.created")
            .count(),
        2
    );

    for types in [
        &[][..],
        &["stock.out"],
        &["movement.recorded", "product.created", "assortment.updated"],
    ] {
        for (cabinet, sku) in [("", ""), ("GYM", ""), ("", "NUTS"), ("LOBBY", "COLA")] {
            let mut filter: String = types.iter().map(|name| format!("type={name}&")).collect();
            let named = [("cabinet", cabinet), ("sku", sku)]
                .into_iter()
                .filter(|(_, value)| !value.is_empty());
            filter.extend(named.map(|(name, value)| format!("{name}={}&", value.to_lowercase())));
            filter += "limit=3";
            let is_wanted = |event: &&Value| {
                (types.is_empty() || types.contains(&event["type"].as_str().unwrap()))
                    && event["type"] != "key.created"
                    && (cabinet.is_empty() || event["data"]["cabinet"] == cabinet)
                    && (sku.is_empty() || names_sku(event, sku))
            };
            let mut wanted: Vec<_> = all.iter().filter(is_wanted).cloned().collect();
            let mut cursor = String::new();
            assert_eq!(
                viewer.events_after(&mut cursor, &filter).await,
                wanted,
                "{filter}"
            );
            assert_eq!(
                cursor,
                admin.latest().await,
                "{filter} stopped short of the end"
            );
            wanted.reverse();
            assert_eq!(
                viewer.events(&format!("{filter}&order=newest")).await,
                wanted,
                "{filter}"
            );
        }
    }
    viewer
        .get("/v1/events?type=key.created")
        .await
        .expect_problem(403, "forbidden", "key.created");
    for (query, cause) in [
        ("type=sale", "stock.out"),
        ("after=7", "after"),
        ("cabinets=GYM", "cabinets"),
        ("wait=61", "60"),
    ] {
        admin
            .get(&format!("/v1/events?{query}"))
            .await
            .expect_problem(422, "invalid", cause);
    }
}

#[tokio::test]
async fn only_the_cached_reads_ignore_an_unknown_parameter() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let strict = shop.admin.with_header("prefer", "handling=strict");
    for path in [
        "cabinets/LOBBY/stock",
        "cabinets/LOBBY/stock/COLA",
        "products/COLA",
    ] {
        strict.get(&format!("/v1/{path}?_=1735")).await.expect(200);
    }
    let api = shop.admin.get("/openapi.json").await.expect(200);
    let (root, mut refused) = (shop.instance.client(ROOT_KEY), 0);
    for (route, methods) in api["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(route, _)| route.starts_with("/v1/"))
    {
        for (method, operation) in methods.as_object().unwrap() {
            if ["poll_stock", "poll_item", "get_product"]
                .contains(&operation["operationId"].as_str().unwrap())
            {
                continue;
            }
            let client = if route.starts_with("/v1/tenants") {
                &root
            } else {
                &shop.admin
            };
            let path = route.replace(['{', '}'], "") + "?cabinets=LOBBY";
            client
                .send(&method.to_uppercase(), &path, None)
                .await
                .expect_problem(422, "invalid", "cabinets");
            refused += 1;
        }
    }
    assert!(refused > 60, "{refused}");
    shop.admin
        .get("/v1/webhooks/1?limit=1")
        .await
        .expect_problem(422, "invalid", "takes none");
    let repeated = "events?cabinet=A&cabinet=B reports/sales?sku=A&sku=B products?q=a&q=b products?limit=1&limit=2
        cabinets/LOBBY/stock?wait=0&wait=0 events?order=newest&order=newest cabinets?deleted=true&deleted=true";
    for path in repeated.split_whitespace() {
        shop.admin
            .get(&format!("/v1/{path}"))
            .await
            .expect_problem(422, "invalid", "only once");
    }
    shop.admin
        .get("/v1/events?type=stock.low&type=junk")
        .await
        .expect_problem(422, "invalid", "junk");
}

async fn a_waiting_follower_is_answered_from_another_instance(setup: Setup) {
    let (shop, second, [admin, follower]) = Shop::on_two_instances(setup).await;
    let (id, key) = admin.new_key(json!({ "role": "viewer" })).await;
    let (doomed, start) = (second.client(&key), admin.latest().await);
    let wait = |filter: &str, secs: u8| format!("/v1/events?after={start}&{filter}&wait={secs}");
    let sell_out = async {
        eventually("both are parked", async || {
            second.metric("waiting_followers").await == 2.0
        })
        .await;
        admin.delete(&format!("/v1/keys/{id}")).await.expect(204);
        doomed.confirmed().get("/v1/me").await.expect(401);
        admin
            .record_one("LOBBY", "sale", "NUTS", 5)
            .await
            .expect(201);
        admin
            .record_one("LOBBY", "sale", "COLA", 7)
            .await
            .expect(201);
    };
    let path = wait("type=stock.out&sku=COLA", 60);
    let (answer, refused, ()) = tokio::join!(follower.get(&path), doomed.get(&path), sell_out);
    assert_eq!(
        column(answer.expect(200)["items"].as_array().unwrap(), "text"),
        json!(["Cola is sold out in LOBBY"])
    );
    refused.expect(401);

    let empty = follower
        .get(&wait("type=cabinet.silent", 1))
        .await
        .expect(200);
    assert_eq!(
        empty,
        json!({ "items": [], "next": shop.admin.latest().await, "more": false })
    );
}

async fn a_cursor_is_gone_only_when_it_would_miss_events(setup: Setup) {
    let shop = Shop::empty(setup.clone()).await;
    let (admin, early) = (&shop.admin, shop.admin.latest().await);
    stock_up(admin).await;
    let quiet = admin.latest().await;
    let days_ago = |days: i64| jiff::Timestamp::now().as_microsecond() - days * 86_400_000_000;
    setup
        .database
        .run(&format!("UPDATE events SET created_at = {}", days_ago(91)))
        .await;
    eventually("they are pruned", async || {
        admin.events("").await.is_empty()
    })
    .await;
    assert_eq!(
        setup
            .database
            .number("SELECT COUNT(*) FROM event_skus")
            .await,
        0
    );
    setup.run("cache flush");

    let after = async |cursor: &str| admin.get(&format!("/v1/events?after={cursor}")).await;
    after(&early)
        .await
        .expect_problem(410, "cursor_gone", "events.keep_days");
    assert_eq!(
        after(&quiet).await.expect(200),
        json!({ "items": [], "next": quiet, "more": false })
    );
    admin
        .record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    assert_eq!(admin.events_after(&mut quiet.clone(), "").await.len(), 1);

    let rival = shop
        .instance
        .client(&new_tenant(&shop.instance, "rival", "EUR").await);
    after(&rival.latest().await).await.expect(410);
}

#[tokio::test]
#[ignore = "needs Python: run scripts/test"]
async fn the_manuals_follower_goes_on_from_where_it_was_stopped() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let folder = shop.instance.setup.folder();
    let script = include_str!("../../docs/events.md")
        .split("```python")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    std::fs::write(folder.join("cursor"), shop.admin.latest().await).unwrap();
    for (sku, name) in [("COLA", "Cola"), ("NUTS", "Nuts")] {
        shop.admin
            .record_one("LOBBY", "sale", sku, 1)
            .await
            .expect(201);
        let mut command = Process::command(folder, python());
        command
            .args(["-uc", script])
            .env("KEY", &shop.admin_key)
            .env("no_proxy", "*");
        command.env("URL", format!("http://127.0.0.1:{}", shop.instance.port));
        let (follower, end) = (
            Process::start(&mut command, folder.join("follower.log")),
            shop.admin.latest().await,
        );
        eventually("it has caught up", async || {
            std::fs::read_to_string(folder.join("cursor")).unwrap() == end
        })
        .await;
        assert_eq!(
            follower.log(),
            format!("A sale was recorded in LOBBY by First admin key: 1 × {name}\n")
        );
    }
}
