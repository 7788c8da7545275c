//! A long log, and a crowd that waits on one.

use serde_json::json;

use crate::support::{Database, Instance, Receiver, Wire, count, eventually, send_many};

pub const MANY: usize = 1_000;

/// What a page may be asked for, in a log that `lengthen_log` has grown from a seed's.
pub const FILTERS: [&str; 9] = [
    "",
    "order=newest",
    "type=movement.recorded",
    "type=key.revoked",
    "type=cabinet.created&type=product.created&order=newest",
    "cabinet=CAB-0001",
    "cabinet=NOWHERE",
    "sku=SKU-0001&type=product.created",
    "sku=NOTHING&order=newest",
];

/// Repeats the first tenant's events under new numbers, until it has this many. MySQL only.
pub async fn lengthen_log(database: &Database, events: i64) {
    loop {
        let last = database
            .number("SELECT last_number FROM event_heads WHERE tenant_id = 1")
            .await;
        let copied = last.min(events - last).min(250_000);
        if copied <= 0 {
            return;
        }
        let these = format!("WHERE tenant_id = 1 AND number <= {copied}");
        let types = "SELECT type, MAX(number) AS number FROM events WHERE tenant_id = 1 GROUP BY tenant_id, type";
        let statements = format!(
            "INSERT INTO events SELECT 1, number + {last}, id, type, cabinet, created_at, bytes, body FROM events {these};
             INSERT INTO event_skus SELECT 1, number + {last}, sku, type FROM event_skus {these};
             UPDATE event_heads SET last_number = {last} + {copied},
                last_id = (SELECT id FROM events WHERE tenant_id = 1 AND number = {copied}),
                last_by_type = (SELECT JSON_OBJECTAGG(type, number) FROM ({types}) types) WHERE tenant_id = 1"
        );
        database.run(&statements).await;
    }
}

/// `MANY` webhooks, which is the limit, and as many followers. All wait for a product to be
/// deleted.
pub async fn quiet_crowd(instance: &Instance, admin_key: &str, receiver: &Receiver) -> Vec<Wire> {
    let admin = instance.client(admin_key);
    let webhook = json!({ "url": receiver.url(), "types": ["product.deleted"] });
    let made = send_many(MANY + 1, 4, async |_| {
        admin.post("/v1/webhooks", webhook.clone()).await
    })
    .await;
    assert_eq!((count(&made, 201), count(&made, 422)), (MANY, 1));
    let path = format!(
        "/v1/events?after={}&type=product.deleted&wait=60",
        admin.latest().await
    );
    let mut wires = Vec::new();
    for _ in 0..MANY {
        wires.push(Wire::connect(instance.port, admin_key).await);
        wires.last_mut().unwrap().send("GET", &path, "", "").await;
    }
    eventually("all are parked", async || {
        instance.metric("waiting_followers").await as usize == MANY
    })
    .await;
    let unheld = "SELECT COUNT(*) FROM webhooks WHERE holder IS NULL";
    eventually("all are held", async || {
        instance.setup.database.number(unheld).await == 0
    })
    .await;
    wires
}
