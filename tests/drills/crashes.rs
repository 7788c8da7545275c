//! Instances that die under load.

use nix::sys::signal::Signal;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::report::{fault_row, timed};
use crate::stage::{SKU, Stage, shared_mysql};
use crate::support::{Redis, eventually};
use crate::traffic::Traffic;

drills!(instances_killed_at_random_lose_and_double_nothing);
patient_drills!(sigterm_lets_requests_in_flight_finish);

async fn instances_killed_at_random_lose_and_double_nothing() {
    let stage = Stage::new(Redis::shared_cluster().await, 10).await;
    let mut nodes = [stage.start().await, stage.start().await];
    let traffic = Traffic::start(&[&nodes[0].1, &nodes[1].1], 10).await;
    let log = shared_mysql().await.log_loads().await;
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..20 {
        traffic.await_sales(rng.random_range(1..10)).await;
        nodes[rng.random_range(0..2)].0.restart().await;
    }
    let history = traffic.finish(&stage).await;
    fault_row("Instances killed 20 times", &history, log.budgeted(), None);
    let failures: Vec<_> = history
        .failed_polls
        .keys()
        .chain(history.failed_sales.keys())
        .collect();
    assert_eq!(failures, [&0, &0], "only broken connections are expected");
}

async fn sigterm_lets_requests_in_flight_finish() {
    let stage = Stage::new(Redis::shared_cluster().await, 11).await;
    let ((mut stopping, here), (_second, there)) = (stage.start().await, stage.start().await);
    let traffic = Traffic::start(&[&here, &there], 10).await;
    let (log, sql) = (
        shared_mysql().await.log_loads().await,
        stage.setup.database.session().await,
    );
    sql.run("BEGIN; SELECT * FROM cabinets WHERE id = 11 FOR UPDATE")
        .await;

    let stop = async {
        let is_in_flight = async || stopping.metric("deferred_writes").await > 40.0;
        eventually("the write is in flight", is_in_flight).await;
        stopping.process.signal(Signal::SIGTERM);
        eventually("it takes no more connections", async || {
            stopping.anonymous().try_get("/healthz").await.is_none()
        })
        .await;
        sql.run("COMMIT").await;
    };
    tokio::join!(here.record_one("CAB-0010", "count", SKU, 77), stop)
        .0
        .expect(201);
    let took = eventually("it exits", async || {
        stopping.process.exit_status().is_some()
    })
    .await;
    timed("SIGTERM: it exits, with idle connections open", took, 10);
    assert!(stopping.process.exit_status().unwrap().success());
    assert_eq!(there.confirmed().poll("CAB-0010").await.quantity(SKU), 77);

    stopping.restart().await;
    traffic.await_sales(20).await;
    let history = traffic.finish(&stage).await;
    fault_row("SIGTERM, then a restart", &history, log.budgeted(), None);
    assert!(
        history
            .failed_polls
            .keys()
            .chain(history.failed_sales.keys())
            .all(|&status| status == 0)
    );
}
