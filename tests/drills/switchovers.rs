//! The database's address moves to a replica.

use serde_json::json;

use crate::report::{fault_row, timed};
use crate::stage::{SKU, Stage, cabinet};
use crate::support::{Client, Database, MySql, Proxy, Redis, Reply, Session, Setup, eventually};
use crate::traffic::Traffic;

const CABINETS: usize = 10;

drills!(
    a_planned_switchover_breaks_no_promise,
    a_failover_to_a_replica_that_fell_behind_starts_a_new_epoch,
    a_write_that_is_lost_before_the_feed_has_shown_it_is_noticed
);

struct Pair {
    primary: MySql,
    replica: MySql,
    /// Instances reach the database through this.
    address: Proxy,
    stage: Stage,
    on_replica: Database,
}

impl Pair {
    async fn start() -> Self {
        let (primary, replica) = (
            MySql::start_replicable(1).await,
            MySql::start_replicable(2).await,
        );
        replica.follow(&primary).await;
        let database = primary.service_database().await;
        let on_replica = Database::at(
            database
                .url
                .replace(&primary.port.to_string(), &replica.port.to_string()),
        );
        let setup = Setup::on(database).with("redis.url", &Redis::shared_cluster().await.url);
        let stage = Stage {
            admin_key: setup.seed("demo", CABINETS + 1, 2),
            setup,
        };
        let (stage, address) = stage.behind_a_proxy(primary.port).await;
        Self {
            primary,
            replica,
            address,
            stage,
            on_replica,
        }
    }

    /// Waits until the replica has all that the primary has now, and ends the replication.
    async fn detach_replica(&self) {
        let marker = self.primary.new_database().await;
        let on_replica = marker.url.replace(
            &self.primary.port.to_string(),
            &self.replica.port.to_string(),
        );
        eventually("the replica catches up", async || {
            Session::try_open(&on_replica).await.is_some()
        })
        .await;
        self.replica.run("STOP REPLICA").await;
    }

    async fn promote_replica(&mut self) {
        self.replica.run("SET GLOBAL read_only = OFF").await;
        self.address.move_to(self.replica.port);
        self.stage.setup.database = self.on_replica.clone();
    }
}

async fn a_planned_switchover_breaks_no_promise() {
    let mut pair = Pair::start().await;
    let ((first, here), (second, there)) = (pair.stage.start().await, pair.stage.start().await);
    let (key_id, key) = here.new_key(json!({ "role": "viewer" })).await;
    let untouched = there.with_key(&key).poll(&cabinet(CABINETS)).await;
    let traffic = Traffic::start(&[&here, &there], CABINETS).await;

    pair.primary.run("SET GLOBAL read_only = ON").await;
    for client in [&here, &there] {
        eventually("polls turn stale", async || {
            client.poll(&cabinet(0)).await.source() == (200, "stale")
        })
        .await;
        assert_eq!(
            client.get("/readyz").await.expect(200)["status"],
            "degraded"
        );
    }
    pair.detach_replica().await;
    pair.promote_replica().await;
    let sells =
        async |client: &Client| client.record_one(&cabinet(0), "waste", "SKU-0001", 1).await;
    let both_sell = async || sells(&here).await.status == 201 && sells(&there).await.status == 201;
    let recovery = eventually("writes work again", both_sell).await;
    timed("MySQL switchover: writes work again", recovery, 10);

    here.delete(&format!("/v1/keys/{key_id}")).await.expect(204);
    there
        .with_key(&key)
        .confirmed()
        .poll(&cabinet(0))
        .await
        .expect(401);
    there
        .having_seen(&untouched)
        .poll(&cabinet(CABINETS))
        .await
        .expect(304);
    traffic.await_sales(40).await;
    let history = traffic.finish(&pair.stage).await;
    let loads = first.metric("sql_loads_total").await + second.metric("sql_loads_total").await;
    fault_row("MySQL switchover", &history, loads as usize, Some(recovery));
    assert!(
        history.failed_polls.is_empty(),
        "{:?}",
        history.failed_polls
    );
    assert!(
        history.failed_sales.keys().all(|status| *status == 503),
        "{:?}",
        history.failed_sales
    );
    assert_eq!(there.get("/readyz").await.expect(200)["status"], "ok");
}

async fn a_failover_to_a_replica_that_fell_behind_starts_a_new_epoch() {
    let mut pair = Pair::start().await;
    pair.stage = pair.stage.unaudited().going_back();
    let ((_first, here), (_second, there)) = (pair.stage.start().await, pair.stage.start().await);
    let code = &cabinet(0);
    here.record_one(code, "count", SKU, 50).await.expect(201);
    pair.detach_replica().await;
    here.record_one(code, "count", SKU, 11).await.expect(201);
    let lost = there.confirmed().poll(code).await;

    pair.primary.process.kill();
    pair.promote_replica().await;
    for client in [&here, &there] {
        let fresh = eventually_fresh(client, code).await;
        assert_eq!(fresh.quantity(SKU), 50);
    }
    // The cabinet now reaches the lost version, with other content.
    here.record_one(code, "count", SKU, 22).await.expect(201);
    assert_eq!(
        there
            .confirmed()
            .having_seen(&lost)
            .poll(code)
            .await
            .quantity(SKU),
        22
    );
}

async fn a_write_that_is_lost_before_the_feed_has_shown_it_is_noticed() {
    let mut pair = Pair::start().await;
    pair.stage = pair.stage.unaudited().going_back();
    let (_instance, admin) = pair.stage.start().await;
    let code = &cabinet(0);
    let kept = admin.poll(code).await.quantity(SKU);
    pair.detach_replica().await;
    pair.address.hold_reply_with(&["is_read_only"]);
    pair.address.await_held().await;
    admin.record_one(code, "count", SKU, 777).await.expect(201);
    assert_eq!(admin.poll(code).await.quantity(SKU), 777);

    pair.primary.process.kill();
    pair.address.release();
    pair.promote_replica().await;
    assert_eq!(eventually_fresh(&admin, code).await.quantity(SKU), kept);
}

async fn eventually_fresh(client: &Client, code: &str) -> Reply {
    let mut last = None;
    eventually("a poll is confirmed", async || {
        last.insert(client.confirmed().poll(code).await).status == 200
    })
    .await;
    last.unwrap()
}
