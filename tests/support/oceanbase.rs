//! OceanBase's one-node edition, seekdb. It listens on every address, so only `scripts/oceanbase`
//! asks for it, inside a network namespace of its own.

use std::path::{Path, PathBuf};

use super::{Database, Process, Session, Setup, eventually};

const MANUAL: &str = include_str!("../../docs/oceanbase.md");

pub fn program() -> Option<PathBuf> {
    std::env::var_os("TEST_SEEKDB").map(PathBuf::from)
}

/// Returns once it has run `init`.
pub async fn start(folder: &Path, port: u16, init: &str) -> Process {
    let program = program().expect("TEST_SEEKDB is unset; run scripts/oceanbase");
    let mut command = Process::command(folder, program);
    command
        .env("TELEMETRY_ENABLED", "false")
        .args(["--nodaemon", "--port", &port.to_string(), "--base-dir"])
        .arg(folder)
        .args(["--parameter", "datafile_size=512M"])
        .args(["--parameter", "log_disk_size=2G"]);
    let mut process = Process::start(&mut command, folder.join("server.log"));
    let url = format!("mysql://root@127.0.0.1:{port}/mysql?ssl-mode=disabled");
    eventually("OceanBase starts", async || {
        process.assert_running();
        Session::try_open(&url).await.is_some()
    })
    .await;
    Session::open(&url).await.run(init).await;
    process
}

/// Follows the manual's recipe, if `scripts/oceanbase` was asked to.
pub async fn partition_if_asked(database: &Database) {
    if std::env::var_os("TEST_PARTITIONED").is_none() {
        return;
    }
    Setup::on(database.clone()).run_aside("migrate").await;
    let recipe = MANUAL.split("```sql\n").nth(1).unwrap();
    let recipe = recipe.split("```").next().unwrap();
    // Each partition takes time to make, and every test makes its own.
    database
        .run(&recipe.replace("PARTITIONS 32", "PARTITIONS 3"))
        .await;
}
