//! Storing a sample fleet.

use super::Store;
use super::tx::Tx;
use crate::domain::Result;
use crate::domain::access::Role;
use crate::domain::api_key::{IssuedKey, NewKey};
use crate::domain::movement::Recorder;
use crate::domain::sample::SampleFleet;
use crate::domain::tenant::NewTenant;

impl Store {
    /// Returns the new tenant's admin and viewer keys. One transaction, so an interrupted seed leaves nothing.
    pub async fn seed(
        &self,
        new: &NewTenant,
        fleet: SampleFleet,
        on_cabinet: impl Fn(),
    ) -> Result<(IssuedKey, IssuedKey)> {
        let mut tx = Tx::begin(&self.pools.writes).await?;
        let (tenant, _, admin) = tx.create_tenant(new).await?;
        let viewer = tx.issue_key(tenant, &NewKey::named(Role::Viewer, "First viewer key"), None).await?;
        let by = Recorder { id: admin.id, role: Role::Admin, name: None };
        tx.save_products(tenant, (0..fleet.products).map(|number| (SampleFleet::product(number), None)).collect())
            .await?;
        for number in 0..fleet.cabinets {
            let (new, assortment, count) = fleet.cabinet(number);
            let mut cabinet = tx.create_cabinet(tenant, &new, None).await?;
            let items = tx.with_product_ids(tenant, &assortment).await?;
            tx.replace_assortment(&mut cabinet, items).await?;
            tx.record(&mut cabinet, &count, &by).await?;
            on_cabinet();
        }
        Ok(tx.commit((admin, viewer)).await?.value)
    }
}
