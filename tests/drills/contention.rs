//! Writes and reads that compete.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::report::timed;
use crate::stage::{SKU, Stage, cabinet, count, send_many, shared_mysql};
use crate::support::{Redis, eventually};
use crate::traffic::Traffic;

drills!(
    price_and_assortment_edits_among_sales_lose_nothing,
    a_locked_cabinet_or_fleet_holds_up_nobody_else,
    a_price_change_reaches_a_thousand_cabinets
);
patient_drills!(no_answer_is_behind_or_goes_backwards_under_load);

async fn no_answer_is_behind_or_goes_backwards_under_load() {
    let stage = Stage::new(Redis::shared_cluster().await, 20).await;
    let ((_first, here), (_second, there)) = (stage.start().await, stage.start().await);
    let traffic = Traffic::start(&[&here, &there], 20).await;
    let log = shared_mysql().await.log_loads().await;
    traffic.await_sales(200).await;
    let history = traffic.finish(&stage).await;
    history.assert_nothing_failed();
    assert!(history.reads.len() > 500);
    assert!(history.stale() == 0);
    assert!(
        log.misses("stock") < 20,
        "200 sales caused {} misses",
        log.misses("stock")
    );
}

async fn price_and_assortment_edits_among_sales_lose_nothing() {
    const CABINETS: usize = 8;
    let stage = Stage::new(Redis::shared_cluster().await, CABINETS).await;
    let ((_first, here), (_second, there)) = (stage.start().await, stage.start().await);
    let traffic = Traffic::start(&[&here, &there], CABINETS).await;
    let carry = async |number, skus: &[&str]| {
        let items: Vec<_> = skus
            .iter()
            .map(|sku| json!({ "sku": sku, "capacity": 5 }))
            .collect();
        let path = format!("/v1/cabinets/{}/assortment", cabinet(number));
        there
            .put(&path, json!({ "items": items }))
            .await
            .expect(200);
        // Caches the price that the cabinet had as it took the product on.
        there.poll(&cabinet(number)).await
    };
    for round in 1..=12 {
        send_many(CABINETS, CABINETS, |number| carry(number, &[SKU])).await;
        let name = format!("Round {round}");
        let (_, priced, named) = tokio::join!(
            send_many(CABINETS, CABINETS, |number| carry(
                number,
                &[SKU, "SKU-0001"]
            )),
            here.patch("/v1/products/SKU-0001", json!({ "price": round })),
            there.patch("/v1/products/SKU-0001", json!({ "name": name })),
        );
        assert_eq!((priced.status, named.status), (200, 200));
        for stock in send_many(CABINETS, CABINETS, async |number| {
            there.confirmed().poll(&cabinet(number)).await
        })
        .await
        {
            assert_eq!(
                (
                    &stock.item("SKU-0001")["price"],
                    &stock.item("SKU-0001")["name"]
                ),
                (&json!(round), &json!(name))
            );
        }
    }
    traffic.finish(&stage).await.assert_nothing_failed();
}

async fn a_price_change_reaches_a_thousand_cabinets() {
    let stage = Stage::new(Redis::shared_cluster().await, 1_000).await;
    let nodes = [stage.start().await, stage.start().await];
    let traffic = Traffic::start(&[&nodes[0].1, &nodes[1].1], 20).await;
    nodes[0]
        .1
        .patch(&format!("/v1/products/{SKU}"), json!({ "price": 777 }))
        .await
        .expect(200);
    let changed = Instant::now();

    let mut behind: HashSet<(usize, usize)> = (0..1_000)
        .flat_map(|number| [(0, number), (1, number)])
        .collect();
    while !behind.is_empty() {
        let is_due = changed.elapsed() > Duration::from_secs(1);
        let polls: Vec<_> = behind.iter().copied().collect();
        let replies = send_many(polls.len(), 64, async |n| {
            nodes[polls[n].0].1.poll(&cabinet(polls[n].1)).await
        })
        .await;
        assert_eq!(count(&replies, 200), polls.len());
        for (poll, reply) in polls.iter().zip(replies) {
            if reply.item(SKU)["price"] == 777 {
                behind.remove(poll);
            } else {
                assert!(
                    !is_due || reply.source().1 == "stale",
                    "the old price is not marked stale: {reply:?}"
                );
            }
        }
    }
    timed(
        "A new price shows in 1,000 cabinets on two instances",
        changed.elapsed(),
        5,
    );
    traffic.finish(&stage).await.assert_nothing_failed();
}

async fn a_locked_cabinet_or_fleet_holds_up_nobody_else() {
    let stage = Stage::new(Redis::shared_cluster().await, 21).await;
    let rival_key = stage.setup.seed("rival", 1, 1);
    let (instance, admin) = stage.start().await;
    let sql = stage.setup.database.session().await;
    sql.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")
        .await;
    for (locked, bystander, its_cabinet) in
        [(1, admin.clone(), 20), (20, instance.client(&rival_key), 0)]
    {
        sql.run(&format!(
            "BEGIN; UPDATE cabinets SET name = 'Locked' WHERE id < {}",
            locked + 1
        ))
        .await;
        let deferred = instance.metric("deferred_writes").await;
        let meanwhile = async {
            eventually("sales are waiting", async || {
                instance.metric("deferred_writes").await > deferred + 40.0
            })
            .await;
            bystander
                .record_one(&cabinet(its_cabinet), "sale", SKU, 1)
                .await
                .expect(201);
            sql.run("ROLLBACK").await;
        };
        let sales = send_many(20, 20, async |n| {
            admin.record_one(&cabinet(n % locked), "sale", SKU, 1).await
        });
        assert_eq!(count(&tokio::join!(sales, meanwhile).0, 201), 20);
    }
}
