//! Polls and sales on several instances, recorded for the checker.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::checker::{Read, Write, violations};
use crate::stage::{SKU, Stage, cabinet, send_many};
use crate::support::{Client, Reply, eventually};

const OPENING_STOCK: i64 = 1_000_000;
const POLLERS: u64 = 8;
const SELLERS: u64 = 2;
/// Paced, so that a test build on two cores has time for its feed.
const POLL_PAUSE: Duration = Duration::from_millis(15);
const SALE_PAUSE: Duration = Duration::from_millis(40);
const LONGEST_RUN: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct History {
    pub writes: Vec<Write>,
    pub reads: Vec<Read>,
    /// How often each status came, for requests that did not succeed. 0 is a broken connection.
    pub failed_polls: BTreeMap<u16, usize>,
    pub failed_sales: BTreeMap<u16, usize>,
    pub slowest: Duration,
    /// Successful polls that a drill sent itself, which the checker does not see.
    other_polls: usize,
}

impl History {
    pub fn of(polls: &[Reply]) -> Self {
        let mut history = Self::default();
        history.add(polls);
        history
    }

    pub fn add(&mut self, polls: &[Reply]) {
        for poll in polls {
            *if poll.status == 200 {
                &mut self.other_polls
            } else {
                self.failed_polls.entry(poll.status).or_default()
            } += 1;
        }
    }

    pub fn failed(&self) -> usize {
        self.failed_polls
            .values()
            .chain(self.failed_sales.values())
            .sum()
    }

    pub fn requests(&self) -> usize {
        self.reads.len() + self.writes.len() + self.other_polls + self.failed()
    }

    pub fn stale(&self) -> usize {
        self.reads.iter().filter(|read| read.age.is_some()).count()
    }

    pub fn assert_nothing_failed(&self) {
        assert_eq!(
            self.failed(),
            0,
            "polls: {:?}, sales: {:?}",
            self.failed_polls,
            self.failed_sales
        );
    }
}

#[derive(Clone)]
struct Crowd {
    clients: Vec<Client>,
    cabinets: usize,
    history: Arc<Mutex<History>>,
    stop: CancellationToken,
    began: Instant,
}

pub struct Traffic {
    crowd: Crowd,
    tasks: JoinSet<()>,
}

impl Traffic {
    /// Begins once every instance has served every cabinet.
    pub async fn start(clients: &[&Client], cabinets: usize) -> Self {
        Self::with_sellers(clients, cabinets, SELLERS).await
    }

    pub async fn with_sellers(clients: &[&Client], cabinets: usize, sellers: u64) -> Self {
        let count = json!({ "id": "plenty", "kind": "count", "lines": [{ "sku": SKU, "quantity": OPENING_STOCK }] });
        for reply in send_many(cabinets, 4, async |n| {
            clients[0].record(&cabinet(n), count.clone()).await
        })
        .await
        {
            reply.expect(201);
        }
        for client in clients {
            for reply in send_many(cabinets, 16, async |n| {
                client.confirmed().poll(&cabinet(n)).await
            })
            .await
            {
                reply.expect(200);
            }
        }
        let clients = clients.iter().map(|&client| client.clone()).collect();
        let crowd = Crowd {
            clients,
            cabinets,
            history: Arc::default(),
            stop: CancellationToken::new(),
            began: Instant::now(),
        };
        let mut tasks = JoinSet::new();
        (0..POLLERS).for_each(|seed| drop(tasks.spawn(crowd.clone().poll(seed))));
        (0..sellers).for_each(|seed| drop(tasks.spawn(crowd.clone().sell(POLLERS + seed))));
        let traffic = Self { crowd, tasks };
        traffic.await_sales(10).await;
        traffic
    }

    pub fn look<T>(&self, at: impl FnOnce(&History) -> T) -> T {
        at(&self.crowd.history.lock().unwrap())
    }

    pub async fn await_sales(&self, more: usize) {
        let target = self.look(|history| history.writes.len()) + more;
        eventually("more sales are acknowledged", async || {
            self.look(|history| history.writes.len()) >= target
        })
        .await;
    }

    /// Stops once every sale under way is acknowledged. Checks each answer, and the ledger.
    pub async fn finish(self, stage: &Stage) -> History {
        self.crowd.stop.cancel();
        self.tasks.join_all().await;
        let history = std::mem::take(&mut *self.crowd.history.lock().unwrap());
        let wrong = violations(&history.writes, &history.reads);
        assert!(
            wrong.is_empty(),
            "{} of {} answers were wrong, such as: {}",
            wrong.len(),
            history.reads.len(),
            wrong[0]
        );

        let sql = stage.setup.database.session().await;
        let sales = format!(
            "SELECT m.client_id FROM movements m JOIN movement_lines l ON l.movement_id = m.id
             JOIN products p ON p.id = l.product_id WHERE m.kind = 'sale' AND p.sku = '{SKU}'"
        );
        let mut recorded = sql.rows::<String>(&sales).await;
        let mut acknowledged: Vec<_> = history
            .writes
            .iter()
            .map(|write| write.id.clone())
            .collect();
        recorded.sort();
        acknowledged.sort();
        assert_eq!(
            recorded, acknowledged,
            "the ledger is not what was acknowledged"
        );
        let balances = format!(
            "SELECT s.balance, (SELECT COUNT(*) FROM movement_lines l
                 WHERE l.cabinet_id = s.cabinet_id AND l.product_id = p.id AND l.kind = 'sale')
             FROM stock s JOIN products p ON p.id = s.product_id WHERE p.sku = '{SKU}' AND s.cabinet_id <= {}",
            self.crowd.cabinets
        );
        let explained: HashSet<i64> = sql
            .rows::<(i64, i64)>(&balances)
            .await
            .iter()
            .map(|(left, sold)| left + sold)
            .collect();
        assert_eq!(
            explained,
            HashSet::from([OPENING_STOCK]),
            "a balance differs from its ledger"
        );
        history
    }
}

impl Crowd {
    async fn goes_on(&self, pause: Duration) -> bool {
        self.stop
            .run_until_cancelled(tokio::time::sleep(pause))
            .await
            .is_some()
            && self.began.elapsed() < LONGEST_RUN
    }

    /// Half the pollers send their last ETag, and all hop between instances.
    async fn poll(self, seed: u64) {
        let (mut rng, mut last) = (StdRng::seed_from_u64(seed), HashMap::<usize, Reply>::new());
        while self.goes_on(POLL_PAUSE).await {
            let (number, instance) = (
                rng.random_range(0..self.cabinets),
                rng.random_range(0..self.clients.len()),
            );
            let earlier = last.get(&number).filter(|_| seed.is_multiple_of(2));
            let client = earlier.map_or_else(
                || self.clients[instance].clone(),
                |reply| self.clients[instance].having_seen(reply),
            );
            let (seen, sent) = (
                earlier.and_then(|reply| reply.json()["version"].as_i64()),
                Instant::now(),
            );
            let reply = client
                .try_get(&format!("/v1/cabinets/{}/stock", cabinet(number)))
                .await;

            let mut history = self.history.lock().unwrap();
            history.slowest = history.slowest.max(sent.elapsed());
            let status = reply.as_ref().map_or(0, |reply| reply.status);
            let Some(reply) = reply.filter(|_| matches!(status, 200 | 304)) else {
                *history.failed_polls.entry(status).or_default() += 1;
                continue;
            };
            let age = (reply.source().1 == "stale")
                .then(|| Duration::from_secs(reply.header("age").parse().unwrap()));
            let (version, quantity) = (
                reply.json()["version"].as_i64().or(seen).unwrap(),
                (status == 200).then(|| reply.quantity(SKU)),
            );
            history.reads.push(Read {
                cabinet: number,
                instance,
                sent,
                seen,
                version,
                quantity,
                age,
            });
            last.extend((status == 200).then_some((number, reply)));
        }
    }

    /// Sends each sale again, to any instance, until it is acknowledged.
    async fn sell(self, seed: u64) {
        let mut rng = StdRng::seed_from_u64(seed);
        while self.goes_on(SALE_PAUSE).await {
            let (id, number) = (
                uuid::Uuid::new_v4().to_string(),
                rng.random_range(0..self.cabinets),
            );
            while !self
                .try_sale(&id, number, rng.random_range(0..self.clients.len()))
                .await
            {
                assert!(
                    self.began.elapsed() < LONGEST_RUN,
                    "a sale was never acknowledged"
                );
                tokio::time::sleep(SALE_PAUSE).await;
            }
        }
    }

    async fn try_sale(&self, id: &str, number: usize, instance: usize) -> bool {
        let sale = json!({ "id": id, "kind": "sale", "lines": [{ "sku": SKU, "quantity": 1 }] });
        let (path, sent) = (
            format!("/v1/cabinets/{}/movements", cabinet(number)),
            Instant::now(),
        );
        let reply = self.clients[instance]
            .try_send("POST", &path, Some(sale))
            .await;
        let (acknowledged, status) = (
            Instant::now(),
            reply.as_ref().map_or(0, |reply| reply.status),
        );

        let mut history = self.history.lock().unwrap();
        history.slowest = history.slowest.max(acknowledged - sent);
        let Some(recorded) = reply
            .filter(|_| matches!(status, 200 | 201))
            .map(|reply| reply.json())
        else {
            *history.failed_sales.entry(status).or_default() += 1;
            return false;
        };
        let (version, balance) = (
            recorded["version"].as_i64().unwrap(),
            recorded["lines"][0]["balance"].as_i64().unwrap(),
        );
        history.writes.push(Write {
            id: id.into(),
            cabinet: number,
            instance,
            acknowledged,
            version,
            balance,
        });
        true
    }
}
