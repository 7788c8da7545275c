//! The console's screens, in Chromium, for 10,000 cabinets.

use std::process::Command;

use crate::rig::Rig;
use crate::support::{Instance, output_of};

pub async fn run(rig: &Rig) {
    let (old, new) = (rig.released_fleet(10_000).await, rig.fleet(10_000).await);
    let (released, current) = (old.setup.serve().await, new.setup.serve().await);
    let url = |instance: &Instance| format!("http://127.0.0.1:{}", instance.port);
    let mut node = Command::new("node");
    node.arg(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/console/timing.js"
    ));
    node.envs([
        ("URL", url(&current)),
        ("KEY", new.admin_key),
        ("RELEASED_URL", url(&released)),
        ("RELEASED_KEY", old.admin_key),
    ]);
    print!("{}", output_of(&mut node));
}
