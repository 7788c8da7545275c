use std::process::Command;

use crate::shop::{Shop, sqlite_setup};

#[tokio::test]
async fn the_console_is_served_under_a_strict_policy() {
    let instance = sqlite_setup().serve().await;
    let anyone = instance.anonymous();
    let (page, script) = (anyone.get("/").await, anyone.get("/console/views/fleet.js").await);
    assert!(page.text().contains("console/main.js") && script.header("content-type").starts_with("text/javascript"));
    let policy = page.header("content-security-policy");
    assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe") && !policy.contains("http"));
    anyone.having_seen(&script).get("/console/views/fleet.js").await.expect(304);
    anyone.get("/console/..%2Fmain.rs").await.expect(404);
}

#[tokio::test]
#[ignore = "needs Node.js and Chromium: run scripts/test"]
async fn an_operator_gets_through_a_day_in_a_browser() {
    let shop = Shop::empty(sqlite_setup()).await;
    let run = Command::new("node")
        .args(["--test", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/console/day.test.js")])
        .env("URL", format!("http://127.0.0.1:{}", shop.instance.port))
        .env("KEY", &shop.admin_key)
        .output()
        .unwrap();
    assert!(run.status.success(), "{}{}", String::from_utf8_lossy(&run.stdout), String::from_utf8_lossy(&run.stderr));
}
