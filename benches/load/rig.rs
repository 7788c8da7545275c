//! The servers and fleets that the parts share.

use std::collections::HashMap;
use std::process::Command;

use tokio::runtime::{Builder, Runtime};
use tokio::sync::OnceCell;

use crate::measure::Target;
use crate::support::{
    Flavour, Instance, MySql, Process, Redis, Setup, cabinet, eventually, free_port, last_release,
};

/// Commits are flushed to disk, as by default.
const MYSQL: &[&str] = &[
    "--skip-log-bin",
    "--innodb-buffer-pool-size=4G",
    "--loose-innodb-redo-log-capacity=2G",
];

pub struct Rig {
    pub mysql: MySql,
    pub redis: Redis,
    huge: OnceCell<Fleet>,
}

pub struct Fleet {
    pub setup: Setup,
    pub cabinets: usize,
    pub admin_key: String,
    pub viewer_key: String,
}

/// With one thread, so that the load leaves a core for the servers.
pub fn runtime() -> Runtime {
    Builder::new_current_thread().enable_all().build().unwrap()
}

pub fn stock_path(cabinet: usize) -> String {
    format!("/v1/cabinets/CAB-{cabinet:04}/stock")
}

impl Rig {
    pub async fn start() -> Self {
        Self {
            mysql: MySql::start_with(Flavour::best(), MYSQL).await,
            redis: Redis::cluster().await,
            huge: OnceCell::new(),
        }
    }

    /// A database of its own, with 50 items to a cabinet. The rate limits run, too high to refuse
    /// anything.
    pub async fn fleet(&self, cabinets: usize) -> Fleet {
        self.seed(Setup::on(self.mysql.new_database().await), cabinets)
    }

    /// The same, made and served by the last release, which `scripts/bench` builds.
    pub async fn released_fleet(&self, cabinets: usize) -> Fleet {
        self.seed(
            Setup::on(self.mysql.new_database().await).with_binary(last_release()),
            cabinets,
        )
    }

    fn seed(&self, setup: Setup, cabinets: usize) -> Fleet {
        let setup = setup
            .with("redis.url", &self.redis.url)
            .with("limits.key_per_sec", 1_000_000);
        let seeded = setup.run(&format!("seed --cabinets {cabinets}"));
        let key = |name: &str| seeded[name].as_str().unwrap().to_owned();
        Fleet {
            setup,
            cabinets,
            admin_key: key("admin_key"),
            viewer_key: key("viewer_key"),
        }
    }

    /// 100,000 cabinets, and so 5 million rows of stock and of ledger.
    pub async fn huge_fleet(&self) -> &Fleet {
        self.huge.get_or_init(|| self.fleet(100_000)).await
    }

    /// One of the servers in `baselines`, and its port. The fleet's bodies must have been saved.
    pub async fn baseline(&self, kind: &str, workers: usize, fleet: &Fleet) -> (Process, u16) {
        let (folder, port) = (fleet.setup.folder(), free_port());
        let mut command = Process::command(folder, std::env::current_exe().unwrap());
        command.args(["baseline", kind, &workers.to_string(), &port.to_string()]);
        command.args([&fleet.setup.database.url, &self.redis.url]);
        (
            listening(
                Process::start(&mut command, folder.join(format!("{kind}.log"))),
                port,
            )
            .await,
            port,
        )
    }
}

impl Fleet {
    /// Polls of all its cabinets, at random.
    pub fn polls<'a>(&self, name: &'a str, instance: &'a Instance) -> Target<'a> {
        Target::new(
            name,
            (&instance.process, instance.port),
            &self.viewer_key,
            (0..self.cabinets).map(stock_path),
        )
    }

    /// Every cabinet's poll, for the bare handler to serve.
    pub async fn save_bodies(&self, instance: &Instance) {
        let viewer = instance.client(&self.viewer_key);
        let mut bodies = HashMap::new();
        for code in (0..self.cabinets).map(cabinet) {
            let body = viewer.poll(&code).await.text();
            bodies.insert(code, body);
        }
        std::fs::write(
            self.setup.folder().join("bodies.json"),
            serde_json::to_vec(&bodies).unwrap(),
        )
        .unwrap();
    }

    /// With one worker, and every thread on the first core.
    pub async fn serve_on_one_core(&self) -> Instance {
        let instance = self.setup.clone().with("http.workers", 1).serve().await;
        pin_to_first_core(&instance.process);
        instance
    }
}

pub async fn listening(mut process: Process, port: u16) -> Process {
    eventually("a baseline starts", async || {
        process.assert_running();
        std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
    })
    .await;
    process
}

pub fn pin_to_first_core(process: &Process) {
    assert!(
        Command::new("taskset")
            .args(["-a", "-p", "1", &process.id().to_string()])
            .output()
            .unwrap()
            .status
            .success()
    );
}
