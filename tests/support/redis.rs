//! Redis in its three shapes, inspected with `redis-cli`. Every node has a password.

use std::io::Write;
use std::process::{Command, Stdio};

use tempfile::TempDir;
use tokio::sync::OnceCell;

use super::process::output_of;
use super::seats::{SEATS, seat};
use super::{Process, eventually, free_port};

const PASSWORD: &str = "redis-pa55word";

pub struct RedisNode {
    pub process: Process,
    pub port: u16,
    folder: TempDir,
    is_sentinel: bool,
}

impl RedisNode {
    pub async fn start(settings: &str) -> Self {
        let (folder, port) = (
            TempDir::with_prefix("stockade-redis-").unwrap(),
            free_port(),
        );
        let is_sentinel = settings.starts_with("sentinel");
        let data = format!(
            "masterauth {PASSWORD}\nsave \"\"\nrepl-diskless-sync-delay 0\nrepl-diskless-load swapdb"
        );
        let data = if is_sentinel { "" } else { &data };
        let config =
            format!("port {port}\nbind 127.0.0.1\nrequirepass {PASSWORD}\n{data}\n{settings}\n");
        std::fs::write(folder.path().join("redis.conf"), config).unwrap();
        let mut node = Self {
            process: launch(&folder, is_sentinel),
            port,
            folder,
            is_sentinel,
        };
        node.await_ready().await;
        node
    }

    /// Comes back with its place in the cluster, and no data.
    pub async fn restart(&mut self) {
        self.process.kill();
        let _ = std::fs::remove_file(self.folder.path().join("dump.rdb"));
        self.process = launch(&self.folder, self.is_sentinel);
        self.await_ready().await;
    }

    async fn await_ready(&mut self) {
        eventually("Redis starts", async || {
            self.process.assert_running();
            std::net::TcpStream::connect(("127.0.0.1", self.port)).is_ok()
        })
        .await;
    }

    fn cli(&self) -> Command {
        let mut command = Command::new("redis-cli");
        command
            .env("REDISCLI_AUTH", PASSWORD)
            .args(["-c", "--raw", "-p", &self.port.to_string()]);
        command
    }

    pub fn run(&self, command: &[&str]) -> String {
        output_of(self.cli().args(command)).trim_end().to_owned()
    }

    pub fn keys(&self, pattern: &str) -> Vec<String> {
        self.run(&["KEYS", pattern])
            .lines()
            .map(String::from)
            .collect()
    }

    /// In milliseconds, for keys that this node holds.
    pub fn ttls(&self, keys: &[String]) -> Vec<i64> {
        let mut cli = self
            .cli()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let commands: String = keys.iter().map(|key| format!("PTTL {key}\n")).collect();
        cli.stdin
            .take()
            .unwrap()
            .write_all(commands.as_bytes())
            .unwrap();
        String::from_utf8(cli.wait_with_output().unwrap().stdout)
            .unwrap()
            .lines()
            .map(|ttl| ttl.parse().unwrap())
            .collect()
    }

    pub fn is_master(&self) -> bool {
        self.run(&["ROLE"]).starts_with("master")
    }

    /// For waiting on Sentinel, which disconnects every client as it promotes a node.
    pub fn has_been_promoted(&self) -> bool {
        self.cli()
            .arg("ROLE")
            .output()
            .unwrap()
            .stdout
            .starts_with(b"master")
    }

    pub fn is_synced_replica(&self) -> bool {
        self.run(&["INFO", "replication"])
            .contains("master_link_status:up")
    }

    pub fn sees_cluster_up(&self) -> bool {
        self.run(&["CLUSTER", "INFO"]).contains("cluster_state:ok")
    }
}

fn launch(folder: &TempDir, is_sentinel: bool) -> Process {
    let mut command = Process::command(folder.path(), "redis-server");
    command
        .arg("redis.conf")
        .args(is_sentinel.then_some("--sentinel"));
    Process::start(&mut command, folder.path().join("server.log"))
}

pub struct Redis {
    pub url: String,
    /// Masters first.
    pub nodes: Vec<RedisNode>,
    pub sentinels: Vec<RedisNode>,
}

impl Redis {
    /// Tests can share one, because every database has its own epoch in its keys.
    pub async fn shared_single() -> &'static Self {
        static SINGLES: [OnceCell<Redis>; SEATS] = [const { OnceCell::const_new() }; SEATS];
        SINGLES[seat()].get_or_init(Self::single).await
    }

    pub async fn shared_cluster() -> &'static Self {
        static CLUSTERS: [OnceCell<Redis>; SEATS] = [const { OnceCell::const_new() }; SEATS];
        CLUSTERS[seat()].get_or_init(Self::cluster).await
    }

    pub async fn single() -> Self {
        let node = RedisNode::start("").await;
        Self {
            url: Self::url_of("redis", node.port),
            nodes: vec![node],
            sentinels: Vec::new(),
        }
    }

    pub fn url_of(scheme: &str, port: u16) -> String {
        format!("{scheme}://:{PASSWORD}@127.0.0.1:{port}")
    }

    /// Three masters and three replicas. The URL names only the first, which drills then kill.
    pub async fn cluster() -> Self {
        let mut nodes = Vec::new();
        for _ in 0..6 {
            let bus = free_port();
            let settings = format!(
                "cluster-enabled yes\ncluster-port {bus}\ncluster-node-timeout 2000\nrepl-ping-replica-period 1"
            );
            nodes.push(RedisNode::start(&settings).await);
        }
        let addresses = nodes.iter().map(|node| format!("127.0.0.1:{}", node.port));
        output_of(
            nodes[0]
                .cli()
                .args(["--cluster", "create"])
                .args(addresses)
                .args(["--cluster-replicas", "1", "--cluster-yes"]),
        );
        let is_formed = |node: &RedisNode| {
            node.sees_cluster_up()
                && (node.is_master() || node.is_synced_replica())
                && node.run(&["CLUSTER", "NODES"]).matches("slave").count() == 3
        };
        eventually("the cluster forms", async || nodes.iter().all(is_formed)).await;
        Self {
            url: Self::url_of("redis-cluster", nodes[0].port),
            nodes,
            sentinels: Vec::new(),
        }
    }

    /// A master, a replica and three sentinels.
    pub async fn sentinel() -> Self {
        let master = RedisNode::start("").await;
        let replica = RedisNode::start(&format!("replicaof 127.0.0.1 {}", master.port)).await;
        eventually("the replica syncs", async || replica.is_synced_replica()).await;
        let settings = format!(
            "sentinel monitor main 127.0.0.1 {} 2\nsentinel auth-pass main {PASSWORD}\n\
             sentinel down-after-milliseconds main 1000\nsentinel failover-timeout main 3000",
            master.port
        );
        let mut sentinels = Vec::new();
        for _ in 0..3 {
            sentinels.push(RedisNode::start(&settings).await);
        }
        let knows_all = |node: &RedisNode| {
            node.run(&["INFO", "sentinel"])
                .contains("slaves=1,sentinels=3")
        };
        eventually("the sentinels meet", async || {
            sentinels.iter().all(knows_all)
        })
        .await;
        let url = format!(
            "{}/0?sentinelServiceName=main&sentinelPassword={PASSWORD}&node=127.0.0.1:{}",
            Self::url_of("redis-sentinel", sentinels[0].port),
            sentinels[1].port
        );
        Self {
            url,
            nodes: vec![master, replica],
            sentinels,
        }
    }

    /// Reshards a cluster, from its first master to its second.
    pub fn move_slots(&self, slots: usize) {
        let [from, to] = [0, 1].map(|node| self.nodes[node].run(&["CLUSTER", "MYID"]));
        let reshard = format!(
            "--cluster reshard 127.0.0.1:{} --cluster-from {from} --cluster-to {to} --cluster-slots {slots} --cluster-yes",
            self.nodes[0].port
        );
        output_of(self.nodes[0].cli().args(reshard.split(' ')));
    }

    pub fn masters(&self) -> Vec<&RedisNode> {
        self.nodes.iter().filter(|node| node.is_master()).collect()
    }

    /// Follows a cluster's redirections.
    pub fn run(&self, command: &[&str]) -> String {
        self.nodes[0].run(command)
    }
}
