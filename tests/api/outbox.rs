//! No event, and no tenant, stops the events of the others.

use serde_json::json;

use crate::shop::{Shop, new_tenant, stock_up};
use crate::support::{Setup, await_numbering, eventually};

on_every_database!(
    a_huge_change_is_spread_over_events_of_a_bounded_size,
    a_huge_event_of_an_earlier_release_gets_through,
    a_tenant_whose_events_are_stuck_holds_up_no_other,
);

async fn a_huge_change_is_spread_over_events_of_a_bounded_size(setup: Setup) {
    const PRODUCTS: usize = 250;
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::empty(setup.clone()).await;
    let products = String::from_iter((0..PRODUCTS).map(|n| format!("P{n},Product,1\n")));
    admin
        .import("products", format!("sku,name,price\n{products}"))
        .await
        .expect(200);
    // Each backslash doubles whenever the text is put inside JSON.
    let slot = |n| format!("BIG,P{},S{n}{},1\n", n / 100, "\\".repeat(56));
    let slots = String::from_iter((0..100 * PRODUCTS).map(slot));
    admin
        .import("assortments", format!("cabinet,sku,slot,capacity\n{slots}"))
        .await
        .expect(200);
    await_numbering(&setup.database).await;

    let events = admin.events("type=assortment.updated").await;
    assert!(
        events
            .iter()
            .all(|event| event.to_string().len() <= 512 << 10)
    );
    let changes = events
        .iter()
        .flat_map(|event| event["data"]["changes"].as_array().unwrap());
    assert_eq!(
        changes
            .filter(|change| change["after"]["capacity"] == 100)
            .count(),
        PRODUCTS
    );
}

async fn a_huge_event_of_an_earlier_release_gets_through(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = Shop::stocked(setup.clone()).await;
    let mut cursor = admin.latest().await;
    // Quotes double when a row of several events is bound as JSON.
    let event = |id: &str, items| {
        let body = json!({ "type": "assortment.updated", "data": vec![""; items] });
        json!({ "id": id.repeat(32), "kind": "assortment.updated", "skus": [], "created_at": 1_i64 << 60, "body": body })
    };
    let events = json!([event("a", 1), event("b", 3_500_000)]);
    setup
        .database
        .run(&format!(
            "INSERT INTO event_outbox (tenant_id, bytes, events) VALUES (1, 1, '{events}')"
        ))
        .await;
    await_numbering(&setup.database).await;
    assert_eq!(admin.events_after(&mut cursor, "").await.len(), 2);
}

async fn a_tenant_whose_events_are_stuck_holds_up_no_other(setup: Setup) {
    let Shop {
        admin, instance, ..
    } = Shop::stocked(setup.clone()).await;
    let neighbour = instance.client(&new_tenant(&instance, "other", "USD").await);
    stock_up(&neighbour).await;
    let (mut ours, mut theirs) = (admin.latest().await, neighbour.latest().await);
    setup
        .database
        .run("INSERT INTO event_outbox (tenant_id, bytes, events) VALUES (1, 1, 'damaged')")
        .await;
    for client in [&admin, &neighbour] {
        client
            .record_one("LOBBY", "sale", "COLA", 1)
            .await
            .expect(201);
    }
    eventually("the neighbour's has come", async || {
        neighbour.events_after(&mut theirs, "").await.len() == 1
    })
    .await;
    let readiness = async || admin.get("/readyz").await.expect(200);
    eventually("it is noticed", async || {
        readiness().await["events"] == "stuck"
    })
    .await;
    assert_eq!(readiness().await["status"], "degraded");
    assert!(instance.metric("outbox_lag_seconds").await > 10.0);
    assert!(instance.process.log().contains("cannot be numbered"));
    setup.run("tenant export other out");

    setup
        .database
        .run("DELETE FROM event_outbox WHERE events = 'damaged'")
        .await;
    eventually("ours has come", async || {
        admin.events_after(&mut ours, "").await.len() == 1
    })
    .await;
    eventually("all is well", async || readiness().await["status"] == "ok").await;
}
