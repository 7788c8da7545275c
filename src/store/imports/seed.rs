//! Storing a sample fleet.

use std::collections::HashMap;

use entity::{Owned, product};

use super::LINES_AT_ONCE;
use crate::domain::access::api_key::{IssuedKey, NewKey};
use crate::domain::access::grant::Role;
use crate::domain::access::tenant::NewTenant;
use crate::domain::imports::sample::{SampleCabinet, SampleFleet};
use crate::domain::ledger::movement::Recorder;
use crate::domain::{ProductId, Result, TenantId, Time};
use crate::store::catalogue::replacement::Replacement;
use crate::store::db::tx::Tx;
use crate::store::handles::Admin;
use crate::store::ledger::events_of;

impl Admin {
    /// Returns the new tenant's admin and viewer keys. One transaction, so an interrupted seed
    /// leaves nothing.
    pub async fn seed(
        &self,
        new: &NewTenant,
        fleet: SampleFleet,
        on_cabinet: impl Fn(),
    ) -> Result<(IssuedKey, IssuedKey)> {
        let mut tx = Tx::begin(&self.db.pools.writes).await?;
        let (tenant, _, admin) = tx.create_tenant(new).await?;
        let viewer = tx
            .issue_key(
                tenant,
                &NewKey::named(Role::Viewer, "First viewer key"),
                None,
            )
            .await?;
        let by = Recorder::new(admin.id, Role::Admin, None);
        let mut driver = by.clone();
        if fleet.has_books {
            let van = tx
                .issue_key(tenant, &NewKey::named(Role::Driver, "Van 1"), None)
                .await?;
            driver = Recorder::new(van.id, Role::Driver, None);
        }
        tx.save_products(
            tenant,
            (0..fleet.products)
                .map(|number| (fleet.product(number), None))
                .collect(),
        )
        .await?;
        let products = product::Entity::find_for(tenant).all(&tx.db).await?;
        let products = products.into_iter().map(|row| (row.sku, row.id)).collect();
        let numbers = Vec::from_iter(0..fleet.cabinets);
        for numbers in numbers.chunks(LINES_AT_ONCE / (fleet.items + 1)) {
            let cabinets = numbers
                .iter()
                .map(|&number| fleet.cabinet(number, [&by, &driver], Time::now()))
                .collect::<Result<_>>()?;
            tx.seed_cabinets(tenant, &products, cabinets).await?;
            numbers.iter().for_each(|_| on_cabinet());
        }
        Ok(tx.commit((admin, viewer)).await?.value)
    }
}

impl Tx {
    async fn seed_cabinets(
        &mut self,
        tenant: TenantId,
        product_ids: &HashMap<String, ProductId>,
        samples: Vec<SampleCabinet>,
    ) -> Result<()> {
        let mut replacements = Vec::new();
        let mut requests = Vec::new();
        for SampleCabinet {
            cabinet,
            assortment,
            ledger,
        } in samples
        {
            let items = assortment
                .items
                .into_iter()
                .map(|item| (product_ids[item.sku.as_str()], item));
            replacements.push((
                self.create_cabinet(tenant, &cabinet, None).await?,
                Replacement::new(Vec::new(), items)?,
            ));
            requests.extend(ledger);
        }
        let cabinets = self.store_items(replacements).await?;
        // The count gives each its first version, and tells the feed.
        self.save_stock_totals(&cabinets).await?;
        let requests = Vec::from_iter(&requests);
        let snapshot = self.load_snapshot(tenant, &cabinets, &requests).await?;
        let events = events_of(self.plan_and_write(tenant, snapshot, &requests).await?)?;
        // An item that has just been added enters no level.
        self.emit(
            tenant,
            events
                .into_iter()
                .filter(|event| !event.kind.is_stock_level()),
        )
        .await
    }
}
