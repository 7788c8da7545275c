//! A tenant's way back in, its way out with its data, and its end.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::shop::{Shop, minutes_ago, movement, new_tenant, record_all, stock_up, void};
use crate::support::{Client, Database, ROOT_KEY, Receiver, Setup, await_books, eventually};

on_every_database!(
    the_root_key_lets_a_tenant_back_in,
    an_export_holds_the_tenants_data_and_nobody_elses,
    an_export_among_sales_shows_one_moment,
    deleting_a_tenant_leaves_nothing_of_it_and_all_of_the_others,
);

async fn the_root_key_lets_a_tenant_back_in(setup: Setup) {
    let instance = setup.serve().await;
    setup.run("tenant create acme --timezone asia/shanghai");
    let root = instance.client(ROOT_KEY);
    let made = root
        .post("/v1/tenants/Acme/keys", json!({ "role": "admin" }))
        .await
        .expect(201);
    let admin = instance.client(made["key"].as_str().unwrap());
    assert_eq!(
        admin.get("/v1/settings").await.expect(200)["timezone"],
        "Asia/Shanghai"
    );
    root.post("/v1/tenants/nobody/keys", json!({ "role": "admin" }))
        .await
        .expect_problem(404, "not_found", "nobody");
    assert!(
        setup
            .refusal("tenant create other --timezone CEST")
            .contains("IANA")
    );
}

/// Leaves a row in every table that a tenant can have one in.
async fn do_everything(admin: &Client, receiver: &Receiver) {
    admin
        .patch("/v1/settings", json!({ "timezone": "Europe/Paris" }))
        .await
        .expect(200);
    admin
        .import("products", "sku,unit_cost,shelf_life_days\nCOLA,1,9000")
        .await
        .expect(200);
    admin
        .import(
            "assortments?mode=replace",
            "cabinet,sku,capacity,fill_to\nLOBBY,COLA,10,8",
        )
        .await
        .expect(200);
    admin
        .patch("/v1/cabinets/LOBBY", json!({ "tags": ["NORTH", "BIG"] }))
        .await
        .expect(200);
    admin
        .post("/v1/cabinets/LOBBY/openings", json!({}))
        .await
        .expect(201);
    let visit = json!({ "id": "van", "note": "Door sticks", "lines": [{ "sku": "COLA", "found": 5, "added": 2 }] });
    admin
        .post("/v1/cabinets/LOBBY/visits", visit)
        .await
        .expect(201);
    admin
        .record_one("LOBBY", "count", "COLA", 7)
        .await
        .expect(201);
    let sale = |id| movement(id, "sale", &minutes_ago(3 * 24 * 60), &["COLA 1"]);
    record_all(admin, "LOBBY", [sale("a"), sale("b"), void("b")]).await;
    let site = json!({ "code": "SCHOOL", "name": "School" });
    admin.post("/v1/sites", site).await.expect(201);
    let restock = movement("c", "restock", "2026-01-10T12:00:00Z", &["COLA 1"]);
    record_all(admin, "LOBBY", [restock]).await;
    let period = json!({ "through": "2026-01-31" });
    admin.post("/v1/periods", period).await.expect(201);
    let dex = admin.post_bytes(
        "/v1/cabinets/LOBBY/dex",
        "text/plain",
        "ID1*SN1\nPA1*9*100\nPA2*1*100\n",
    );
    dex.await.expect(201);
    let incident = json!({ "id": "jam", "kind": "fault" });
    admin
        .post("/v1/cabinets/LOBBY/incidents", incident)
        .await
        .expect(201);
    receiver.subscribe(admin, &["product.deleted"]).await;
    admin.latest().await;
}

async fn an_export_among_sales_shows_one_moment(setup: Setup) {
    let key = setup.seed("busy", 200, 20);
    let instance = setup.serve().await;
    let admin = instance.client(&key);
    admin
        .record_one("CAB-0199", "count", "SKU-0000", 900_000)
        .await
        .expect(201);
    let selling = async {
        loop {
            admin
                .record_one("CAB-0199", "sale", "SKU-0000", 1)
                .await
                .expect(201);
        }
    };
    tokio::select! {
        () = selling => {}
        _ = setup.run_aside("tenant export busy out") => {}
    }
    let last_figure = |file: &str, heading: &str| {
        let mut reader = csv::Reader::from_path(setup.folder().join("out").join(file)).unwrap();
        let place = reader
            .headers()
            .unwrap()
            .iter()
            .position(|name| name == heading)
            .unwrap();
        let is_the_item = |row: &csv::StringRecord| {
            &row[0] == "CAB-0199" && row.iter().any(|cell| cell == "SKU-0000")
        };
        reader
            .records()
            .flatten()
            .filter(is_the_item)
            .last()
            .unwrap()[place]
            .parse::<i64>()
            .unwrap()
    };
    let exported = last_figure("stock.csv", "quantity");
    assert_eq!(exported, last_figure("movements.csv", "balance"));
    assert!(
        admin.poll("CAB-0199").await.quantity("SKU-0000") < exported,
        "nothing was sold meanwhile"
    );
}

async fn an_export_holds_the_tenants_data_and_nobody_elses(setup: Setup) {
    let shop = Shop::stocked(setup.clone().with("webhooks.allow_private", true)).await;
    do_everything(&shop.admin, &Receiver::start().await).await;
    setup.seed("rival", 2, 2);
    setup.run("tenant export acme out/acme");
    let file =
        |name: &str| std::fs::read_to_string(setup.folder().join("out/acme").join(name)).unwrap();
    for name in ["products.csv", "assortments.csv", "movements.csv"] {
        assert_eq!(
            file(name),
            shop.admin.get(&format!("/v1/exports/{name}")).await.text()
        );
    }
    assert!(file("cabinets.csv").contains("site,row_check\r\nLOBBY,Lobby,,\"BIG, NORTH\",,"));
    assert!(file("incidents.csv").contains("LOBBY,jam,fault"));
    assert!(file("dex.jsonl").contains("SN1"));
    assert!(file("sites.csv").contains("SCHOOL,School,0,0"));
    assert!(file("history.jsonl").contains(r#"{"fact":"cost","sku":"COLA","#));
    assert!(file("periods.jsonl").contains("2026-01-31"));
    assert!(file("statement-2026-01-31-by-cabinet.csv").contains("LOBBY,Lobby,0,"));
    assert!(file("stock.csv").contains("LOBBY,Lobby,NUTS,Nuts,5,0,5"));
    assert!(file("movements.csv").contains("Door sticks"));
    assert_eq!(
        [
            file("expiring.csv").lines().count(),
            file("keys.jsonl").lines().count()
        ],
        [2, 1]
    );
    let events = Vec::from_iter(
        file("events.jsonl")
            .lines()
            .map(|line| line.parse::<Value>().unwrap()),
    );
    assert_eq!(events, shop.admin.events("").await);
    assert!(file("webhooks.jsonl").contains("product.deleted"));
    assert!(!file("webhooks.jsonl").contains("whsec_"));
    assert!(!file("webhooks.jsonl").contains("s3cret"));
    assert!(!file("events.jsonl").contains("s3cret"));
    assert_eq!(
        file("tenant.json").parse::<Value>().unwrap()["settings"]["timezone"],
        "Europe/Paris"
    );
    assert!(
        setup
            .refusal("tenant export acme out/acme")
            .contains("not empty")
    );

    shop.as_role("device").await;
    shop.admin.delete("/v1/cabinets/LOBBY").await.expect(204);
    shop.admin.delete("/v1/products/NUTS").await.expect(204);
    setup.run("tenant export acme later");
    let retired = [
        ("deleted-cabinets.csv", "NORTH"),
        ("deleted-products.csv", "Nuts"),
        ("revoked-keys.jsonl", "LOBBY"),
        ("movements.csv", "The cabinet was deleted"),
    ];
    for (name, text) in retired {
        assert!(
            std::fs::read_to_string(setup.folder().join("later").join(name))
                .unwrap()
                .contains(text),
            "{name}"
        );
    }
}

/// Of every table that is not the instances' own.
async fn row_counts(database: &Database) -> BTreeMap<String, i64> {
    let tables = match database.file() {
        Some(_) => {
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        }
        None => {
            "SELECT CAST(table_name AS CHAR) FROM information_schema.tables WHERE table_schema = DATABASE()"
        }
    };
    let mut counts = BTreeMap::new();
    let shared = [
        "changes",
        "feed_head",
        "instances",
        "job_leases",
        "silence_watch",
        "seaql_migrations",
    ];
    for table in database
        .session()
        .await
        .rows::<String>(tables)
        .await
        .into_iter()
        .filter(|table| !shared.contains(&&**table))
    {
        counts.insert(
            table.clone(),
            database
                .number(&format!("SELECT COUNT(*) FROM {table}"))
                .await,
        );
    }
    counts
}

async fn deleting_a_tenant_leaves_nothing_of_it_and_all_of_the_others(setup: Setup) {
    let setup = setup
        .with("webhooks.allow_private", true)
        .with("cache.audit_keys_per_sec", 1_000);
    let (shop, receiver) = (Shop::stocked(setup.clone()).await, Receiver::start().await);
    do_everything(&shop.admin, &receiver).await;
    await_books(&setup.database).await;
    let has_fits = async |tenants: i64| {
        setup
            .database
            .number("SELECT COUNT(*) FROM fits WHERE cabinet_id = 0")
            .await
            == tenants
    };
    eventually("its forecasts are made", async || has_fits(1).await).await;
    let before = row_counts(&setup.database).await;
    // Just after midnight, `late_sales` keeps its rows until yesterday is summed.
    let empty = before
        .iter()
        .filter(|(table, rows)| **rows == 0 && *table != "late_sales")
        .map(|(table, _)| table);
    assert_eq!(
        Vec::from_iter(empty),
        ["event_outbox", "silences", "upgrade_steps"]
    );

    let doomed = shop.instance.client(&setup.seed("doomed", 210, 12));
    stock_up(&doomed).await;
    do_everything(&doomed, &receiver).await;
    await_books(&setup.database).await;
    eventually("the other's are made", async || has_fits(2).await).await;
    doomed.poll("CAB-0007").await.expect(200);
    let etag = shop.admin.poll("LOBBY").await.header("etag").to_owned();
    assert!(setup.refusal("tenant delete doomed").contains("--yes"));
    doomed.confirmed().poll("LOBBY").await.expect(200);

    assert_eq!(
        setup.run_aside("tenant delete doomed --yes").await,
        json!({ "deleted": "doomed" })
    );
    // Forecasts that were being made meanwhile are removed by their job.
    eventually("no more forecasts are left than before", async || {
        setup.database.number("SELECT COUNT(*) FROM fits").await == before["fits"]
    })
    .await;
    assert_eq!(row_counts(&setup.database).await, before);
    doomed.poll("LOBBY").await.expect(401);
    let audited = shop.instance.metric("audited_keys_total").await;
    eventually("the audit has been round", async || {
        shop.instance.metric("audited_keys_total").await > audited + 20.0
    })
    .await;
    assert_eq!(
        shop.admin.confirmed().poll("LOBBY").await.header("etag"),
        etag
    );
    shop.instance
        .client(&new_tenant(&shop.instance, "doomed", "USD").await)
        .poll("CAB-0007")
        .await
        .expect(404);
}
