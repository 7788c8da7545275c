//! What a job costs grows no faster than the job, by the database's own count of the rows read.

use serde_json::json;

use crate::stage::{SKU, cabinet, shared_mysql};
use crate::support::{Client, Instance, Session, Setup, await_books, await_numbering};

drills!(
    ten_times_the_products_make_an_export_read_ten_times_the_rows,
    a_late_sale_reads_the_ledger_only_as_far_as_the_next_count
);

async fn quiet_instance(setup: &Setup) -> (Instance, Session) {
    let instance = setup
        .clone()
        .with("cache.audit_keys_per_sec", 0)
        .serve()
        .await;
    await_numbering(&setup.database).await;
    await_books(&setup.database).await;
    (instance, setup.database.session().await)
}

async fn ten_times_the_products_make_an_export_read_ten_times_the_rows() {
    let setup = Setup::on(shared_mysql().await.new_database().await);
    let keys = [("small", 1), ("large", 10)].map(|(name, times)| {
        let seed = format!(
            "seed --tenant {name} --cabinets 60 --items {} --products {}",
            50 * times,
            1_000 * times
        );
        setup.run(&seed)["admin_key"].as_str().unwrap().to_owned()
    });
    let (instance, sql) = quiet_instance(&setup).await;
    let rows_read = async |key: &str, export: &str| {
        let before = sql.rows_read().await;
        let file = instance
            .client(key)
            .get(&format!("/v1/exports/{export}"))
            .await;
        assert!(file.text().lines().count() > 50, "{export}: {file:?}");
        sql.rows_read().await - before
    };
    let exports = [
        "pick-list.csv?group_by=product",
        "pick-list.csv",
        "stock.csv",
        "assortments.csv",
        "valuation.csv",
        "valuation.csv?sort=retail",
        "valuation.csv?group_by=cabinet",
    ];
    for export in exports {
        let (small, large) = (
            rows_read(&keys[0], export).await,
            rows_read(&keys[1], export).await,
        );
        assert!(
            large < 15 * small,
            "{export} read {small} rows, and then {large}"
        );
    }
}

async fn a_late_sale_reads_the_ledger_only_as_far_as_the_next_count() {
    const LATER_SALES: usize = 5_000;
    let setup = Setup::on(shared_mysql().await.new_database().await);
    let key = setup.seed("demo", 1, 2);
    let (instance, sql) = quiet_instance(&setup).await;
    let admin = instance.client(&key);
    let now = jiff::Timestamp::now();
    let movement = |id: &str, kind: &str, minutes_ago: i64, quantity: i64| {
        let at = now - jiff::SignedDuration::from_mins(minutes_ago);
        json!({ "id": id, "kind": kind, "occurred_at": at.to_string(), "lines": [{ "sku": SKU, "quantity": quantity }] })
    };
    let record =
        async |client: &Client, movement| client.record(&cabinet(0), movement).await.expect(201);
    record(&admin, movement("first", "count", 4, 20)).await;
    record(&admin, movement("second", "count", 2, 15)).await;
    for batch in 0..LATER_SALES / 500 {
        let sales = Vec::from_iter((0..500).map(|n| json!({ "id": format!("{batch}-{n}"), "kind": "sale", "lines": [{ "sku": SKU, "quantity": 1 }] })));
        admin
            .post(
                "/v1/cabinets/CAB-0000/movements/batch",
                json!({ "movements": sales }),
            )
            .await
            .expect(200);
    }
    await_numbering(&setup.database).await;

    let before = sql.rows_read().await;
    record(&admin, movement("late", "sale", 3, 2)).await;
    let rows = sql.rows_read().await - before;
    assert!(rows < LATER_SALES / 5, "it read {rows} rows");
    let second = &admin
        .list("/v1/cabinets/CAB-0000/movements?id=second")
        .await[0];
    assert_eq!(second["lines"][0]["expected"], 18);
}
