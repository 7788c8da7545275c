//! Cache hits on one core, against the baselines.

use crate::baselines::nginx;
use crate::measure::{Target, compare};
use crate::rig::{Rig, pin_to_first_core, stock_path};

pub async fn run(rig: &Rig) {
    let fleet = rig.fleet(1_000).await;
    let instance = fleet.serve_on_one_core().await;
    let sample = instance.client(&fleet.viewer_key).poll("CAB-0000").await;
    let bare = rig.baseline("bare", &fleet, &sample.body).await;
    let recipe = rig.baseline("recipe", &fleet, &sample.body).await;
    let mysql = rig.baseline("mysql", &fleet, &sample.body).await;
    let nginx = nginx(fleet.setup.folder(), bare.1).await;
    [&bare, &recipe, &mysql, &nginx].iter().for_each(|(process, _)| pin_to_first_core(process));

    let stockade = (&instance.process, instance.port);
    let polls = |name, server| Target::new(name, server, &fleet.viewer_key, (0..1_000).map(stock_path));
    let targets = [
        polls("Bare actix-web handler", (&bare.0, bare.1)),
        polls("Stockade", stockade),
        // Every seeded cabinet is at the same version, so one ETag fits all.
        polls("Stockade, 304", stockade)
            .with_header(format!("If-None-Match: {}", sample.header("etag")))
            .expecting(304),
        Target::new("Stockade, Bloom refusal", stockade, &fleet.viewer_key, (1_000..2_000).map(stock_path))
            .expecting(404),
        polls("Stockade, gzip", stockade).with_header("Accept-Encoding: gzip".into()),
        polls("nginx `proxy_cache`", (&nginx.0, nginx.1)),
        polls("Redis GET, parse, serialise", (&recipe.0, recipe.1)),
        polls("MySQL on every request", (&mysql.0, mysql.1)),
    ];
    // Fills the baselines' caches.
    targets.iter().for_each(|target| _ = target.run(&["-z", "1s"]));
    println!("Bodies of {} bytes.\n", sample.body.len());
    compare(&targets);
}
