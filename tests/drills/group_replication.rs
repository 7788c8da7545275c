//! The primary of a three-node group loses the other two, but an instance can still reach it.

use std::time::Duration;

use crate::report::timed;
use crate::stage::{SKU, Stage, cabinet};
use crate::support::{
    Client, Database, Flavour, MySql, Redis, Setup, eventually, free_port, within,
};

patient_drills!(a_primary_that_is_cut_off_vouches_for_nothing);

/// A group takes at least this long to suspect a member, and longer to replace it.
const SOONEST_ELECTION: Duration = Duration::from_secs(5);

async fn start_member(server_id: u32) -> MySql {
    let options = format!(
        "--server-id={server_id} --gtid-mode=ON --enforce-gtid-consistency=ON --sync-binlog=0 \
         --innodb-flush-log-at-trx-commit=2 --report-host=127.0.0.1 --plugin-load-add=group_replication.so \
         --loose-group-replication-start-on-boot=OFF --loose-group-replication-recovery-get-public-key=ON \
         --loose-group-replication-group-name=5a0c4ade-0000-4000-8000-000000000001"
    );
    let member =
        MySql::start_with(Flavour::MySql, &Vec::from_iter(options.split_whitespace())).await;
    member.forget_its_history().await;
    member
}

/// Returns the address at which it talks to its group. Without a `seed`, it begins a group.
async fn join_group(member: &MySql, seed: Option<&str>) -> String {
    let address = format!("127.0.0.1:{}", free_port());
    let settings = format!(
        "SET GLOBAL group_replication_local_address = '{address}', GLOBAL group_replication_group_seeds = '{}',
            GLOBAL group_replication_bootstrap_group = {}",
        seed.unwrap_or_default(),
        if seed.is_some() { "OFF" } else { "ON" }
    );
    member.run(&settings).await;
    member.start_group_replication().await;
    address
}

async fn transactions_of(member: &MySql) -> String {
    member
        .session()
        .await
        .rows::<String>("SELECT @@global.gtid_executed")
        .await
        .remove(0)
}

async fn await_writable(member: &MySql) {
    let session = member.session().await;
    eventually("the member is the primary", async || {
        !session.rows::<bool>("SELECT @@global.read_only").await[0]
    })
    .await;
}

async fn sells(client: &Client) -> bool {
    client.record_one(&cabinet(0), "sale", SKU, 1).await.status == 201
}

async fn a_primary_that_is_cut_off_vouches_for_nothing() {
    if Flavour::best() != Flavour::MySql {
        return println!("left out: only MySQL has Group Replication");
    }
    let (old, mut new, mut third) = tokio::join!(start_member(1), start_member(2), start_member(3));
    let seed = join_group(&old, None).await;
    await_writable(&old).await;
    join_group(&new, Some(&seed)).await;
    join_group(&third, Some(&seed)).await;
    let setup =
        Setup::on(old.new_database().await).with("redis.url", &Redis::shared_cluster().await.url);
    let on_new = Database::at(
        setup
            .database
            .url
            .replace(&old.port.to_string(), &new.port.to_string()),
    );

    let stage = Stage {
        admin_key: setup.seed("demo", 1, 2),
        setup,
    };
    let (behind_address, address) = stage.behind_a_proxy(old.port).await;
    let (_stranded, there) = behind_address.start().await;
    there
        .record_one(&cabinet(0), "count", SKU, 50)
        .await
        .expect(201);
    there.poll(&cabinet(0)).await.expect(200);
    crate::support::await_numbering(&stage.setup.database).await;
    let applied = format!(
        "SELECT WAIT_FOR_EXECUTED_GTID_SET('{}', 50)",
        transactions_of(&old).await
    );
    assert_eq!(new.session().await.rows::<i64>(&applied).await, [0]);

    // One machine cannot cut a link between two of its ports. So the other two end, and one comes
    // back where the old primary does not find it.
    new.process.kill();
    third.process.kill();
    within(SOONEST_ELECTION, "polls turn stale", async || {
        there.poll(&cabinet(0)).await.source() == (200, "stale")
    })
    .await;
    assert!(
        !old.session()
            .await
            .rows::<bool>("SELECT @@global.read_only")
            .await[0]
    );
    new.restart().await;
    join_group(&new, None).await;
    await_writable(&new).await;

    let (_elsewhere, here) = stage
        .clone()
        .with("database.url", &on_new.url)
        .start()
        .await;
    assert!(sells(&here).await);
    assert_eq!(there.poll(&cabinet(0)).await.source(), (200, "stale"));
    there.confirmed().poll(&cabinet(0)).await.expect(503);

    // Its open connections stay with the old primary.
    address.move_to(new.port);
    let recovery = eventually("sales resume", async || sells(&there).await).await;
    timed(
        "Group Replication: sales resume once the address has moved",
        recovery,
        10,
    );
    for client in [&here, &there] {
        assert_eq!(client.confirmed().poll(&cabinet(0)).await.quantity(SKU), 48);
    }
}
