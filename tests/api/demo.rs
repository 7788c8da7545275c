//! `stockade demo`

use serde_json::{Value, json};

use crate::shop::column;
use crate::support::{Client, Instance, ROOT_KEY, Setup, eventually};

/// Returns the viewer's client, once the demo has printed its key.
async fn greeted(demo: &Instance) -> Client {
    let has_greeted = async || demo.process.log().contains("oha ");
    eventually("the greeting is printed", has_greeted).await;
    let log = demo.process.log();
    let (_, from_key) = log.split_once("Viewer key").unwrap();
    demo.client(from_key.split_whitespace().next().unwrap())
}

#[tokio::test]
async fn it_needs_no_settings_and_sells_nothing_of_a_tenant_that_was_there() {
    let setup = Setup::bare();
    setup.seed("demo", 8, 2);
    let mut keys = Vec::new();
    for _ in 0..2 {
        let demo = setup.launch("demo").ready().await;
        greeted(&demo).await;
        let log = demo.process.log();
        let curl = log.lines().find(|line| line.contains("curl ")).unwrap();
        let (_, from_key) = curl.split_once("Bearer ").unwrap();
        let (key, url) = from_key.split_once("' ").unwrap();
        let address = format!("http://127.0.0.1:{}", demo.port);
        let path = url.strip_prefix(&address).unwrap();
        assert_eq!(demo.client(key).get(path).await.source(), (200, "l1"));
        demo.client(ROOT_KEY)
            .get("/v1/tenants")
            .await
            .expect_problem(404, "not_found", "auth.root_key");
        keys.push(key.to_owned());
        let has_given_up = async || demo.process.log().contains("nothing polls or sells");
        eventually("it says why it is idle", has_given_up).await;
    }
    assert_ne!(keys[0], keys[1]);
    let movements = setup.database.number("SELECT COUNT(*) FROM movements");
    assert_eq!(movements.await, 8);
}

#[tokio::test]
async fn only_the_demos_own_tenant_sees_the_reads_by_layer() {
    let setup = Setup::bare();
    let named_demo = setup.seed("demo", 8, 2);
    let other = setup.seed("acme", 1, 2);
    let is_refused = async |client: Client| {
        assert_eq!(client.get("/v1/me").await.expect(200)["demo"], Value::Null);
        let reads = client.get("/v1/demo/reads").await;
        reads.expect_problem(404, "not_found", "stockade demo");
    };
    is_refused(setup.serve().await.client(&named_demo)).await;

    let demo = setup.launch("demo --no-traffic").ready().await;
    is_refused(demo.client(&other)).await;
    let viewer = greeted(&demo).await;
    assert_eq!(viewer.get("/v1/me").await.expect(200)["demo"], true);
    for code in ["CAB-0001", "CAB-0002", "NOWHERE"] {
        viewer.poll(code).await;
    }
    assert_eq!(
        viewer.get("/v1/demo/reads").await.expect(200),
        json!({ "bloom": 1, "l1": 2, "redis": 0, "sql": 0, "stale": 0, "sql_queries": 0 })
    );
}

#[tokio::test]
async fn it_has_a_past_and_comes_alive_at_each_start() {
    let setup = Setup::bare();
    let quiet = setup.launch("demo --no-traffic").ready().await;
    let viewer = greeted(&quiet).await;
    check_printed_reports(&quiet, &viewer).await;
    check_history(&viewer).await;
    assert_eq!(viewer.get("/v1/demo/reads").await.expect(200)["l1"], 0);
    let mut cursor = viewer.latest().await;
    drop(quiet);

    let demo = setup.launch("demo").ready().await;
    let viewer = greeted(&demo).await;
    let mut sales = Vec::new();
    eventually("the devices sell", async || {
        sales.extend(
            viewer
                .events_after(&mut cursor, "type=movement.recorded")
                .await,
        );
        sales.len() >= 2
    })
    .await;
    assert_eq!(sales[0]["actor"]["role"], "device");
    eventually("they poll", async || {
        viewer.get("/v1/demo/reads").await.expect(200)["l1"].as_u64() > Some(50)
    })
    .await;
}

async fn check_printed_reports(demo: &Instance, viewer: &Client) {
    let log = demo.process.log();
    let printed = log
        .split('\'')
        .filter_map(|url| Some(&url[url.find("/v1/reports")?..]));
    let mut paths = Vec::from_iter(printed);
    assert_eq!(paths.len(), 2);
    paths.extend(["/v1/tags", "/v1/events?order=newest"]);
    for path in paths {
        let page = viewer.get(path).await.expect(200);
        assert!(page["items"][2].is_object(), "{path}");
    }
}

async fn check_history(viewer: &Client) {
    let today = jiff::Timestamp::now().in_tz("UTC").unwrap().date();
    let [from, to] = [55, 1].map(|days| today - jiff::Span::new().days(days));
    let days = viewer
        .list(&format!("/v1/reports/sales?from={from}&to={to}"))
        .await;
    let on = |weekday| {
        let falls_on_it = |day: &&Value| {
            let date: jiff::civil::Date = day["day"].as_str().unwrap().parse().unwrap();
            date.weekday() == weekday
        };
        let units = days.iter().filter(falls_on_it);
        Vec::from_iter(units.map(|day| day["units"].as_i64().unwrap()))
    };
    let [tuesdays, sundays] = [jiff::civil::Weekday::Tuesday, jiff::civil::Weekday::Sunday].map(on);
    assert!(sundays.iter().all(|units| *units > 500), "{sundays:?}");
    assert!(tuesdays.iter().min() > sundays.iter().max(), "{tuesdays:?}");

    let losses = viewer.list("/v1/reports/losses?group_by=recorder").await;
    assert!(losses[0]["missing_cost"].as_i64() > Some(0), "{losses:?}");
    assert!(losses[0]["waste_cost"].as_i64() > Some(0), "{losses:?}");
    let sites = viewer
        .list(&format!(
            "/v1/reports/statement?group_by=site&from={from}&to={to}"
        ))
        .await;
    let earns_commission = |site: &Value| site["commission"].as_i64() > Some(0);
    assert!(sites.iter().any(earns_commission), "{sites:?}");
    assert!(viewer.list("/v1/reports/discrepancies").await.is_empty());
    let silent = viewer
        .list("/v1/reports/silent-cabinets?for_secs=7200")
        .await;
    assert_eq!(
        column(&silent, "code"),
        json!(["CAB-0258", "CAB-0431", "CAB-0640", "CAB-0927"])
    );
}
