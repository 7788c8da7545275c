//! Any order of arrival, with any repeats, gives the balances of a model that sorts by time.

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::shop::{Shop, minutes_ago};
use crate::support::Setup;

on_every_database!(balances_do_not_depend_on_the_order_of_arrival);

const SKUS: [&str; 2] = ["COLA", "NUTS"];
const KINDS: [&str; 6] = ["sale", "waste", "remove", "restock", "count", "count"];

#[derive(Clone, Debug)]
struct Timed {
    id: String,
    kind: &'static str,
    instant: usize,
    lines: Vec<(&'static str, i64)>,
    is_voided: bool,
}

fn model(movements: &[Timed], sku: &str) -> i64 {
    let mut standing: Vec<_> = movements
        .iter()
        .filter(|m| !m.is_voided && m.lines.iter().any(|line| line.0 == sku))
        .collect();
    standing.sort_by_key(|m| {
        (
            m.instant,
            ["count", "restock"].iter().position(|kind| *kind == m.kind),
            &m.id,
        )
    });
    standing.iter().fold(0, |balance, m| {
        let quantity: i64 = m
            .lines
            .iter()
            .filter(|line| line.0 == sku)
            .map(|line| line.1)
            .sum();
        match m.kind {
            "count" => quantity,
            "restock" => balance + quantity,
            _ => balance - quantity,
        }
    })
}

/// Few instants, so that ties are common.
fn random_movement(rng: &mut StdRng, number: usize) -> Timed {
    let lines = (0..rng.random_range(1..=3))
        .map(|_| (*SKUS.choose(rng).unwrap(), rng.random_range(1..20)))
        .collect();
    let id = format!("{}{number}", ["a", "B", "é"].choose(rng).unwrap());
    Timed {
        id,
        kind: KINDS.choose(rng).unwrap(),
        instant: rng.random_range(0..3),
        lines,
        is_voided: rng.random_bool(0.25),
    }
}

/// Shuffled, with repeats, and each void somewhere after what it cancels.
fn arrivals(movements: &[Timed], instants: &[String], rng: &mut StdRng) -> Vec<Value> {
    let repeats: Vec<_> = movements.sample(rng, 3).collect();
    let sent = movements.iter().chain(repeats).map(|m| {
        let lines: Vec<_> = m
            .lines
            .iter()
            .map(|(sku, quantity)| json!({ "sku": sku, "quantity": quantity }))
            .collect();
        json!({ "id": m.id, "kind": m.kind, "occurred_at": instants[m.instant], "lines": lines })
    });
    let mut sent: Vec<_> = sent.collect();
    sent.shuffle(rng);
    for voided in movements.iter().filter(|m| m.is_voided) {
        let earliest = 1 + sent
            .iter()
            .position(|sent| sent["id"] == voided.id)
            .unwrap();
        let void =
            json!({ "id": format!("void-{}", voided.id), "kind": "void", "voids": voided.id });
        sent.insert(rng.random_range(earliest..=sent.len()), void);
    }
    sent
}

async fn balances_do_not_depend_on_the_order_of_arrival(setup: Setup) {
    let (shop, _second, clients) = Shop::on_two_instances(setup).await;
    let instants = [30, 20, 10].map(minutes_ago);
    for seed in 0..40 {
        let (mut rng, code) = (StdRng::seed_from_u64(seed), format!("SEED-{seed}"));
        let movements: Vec<_> = (0..8)
            .map(|number| random_movement(&mut rng, number))
            .collect();
        shop.admin
            .post("/v1/cabinets", json!({ "code": code, "name": "Test" }))
            .await
            .expect(201);
        for movement in arrivals(&movements, &instants, &mut rng) {
            let reply = clients
                .choose(&mut rng)
                .unwrap()
                .record(&code, movement)
                .await;
            assert!(matches!(reply.status, 200 | 201), "seed {seed}: {reply:?}");
        }
        for sku in SKUS {
            // A poll hides a negative balance; one more line shows it.
            let after_restock = shop
                .admin
                .record_one(&code, "restock", sku, 1)
                .await
                .expect(201)["lines"][0]["balance"]
                .clone();
            assert_eq!(
                after_restock,
                model(&movements, sku) + 1,
                "seed {seed}, {sku}: {movements:#?}"
            );
        }
    }
}
