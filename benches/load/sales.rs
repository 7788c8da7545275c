//! Sales through the API, beside the last release.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;

use crate::delay;
use crate::measure::median;
use crate::rig::{Fleet, Rig};
use crate::support::{Instance, Session, Wire, await_numbering};

const CABINETS: usize = 1_000;
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(2);
const ROUND_TRIP: Duration = Duration::from_millis(5);

#[derive(Clone, Copy)]
enum Load {
    Clients {
        clients: usize,
        cabinets: usize,
    },
    /// As `Clients`, over cabinets that have just been polled, and so are refilled.
    Polled,
    Queue,
}

struct Build {
    fleet: Fleet,
    near: Instance,
    far: Instance,
}

pub async fn run(rig: &Rig) {
    let crowd = Load::Clients {
        clients: 200,
        cabinets: CABINETS,
    };
    let cases = [
        (
            "One client",
            Load::Clients {
                clients: 1,
                cabinets: CABINETS,
            },
            false,
        ),
        (
            "16 clients",
            Load::Clients {
                clients: 16,
                cabinets: CABINETS,
            },
            false,
        ),
        ("200 clients over 1,000 cabinets", crowd, false),
        ("The same, with the database 5 ms away", crowd, true),
        (
            "The same, near, with every cabinet being polled",
            Load::Polled,
            false,
        ),
        (
            "200 clients on one cabinet",
            Load::Clients {
                clients: 200,
                cabinets: 1,
            },
            false,
        ),
        ("Offline queues of 500, one at a time", Load::Queue, false),
    ];
    let builds = [
        Build::start(rig, rig.released_fleet(CABINETS).await).await,
        Build::start(rig, rig.fleet(CABINETS).await).await,
    ];
    let sql = builds[0].fleet.setup.database.session().await;
    let mut samples = vec![Vec::new(); cases.len()];
    // The polled case comes last, so that no other finds its cabinets polled.
    for is_polled in [false, true] {
        for _ in 0..ROUNDS {
            for (case, (_, load, is_far)) in cases.iter().enumerate() {
                if matches!(load, Load::Polled) == is_polled {
                    let [released, ours] = &builds;
                    samples[case].push([
                        released.sell(*load, *is_far, &sql).await,
                        ours.sell(*load, *is_far, &sql).await,
                    ]);
                }
            }
        }
    }
    println!(
        "| Sales a second | Last release | Stockade | Ratio | Statements a sale, then and now |"
    );
    println!("|---|--:|--:|--:|--:|");
    for ((name, ..), rounds) in cases.iter().zip(&samples) {
        let of = |figure: fn(&[Sample; 2]) -> f64| median(rounds.iter().map(figure));
        println!(
            "| {name} | {:.0} | {:.0} | {:.2} | {:.1}; {:.2} |",
            of(|round| round[0].per_sec),
            of(|round| round[1].per_sec),
            of(|round| round[1].per_sec / round[0].per_sec),
            of(|round| round[0].statements),
            of(|round| round[1].statements),
        );
    }
    let against = |case: usize, other: usize| {
        median(
            samples[case]
                .iter()
                .zip(&samples[other])
                .map(|(one, other)| one[1].per_sec / other[1].per_sec),
        )
    };
    println!(
        "\n200 clients sell {:.1} × as much as one, and {:.2} of that at 5 ms.",
        against(2, 0),
        against(3, 2)
    );
}

/// Whether the ledger's size matters.
pub async fn with_a_long_ledger(rig: &Rig) {
    let fleets = [&rig.fleet(CABINETS).await, rig.huge_fleet().await];
    let cold = |fleet: &Fleet| {
        fleet
            .setup
            .clone()
            .with("cache.warm_up", false)
            .launch("serve")
            .ready()
    };
    let (short, long) = (cold(fleets[0]).await, cold(fleets[1]).await);
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let (sold, took) = crowd(&short, fleets[0], 200, CABINETS).await;
        let (sold_beside, took_beside) = crowd(&long, fleets[1], 200, CABINETS).await;
        ratios.push(sold_beside / took_beside / (sold / took));
    }
    println!(
        "- With 5 million ledger rows, sales run at {:.2} of their rate with 50,000.",
        median(ratios.into_iter())
    );
}

#[derive(Clone)]
struct Sample {
    per_sec: f64,
    statements: f64,
}

impl Build {
    async fn start(rig: &Rig, fleet: Fleet) -> Self {
        let far_port = delay::in_front_of(rig.mysql.port, ROUND_TRIP);
        let far_url = fleet
            .setup
            .database
            .url
            .replace(&format!(":{}/", rig.mysql.port), &format!(":{far_port}/"));
        let near = fleet.setup.serve().await;
        Self {
            far: fleet
                .setup
                .clone()
                .with("database.url", far_url)
                .serve()
                .await,
            near,
            fleet,
        }
    }

    async fn sell(&self, load: Load, is_far: bool, sql: &Session) -> Sample {
        let instance = if is_far { &self.far } else { &self.near };
        let admin = instance.client(&self.fleet.admin_key);
        if matches!(load, Load::Polled) {
            for cabinet in 0..CABINETS {
                admin.poll(&format!("CAB-{cabinet:04}")).await.expect(200);
            }
        }
        let before = sql.statements().await;
        let (sold, took) = match load {
            Load::Clients { clients, cabinets } => {
                crowd(instance, &self.fleet, clients, cabinets).await
            }
            Load::Polled => crowd(instance, &self.fleet, 200, CABINETS).await,
            Load::Queue => {
                let line = json!([{ "sku": "SKU-0000", "quantity": 1 }]);
                let sale = |_| json!({ "id": uuid::Uuid::new_v4().to_string(), "kind": "sale", "lines": line });
                let queue = json!({ "movements": Vec::from_iter((0..500).map(sale)) });
                let began = Instant::now();
                admin
                    .post("/v1/cabinets/CAB-0007/movements/batch", queue)
                    .await
                    .expect(200);
                (500.0, began.elapsed().as_secs_f64())
            }
        };
        // What is left to do in the background would slow the next sample.
        await_numbering(&self.fleet.setup.database).await;
        Sample {
            per_sec: sold / took,
            statements: (sql.statements().await - before) as f64 / sold,
        }
    }
}

/// Each client sells as fast as it can. Returns how many they sold, and in how many seconds.
pub async fn crowd(
    instance: &Instance,
    fleet: &Fleet,
    clients: usize,
    cabinets: usize,
) -> (f64, f64) {
    let wires =
        join_all((0..clients).map(|_| Wire::connect(instance.port, &fleet.admin_key))).await;
    let began = Instant::now();
    let sold = wires.into_iter().map(async |mut wire| {
        let mut sold = 0.0;
        while began.elapsed() < ROUND {
            assert_eq!(wire.sell(rand::random_range(0..cabinets)).await, 201);
            sold += 1.0;
        }
        sold
    });
    (
        join_all(sold).await.iter().sum(),
        began.elapsed().as_secs_f64(),
    )
}
