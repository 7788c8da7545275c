//! The same cabinets, as many small tenants and as one.

use std::time::{Duration, Instant};

use futures_util::future::join_all;

use crate::cases::tenants;
use crate::measure::median;
use crate::rig::Rig;
use crate::support::{Instance, Setup, Wire, await_books, await_numbering, cabinet};

const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(2);
const CLIENTS: usize = 400;
const POLLS: usize = 60_000;

struct Tenants {
    setup: Setup,
    admin_keys: Vec<String>,
    cabinets_each: usize,
}

pub async fn run(rig: &Rig) {
    println!("| | One tenant | Many | Ratio |\n|---|--:|--:|--:|");
    let fleets = [
        Tenants::create(rig, 1, 2_000).await,
        Tenants::create(rig, 1_000, 2).await,
    ];
    let (mut rates, mut statements) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let (one, many) = (fleets[0].sell().await, fleets[1].sell().await);
        rates.push([one.per_sec, many.per_sec]);
        statements.push([one.statements, many.statements]);
    }
    row("Sales a second, from 400 clients", &rates);
    row("Statements a sale", &statements);

    let fleets = [
        Tenants::create(rig, 1, 10_000).await,
        Tenants::create(rig, 2_000, 5).await,
    ];
    let mut start_ups = Vec::new();
    for _ in 0..ROUNDS {
        start_ups.push([fleets[0].start_up().await, fleets[1].start_up().await]);
    }
    row("Seconds to start, with 10,000 cabinets", &start_ups);
    println!(
        "| Of 60,000 polls after a flush, refused | {} | {} | |",
        fleets[0].refused_after_a_flush().await,
        fleets[1].refused_after_a_flush().await
    );
}

fn row(name: &str, rounds: &[[f64; 2]]) {
    println!(
        "| {name} | {:.2} | {:.2} | {:.2} |",
        median(rounds.iter().map(|[one, _]| *one)),
        median(rounds.iter().map(|[_, many]| *many)),
        median(rounds.iter().map(|[one, many]| many / one)),
    );
}

struct Sales {
    per_sec: f64,
    statements: f64,
}

impl Tenants {
    /// They have no Redis, so that whatever is cold must come from SQL.
    async fn create(rig: &Rig, how_many: usize, cabinets_each: usize) -> Self {
        let setup = Setup::on(rig.mysql.new_database().await).with("limits.key_per_sec", 1_000_000);
        let instance = setup.serve().await;
        let admin_keys = tenants::create(&instance, how_many, cabinets_each).await;
        await_numbering(&setup.database).await;
        await_books(&setup.database).await;
        Self {
            setup,
            admin_keys,
            cabinets_each,
        }
    }

    async fn connect(&self, instance: &Instance) -> Vec<Wire> {
        join_all((0..CLIENTS).map(|_| Wire::connect(instance.port, &self.admin_keys[0]))).await
    }

    /// Gives the wire some tenant's key, and returns the number of one of its cabinets.
    fn pick(&self, wire: &mut Wire) -> usize {
        wire.present(&self.admin_keys[rand::random_range(0..self.admin_keys.len())]);
        rand::random_range(0..self.cabinets_each)
    }

    async fn sell(&self) -> Sales {
        let instance = self.setup.serve().await;
        let wires = self.connect(&instance).await;
        let sql = self.setup.database.session().await;
        let before = sql.statements().await;
        let began = Instant::now();
        let clients = wires.into_iter().map(async |mut wire| {
            let mut sold = 0.0;
            while began.elapsed() < ROUND {
                let cabinet = self.pick(&mut wire);
                assert_eq!(wire.sell(cabinet).await, 201);
                sold += 1.0;
            }
            sold
        });
        let sold: f64 = join_all(clients).await.iter().sum();
        let per_sec = sold / began.elapsed().as_secs_f64();
        // Numbering the sales' events is part of their cost.
        await_numbering(&self.setup.database).await;
        Sales {
            per_sec,
            statements: (sql.statements().await - before) as f64 / sold,
        }
    }

    async fn start_up(&self) -> f64 {
        let began = Instant::now();
        let _instance = self.setup.serve().await;
        began.elapsed().as_secs_f64()
    }

    async fn refused_after_a_flush(&self) -> usize {
        let instance = self.setup.serve().await;
        let wires = self.connect(&instance).await;
        let clients = wires.into_iter().map(async |mut wire| {
            let mut refused = 0;
            for _ in 0..POLLS / CLIENTS {
                let path = format!("/v1/cabinets/{}/stock", cabinet(self.pick(&mut wire)));
                refused += usize::from(wire.poll(&path).await != 200);
            }
            refused
        });
        self.setup.run_aside("cache flush").await;
        join_all(clients).await.iter().sum()
    }
}
