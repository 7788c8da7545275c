//! The benchmark. `scripts/bench` runs it, and docs/performance.md explains it. Linux only.

mod backtest;
mod baselines;
#[path = "../../tests/cases/mod.rs"]
mod cases;
mod console;
mod delay;
mod demo;
mod events;
mod hits;
mod imports;
mod long_polls;
mod lunch;
mod machines;
mod measure;
mod release;
mod reports;
mod rig;
mod sales;
mod scale;
#[path = "../../tests/support/mod.rs"]
mod support;
mod tenants;
mod troubles;

// The same allocator as Stockade, so that the baselines differ only in what they do.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PARTS: [&str; 18] = [
    "hits",
    "lunch",
    "demo",
    "long-polls",
    "scale",
    "huge",
    "sales",
    "tenants",
    "events",
    "imports",
    "machines",
    "backtest",
    "reports",
    "release",
    "avalanches",
    "neighbours",
    "bounds",
    "console",
];

fn main() {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [first, kind, workers, port, database, redis] = &arguments[..]
        && first == "baseline"
    {
        return baselines::serve(
            kind,
            workers.parse().unwrap(),
            port.parse().unwrap(),
            database,
            redis,
        );
    }
    assert!(
        arguments.iter().all(|part| PARTS.contains(&&**part)),
        "the parts are {PARTS:?}"
    );
    rig::runtime().block_on(async {
        let rig = rig::Rig::start().await;
        for part in PARTS
            .into_iter()
            .filter(|part| arguments.is_empty() || arguments.iter().any(|asked| asked == part))
        {
            println!("\n## {part}\n");
            match part {
                "hits" => hits::run(&rig).await,
                "lunch" => lunch::run(&rig).await,
                "demo" => demo::run(&rig).await,
                "long-polls" => long_polls::run(&rig).await,
                "scale" => scale::ten_times(&rig).await,
                "huge" => {
                    scale::a_hundred_times(&rig).await;
                    sales::with_a_long_ledger(&rig).await;
                }
                "sales" => sales::run(&rig).await,
                "tenants" => tenants::run(&rig).await,
                "events" => events::run(&rig).await,
                "imports" => imports::run(&rig).await,
                "machines" => machines::run(&rig).await,
                "backtest" => backtest::run(),
                "avalanches" => troubles::avalanches(&rig).await,
                "neighbours" => troubles::neighbours(&rig).await,
                "bounds" => troubles::bounds(&rig).await,
                "console" => console::run(&rig).await,
                "release" => release::run(&rig).await,
                _ => reports::run(&rig).await,
            }
        }
    });
}
