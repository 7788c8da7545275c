//! The database fails under load.

use std::cell::Cell;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::report::{fault_row, timed};
use crate::stage::{SKU, Stage, cabinet, shared_mysql};
use crate::support::{Client, Flavour, MySql, Redis, eventually};
use crate::traffic::Traffic;

const CABINETS: usize = 10;
const MAX_STALE_SECS: u64 = 6;

drills!(a_backup_is_restored_and_the_cache_flushed);
patient_drills!(mysql_is_killed, mysql_is_frozen);

async fn mysql_is_killed() {
    outage(
        "MySQL killed",
        |mysql| mysql.process.kill(),
        async |mysql| mysql.restart().await,
    )
    .await;
}

async fn mysql_is_frozen() {
    outage(
        "MySQL frozen",
        |mysql| mysql.process.freeze(),
        async |mysql| mysql.process.thaw(),
    )
    .await;
}

async fn outage(fault: &str, fail: impl FnOnce(&mut MySql), mend: impl AsyncFnOnce(&mut MySql)) {
    let mut mysql = MySql::start(Flavour::best()).await;
    let stage = Stage::on(&mysql, Redis::shared_cluster().await, CABINETS)
        .await
        .with("cache.max_stale_secs", MAX_STALE_SECS);
    let ((first, here), (second, there)) = (stage.start().await, stage.start().await);
    let traffic = Traffic::start(&[&here, &there], CABINETS).await;
    let sql_loads =
        async || first.metric("sql_loads_total").await + second.metric("sql_loads_total").await;
    let loads_before = sql_loads().await;

    fail(&mut mysql);
    let failed = Instant::now();
    for client in [&here, &there] {
        await_honestly_stale(client, failed).await;
    }
    for client in [&here, &there] {
        eventually("stale answers end", async || {
            client.poll(&cabinet(0)).await.status == 503
        })
        .await;
        assert!(failed.elapsed().as_secs() >= MAX_STALE_SECS - 1);
    }
    eventually("it has nothing to serve", async || {
        here.get("/readyz").await.status == 503
    })
    .await;

    mend(&mut mysql).await;
    let is_fresh = async |client: &Client| client.confirmed().poll(&cabinet(0)).await.status == 200;
    let recovery = eventually("both recover", async || {
        is_fresh(&here).await && is_fresh(&there).await
    })
    .await;
    traffic.await_sales(40).await;
    let history = traffic.finish(&stage).await;
    fault_row(
        fault,
        &history,
        (sql_loads().await - loads_before) as usize,
        Some(recovery),
    );
    assert_eq!(
        history
            .failed_polls
            .keys()
            .chain(history.failed_sales.keys())
            .collect::<Vec<_>>(),
        [&503, &503]
    );
    timed(&format!("{fault}: the slowest request"), history.slowest, 6);
    assert!(history.stale() > 0);
    assert!(
        history
            .reads
            .iter()
            .all(|read| read.age <= Some(Duration::from_secs(MAX_STALE_SECS + 1)))
    );
}

async fn await_honestly_stale(client: &Client, failed: Instant) {
    eventually("polls turn stale", async || {
        client.poll(&cabinet(0)).await.source() == (200, "stale")
    })
    .await;
    let down_for = failed.elapsed().as_secs();
    let age: u64 = client
        .poll(&cabinet(1))
        .await
        .header("age")
        .parse()
        .unwrap();
    assert!(
        (down_for..=failed.elapsed().as_secs() + 2).contains(&age),
        "Age is {age} after {down_for} s"
    );
    let readiness = client.get("/readyz").await.expect(200);
    assert_eq!(
        [&readiness["status"], &readiness["database"]],
        ["degraded", "down"]
    );

    let (confirmed, stranger) = (
        client.confirmed(),
        client.with_key(&format!("stk_{:040}", 0)),
    );
    let refusals = tokio::join!(
        client.poll("NOWHERE"),
        client.get("/v1/cabinets/CAB-0000/stock/NOTHING"),
        stranger.poll("CAB-0000"),
        confirmed.poll("CAB-0000"),
        client.post(
            "/v1/products",
            json!({ "sku": "TEA", "name": "Tea", "price": 1 })
        ),
    );
    <[_; 5]>::from(refusals)
        .iter()
        .for_each(|reply| reply.expect_problem(503, "unavailable", "database"));
}

async fn a_backup_is_restored_and_the_cache_flushed() {
    let stage = Stage::new(Redis::shared_cluster().await, CABINETS + 1)
        .await
        .going_back();
    let ((_first, here), (_second, there)) = (stage.start().await, stage.start().await);
    let code = &cabinet(CABINETS);
    here.record_one(code, "count", SKU, 50).await.expect(201);
    let backup = stage.setup.database.dump();
    here.record_one(code, "count", SKU, 11).await.expect(201);
    here.post(
        "/v1/cabinets",
        json!({ "code": "LOST", "name": "Made after the backup" }),
    )
    .await
    .expect(201);
    let before_restore = there.confirmed().poll(code).await;

    restore_among_sales(&stage, &backup, [&here, &there]).await;
    for client in [&here, &there] {
        assert_eq!(client.confirmed().poll(code).await.quantity(SKU), 50);
        client.poll("LOST").await.expect(404);
    }
    // The restored cabinet now reaches the version that the old ETag names, with other content.
    here.record_one(code, "count", SKU, 22).await.expect(201);
    for client in [&here, &there] {
        let stock = client
            .confirmed()
            .having_seen(&before_restore)
            .poll(code)
            .await;
        assert_eq!(
            (stock.quantity(SKU), &stock.json()["version"]),
            (22, &before_restore.json()["version"])
        );
    }
    stage
        .setup
        .database
        .run("DELETE FROM movements WHERE kind = 'sale'; DELETE FROM movement_lines WHERE kind = 'sale'")
        .await;
    let traffic = Traffic::start(&[&here, &there], CABINETS).await;
    let log = shared_mysql().await.log_loads().await;
    stage.setup.run("cache flush");
    traffic.await_sales(60).await;
    let history = traffic.finish(&stage).await;
    fault_row("`cache flush` under load", &history, log.budgeted(), None);
    history.assert_nothing_failed();
}

/// As the runbook says. The checker cannot watch, because a restore is meant to take versions back.
async fn restore_among_sales(stage: &Stage, backup: &str, clients: [&Client; 2]) {
    let (sold, goal) = (Cell::new(0), Cell::new(usize::MAX));
    let sell = async |client: &Client| {
        while sold.get() < goal.get() {
            let code = cabinet(sold.replace(sold.get() + 1) % CABINETS);
            let (sale, poll) =
                tokio::join!(client.record_one(&code, "sale", SKU, 1), client.poll(&code));
            assert!(matches!(sale.status, 201 | 503), "{sale:?}");
            assert!(poll.status == 503 || poll.item(SKU).is_object(), "{poll:?}");
        }
    };
    let restore = async {
        let mysql = shared_mysql().await;
        let (restored, replaced) = (mysql.new_database().await, mysql.new_database().await);
        let (setup, backup) = (stage.setup.clone(), backup.to_owned());
        let swap = restored.swap_statement(&setup.database, &replaced);
        tokio::task::spawn_blocking(move || restored.restore(&backup))
            .await
            .unwrap();
        setup
            .database
            .run(&setup.database.session().await.rows::<String>(&swap).await[0])
            .await;
        tokio::task::spawn_blocking(move || setup.run("cache flush"))
            .await
            .unwrap();
        goal.set(sold.get() + 20);
    };
    tokio::join!(sell(clients[0]), sell(clients[1]), restore);
    let unexplained = "SELECT COUNT(*) FROM stock s WHERE s.cabinet_id <= 10 AND s.balance <> (
        SELECT SUM(IF(l.kind = 'sale', -l.quantity, l.quantity)) FROM movement_lines l
        JOIN movements m ON m.id = l.movement_id WHERE l.cabinet_id = s.cabinet_id AND l.product_id = s.product_id)";
    assert_eq!(stage.setup.database.number(unexplained).await, 0);
}
