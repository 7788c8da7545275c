//! Assortments: the part of a cabinet's `stock` rows that says what it carries.

use std::collections::{BTreeMap, HashMap};

use entity::{cabinet, stock};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, IntoActiveModel, QueryFilter};

use super::cabinets::set_fill;
use super::sql::sql;
use super::tx::Tx;
use super::{Locks, Patience, Store};
use crate::domain::assortment::{Assortment, AssortmentItem, Slot};
use crate::domain::feed::Written;
use crate::domain::scalar::{Capacity, Price, Quantity};
use crate::domain::stock::Fill;
use crate::domain::tag::{Precondition, Versioned};
use crate::domain::{Code, Error, Ident, Result, TenantId};

/// How many items a new assortment added, altered, left alone and took out.
#[derive(Clone, Copy, Default)]
pub struct Replaced {
    pub added: u64,
    pub altered: u64,
    pub kept: u64,
    pub removed: u64,
}

impl Replaced {
    pub fn is_change(self) -> bool {
        self.added + self.altered + self.removed > 0
    }
}

impl Store {
    pub async fn get_assortment(self, tenant: TenantId, code: Ident) -> Result<Versioned<Assortment>> {
        self.within(Patience::ORDINARY, read(&self.pools.lists, tenant, &code)).await
    }

    pub async fn put_assortment(
        self,
        tenant: TenantId,
        code: Ident,
        assortment: Assortment,
        precondition: Precondition,
    ) -> Result<Written<Versioned<Assortment>>> {
        let (code, assortment, precondition) = (&code, &assortment, &precondition);
        self.write(Locks::Catalogue(tenant), Patience::ORDINARY, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut cabinet = tx.lock_cabinet(tenant, code).await?;
            precondition.check(cabinet.assortment_revision)?;
            let items = tx.with_product_ids(tenant, assortment).await?;
            if tx.replace_assortment(&mut cabinet, items).await?.is_change() {
                tx.save_stock_change(&mut cabinet).await?;
            }
            let stored = read(&tx.db, tenant, code).await?;
            tx.commit(stored).await
        })
        .await
    }
}

impl Tx {
    pub async fn with_product_ids<'a>(
        &self,
        tenant: TenantId,
        assortment: &'a Assortment,
    ) -> Result<Vec<(i64, &'a AssortmentItem)>> {
        let skus: Vec<_> = assortment.items.iter().map(|item| &item.sku).collect();
        let products = self.products_or_tombstones(tenant, &skus).await?;
        let ids: HashMap<_, _> = products.iter().filter(|row| !row.deleted).map(|row| (&*row.sku, row.id)).collect();
        let items = assortment.items.iter().enumerate().map(|(index, item)| match ids.get(item.sku.as_str()) {
            Some(&id) => Ok((id, item)),
            None => Err(Code::UnknownSku.because(format!("items[{index}].sku: there is no product {}", item.sku))),
        });
        items.collect()
    }

    /// Never touches a balance. If anything changed, the caller ends with `save_stock_change`.
    pub async fn replace_assortment(
        &self,
        cabinet: &mut cabinet::Model,
        items: Vec<(i64, &AssortmentItem)>,
    ) -> Result<Replaced> {
        let rows = stock::Entity::find().filter(stock::Column::CabinetId.eq(cabinet.id)).all(&self.db).await?;
        let mut old: BTreeMap<_, _> = rows.into_iter().map(|row| (row.product_id, row)).collect();
        let (mut replaced, mut fill, mut changed) = (Replaced::default(), Fill::default(), Vec::new());
        for (product_id, item) in items {
            let blank = stock::Model { cabinet_id: cabinet.id, product_id, ..Default::default() };
            let old = old.remove(&product_id).unwrap_or(blank);
            let new = carried_as(item, &old)?;
            fill = fill + item_fill(&new);
            match old.carried {
                true if new == old => replaced.kept += 1,
                true => replaced.altered += 1,
                false => replaced.added += 1,
            }
            changed.extend((new != old).then_some(new));
        }
        for old in old.into_values().filter(|old| old.carried) {
            replaced.removed += 1;
            changed.push(stock::Model { carried: false, capacity: 0, low_at: None, price: None, slots: None, ..old });
        }
        self.upsert(changed.into_iter().map(IntoActiveModel::into_active_model).collect()).await?;
        cabinet.assortment_revision += i64::from(replaced.is_change());
        set_fill(cabinet, fill);
        Ok(replaced)
    }
}

pub fn item_fill(row: &stock::Model) -> Fill {
    if row.carried { Fill::of_item(row.balance, row.capacity, row.low_at) } else { Fill::default() }
}

pub fn slots_of(stored: Option<&str>) -> Result<Vec<Slot>> {
    stored.map_or(Ok(Vec::new()), |json| serde_json::from_str(json).map_err(Error::internal))
}

pub fn carried_as(item: &AssortmentItem, old: &stock::Model) -> Result<stock::Model> {
    let slots = Some(item.slots()).filter(|slots| !slots.is_empty());
    Ok(stock::Model {
        carried: true,
        capacity: item.total_capacity(),
        low_at: item.low_at.map(|low_at| low_at.0),
        price: item.price.map(|price| price.0),
        slots: slots.map(serde_json::to_string).transpose().map_err(Error::internal)?,
        ..*old
    })
}

/// One statement, so that the revision belongs to the items.
async fn read(db: &impl ConnectionTrait, tenant: TenantId, code: &Ident) -> Result<Versioned<Assortment>> {
    type Row = (i64, Option<String>, Option<i64>, Option<i64>, Option<i64>, Option<String>);
    let query = sql!(
        "SELECT c.assortment_revision, p.sku, s.capacity, s.low_at, s.price, s.slots FROM cabinets c
         LEFT JOIN stock s ON s.cabinet_id = c.id AND s.carried LEFT JOIN products p ON p.id = s.product_id
         WHERE c.tenant_id = ? AND c.code = ? AND NOT c.deleted ORDER BY p.sku",
        tenant.0,
        code.as_str(),
    );
    let rows = query.tuples::<Row>(db).await?;
    let revision = rows.first().ok_or_else(|| Error::not_found("cabinet", code))?.0;
    let mut items = Vec::new();
    for (_, sku, capacity, low_at, price, slots) in rows {
        let Some(sku) = sku else { continue };
        items.push(AssortmentItem {
            sku: Ident::stored(&sku),
            capacity: capacity.map(Capacity),
            low_at: low_at.map(Quantity),
            price: price.map(Price),
            slots: Some(slots_of(slots.as_deref())?),
        });
    }
    Ok(Versioned(Assortment { items }, revision))
}
