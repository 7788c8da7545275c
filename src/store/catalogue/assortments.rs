//! Assortments: the part of a cabinet's `stock` rows that says what it carries.

use std::collections::{BTreeMap, HashMap};

use entity::{cabinet, stock};
use sea_orm::{ColumnTrait, ConnectionTrait, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter};

use crate::domain::cached::etag::{Precondition, Versioned};
use crate::domain::cached::feed::Written;
use crate::domain::catalogue::assortment::{Assortment, AssortmentItem, Slot};
use crate::domain::catalogue::stock::{Fill, Level, NewLevel, low_threshold};
use crate::domain::events::catalogue::assortment_updated;
use crate::domain::events::stock::level_entered;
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
    changed: Vec<Changed>,
    fill: Fill,
}

struct Changed {
    /// Unknown for an item that is being removed.
    sku: Option<Ident>,
    old: stock::Model,
    new: stock::Model,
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
            this.changed.extend((new != old).then_some(Changed { sku: Some(item.sku), old, new }));
        }
        for old in held.into_values().filter(|old| old.carried) {
            this.removed += 1;
            let new = stock::Model { carried: false, capacity: 0, low_at: None, price: None, slots: None, ..old };
            this.changed.push(Changed { sku: None, old, new });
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
        &mut self,
        cabinet: &mut cabinet::Model,
        items: Vec<(i64, AssortmentItem)>,
    ) -> Result<bool> {
        let held = stock::Entity::find().filter(stock::Column::CabinetId.eq(cabinet.id)).all(&self.db).await?;
        self.store_replacement(cabinet, Replacement::new(held, items)?).await
    }

    /// As `replace_assortment`.
    pub async fn store_replacement(&mut self, cabinet: &mut cabinet::Model, replacement: Replacement) -> Result<bool> {
        set_fill(cabinet, replacement.fill);
        if !replacement.is_change() {
            return Ok(false);
        }
        self.tell_of_items(cabinet, &replacement.changed).await?;
        let cabinet_id = cabinet.id;
        let rows = replacement.changed.into_iter().map(|it| stock::Model { cabinet_id, ..it.new }.into_active_model());
        self.upsert(rows.collect()).await?;
        cabinet.assortment_revision += 1;
        Ok(true)
    }

    /// A new capacity or `low_at` can bring an item to another level.
    async fn tell_of_items(&mut self, cabinet: &cabinet::Model, changed: &[Changed]) -> Result<()> {
        let to_name: Vec<_> = changed.iter().filter(|it| it.sku.is_none() || it.enters_level()).collect();
        let mut names = HashMap::new();
        if !to_name.is_empty() {
            let ids = to_name.iter().map(|it| it.old.product_id);
            let products = sql!("SELECT id, sku, name FROM products WHERE id IN").list(ids).tuples(&self.db).await?;
            names.extend(products.into_iter().map(|(id, sku, name): (i64, String, String)| (id, (sku, name))));
        }
        let mut items = Vec::new();
        let mut levels = Vec::new();
        for item @ Changed { sku, old, new } in changed {
            let named = names.remove(&old.product_id);
            let Some(sku) = sku.clone().or_else(|| Some(Ident::stored(&named.as_ref()?.0))) else { continue };
            items.push([item_of(&sku, old)?, item_of(&sku, new)?]);
            if let Some((sku, name)) = named.filter(|_| item.enters_level()) {
                let level = NewLevel { sku, name, balance: new.balance, low_at: low_at_of(new) };
                levels.push(level_entered(&cabinet.code, &level));
            }
        }
        let tenant = TenantId(cabinet.tenant_id);
        let updated = assortment_updated(&cabinet.code, &items, &self.currency(tenant).await?);
        self.tell(tenant, std::iter::once(updated).chain(levels)).await
    }
}

impl Changed {
    fn enters_level(&self) -> bool {
        let level = |row: &stock::Model| Level::of(row.balance, low_at_of(row));
        self.old.carried && self.new.carried && level(&self.old) != level(&self.new)
    }
}

fn low_at_of(row: &stock::Model) -> i64 {
    low_threshold(row.capacity, row.low_at)
}

/// None unless it is carried.
fn item_of(sku: &Ident, row: &stock::Model) -> Result<Option<AssortmentItem>> {
    let item = AssortmentItem {
        sku: sku.clone(),
        capacity: Some(Capacity(row.capacity)),
        low_at: row.low_at.map(Quantity),
        price: row.price.map(Price),
        slots: Some(slots_of(row.slots.as_deref())?),
    };
    Ok(row.carried.then_some(item))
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
