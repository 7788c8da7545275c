//! Files that version 0.1.0 exported still import back, and undo nothing that has changed since.

use serde_json::json;

use crate::shop::{Shop, sqlite_setup};

const EXPORTS: [(&str, &str); 4] = [
    (
        "products",
        "sku,name,price,barcode,category,image_url,shelf_life_days,unit_cost,row_check\n\
         COLA,Cola,3.50,,,,,,pSFtoS3Z4p9pPMIaBcO4wp8IlAADiO6XyUjb\n",
    ),
    (
        "cabinets",
        "cabinet,name,location,tags,row_check\nLOBBY,Lobby,,,cFsNACDFBy4OqSXn\n",
    ),
    (
        "assortments",
        "cabinet,cabinet_name,sku,name,slot,capacity,low_at,price,fill_to,row_check\n\
         LOBBY,Lobby,COLA,Cola,A1,10,,,,aTzBnKLuYtSNwKttRAAexopMpUYeemX\n",
    ),
    (
        "counts",
        "cabinet,cabinet_name,sku,name,quantity,capacity,balance,row_check\n\
         LOBBY,Lobby,COLA,Cola,7,10,7,sII66F\n",
    ),
];

#[tokio::test]
async fn the_row_checks_of_the_first_release_still_match() {
    let shop = Shop::stocked(sqlite_setup()).await;
    let admin = &shop.admin;
    admin
        .patch("/v1/products/COLA", json!({ "price": 400 }))
        .await
        .expect(200);
    admin
        .patch("/v1/cabinets/LOBBY", json!({ "name": "Hall" }))
        .await
        .expect(200);
    let items = json!([{ "sku": "COLA", "slots": [{ "slot": "A1", "capacity": 12 }] }]);
    admin
        .put("/v1/cabinets/LOBBY/assortment", json!({ "items": items }))
        .await
        .expect(200);
    admin
        .record_one("LOBBY", "sale", "COLA", 2)
        .await
        .expect(201);

    for (route, file) in EXPORTS {
        let report = admin.import(route, file).await.expect(200);
        assert_eq!(report["changes"], json!([]), "{route}");
    }
    let cola = admin.poll("LOBBY").await.item("COLA");
    assert_eq!(
        [&cola["price"], &cola["capacity"], &cola["quantity"]],
        [400, 12, 5]
    );
}
