//! Products.

use std::collections::BTreeSet;

use entity::product::{self, Column};
use sea_orm::ActiveValue::{NotSet, Set};
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use crate::domain::cached::etag::{Precondition, Versioned};
use crate::domain::cached::feed::Written;
use crate::domain::cached::key::CacheKey;
use crate::domain::catalogue::product::{Product, ProductFilter, ProductPatch};
use crate::domain::events::catalogue::product_changed;
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::{Barcode, ImageUrl, Name, Price};
use crate::domain::{Code, Error, Ident, Result, TenantId};
use crate::store::db::sql::{ROWS_PER_STATEMENT, containing, padded, sql};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// A product to store, and the row, live or a tombstone, that it replaces.
pub type Save = (Product, Option<product::Model>);

impl Store {
    pub async fn create_product(self, tenant: TenantId, new: Product) -> Result<Written<Versioned<Product>>> {
        let new = &new;
        self.write(Writer::Catalogue(tenant), Timeout::ORDINARY, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let old = tx.products_or_tombstones(tenant, &[&new.sku]).await?.pop();
            if old.as_ref().is_some_and(|old| !old.deleted) {
                return Err(Error::already_exists("product", &new.sku));
            }
            let version = next_version(old.as_ref());
            tx.save_products(tenant, vec![(new.clone(), old)]).await?;
            tx.commit(Versioned(new.clone(), version)).await
        })
        .await
    }

    pub async fn list_products(self, tenant: TenantId, filter: ProductFilter, paging: Paging) -> Result<Page<Product>> {
        let after = paging.position::<String>()?.unwrap_or_default();
        let query = sql!("SELECT * FROM products WHERE tenant_id = ? AND sku > ? AND NOT deleted", tenant.0, after)
            .then(filter.q.map(|q| sql!("AND search LIKE ? ESCAPE '!'", containing(&q))))
            .then(sql!("ORDER BY sku LIMIT ?", paging.rows_to_fetch()));
        let rows = self.within(Timeout::ORDINARY, query.all::<product::Model>(&self.lists)).await?;
        Ok(paging.page(rows, |row| row.sku.clone()).map(|row| product_of(&row)))
    }

    pub async fn edit_product(
        self,
        tenant: TenantId,
        sku: Ident,
        patch: ProductPatch,
        precondition: Precondition,
    ) -> Result<Written<Versioned<Product>>> {
        let sku = &sku;
        let patch = &patch;
        let precondition = &precondition;
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            let old = tx.lock_product(tenant, sku, precondition).await?;
            let product = product_of(&old).patched(patch);
            let mut version = old.version;
            if product != product_of(&old) {
                version = next_version(Some(&old));
                tx.save_products(tenant, vec![(product.clone(), Some(old))]).await?;
            }
            tx.commit(Versioned(product, version)).await
        })
        .await
    }

    pub async fn delete_product(self, tenant: TenantId, sku: Ident, precondition: Precondition) -> Result<Written<()>> {
        let sku = &sku;
        let precondition = &precondition;
        self.write(Writer::Catalogue(tenant), Timeout::ORDINARY, |mut tx| async move {
            let old = tx.lock_product(tenant, sku, precondition).await?;
            let carrier = sql!(
                "SELECT c.code FROM stock s JOIN cabinets c ON c.id = s.cabinet_id
                 WHERE s.product_id = ? AND s.carried LIMIT 1",
                old.id
            );
            if let Some(code) = carrier.first::<String>(&tx.db).await? {
                let detail = format!("cabinet {code} carries {sku}; take it out of every assortment first");
                return Err(Code::ProductInUse.because(detail));
            }
            sql!("UPDATE products SET deleted = TRUE, version = version + 1 WHERE id = ?", old.id).run(&tx.db).await?;
            tx.changed(CacheKey::Product(tenant, sku.clone()), old.version + 1);
            let currency = tx.currency(tenant).await?;
            tx.tell(tenant, product_changed(Some(&product_of(&old)), None, &currency)).await?;
            tx.commit(()).await
        })
        .await
    }
}

impl Tx {
    async fn lock_product(&self, tenant: TenantId, sku: &Ident, precondition: &Precondition) -> Result<product::Model> {
        self.lock_catalogue(tenant).await?;
        let row = self.products_or_tombstones(tenant, &[sku]).await?.pop().filter(|row| !row.deleted);
        let row = row.ok_or_else(|| Error::not_found("product", sku))?;
        precondition.check(row.version)?;
        Ok(row)
    }

    pub async fn products_or_tombstones(&self, tenant: TenantId, skus: &[&Ident]) -> Result<Vec<product::Model>> {
        let mut rows = Vec::new();
        for skus in skus.chunks(ROWS_PER_STATEMENT) {
            let named = Column::Sku.is_in(padded(skus.iter().map(|sku| sku.as_str())));
            rows.extend(
                product::Entity::find().filter(Column::TenantId.eq(tenant.0)).filter(named).all(&self.db).await?,
            );
        }
        Ok(rows)
    }

    /// Also bumps the cabinets whose polls change. Needs the catalogue lock.
    pub async fn save_products(&mut self, tenant: TenantId, saves: Vec<Save>) -> Result<()> {
        let currency = self.currency(tenant).await?;
        let mut repolled = Vec::new();
        let mut saves = saves.into_iter();
        while saves.len() > 0 {
            let mut inserts = Vec::new();
            let mut updates = Vec::new();
            for (product, old) in saves.by_ref().take(ROWS_PER_STATEMENT) {
                let version = next_version(old.as_ref());
                let row = row_of(tenant, &product, version).into_active_model();
                match &old {
                    None => inserts.push(product::ActiveModel { id: NotSet, ..row }),
                    Some(old) => updates.push(product::ActiveModel { id: Set(old.id), ..row }),
                }
                let before = old.as_ref().filter(|old| !old.deleted).map(product_of);
                self.tell(tenant, product_changed(before.as_ref(), Some(&product), &currency)).await?;
                repolled.extend(old.filter(|old| product_of(old).polls_differently(&product)).map(|old| old.id));
                self.changed(CacheKey::Product(tenant, product.sku), version);
            }
            self.insert(inserts).await?;
            self.upsert(updates).await?;
        }
        self.bump_carriers(&repolled).await
    }

    /// Gives a new version to each cabinet that carries one of these products. Needs the catalogue lock.
    pub async fn bump_carriers(&mut self, product_ids: &[i64]) -> Result<()> {
        let mut carriers = BTreeSet::new();
        for ids in product_ids.chunks(ROWS_PER_STATEMENT) {
            let query = sql!("SELECT DISTINCT cabinet_id FROM stock WHERE carried AND product_id IN");
            carriers.extend(query.list(ids.iter().copied()).tuples::<i64>(&self.db).await?);
        }
        self.bump_cabinets(carriers).await
    }
}

fn next_version(old: Option<&product::Model>) -> i64 {
    old.map_or(1, |old| old.version + 1)
}

pub fn product_of(row: &product::Model) -> Product {
    Product {
        sku: Ident::stored(&row.sku),
        name: Name(row.name.clone()),
        price: Price(row.price),
        barcode: row.barcode.clone().map(Barcode),
        category: row.category.clone().map(Name),
        image_url: row.image_url.clone().map(ImageUrl),
    }
}

fn row_of(tenant: TenantId, product: &Product, version: i64) -> product::Model {
    let search = product.search_text();
    let product = product.clone();
    product::Model {
        tenant_id: tenant.0,
        sku: product.sku.to_string(),
        name: product.name.0,
        price: product.price.0,
        barcode: product.barcode.map(|barcode| barcode.0),
        category: product.category.map(|category| category.0),
        image_url: product.image_url.map(|url| url.0),
        search,
        version,
        ..Default::default()
    }
}
