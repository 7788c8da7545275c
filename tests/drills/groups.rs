//! Writes that commit together.

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::stage::{SKU, Stage, cabinet, count, send_many, shared_mysql};
use crate::support::{Client, Instance, Redis, Reply, eventually};
use crate::traffic::Traffic;

/// Of 17 connections, this many take groups, whether or not a stalled job holds one too.
const GROUPS_AT_ONCE: usize = 3;
const CONNECTIONS: usize = 17;

drills!(
    a_crowd_of_sales_costs_under_a_statement_each_and_no_load,
    a_bad_request_in_a_group_touches_no_other,
    a_full_queue_answers_503_and_loses_nothing_that_it_took,
    instances_killed_in_the_middle_of_groups_lose_and_double_nothing,
    a_group_refills_what_is_polled_in_one_query
);
patient_drills!(a_lock_that_outlasts_a_write_is_contended);

fn sale(id: &str) -> Value {
    json!({ "id": id, "kind": "sale", "lines": [{ "sku": SKU, "quantity": 1 }] })
}

/// Stalls all the groups that a tenant may have under way, so that what is sent next waits
/// together.
async fn while_groups_are_stalled<T>(
    (stage, instance): (&Stage, &Instance),
    waiting: usize,
    send: impl Future<Output = T>,
) -> T {
    let sql = stage.setup.database.session().await;
    sql.run("LOCK TABLES changes READ").await;
    let admin = instance.client(&stage.admin_key);
    let await_stalled = async |groups: usize| {
        let stalled = "SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE 'INSERT INTO changes%'";
        eventually("a group stalls", async || {
            stage.setup.database.number(stalled).await >= groups as i64
        })
        .await;
    };
    let plugs = (0..GROUPS_AT_ONCE).map(async |n| {
        await_stalled(n).await;
        admin
            .record_one(&cabinet(n), "sale", SKU, 1)
            .await
            .expect(201);
    });
    let release = async {
        await_stalled(GROUPS_AT_ONCE).await;
        eventually("all are waiting", async || {
            instance.metric("waiting_writes").await as usize == waiting
        })
        .await;
        sql.run("UNLOCK TABLES").await;
    };
    let send = async {
        await_stalled(GROUPS_AT_ONCE).await;
        send.await
    };
    tokio::join!(join_all(plugs), release, send).2
}

async fn a_crowd_of_sales_costs_under_a_statement_each_and_no_load() {
    let stage = Stage::new(Redis::shared_cluster().await, 210)
        .await
        .with("database.max_connections", CONNECTIONS);
    let (instance, admin) = stage.start().await;
    let (sql, log) = (
        stage.setup.database.session().await,
        shared_mysql().await.log_loads().await,
    );
    let sales = send_many(200, 200, async |n| {
        let reply = admin.record_one(&cabinet(10 + n), "sale", SKU, 1).await;
        assert_eq!(reply.expect(201)["version"], 2);
        reply
    });
    while_groups_are_stalled((&stage, &instance), 200, sales).await;
    assert_eq!(
        instance.metric("write_groups").await as usize,
        GROUPS_AT_ONCE + 1
    );
    assert!(
        log.count("after-write") <= GROUPS_AT_ONCE,
        "cabinets that nobody polls were loaded"
    );

    let before = sql.statements().await;
    let queue: Vec<_> = (0..500).map(|n| sale(&n.to_string())).collect();
    let results = admin
        .post(
            "/v1/cabinets/CAB-0005/movements/batch",
            json!({ "movements": queue }),
        )
        .await
        .expect(200);
    assert!(
        results["results"]
            .as_array()
            .unwrap()
            .iter()
            .all(|result| result["status"] == 201)
    );
    let spent = sql.statements().await - before;
    assert!(
        spent < 250,
        "an offline queue of 500 took {spent} statements, the background jobs' included"
    );
}

async fn a_bad_request_in_a_group_touches_no_other() {
    let stage = Stage::new(Redis::shared_cluster().await, 30)
        .await
        .with("database.max_connections", CONNECTIONS);
    let (instance, admin) = stage.start().await;
    let sql = stage.setup.database.session().await;
    sql.run(
        "CREATE TRIGGER poison BEFORE INSERT ON movements FOR EACH ROW
         IF NEW.client_id = 'poison' THEN SIGNAL SQLSTATE '45000'; END IF",
    )
    .await;
    admin.record("CAB-0005", sale("old")).await.expect(201);
    sql.run("BEGIN; SELECT * FROM cabinets WHERE id = 10 FOR UPDATE")
        .await;

    let unknown_sku =
        json!({ "id": "x", "kind": "sale", "lines": [{ "sku": "TEA", "quantity": 1 }] });
    let mut sent = vec![
        (5, sale("old")),
        (5, unknown_sku),
        (5, sale("poison")),
        (6, sale("twin")),
        (6, sale("twin")),
    ];
    sent.extend(
        [(99, sale("nowhere"))]
            .into_iter()
            .chain((10..30).map(|number| (number, sale("good")))),
    );
    let others = async {
        let mut gone = tokio::net::TcpStream::connect(("127.0.0.1", instance.port))
            .await
            .unwrap();
        let (key, body) = (&stage.admin_key, sale("hung-up").to_string());
        let request = format!(
            "POST /v1/cabinets/CAB-0007/movements HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n\
             Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        gone.write_all(request.as_bytes()).await.unwrap();
        eventually("two are waiting", async || {
            instance.metric("waiting_writes").await == 2.0
        })
        .await;
        gone.set_zero_linger().unwrap();
        drop(gone);
        let replies = send_many(sent.len(), 50, async |n| {
            admin.record(&cabinet(sent[n].0), sent[n].1.clone()).await
        });
        let replies = replies.await;
        // Only now, so the others cannot have waited for the locked cabinet.
        sql.run("ROLLBACK").await;
        replies
    };
    let all = async { tokio::join!(admin.record("CAB-0009", sale("locked")), others) };
    let (locked, replies) =
        while_groups_are_stalled((&stage, &instance), sent.len() + 2, all).await;

    locked.expect(201);
    let mut statuses: Vec<_> = replies.iter().map(|reply| reply.status).collect();
    statuses[3..5].sort();
    assert_eq!(
        (&statuses[..6], count(&replies[6..], 201)),
        (&[200, 422, 500, 200, 201, 404][..], 20)
    );
    let stored = "SELECT COUNT(*) FROM movements WHERE client_id IN ('old', 'twin', 'good', 'hung-up', 'locked', 'poison')";
    assert_eq!(stage.setup.database.number(stored).await, 24);
}

async fn a_full_queue_answers_503_and_loses_nothing_that_it_took() {
    let stage = Stage::new(Redis::shared_cluster().await, 6)
        .await
        .with("database.max_connections", CONNECTIONS);
    let (instance, admin) = stage.start().await;
    let send_queue = async |n: usize| {
        let queue: Vec<_> = (0..500)
            .map(|number| sale(&format!("{n}-{number}")))
            .collect();
        admin
            .post(
                "/v1/cabinets/CAB-0004/movements/batch",
                json!({ "movements": queue }),
            )
            .await
    };
    let one_too_many = async {
        eventually("the queue is full", async || {
            instance.metric("waiting_writes").await == 5.0
        })
        .await;
        let refused = send_queue(5).await;
        (refused, admin.record("CAB-0005", sale("elsewhere")).await)
    };
    let all = async { tokio::join!(send_many(5, 5, send_queue), one_too_many) };
    let (taken, (refused, elsewhere)) = while_groups_are_stalled((&stage, &instance), 6, all).await;
    refused.expect_problem(503, "contended", "too many writes");
    assert_eq!((count(&taken, 200), elsewhere.status), (5, 201));
    let stored = "SELECT COUNT(*) FROM movements WHERE cabinet_id = 5 AND kind = 'sale'";
    assert_eq!(stage.setup.database.number(stored).await, 2_500);
}

async fn instances_killed_in_the_middle_of_groups_lose_and_double_nothing() {
    let stage = Stage::new(Redis::shared_cluster().await, 40).await;
    let mut nodes = [stage.start().await, stage.start().await];
    let traffic = Traffic::with_sellers(&[&nodes[0].1, &nodes[1].1], 40, 80).await;
    // Slow enough that a kill nearly always finds a group half written.
    let slow = "CREATE TRIGGER slow AFTER INSERT ON changes FOR EACH ROW DO SLEEP(0.003)";
    stage.setup.database.run(slow).await;
    let (mut writes, mut groups) = (0.0, 0.0);
    for round in 0..10 {
        traffic.await_sales(150).await;
        let doomed = &mut nodes[round % 2].0;
        groups += doomed.metric("write_groups").await;
        writes += doomed.metric("grouped_writes").await;
        doomed.restart().await;
    }
    let history = traffic.finish(&stage).await;
    assert!(
        writes > 2.0 * groups,
        "{writes} writes went in {groups} groups"
    );
    assert_eq!(
        Vec::from_iter(history.failed_sales.keys()),
        [&0],
        "only broken connections are expected"
    );
}

async fn a_group_refills_what_is_polled_in_one_query() {
    let stage = Stage::new(Redis::shared_cluster().await, 70)
        .await
        .with("database.max_connections", CONNECTIONS);
    let (instance, admin) = stage.start().await;
    let poll = async |client: &Client| {
        send_many(30, 30, async |n| client.poll(&cabinet(10 + n)).await).await
    };
    poll(&admin).await;
    let log = shared_mysql().await.log_loads().await;
    let sales = send_many(120, 120, async |n| {
        admin
            .record_one(&cabinet(10 + n % 60), "sale", SKU, 1)
            .await
    });
    while_groups_are_stalled((&stage, &instance), 120, sales).await;

    let is_current = |reply: &Reply| reply.expect(200)["version"] == 3;
    assert!(poll(&admin).await.iter().all(is_current));
    assert_eq!(log.misses("stock"), 0);
    assert!(
        log.count("after-write") <= GROUPS_AT_ONCE + 1,
        "{} refills",
        log.count("after-write")
    );
    let unpolled = admin.poll(&cabinet(50)).await;
    assert!(is_current(&unpolled));
    assert!(unpolled.source().1 == "sql");
}

async fn a_lock_that_outlasts_a_write_is_contended() {
    let stage = Stage::new(Redis::shared_cluster().await, 3).await;
    let (_instance, admin) = stage.start().await;
    let sql = stage.setup.database.session().await;
    sql.run(
        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN; SELECT * FROM tenants FOR UPDATE;
         SELECT * FROM cabinets WHERE id = 1 FOR UPDATE; SELECT * FROM stock WHERE cabinet_id = 2 FOR UPDATE",
    )
    .await;
    let replies = tokio::join!(
        admin.record("CAB-0000", sale("cabinet")),
        admin.record("CAB-0001", sale("stock")),
        admin.post("/v1/cabinets/CAB-0000/openings", json!({})),
        admin.patch("/v1/cabinets/CAB-0000", json!({ "name": "New" })),
        admin.post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 1 })
        ),
    );
    <[_; 5]>::from(replies)
        .iter()
        .for_each(|reply| reply.expect_problem(503, "contended", "try again"));
    assert_eq!(
        stage
            .setup
            .database
            .number("SELECT COUNT(*) FROM movements WHERE kind = 'sale'")
            .await,
        0
    );
}
