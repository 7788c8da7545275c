//! Many small tenants, which all use the same codes.

use futures_util::{StreamExt, stream};
use serde_json::json;

use crate::support::{Instance, ROOT_KEY, SKU, cabinet};

pub const OPENING_STOCK: i64 = 100_000;

/// Each gets the product `SKU` at a price of its own, in this many cabinets. Returns their admins'
/// keys.
pub async fn create(instance: &Instance, tenants: usize, cabinets: usize) -> Vec<String> {
    let rows = |cells: &str| {
        String::from_iter((0..cabinets).map(|n| format!("{},{SKU},{cells}\n", cabinet(n))))
    };
    let assortments = &format!("cabinet,sku,capacity\n{}", rows("10"));
    let counts = &format!("cabinet,sku,quantity\n{}", rows(&OPENING_STOCK.to_string()));
    let create_one = async |number: usize| {
        let new = json!({ "name": format!("tenant-{number}") });
        let made = instance
            .client(ROOT_KEY)
            .post("/v1/tenants", new)
            .await
            .expect(201);
        let key = made["admin_key"].as_str().unwrap().to_owned();
        let admin = instance.client(&key);
        let product =
            json!({ "sku": SKU, "name": format!("Tea {number}"), "price": price_of(number) });
        admin.post("/v1/products", product).await.expect(201);
        admin
            .import("assortments", assortments.as_str())
            .await
            .expect(200);
        admin.import("counts", counts.as_str()).await.expect(200);
        key
    };
    stream::iter(0..tenants)
        .map(create_one)
        .buffered(16)
        .collect()
        .await
}

pub fn price_of(tenant: usize) -> i64 {
    100 + tenant as i64
}
