//! The command line, and settings.

use serde_json::json;

use crate::shop::column;
use crate::support::{ROOT_KEY, Setup, eventually};

on_every_database!(
    commands_work_beside_a_running_instance,
    a_seeded_fleet_is_explained_by_its_ledger
);

async fn commands_work_beside_a_running_instance(setup: Setup) {
    let instance = setup.serve().await;
    let created = setup.run("tenant create Acme --currency eur");
    assert_eq!(created["tenant"], "acme");
    assert_eq!(
        instance
            .client(created["admin_key"].as_str().unwrap())
            .get("/v1/me")
            .await
            .expect(200)["currency"],
        "EUR"
    );
    assert!(
        setup
            .refusal("tenant create acme")
            .contains("already exists")
    );

    let key = setup.run("key create --tenant acme --role staff");
    let me = instance
        .client(key["key"].as_str().unwrap())
        .get("/v1/me")
        .await
        .expect(200);
    assert_eq!((&me["id"], &me["role"]), (&key["id"], &json!("staff")));
    assert!(
        setup
            .refusal("key create --tenant nobody --role admin")
            .contains("no tenant nobody")
    );
    setup.run("migrate");
}

async fn a_seeded_fleet_is_explained_by_its_ledger(setup: Setup) {
    let seeded = setup.run("seed --tenant north --cabinets 3 --items 20 --products 30");
    assert!(
        setup
            .refusal("seed --tenant north")
            .contains("already exists")
    );
    assert!(
        setup
            .refusal("seed --items 6 --products 5")
            .contains("--items")
    );
    let instance = setup.serve().await;
    let viewer = instance.client(seeded["viewer_key"].as_str().unwrap());
    assert_eq!(
        column(&viewer.list("/v1/cabinets").await, "code"),
        json!(["CAB-0000", "CAB-0001", "CAB-0002"])
    );
    assert_eq!(viewer.list("/v1/products").await.len(), 30);

    let stock = viewer.poll("CAB-0002").await;
    let count = viewer
        .list("/v1/cabinets/CAB-0002/movements")
        .await
        .remove(0);
    let lines = count["lines"].as_array().unwrap();
    assert_eq!(lines.len(), 20);
    lines.iter().for_each(|line| {
        assert_eq!(
            line["quantity"],
            stock.quantity(line["sku"].as_str().unwrap())
        )
    });
    assert!(
        lines
            .iter()
            .any(|line| line["quantity"] != lines[0]["quantity"])
    );
}

#[tokio::test]
async fn the_demo_needs_no_settings_and_is_safe_to_run_again() {
    let setup = Setup::bare();
    setup.seed("demo", 8, 2);
    let mut keys = Vec::new();
    for _ in 0..2 {
        let demo = setup.launch("demo").ready().await;
        eventually("the greeting is printed", async || {
            demo.process.log().contains("oha ")
        })
        .await;
        let curl = demo
            .process
            .log()
            .lines()
            .find(|line| line.contains("curl "))
            .unwrap()
            .to_owned();
        let (key, url) = curl
            .split_once("Bearer ")
            .unwrap()
            .1
            .split_once("' ")
            .unwrap();
        let path = url
            .strip_prefix(&format!("http://127.0.0.1:{}", demo.port))
            .unwrap();
        assert_eq!(demo.client(key).get(path).await.source(), (200, "l1"));
        demo.client(ROOT_KEY)
            .get("/v1/tenants")
            .await
            .expect_problem(404, "not_found", "auth.root_key");
        keys.push(key.to_owned());
    }
    assert_ne!(keys[0], keys[1]);
    assert_eq!(
        setup.database.number("SELECT COUNT(*) FROM cabinets").await,
        8
    );
}

#[tokio::test]
async fn the_demo_has_books_and_events_to_show() {
    let demo = Setup::bare().launch("demo").ready().await;
    eventually("the greeting is printed", async || {
        demo.process.log().contains("oha ")
    })
    .await;
    let log = demo.process.log();
    let viewer = demo.client(
        log.split_once("Viewer key")
            .unwrap()
            .1
            .split_whitespace()
            .next()
            .unwrap(),
    );
    let reports = Vec::from_iter(
        log.split('\'')
            .filter_map(|url| Some(&url[url.find("/v1/reports")?..])),
    );
    assert_eq!(reports.len(), 2);
    for path in reports
        .into_iter()
        .chain(["/v1/tags", "/v1/reports/sales?group_by=product"])
    {
        assert!(
            viewer.get(path).await.expect(200)["items"][2].is_object(),
            "{path}"
        );
    }
    let losses = viewer.list("/v1/reports/losses?group_by=recorder").await;
    assert!(
        ["missing_cost", "waste_cost"]
            .iter()
            .all(|cost| losses[0][cost].as_i64() > Some(0)),
        "{losses:?}"
    );
    assert!(viewer.list("/v1/reports/discrepancies").await.is_empty());
    let has_events =
        async || viewer.get("/v1/events?order=newest").await.expect(200)["items"][2].is_object();
    eventually("the demo's history is in the log", has_events).await;
}

#[test]
fn a_flush_says_which_database_it_reached() {
    let setup = Setup::bare();
    assert!(
        setup
            .refusal("cache flush")
            .contains("there is no database at")
    );
    setup.run("tenant create acme");
    let log = setup.log_of("cache flush");
    assert!(log.contains("flushed"), "{log}");
    assert!(log.contains("sqlite://stockade.db"), "{log}");
}

#[test]
fn the_environment_overrides_the_file_and_secrets_are_masked() {
    let setup = Setup::bare()
        .with("cache.ttl_secs", 7)
        .with("auth.root_key", "0".repeat(32))
        .with(
            "http.cors_origins",
            "https://a.example, http://localhost:3000",
        )
        .with(
            "redis.url",
            "redis-sentinel://:hunter2@h:1/0?sentinelServiceName=m&sentinelPassword=hunter2",
        );
    let file = "\u{feff}[cache]\r\nttl_secs = 5\r\nnull_ttl_secs = 6\r\n[database]\r\nurl = 'mysql://u:hunter2@h/d'\r\n";
    std::fs::write(setup.folder().join("stockade.toml"), file).unwrap();
    let printed = setup.run("config").as_str().unwrap().to_owned();
    for line in [
        "\nttl_secs = 7",
        "null_ttl_secs = 6",
        "l1_ttl_secs = 60",
        "u:***@h",
        "root_key = \"***\"",
        "\"http://localhost:3000\"]",
    ] {
        assert!(printed.contains(line), "{line} is missing from {printed}");
    }
    assert!(!printed.contains("hunter2"));
}

#[test]
fn a_setting_of_the_wrong_type_is_refused_and_not_converted() {
    let mistakes = [
        ("limits.fallback_per_sec", "1.500", "whole number"),
        ("limits.fallback_per_sec", "1.000", "whole number"),
        ("limits.key_per_sec", "4294967297", "from 1 to"),
        ("cache.ttl_secs", "true", "whole number"),
        ("cache.max_stale_secs", "'off'", "whole number"),
        ("cache.bloom_fp_rate", "false", "a number"),
        ("webhooks.allow_private", "2", "true or false"),
        ("webhooks.allow_private", "0.1", "true or false"),
        ("metrics.listen", "9090", "text"),
        ("cache.rebuild", "'lazy'", "mutex, logical"),
        ("log.level", "'warning'", "error, warn, info, debug"),
    ];
    let setup = Setup::bare();
    let write = |text: String| std::fs::write(setup.folder().join("stockade.toml"), text).unwrap();
    for (setting, value, wanted) in mistakes {
        write(format!("{setting} = {value}"));
        let complaint = setup.refusal("config");
        assert!(complaint.contains(setting), "{setting}: {complaint}");
        assert!(complaint.contains(wanted), "{setting}: {complaint}");
    }
    write("cache.ttl_secs = '1500'\ncache.warm_up = 0\nlog.level = 'WARN'".into());
    assert!(
        setup
            .clone()
            .with("cache.ttl_secs", "yes")
            .refusal("config")
            .contains("whole number")
    );
    assert!(
        setup
            .clone()
            .with("service_host", "x")
            .refusal("config")
            .contains("STOCKADE_SERVICE_HOST")
    );
    let printed = setup
        .with("database.auto_migrate", "Off")
        .run("config")
        .to_string();
    for line in [
        "ttl_secs = 1500",
        "warm_up = false",
        "warn",
        "auto_migrate = false",
    ] {
        assert!(printed.contains(line), "{line} is missing from {printed}");
    }
}

#[test]
fn a_misspelt_or_impossible_setting_is_named() {
    let mistakes = [
        ("cache.ttl_sec", "5"),
        ("cache.ttl_secs", "0"),
        ("cache.ttl_secs", "soon"),
        ("cache.rebuild", "lazy"),
        ("cache.bloom_fp_rate", "1"),
        ("limits.fallback_per_sec", "-1"),
        ("auth.root_key", "short"),
        ("http.listen", "8080"),
        ("http.cors_origins", "https://a.example/"),
        ("database.url", "postgres://h/d"),
        (
            "database.url",
            "mysql://u@127.0.0.1:1/d?ssl_mode=verify_identity",
        ),
        (
            "database.url",
            "mysql://u@127.0.0.1:1/d?sslMode=VERIFY_IDENTITY",
        ),
        ("database.url", "mysql://u@127.0.0.1:1/d?ssl-ca=ca.pem"),
        ("database.url", "mysql://u@127.0.0.1:1/d?ssl-mode=verify"),
        (
            "database.url",
            "mysql://u@127.0.0.1:1/d?ssl-mode=verify_identity&sslmode=disabled",
        ),
        ("http.drain_secs", "3601"),
        ("redis.url", "localhost:6379"),
        ("http_listen", "0.0.0.0:80"),
    ];
    for (setting, value) in mistakes {
        let complaint = Setup::bare().with(setting, value).refusal("serve");
        assert!(complaint.contains(setting), "{setting}: {complaint}");
        assert!(complaint.lines().count() == 1, "{setting}: {complaint}");
    }
    let setup = Setup::bare();
    assert!(
        setup
            .refusal("--config missing.toml config")
            .contains("missing.toml")
    );
    std::fs::write(
        setup.folder().join("bad.toml"),
        "[database]\nurl = mysql://u:hunter2@h/d\n",
    )
    .unwrap();
    let complaint = setup.refusal("--config bad.toml config");
    assert!(complaint.contains("line 2"), "{complaint}");
    assert!(!complaint.contains("hunter2"), "{complaint}");
}
