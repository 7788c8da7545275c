//! Storing a sample fleet.

use std::collections::HashMap;

use entity::{movement_line, stock};
use sea_orm::IntoActiveModel;

use crate::domain::access::api_key::{IssuedKey, NewKey};
use crate::domain::access::grant::Role;
use crate::domain::access::tenant::NewTenant;
use crate::domain::catalogue::assortment::Assortment;
use crate::domain::catalogue::cabinet::NewCabinet;
use crate::domain::catalogue::stock::Fill;
use crate::domain::imports::sample::SampleFleet;
use crate::domain::ledger::movement::{NewMovement, Recorder};
use crate::domain::{Result, TenantId};
use crate::store::Store;
use crate::store::catalogue::assortments::{carried_as, item_fill};
use crate::store::catalogue::cabinets::set_fill;
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::ledger::movements::line_row;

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
        let products = sql!("SELECT sku, id FROM products WHERE tenant_id = ?", tenant.0).tuples(&tx.db).await?;
        let products = HashMap::from_iter(products);
        for number in 0..fleet.cabinets {
            tx.seed_cabinet(tenant, &products, fleet.cabinet(number), &by).await?;
            on_cabinet();
        }
        Ok(tx.commit((admin, viewer)).await?.value)
    }
}

impl Tx {
    /// What creating, stocking and counting it through the API would store, without the reads between them.
    async fn seed_cabinet(
        &mut self,
        tenant: TenantId,
        product_ids: &HashMap<String, i64>,
        (new, assortment, count): (NewCabinet, Assortment, NewMovement),
        by: &Recorder,
    ) -> Result<()> {
        let mut cabinet = self.create_cabinet(tenant, &new, None).await?;
        let movement = self.insert_movement(&cabinet, &count, by, count.fingerprint()?, None).await?;
        let mut fill = Fill::default();
        let mut rows = Vec::new();
        let mut lines = Vec::new();
        for (item, line) in assortment.items.iter().zip(&count.lines) {
            let product_id = product_ids[item.sku.as_str()];
            let balance = line.quantity.0;
            let counted_at = Some(movement.occurred_at);
            let counted =
                stock::Model { cabinet_id: cabinet.id, product_id, balance, counted_at, ..Default::default() };
            let row = carried_as(item, &counted)?;
            fill = fill + item_fill(&row);
            let line = movement_line::Model { quantity: balance, ..line_row(tenant.0, &movement, lines.len(), &row) };
            lines.push(line.into_active_model());
            rows.push(row.into_active_model());
        }
        self.insert(rows).await?;
        self.insert(lines).await?;
        set_fill(&mut cabinet, fill);
        cabinet.latest_movement_at = Some(movement.occurred_at);
        self.save_stock_change(&mut cabinet).await
    }
}
