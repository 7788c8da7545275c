//! Long polls on one instance, woken by sales on another.

use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::report::timed;
use crate::stage::{SKU, Stage, count, send_many, shared_mysql};
use crate::support::{Redis, eventually};

const LONG_POLL: &str = "/v1/cabinets/CAB-0000/stock?wait=60";
const WAIT: Duration = Duration::from_secs(60);

drills!(waiters_cost_no_sql);
patient_drills!(a_sale_answers_a_long_poll_on_the_other_instance);

async fn a_sale_answers_a_long_poll_on_the_other_instance() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let ((_first, here), (second, there)) = (stage.start().await, stage.start().await);
    let (mut last, mut delays, mut rng) = (
        there.poll("CAB-0000").await,
        Vec::new(),
        StdRng::seed_from_u64(7),
    );
    for _ in 0..100 {
        let waiting = there.having_seen(&last);
        let sell = async {
            eventually("the poll is parked", async || {
                second.metric("long_polls").await == 1.0
            })
            .await;
            // Otherwise every sale would fall at the same point between two polls of the feed.
            tokio::time::sleep(Duration::from_millis(rng.random_range(0..50))).await;
            (
                Instant::now(),
                here.record_one("CAB-0000", "sale", SKU, 1)
                    .await
                    .expect(201),
            )
        };
        let (woken, (sent, sale)) = tokio::join!(waiting.get(LONG_POLL), sell);
        delays.push(sent.elapsed());
        assert!(sent.elapsed() < WAIT / 2, "it was not woken, but ran out");
        assert_eq!(woken.expect(200)["version"], sale["version"]);
        last = woken;
    }
    delays.sort();
    timed(
        "A sale answers a long poll on the other instance: median",
        delays[49],
        1,
    );
    timed("The same at p99", delays[98], 1);
}

async fn waiters_cost_no_sql() {
    let stage = Stage::new(Redis::shared_cluster().await, 1).await;
    let ((_first, here), (second, there)) = (stage.start().await, stage.start().await);
    let waiting = there.having_seen(&there.poll("CAB-0000").await);
    let log = shared_mysql().await.log_loads().await;
    let sell = async {
        eventually("all are parked", async || {
            second.metric("long_polls").await == 300.0
        })
        .await;
        here.record_one("CAB-0000", "sale", SKU, 1)
            .await
            .expect(201);
    };
    let (woken, ()) = tokio::join!(send_many(300, 300, |_| waiting.get(LONG_POLL)), sell);
    assert_eq!(count(&woken, 200), 300);
    assert!(log.count("after-write") == 1);
    assert!(log.count("miss") <= 1);
}
