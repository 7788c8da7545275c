//! Instances that die under load.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::stage::Stage;
use crate::support::Redis;
use crate::traffic::Traffic;

drills!(instances_killed_at_random_lose_and_double_nothing);

async fn instances_killed_at_random_lose_and_double_nothing() {
    let stage = Stage::new(Redis::shared_cluster().await, 10).await;
    let mut nodes = [stage.start().await, stage.start().await];
    let traffic = Traffic::start(&[&nodes[0].1, &nodes[1].1], 10).await;
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..20 {
        traffic.await_sales(rng.random_range(1..10)).await;
        nodes[rng.random_range(0..2)].0.restart().await;
    }
    let history = traffic.finish(&stage).await;
    let failures: Vec<_> = history.failed_polls.keys().chain(history.failed_sales.keys()).collect();
    assert_eq!(failures, [&0, &0], "only broken connections are expected");
}
