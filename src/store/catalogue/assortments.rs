//! Assortments: the part of a cabinet's `stock` rows that says what it carries.

use std::collections::{BTreeMap, HashMap};

use entity::{cabinet, stock};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter};

use crate::domain::cached::etag::{Precondition, Versioned};
use crate::domain::cached::feed::Written;
use crate::domain::catalogue::assortment::{Assortment, AssortmentItem, Slot};
use crate::domain::catalogue::stock::Fill;
use crate::domain::scalar::{Capacity, Price, Quantity};
use crate::domain::{Code, Error, Ident, Result, TenantId};
use crate::store::catalogue::cabinets::set_fill;
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// What a new assortment does to a cabinet's `stock` rows. It never touches a balance.
#[derive(Default)]
pub struct Replacement {
    pub added: u64,
    pub altered: u64,
    pub kept: u64,
    pub removed: u64,
    changed: Vec<stock::Model>,
    fill: Fill,
}

impl Replacement {
    /// `items` come with their products' ids.
    pub fn new(held: Vec<stock::Model>, items: impl IntoIterator<Item = (i64, AssortmentItem)>) -> Result<Self> {
        let mut held: BTreeMap<_, _> = held.into_iter().map(|row| (row.product_id, row)).collect();
        let mut this = Self::default();
        for (product_id, item) in items {
            let old = held.remove(&product_id).unwrap_or(stock::Model { product_id, ..Default::default() });
            let new = carried_as(&item, &old)?;
            this.fill = this.fill + item_fill(&new);
            match old.carried {
                true if new == old => this.kept += 1,
                true => this.altered += 1,
                false => this.added += 1,
            }
            this.changed.extend((new != old).then_some(new));
        }
        for old in held.into_values().filter(|old| old.carried) {
            this.removed += 1;
            this.changed.push(stock::Model {
                carried: false,
                capacity: 0,
                low_at: None,
                price: None,
                slots: None,
                ..old
            });
        }
        Ok(this)
    }

    pub fn is_change(&self) -> bool {
        !self.changed.is_empty()
    }
}

impl Store {
    pub async fn get_assortment(self, tenant: TenantId, code: Ident) -> Result<Versioned<Assortment>> {
        self.within(Timeout::ORDINARY, read(&self.lists, tenant, &code)).await
    }

    pub async fn put_assortment(
        self,
        tenant: TenantId,
        code: Ident,
        assortment: Assortment,
        precondition: Precondition,
    ) -> Result<Written<Versioned<Assortment>>> {
        let code = &code;
        let assortment = &assortment;
        let precondition = &precondition;
        self.write(Writer::Catalogue(tenant), Timeout::ORDINARY, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut cabinet = tx.lock_cabinet(tenant, code).await?;
            precondition.check(cabinet.assortment_revision)?;
            let items = tx.with_product_ids(tenant, assortment).await?;
            if tx.replace_assortment(&mut cabinet, items).await? {
                tx.save_stock_change(&mut cabinet).await?;
            }
            let stored = read(&tx.db, tenant, code).await?;
            tx.commit(stored).await
        })
        .await
    }
}

impl Tx {
    async fn with_product_ids(&self, tenant: TenantId, assortment: &Assortment) -> Result<Vec<(i64, AssortmentItem)>> {
        let skus: Vec<_> = assortment.items.iter().map(|item| &item.sku).collect();
        let products = self.products_or_tombstones(tenant, &skus).await?;
        let ids: HashMap<_, _> = products.iter().filter(|row| !row.deleted).map(|row| (&*row.sku, row.id)).collect();
        let items = assortment.items.iter().enumerate().map(|(index, item)| match ids.get(item.sku.as_str()) {
            Some(&id) => Ok((id, item.clone())),
            None => Err(Code::UnknownSku.because(format!("items[{index}].sku: there is no product {}", item.sku))),
        });
        items.collect()
    }

    /// Returns whether anything changed. If so, the caller ends with `save_stock_change`.
    pub async fn replace_assortment(
        &self,
        cabinet: &mut cabinet::Model,
        items: Vec<(i64, AssortmentItem)>,
    ) -> Result<bool> {
        let held = stock::Entity::find().filter(stock::Column::CabinetId.eq(cabinet.id)).all(&self.db).await?;
        self.store_replacement(cabinet, Replacement::new(held, items)?).await
    }

    /// As `replace_assortment`.
    pub async fn store_replacement(&self, cabinet: &mut cabinet::Model, replacement: Replacement) -> Result<bool> {
        let is_change = replacement.is_change();
        let cabinet_id = cabinet.id;
        let rows = replacement.changed.into_iter().map(|row| stock::Model { cabinet_id, ..row }.into_active_model());
        self.upsert(rows.collect()).await?;
        cabinet.assortment_revision += i64::from(is_change);
        set_fill(cabinet, replacement.fill);
        Ok(is_change)
    }
}

fn item_fill(row: &stock::Model) -> Fill {
    if row.carried { Fill::of_item(row.balance, row.capacity, row.low_at) } else { Fill::default() }
}

pub fn slots_of(stored: Option<&str>) -> Result<Vec<Slot>> {
    stored.map_or(Ok(Vec::new()), |json| serde_json::from_str(json).map_err(Error::internal))
}

fn carried_as(item: &AssortmentItem, old: &stock::Model) -> Result<stock::Model> {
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

/// An empty assortment has one row, without a SKU.
#[derive(FromQueryResult)]
struct ItemRow {
    assortment_revision: i64,
    sku: Option<String>,
    capacity: Option<i64>,
    low_at: Option<i64>,
    price: Option<i64>,
    slots: Option<String>,
}

/// One statement, so that the revision belongs to the items.
async fn read(db: &impl ConnectionTrait, tenant: TenantId, code: &Ident) -> Result<Versioned<Assortment>> {
    let query = sql!(
        "SELECT c.assortment_revision, p.sku, s.capacity, s.low_at, s.price, s.slots FROM cabinets c
         LEFT JOIN stock s ON s.cabinet_id = c.id AND s.carried LEFT JOIN products p ON p.id = s.product_id
         WHERE c.tenant_id = ? AND c.code = ? AND NOT c.deleted ORDER BY p.sku",
        tenant.0,
        code.as_str(),
    );
    let rows = query.all::<ItemRow>(db).await?;
    let revision = rows.first().ok_or_else(|| Error::not_found("cabinet", code))?.assortment_revision;
    let mut items = Vec::new();
    for ItemRow { sku, capacity, low_at, price, slots, .. } in rows {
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
