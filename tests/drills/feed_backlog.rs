//! A change feed that holds more than one read takes in.

use serde_json::json;

use crate::stage::{SKU, Stage};
use crate::support::{Redis, await_numbering, eventually};

drills!(
    a_write_under_way_outlasts_a_feed_that_is_only_late,
    looking_past_a_busy_tenant_does_not_fetch_its_rows
);

/// Adds `thousands` of rows to the feed. `seq` and `tenant` are SQL, in which `a.n` counts the
/// thousands and `b.n` the rows of each, from 1.
fn add_changes(thousands: usize, seq: &str, tenant: &str) -> String {
    let count_to = |last: usize| Vec::from_iter((1..=last).map(|n| format!("SELECT {n} AS n")));
    format!(
        "INSERT INTO changes (seq, kind, tenant_id, name, version, created_at)
         SELECT {seq}, 'stock', {tenant}, CONCAT('C-', a.n, '-', b.n), 1, UNIX_TIMESTAMP() * 1000000
         FROM ({}) a, ({}) b",
        count_to(thousands).join(" UNION ALL "),
        count_to(1_000).join(" UNION ALL "),
    )
}

async fn a_write_under_way_outlasts_a_feed_that_is_only_late() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let (instance, admin) = stage.start().await;
    admin.get("/v1/me").await.expect(200);

    // These locks keep the edit waiting, and the feed's rows without a number.
    let sql = stage.setup.database.session().await;
    sql.run("BEGIN; SELECT * FROM tenants FOR UPDATE; SELECT * FROM feed_head FOR UPDATE")
        .await;
    let path = format!("/v1/products/{SKU}");
    let edit = admin.patch(&path, json!({ "price": 77 }));
    let fall_behind = async {
        // Too many for one read, and of too many tenants to look past.
        let backlog = add_changes(11, "NULL", "1000 + b.n");
        stage.setup.database.run(&backlog).await;
        eventually("the feed is well behind", async || {
            instance.metric("feed_lag_seconds").await > 3.2
        })
        .await;
        sql.run("ROLLBACK").await;
    };
    let (edited, ()) = tokio::join!(edit, fall_behind);
    assert_eq!(edited.expect(200)["price"], 77);
}

async fn looking_past_a_busy_tenant_does_not_fetch_its_rows() {
    const THOUSANDS: usize = 150;
    let stage = Stage::new(Redis::shared_cluster().await, 1)
        .await
        .unaudited();
    let (instance, _) = stage.start().await;
    let database = &stage.setup.database;
    await_numbering(database).await;
    let (sql, head) = (
        database.session().await,
        database.number("SELECT head FROM feed_head").await,
    );

    let bulk = add_changes(THOUSANDS, &format!("{head} + a.n"), "1000");
    sql.run(&format!("BEGIN; {bulk}")).await;
    let before = sql.status("Handler_read_next").await;
    sql.run(&format!(
        "UPDATE feed_head SET head = head + {THOUSANDS}; COMMIT"
    ))
    .await;
    eventually("all of it has been read", async || {
        instance.metric("floors").await >= 1_000.0 * THOUSANDS as f64
    })
    .await;

    let fetched = sql.status("Handler_read_next").await - before;
    assert!(fetched < 2_000 * THOUSANDS, "{fetched} rows were fetched");
}
