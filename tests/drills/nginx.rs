//! The manual's sample, under a real nginx.

use std::path::Path;
use std::process::Command;

use futures_util::future::join_all;
use serde_json::json;

use crate::stage::{SKU, Stage, cabinet};
use crate::support::{
    Client, Process, Redis, Wire, eventually, free_port, make_certificate, output_of,
};

const LONG_POLLS: usize = 1_000;

drills!(the_sample_holds_long_polls_and_passes_a_long_pick_list);

/// Starts nginx with the manual's configuration, in front of the instances on these ports.
async fn start_nginx(
    folder: &Path,
    instances: [u16; 2],
    tls_port: u16,
    plain_port: u16,
) -> Process {
    make_certificate(folder, "IP:127.0.0.1");
    let manual = include_str!("../../docs/operations.md");
    let block = |number| {
        manual
            .split("```nginx")
            .nth(number)
            .unwrap()
            .split("```")
            .next()
            .unwrap()
    };
    // Under the prefix, it also keeps whatever it may.
    let prefixed = block(2).replace(
        "proxy_pass",
        "proxy_cache all; proxy_cache_valid any 1h; proxy_pass",
    );
    let sample = block(1).replace("location / {", &format!("{prefixed} location / {{"));
    let cache = "proxy_cache_path cache keys_zone=all:1m;";
    let own_files = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
        .map(|kind| format!("{kind}_temp_path temp;"));
    let config = sample
        .replace("8080;", &format!("{};", instances[0]))
        .replace("8081;", &format!("{};", instances[1]))
        .replace(
            "listen 443 ssl;",
            &format!("listen 127.0.0.1:{tls_port} ssl; listen 127.0.0.1:{plain_port};"),
        )
        .replace("/etc/stockade/", "")
        .replace(
            "http {",
            &format!("http {{ access_log off; {cache} {}", own_files.concat()),
        );
    std::fs::write(folder.join("nginx.conf"), config).unwrap();
    let mut command = Process::command(folder, "nginx");
    command
        .arg("-p")
        .arg(folder)
        .args(["-c", "nginx.conf", "-e", "stderr"]);
    let mut nginx = Process::start(
        command.args(["-g", "daemon off; master_process off; pid pid;"]),
        folder.join("nginx.log"),
    );
    eventually("nginx starts", async || {
        nginx.assert_running();
        std::net::TcpStream::connect(("127.0.0.1", plain_port)).is_ok()
    })
    .await;
    nginx
}

fn status_by_curl(stage: &Stage, url: &str) -> String {
    let mut curl = Command::new("curl");
    curl.args(["-sS", "--noproxy", "*", "--cacert", "cert.pem"]);
    curl.args(["-o", "/dev/null", "-w", "%{http_code}", "-H"]);
    curl.arg(format!("Authorization: Bearer {}", stage.admin_key));
    output_of(curl.arg(url).current_dir(stage.setup.folder()))
}

async fn the_sample_holds_long_polls_and_passes_a_long_pick_list() {
    let stage = Stage::new(Redis::shared_cluster().await, 500).await;
    let nodes = [stage.start().await, stage.start().await];
    let (folder, tls_port, plain_port) = (stage.setup.folder(), free_port(), free_port());
    let _nginx = start_nginx(
        folder,
        [nodes[0].0.port, nodes[1].0.port],
        tls_port,
        plain_port,
    )
    .await;

    let status_over_tls =
        |path: &str| status_by_curl(&stage, &format!("https://127.0.0.1:{tls_port}{path}"));
    let every_cabinet: String = (0..500)
        .map(|number| format!("&cabinet={}", cabinet(number)))
        .collect();
    assert_eq!(
        status_over_tls(&format!(
            "/v1/reports/pick-list?group_by=product{every_cabinet}"
        )),
        "200"
    );
    assert_eq!(
        [
            status_over_tls("/metrics"),
            status_over_tls("/stockade/metrics")
        ],
        ["404", "404"]
    );
    nodes[0]
        .1
        .post(
            "/v1/cabinets",
            json!({ "code": "2/F 50%", "name": "Second floor" }),
        )
        .await
        .expect(201);
    assert_eq!(
        status_over_tls("/stockade/v1/cabinets/2%2FF%2050%25/movements?limit=1"),
        "200"
    );
    assert_eq!(
        status_over_tls("/stockade/v1/cabinets/2%2FF%2050%25/movements?limit=0"),
        "422"
    );

    let stranger = Client::new(plain_port);
    for route in [
        "exports/products.csv",
        "products",
        "reports/valuation",
        "me",
    ] {
        let path = &format!("/stockade/v1/{route}");
        stranger
            .with_key(&stage.admin_key)
            .get(path)
            .await
            .expect(200);
        stranger.get(path).await.expect(401);
    }

    let seen = format!(
        "If-None-Match: {}\r\n",
        nodes[0].1.poll(&cabinet(0)).await.header("etag")
    );
    let mut wires = Vec::new();
    for _ in 0..LONG_POLLS {
        wires.push(Wire::connect(plain_port, &stage.admin_key).await);
        wires
            .last_mut()
            .unwrap()
            .send("GET", "/v1/cabinets/CAB-0000/stock?wait=60", &seen, "")
            .await;
    }
    let parked =
        async || nodes[0].0.metric("long_polls").await + nodes[1].0.metric("long_polls").await;
    eventually("all are parked", async || {
        parked().await == LONG_POLLS as f64
    })
    .await;
    nodes[0]
        .1
        .record_one(&cabinet(0), "sale", SKU, 1)
        .await
        .expect(201);
    assert_eq!(
        join_all(wires.iter_mut().map(Wire::status)).await,
        [200; LONG_POLLS]
    );
}
