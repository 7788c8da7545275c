//! What keeps a year of uptime from growing anything but the ledger.

use crate::shop::Shop;
use crate::support::{Setup, eventually};

on_every_database!(
    old_changes_are_pruned_with_their_minimum_versions,
    a_full_bloom_filter_is_rebuilt_larger
);

async fn old_changes_are_pruned_with_their_minimum_versions(setup: Setup) {
    let (shop, second, [here, there]) = Shop::on_two_instances(setup.clone()).await;
    assert_eq!(there.poll("LOBBY").await.quantity("COLA"), 7);
    // The second instance's L1 keeps the old value, which its floor alone rules out.
    here.record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    there.confirmed().get("/v1/me").await.expect(200);
    assert!(second.metric("floors").await > 0.0);

    setup
        .database
        .run("UPDATE changes SET created_at = 0")
        .await;
    eventually("the feed is empty", async || {
        setup.database.number("SELECT COUNT(*) FROM changes").await == 0
    })
    .await;
    eventually("the floors are gone", async || {
        shop.instance.metric("floors").await + second.metric("floors").await == 0.0
    })
    .await;
    assert_eq!(there.poll("LOBBY").await.quantity("COLA"), 6);
    assert_eq!(there.poll("LOBBY").await.source(), (200, "l1"));

    here.record_one("LOBBY", "sale", "COLA", 1)
        .await
        .expect(201);
    assert_eq!(there.confirmed().poll("LOBBY").await.quantity("COLA"), 5);
}

async fn a_full_bloom_filter_is_rebuilt_larger(setup: Setup) {
    let shop = Shop::stocked(setup.clone()).await;
    let seeded = setup.run("seed --cabinets 1 --items 1 --products 10500");
    eventually("the filter grows", async || {
        shop.instance.metric("bloom_capacity").await > 21_000.0
    })
    .await;
    shop.instance
        .client(seeded["viewer_key"].as_str().unwrap())
        .get("/v1/products/SKU-10499")
        .await
        .expect(200);
    shop.admin.poll("LOBBY").await.expect(200);
}
