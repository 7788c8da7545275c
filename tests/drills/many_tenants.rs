//! Many tenants share commits and loads, and nothing else.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tokio::sync::oneshot;

use crate::cases::tenants::{self, OPENING_STOCK, price_of};
use crate::stage::{SKU, Stage, cabinet, count, send_many, shared_mysql};
use crate::support::{
    Client, Instance, Receiver, Redis, Reply, Session, Setup, await_books, await_numbering,
    eventually,
};

drills!(
    tenants_with_the_same_codes_and_ids_share_a_commit_and_never_meet,
    a_flush_without_redis_costs_few_queries_and_refuses_no_poll,
    a_sale_finds_room_however_many_tenants_import,
    a_webhooks_backlog_does_not_hold_up_its_tenants_lists,
);
patient_drills!(
    a_tenant_whose_stock_is_locked_is_taken_out_of_the_shared_commits,
    a_statement_that_times_out_costs_only_its_own_connection
);

async fn start(tenants: usize, cabinets: usize) -> (Instance, Vec<Client>) {
    let setup =
        Setup::on(shared_mysql().await.new_database().await).with("webhooks.allow_private", true);
    let instance = setup.serve().await;
    let keys = tenants::create(&instance, tenants, cabinets).await;
    await_numbering(&setup.database).await;
    let clients = keys.iter().map(|key| instance.client(key)).collect();
    (instance, clients)
}

async fn await_statements(sql: &Session, like: &str, at_least: i64) {
    let running =
        format!("SELECT COUNT(*) FROM information_schema.processlist WHERE info LIKE '{like}'");
    eventually(like, async || {
        sql.rows::<i64>(&running).await[0] >= at_least
    })
    .await;
}

/// Stalls every group that may be under way, with a sale of each of the `plugs`, until this many
/// requests are waiting. They then go together.
async fn gathered(
    instance: &Instance,
    plugs: &[Client],
    requests: usize,
    send: impl Future<Output = Vec<Reply>>,
) -> Vec<Reply> {
    let sql = instance.setup.database.session().await;
    sql.run("LOCK TABLES movements READ").await;
    let watcher = instance.setup.database.session().await;
    let await_stalled = async |groups: usize| {
        await_statements(&watcher, "INSERT INTO movements%", groups as i64).await;
    };
    let (all_stalled, may_send) = oneshot::channel();
    let stall = async |groups_before: usize, plug: &Client| {
        await_stalled(groups_before).await;
        plug.record_one(&cabinet(0), "sale", SKU, 1)
            .await
            .expect(201);
    };
    let stalls = join_all(plugs.iter().enumerate().map(|(n, plug)| stall(n, plug)));
    let release = async {
        await_stalled(plugs.len()).await;
        all_stalled.send(()).unwrap();
        eventually("all are waiting", async || {
            instance.metric("waiting_writes").await as usize == requests
        })
        .await;
        sql.run("UNLOCK TABLES").await;
    };
    let send = async {
        may_send.await.unwrap();
        send.await
    };
    tokio::join!(send, stalls, release).0
}

async fn tenants_with_the_same_codes_and_ids_share_a_commit_and_never_meet() {
    const TENANTS: usize = 40;
    const REQUESTS: usize = 400;
    const GROUPS_AT_ONCE: usize = 3;
    let (instance, clients) = start(TENANTS + GROUPS_AT_ONCE, 2).await;
    let (clients, plugs) = clients.split_at(TENANTS);
    await_books(&instance.setup.database).await;
    let groups_before = instance.metric("write_groups").await;

    // Few ids, so that tenants share them, and some come twice. The third cabinet does not exist.
    let mut rng = StdRng::seed_from_u64(24);
    let sent: Vec<_> = (0..REQUESTS)
        .map(|_| {
            (
                rng.random_range(0..TENANTS),
                rng.random_range(0..3),
                rng.random_range(0..5_usize),
            )
        })
        .collect();
    let quantity_of = |tenant: usize, id: usize| (1 + tenant + 100 * id) as i64;
    let send = async |n: usize| {
        let (tenant, number, id) = sent[n];
        let lines = json!([{ "sku": SKU, "quantity": quantity_of(tenant, id) }]);
        clients[tenant]
            .record(
                &cabinet(number),
                json!({ "id": format!("s{id}"), "kind": "sale", "lines": lines }),
            )
            .await
    };
    let replies = gathered(
        &instance,
        plugs,
        REQUESTS,
        send_many(REQUESTS, REQUESTS, send),
    )
    .await;
    let groups = instance.metric("write_groups").await - groups_before;
    assert!(groups < 10.0, "{REQUESTS} requests took {groups} commits");

    let mut sold = BTreeMap::new();
    for (&(tenant, number, id), reply) in sent.iter().zip(&replies) {
        if number == 2 {
            reply.expect(404);
            continue;
        }
        let line = &reply.json()["lines"][0];
        assert_eq!(
            [&line["quantity"], &line["price"]],
            [quantity_of(tenant, id), price_of(tenant)],
            "{reply:?}"
        );
        sold.insert((tenant, number, id), quantity_of(tenant, id));
    }
    assert_eq!(count(&replies, 201), sold.len());
    for (tenant, client) in clients.iter().enumerate() {
        let own = || sold.iter().filter(|((owner, ..), _)| *owner == tenant);
        for number in 0..2 {
            let units: i64 = own()
                .filter(|((_, at, _), _)| *at == number)
                .map(|(_, units)| units)
                .sum();
            let item = client.poll(&cabinet(number)).await.item(SKU);
            assert_eq!(
                [&item["quantity"], &item["price"]],
                [OPENING_STOCK - units, price_of(tenant)]
            );
        }
        let events = client.events("type=movement.recorded").await;
        let sales = events
            .iter()
            .map(|event| &event["data"]["movement"])
            .filter(|movement| movement["kind"] == "sale");
        let prices = Vec::from_iter(sales.map(|sale| sale["lines"][0]["price"].as_i64().unwrap()));
        assert_eq!(prices, vec![price_of(tenant); own().count()]);
    }
}

async fn a_flush_without_redis_costs_few_queries_and_refuses_no_poll() {
    const TENANTS: usize = 200;
    let setup = Setup::on(shared_mysql().await.new_database().await);
    let keys = tenants::create(&setup.serve().await, TENANTS, 2).await;
    let log = shared_mysql().await.log_loads().await;
    // With a query for each tenant and kind, the warm-up would take 40 s.
    let instance = setup
        .with("limits.fallback_per_sec", 20)
        .with("cache.audit_keys_per_sec", 0)
        .serve()
        .await;

    assert!(
        log.count("warm-up") < 20,
        "{} queries",
        log.count("warm-up")
    );

    instance.setup.run("cache flush");
    let poll = async |n: usize| {
        instance
            .client(&keys[n % TENANTS])
            .confirmed()
            .poll(&cabinet(n / TENANTS))
            .await
    };
    let polls = send_many(2 * TENANTS, 2 * TENANTS, poll).await;
    for (n, poll) in polls.iter().enumerate() {
        assert_eq!(poll.item(SKU)["price"], price_of(n % TENANTS));
    }
}

async fn a_sale_finds_room_however_many_tenants_import() {
    let (instance, clients) = start(9, 1).await;
    let (seller, importers) = clients.split_last().unwrap();
    let sql = instance.setup.database.session().await;
    sql.run("LOCK TABLES cabinet_tags WRITE").await;
    let imports = join_all(
        importers
            .iter()
            .map(|client| client.import("cabinets", "cabinet,tags\nNEW,NORTH\n")),
    );
    let business = async {
        let watcher = instance.setup.database.session().await;
        await_statements(&watcher, "%FROM cabinet_tags%", 3).await;
        for _ in 0..20 {
            seller
                .record_one(&cabinet(0), "sale", SKU, 1)
                .await
                .expect(201);
        }
        seller
            .patch(&format!("/v1/products/{SKU}"), json!({ "price": 1 }))
            .await
            .expect(200);
        sql.run("UNLOCK TABLES").await;
    };
    assert_eq!(
        count(&tokio::join!(imports, business).0, 200),
        importers.len()
    );
}

async fn a_webhooks_backlog_does_not_hold_up_its_tenants_lists() {
    let (instance, clients) = start(1, 1).await;
    let (admin, receiver) = (&clients[0], Receiver::start().await);
    for _ in 0..8 {
        receiver.subscribe(admin, &["movement.recorded"]).await;
    }
    admin
        .record_one(&cabinet(0), "sale", SKU, 1)
        .await
        .expect(201);
    eventually("all deliver", async || receiver.attempts() >= 8).await;

    // Each webhook checks its lease after it has read a page, and now waits there.
    let sql = instance.setup.database.session().await;
    sql.run("LOCK TABLES webhooks WRITE").await;
    admin
        .record_one(&cabinet(0), "sale", SKU, 1)
        .await
        .expect(201);
    let watcher = instance.setup.database.session().await;
    let checking = "SELECT `webhooks`.`id` FROM%";
    await_statements(&watcher, checking, 1).await;
    for _ in 0..20 {
        admin.get("/v1/cabinets").await.expect(200);
    }
    assert_eq!(receiver.attempts(), 8);
    assert!(
        !instance.process.log().contains("within 10s"),
        "the lists waited for a webhook to time out"
    );
}

async fn a_tenant_whose_stock_is_locked_is_taken_out_of_the_shared_commits() {
    let (instance, clients) = start(3, 1).await;
    let sql = instance.setup.database.session().await;
    let its_cabinet = "SELECT c.id FROM cabinets c JOIN tenants t ON t.id = c.tenant_id WHERE t.name = 'tenant-0'";
    let id = sql.rows::<i64>(its_cabinet).await[0];
    sql.run(&format!("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN; SELECT * FROM stock WHERE cabinet_id = {id} FOR UPDATE")).await;

    let is_over = std::cell::Cell::new(false);
    let stuck = async {
        clients[0]
            .record_one(&cabinet(0), "sale", SKU, 1)
            .await
            .expect_problem(503, "contended", "try again");
        is_over.set(true);
    };
    let keep_selling = async |client: &Client| {
        let mut sold = 0;
        while !is_over.get() {
            client
                .record_one(&cabinet(0), "sale", SKU, 1)
                .await
                .expect(201);
            sold += 1;
        }
        assert_eq!(
            client.poll(&cabinet(0)).await.quantity(SKU),
            OPENING_STOCK - sold
        );
        sold
    };
    let ((), one, other) =
        tokio::join!(stuck, keep_selling(&clients[1]), keep_selling(&clients[2]));
    // Sharing each of its commits, they would sell once for each of its waits.
    assert!(one.min(other) > 30, "they sold {one} and {other}");
}

async fn a_statement_that_times_out_costs_only_its_own_connection() {
    let stage = Stage::new(Redis::shared_cluster().await, 2)
        .await
        .cold()
        .unaudited();
    let (instance, admin) = stage.start().await;
    let sql = stage.setup.database.session().await;
    let lists = async || send_many(8, 4, async |_| admin.get("/v1/products").await).await;
    assert_eq!(count(&lists().await, 200), 8);
    let connections = async || {
        let ids = "SELECT CAST(id AS SIGNED) FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()";
        sql.rows::<i64>(ids).await
    };
    let before = connections().await;

    let hold = stage.hold_stock_loads().await;
    admin.poll(&cabinet(0)).await.expect(503);
    // The load outlasts the poll, and then times out. The others work all the while.
    let began = std::time::Instant::now();
    eventually(
        "it has timed out, and its connection has been checked",
        async || {
            assert_eq!(count(&lists().await, 200), 8);
            began.elapsed().as_secs() >= 4
        },
    )
    .await;
    drop(hold);
    let after = connections().await;
    let closed = before.iter().filter(|id| !after.contains(id)).count();
    assert!(
        closed <= 1,
        "{closed} of {} connections were closed",
        before.len()
    );
    eventually("it loads again", async || {
        admin.poll(&cabinet(0)).await.status == 200
    })
    .await;
    assert_eq!(instance.metric(r#"reads_total{source="stale"}"#).await, 0.0);
}
