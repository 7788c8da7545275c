use serde_json::json;

use crate::shop::{Shop, column, new_tenant, report, stock_up};
use crate::support::{Setup, eventually};

on_every_database!(
    low_stock_and_the_pick_list_follow_the_ledger,
    discrepancies_last_until_they_are_counted,
    a_cabinet_is_silent_until_its_device_is_heard,
    sales_are_summed_by_the_callers_days,
    a_rare_match_is_found_however_far_it_lies,
);

/// With a rival whose codes are the same, and whose figures would spoil every report.
async fn shop_with_gym(setup: Setup) -> Shop {
    let shop = Shop::stocked(setup).await;
    shop.admin
        .import(
            "assortments",
            "cabinet,sku,capacity,low_at\nGYM,COLA,14\nGYM,NUTS,9,4",
        )
        .await
        .expect(200);
    let rival = shop
        .instance
        .client(&new_tenant(&shop.instance, "rival", "USD").await);
    stock_up(&rival).await;
    rival
        .record_one("LOBBY", "sale", "COLA", 99)
        .await
        .expect(201);
    shop
}

async fn low_stock_and_the_pick_list_follow_the_ledger(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = shop_with_gym(setup).await;
    admin
        .import(
            "counts",
            "cabinet,sku,quantity\nGYM,COLA,3\nGYM,NUTS,4\nLOBBY,COLA,2\nLOBBY,NUTS,6",
        )
        .await
        .expect(200);
    let low = json!([["GYM", "NUTS", 4, 4], ["LOBBY", "COLA", 2, 2]]);
    assert_eq!(
        report(&admin, "low-stock", "cabinet sku quantity low_at").await,
        low
    );
    assert_eq!(
        report(&admin, "low-stock?sku=cola", "cabinet").await,
        json!([["LOBBY"]])
    );

    admin.record_one("GYM", "sale", "COLA", 5).await.expect(201);
    let picks = json!([
        ["GYM", "COLA", 14, []],
        ["GYM", "NUTS", 5, []],
        ["LOBBY", "COLA", 8, ["A1"]]
    ]);
    assert_eq!(
        report(&admin, "pick-list", "cabinet sku pick slots").await,
        picks
    );
    let van = json!([["COLA", 22, 2], ["NUTS", 5, 1]]);
    assert_eq!(
        report(
            &admin,
            "pick-list?group_by=product&cabinet=GYM&cabinet=LOBBY",
            "sku pick cabinets"
        )
        .await,
        van
    );
    assert_eq!(
        report(
            &admin,
            "pick-list?group_by=product&cabinet=lobby",
            "sku pick"
        )
        .await,
        json!([["COLA", 8]])
    );
    admin
        .get("/v1/reports/pick-list?cabinet=GYM&cabinet=GIM")
        .await
        .expect_problem(404, "not_found", "GIM");
    let fleet = json!({ "cabinets": 2, "with_low_items": 2, "with_empty_items": 1, "capacity": 38, "quantity": 11 });
    assert_eq!(admin.get("/v1/reports/fleet").await.expect(200), fleet);
}

async fn discrepancies_last_until_they_are_counted(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = shop_with_gym(setup).await;
    admin.record_one("GYM", "sale", "COLA", 2).await.expect(201);
    admin
        .import(
            "assortments?mode=replace",
            "cabinet,sku,capacity\nLOBBY,COLA,10",
        )
        .await
        .expect(200);
    let off = json!([
        ["GYM", "COLA", -2, "negative"],
        ["LOBBY", "NUTS", 5, "not_carried"]
    ]);
    assert_eq!(
        report(&admin, "discrepancies", "cabinet sku balance reason").await,
        off
    );
    admin
        .import("counts", "cabinet,sku,quantity\nGYM,COLA,0\nLOBBY,NUTS,0")
        .await
        .expect(200);
    assert_eq!(report(&admin, "discrepancies", "sku").await, json!([]));
}

async fn a_cabinet_is_silent_until_its_device_is_heard(setup: Setup) {
    let shop = shop_with_gym(setup).await;
    let device = shop.as_role("device").await;
    shop.admin.poll("GYM").await.expect(200);
    assert_eq!(
        report(&shop.admin, "silent-cabinets", "code last_seen_at").await,
        json!([["GYM", null], ["LOBBY", null]])
    );
    device.poll("LOBBY").await.expect(200);
    eventually("it is heard", async || {
        report(&shop.admin, "silent-cabinets", "code").await == json!([["GYM"]])
    })
    .await;
    let is_silent_again = async || {
        shop.admin
            .list("/v1/reports/silent-cabinets?for_secs=1")
            .await
            .len()
            == 2
    };
    eventually("a second passes in silence", is_silent_again).await;
}

async fn sales_are_summed_by_the_callers_days(setup: Setup) {
    let Shop {
        admin,
        instance: _instance,
        ..
    } = shop_with_gym(setup).await;
    // In New York, 9 March 2025 had 23 hours.
    let sales = [
        ("a", "LOBBY", "COLA", 1, "2025-03-08T23:59:59-05:00"),
        ("b", "LOBBY", "COLA", 2, "2025-03-09T00:00:00-05:00"),
        ("c", "GYM", "NUTS", 4, "2025-03-09T23:59:59-04:00"),
        ("d", "GYM", "COLA", 8, "2025-03-10T00:00:00-04:00"),
        ("voided", "GYM", "COLA", 16, "2025-03-09T12:00:00Z"),
    ];
    for (id, cabinet, sku, quantity, at) in sales {
        let lines =
            json!([{ "sku": sku, "quantity": quantity, "price": (id == "d").then_some(100) }]);
        admin
            .record(
                cabinet,
                json!({ "id": id, "kind": "sale", "occurred_at": at, "lines": lines }),
            )
            .await
            .expect(201);
    }
    admin
        .record(
            "GYM",
            json!({ "id": "v", "kind": "void", "voids": "voided" }),
        )
        .await
        .expect(201);
    let sales = async |query: &str, fields| {
        report(&admin, &format!("sales?from=2025-03-08&{query}"), fields).await
    };
    let days = json!([
        ["2025-03-08", 1, 350],
        ["2025-03-09", 6, 1_500],
        ["2025-03-10", 8, 800],
        ["2025-03-11", 0, 0]
    ]);
    assert_eq!(
        sales("to=2025-03-11&tz=America/New_York", "day units revenue").await,
        days
    );
    assert_eq!(
        sales("to=2025-03-10&sku=COLA&cabinet=LOBBY", "units").await,
        json!([[0], [3], [0]])
    );
    let products = json!([["COLA", "Cola", 1_050], ["NUTS", "Nuts", 800]]);
    assert_eq!(
        sales(
            "to=2025-03-09&tz=America/New_York&group_by=product",
            "sku name revenue"
        )
        .await,
        products
    );
    assert_eq!(
        sales("to=2025-03-31&group_by=cabinet", "cabinet units").await,
        json!([["GYM", 12], ["LOBBY", 3]])
    );
    assert_eq!(report(&admin, "sales", "units").await, json!(vec![[0]; 30]));

    let mistakes = [
        ("tz=Mars", "tz"),
        ("to=2025-03-09T12:00:00Z", "to"),
        ("from=2025-01-01&to=2026-01-02", "366"),
        ("from=9999-01-01", "after"),
    ];
    for (query, cause) in mistakes {
        admin
            .get(&format!("/v1/reports/sales?{query}"))
            .await
            .expect_problem(422, "invalid", cause);
    }
}

async fn a_rare_match_is_found_however_far_it_lies(setup: Setup) {
    let key = setup.seed("demo", 120, 1);
    let instance = setup.serve().await;
    let (admin, oversold) = (
        instance.client(&key),
        ["CAB-0031", "CAB-0032", "CAB-0033", "CAB-0119"],
    );
    for cabinet in oversold {
        admin
            .record_one(cabinet, "sale", "SKU-0000", 100)
            .await
            .expect(201);
    }
    assert_eq!(
        column(
            &admin.list("/v1/reports/discrepancies?limit=2").await,
            "cabinet"
        ),
        json!(oversold)
    );
}
