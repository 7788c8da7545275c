//! The manual's recipes for backing up and restoring.

use serde_json::json;

use crate::stage::{SKU, Stage, cabinet};
use crate::support::{Client, Database, MySql, Redis, Setup, await_numbering, eventually};
use crate::traffic::Traffic;

drills!(
    sqlite_is_backed_up_among_sales_and_restored,
    mysql_with_gtids_is_dumped_and_restored_as_the_services_user
);

async fn sqlite_is_backed_up_among_sales_and_restored() {
    let setup = Setup::on(Database::sqlite());
    let stage = Stage {
        admin_key: setup.seed("demo", 200, 50),
        setup,
    };
    let (mut instance, admin) = stage.start().await;
    let traffic = Traffic::with_sellers(&[&admin], 10, 8).await;
    let sold_before = traffic.look(|history| history.writes.len()) as i64;
    stage.setup.run_aside("backup backup.db").await;
    traffic.await_sales(10).await;
    traffic.finish(&stage).await.assert_nothing_failed();
    assert!(
        stage
            .setup
            .refusal("backup backup.db")
            .contains("exists already")
    );

    let lost = Lost::make(&admin).await;
    instance.process.kill();
    let live = stage.setup.database.file().unwrap();
    std::fs::copy(stage.setup.folder().join("backup.db"), &live).unwrap();
    ["db-wal", "db-shm"]
        .iter()
        .for_each(|suffix| std::fs::remove_file(live.with_extension(suffix)).unwrap());
    let database = &stage.setup.database;
    assert_eq!(
        database
            .session()
            .await
            .rows::<String>("PRAGMA integrity_check")
            .await,
        ["ok"]
    );
    assert!(
        database
            .number("SELECT COUNT(*) FROM movements WHERE kind = 'sale'")
            .await
            >= sold_before
    );
    instance.restart().await;
    lost.send_again(&admin).await;
}

async fn mysql_with_gtids_is_dumped_and_restored_as_the_services_user() {
    let mysql = MySql::start_replicable(1).await;
    let redis = Redis::shared_cluster().await;
    let setup = Setup::on(mysql.service_database().await).with("redis.url", &redis.url);
    let stage = Stage {
        admin_key: setup.seed("demo", 21, 2),
        setup,
    }
    .unaudited()
    .going_back();
    assert!(
        stage
            .setup
            .refusal("backup backup.db")
            .contains("mysqldump")
    );
    let (mut instance, admin) = stage.start().await;
    let backup = stage.setup.database.dump();

    let lost = Lost::make(&admin).await;
    instance.process.kill();
    let emptying = include_str!("../../docs/operations.md")
        .split('\'')
        .find(|sql| sql.starts_with("DROP DATABASE"));
    stage
        .setup
        .database
        .run(
            &emptying
                .unwrap()
                .replace("stockade", &stage.setup.database.name()),
        )
        .await;
    stage.setup.database.restore(&backup);
    stage.setup.run("migrate");
    stage.setup.run("cache flush");
    instance.restart().await;
    lost.send_again(&admin).await;

    // Forgetting the flush does no harm, because Redis remembers how far the feed had come.
    await_numbering(&stage.setup.database).await;
    let backup = stage.setup.database.dump();
    let (before, head) = (
        admin.poll(&cabinet(0)).await,
        stage
            .setup
            .database
            .number("SELECT head FROM feed_head")
            .await,
    );
    admin
        .record_one(&cabinet(0), "count", SKU, 777)
        .await
        .expect(201);
    let mark = stage
        .redis_key("stock", "")
        .await
        .replace("stock:{1:}", "head");
    eventually("Redis is told", async || {
        redis
            .run(&["GET", &mark])
            .parse::<i64>()
            .is_ok_and(|told| told > head)
    })
    .await;
    instance.process.kill();
    stage.setup.database.restore(&backup);
    instance.restart().await;
    assert_eq!(
        admin.poll(&cabinet(0)).await.quantity(SKU),
        before.quantity(SKU)
    );
}

/// What happens after the backup, in a cabinet of its own: a key is made, and two sales are
/// acknowledged.
struct Lost {
    key_id: i64,
    sales: [serde_json::Value; 2],
    etag: String,
    quantity: i64,
    cursor: String,
}

impl Lost {
    const CABINET: usize = 20;

    async fn make(admin: &Client) -> Self {
        let code = &cabinet(Self::CABINET);
        let key_id = admin.new_key(json!({ "role": "staff" })).await.0;
        let now = jiff::Timestamp::now().to_string();
        let sale = |id| json!({ "id": id, "kind": "sale", "occurred_at": now, "lines": [{ "sku": SKU, "quantity": 1 }] });
        let sales = [sale("one"), sale("two")];
        for sale in &sales {
            admin.record(code, sale.clone()).await.expect(201);
        }
        let stock = admin.poll(code).await;
        Self {
            key_id,
            sales,
            etag: stock.header("etag").into(),
            quantity: stock.quantity(SKU),
            cursor: admin.latest().await,
        }
    }

    /// As the device guide says.
    async fn send_again(self, admin: &Client) {
        let code = &cabinet(Self::CABINET);
        assert_ne!(
            admin.new_key(json!({ "role": "staff" })).await.0,
            self.key_id,
            "a key's id was used again"
        );
        let stock = admin.poll(code).await;
        assert_ne!(stock.quantity(SKU), self.quantity, "nothing was lost");
        assert_ne!(
            stock.header("etag").split('-').next(),
            self.etag.split('-').next()
        );

        for status in [201, 200] {
            let path = format!("/v1/cabinets/{code}/movements/batch");
            let results = admin
                .post(&path, json!({ "movements": self.sales }))
                .await
                .expect(200);
            assert_eq!(
                [
                    &results["results"][0]["status"],
                    &results["results"][1]["status"]
                ],
                [status; 2]
            );
            assert_eq!(admin.poll(code).await.quantity(SKU), self.quantity);
        }
        // On MySQL the log is as long again by now, so only the cursor's id can tell.
        admin
            .get(&format!("/v1/events?after={}", self.cursor))
            .await
            .expect_problem(410, "cursor_gone", "restored");
    }
}
