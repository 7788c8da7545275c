//! `stockade seed`

use anyhow::ensure;
use serde_json::json;

use super::args::SeedArgs;
use super::{print, progress_bar};
use crate::domain::access::api_key::IssuedKey;
use crate::domain::access::tenant::{NewTenant, TenantName};
use crate::domain::imports::sample::SampleFleet;
use crate::store::Store;

pub async fn run(
    store: &Store,
    SeedArgs {
        tenant,
        cabinets,
        items,
        products,
    }: SeedArgs,
) -> anyhow::Result<()> {
    ensure!(
        items <= products,
        "--items is {items}, but --products gives only {products} to choose from"
    );
    let fleet = SampleFleet {
        cabinets: cabinets as usize,
        items: items as usize,
        products: products as usize,
        has_books: false,
    };
    let (admin, viewer) = seed(store, &tenant, fleet).await?;
    print(json!({ "tenant": tenant.0, "admin_key": admin.key, "viewer_key": viewer.key }))
}

/// Returns the admin key and the viewer key.
pub async fn seed(
    store: &Store,
    name: &TenantName,
    fleet: SampleFleet,
) -> anyhow::Result<(IssuedKey, IssuedKey)> {
    let bar = progress_bar("Seeding cabinets", fleet.cabinets as u64)?;
    let keys = store
        .admin
        .seed(
            &NewTenant {
                name: name.clone(),
                currency: None,
                timezone: None,
            },
            fleet,
            || bar.inc(1),
        )
        .await;
    bar.finish_and_clear();
    let keys = keys?;
    // No instance may be running to do it, and the next to start would have to wait.
    while store.feed.number_changes(None).await? {}
    while store.jobs.number_events().await? {}
    Ok(keys)
}
