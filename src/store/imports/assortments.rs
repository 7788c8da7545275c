use std::collections::HashMap;

use entity::{cabinet, product, stock};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::Cabinets;
use crate::domain::cached::feed::Written;
use crate::domain::catalogue::assortment::AssortmentItem;
use crate::domain::catalogue::cabinet::{CabinetPatch, NewCabinet};
use crate::domain::imports::file::{AssortmentEntry, FromRows, Import, ImportReport, Imported};
use crate::domain::scalar::Name;
use crate::domain::{Result, TenantId};
use crate::store::catalogue::assortments::Replacement;
use crate::store::db::sql::padded;
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// Bounds the `stock` rows that are in memory at once.
const CABINETS_AT_ONCE: usize = 100;

/// A cabinet, and those of its items whose products exist.
type Planned<'a> = (&'a AssortmentEntry, Vec<(&'a product::Model, &'a AssortmentItem)>);

impl Store {
    pub async fn import_assortments(
        self,
        tenant: TenantId,
        import: Import<AssortmentEntry>,
    ) -> Result<Written<Imported>> {
        let import = &import;
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let skus = import.entries.iter().flat_map(|entry| &entry.items).map(|item| &item.value.sku).collect();
            let products = tx.named_products(tenant, skus).await?;
            let mut report = import.report.clone();
            let plans: Vec<_> = import.entries.iter().filter_map(|entry| plan(entry, &products, &mut report)).collect();
            let refusal = import.refusal(&mut report);
            let is_real = refusal.is_none() && !import.dry_run;
            let mut cabinets = tx.named_cabinets(tenant, &import.entries).await?;
            if is_real {
                tx.lock_all(&mut cabinets).await?;
            }
            for plans in plans.chunks(CABINETS_AT_ONCE) {
                let mut held = tx.stock_rows(plans, &cabinets).await?;
                for (entry, items) in plans {
                    let old = cabinets.remove(entry.code.as_str());
                    let replacement = replacement(old.as_ref().and_then(|old| held.remove(&old.id)), items)?;
                    tally(&mut report, old.as_ref(), &replacement);
                    if is_real {
                        tx.store_imported(tenant, entry, old, replacement).await?;
                    }
                }
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

impl Tx {
    /// By cabinet id.
    async fn stock_rows(&self, plans: &[Planned<'_>], cabinets: &Cabinets) -> Result<HashMap<i64, Vec<stock::Model>>> {
        let ids: Vec<_> = plans.iter().filter_map(|(entry, _)| Some(cabinets.get(entry.code.as_str())?.id)).collect();
        let mut held: HashMap<_, Vec<_>> = HashMap::new();
        for row in stock::Entity::find().filter(stock::Column::CabinetId.is_in(padded(ids))).all(&self.db).await? {
            held.entry(row.cabinet_id).or_default().push(row);
        }
        Ok(held)
    }

    async fn store_imported(
        &mut self,
        tenant: TenantId,
        entry: &AssortmentEntry,
        old: Option<cabinet::Model>,
        replacement: Replacement,
    ) -> Result<()> {
        let is_change = is_missing(old.as_ref()) || replacement.is_change();
        let mut cabinet = match old {
            Some(mut live) if !live.deleted => {
                self.edit_cabinet(&mut live, &CabinetPatch { name: entry.name.clone(), location: None }).await?;
                live
            }
            old => {
                let name = entry.name.clone().unwrap_or_else(|| Name(entry.code.to_string()));
                self.create_cabinet(tenant, &NewCabinet { code: entry.code.clone(), name, location: None }, old).await?
            }
        };
        if is_change {
            self.store_replacement(&mut cabinet, replacement).await?;
            self.save_stock_change(&mut cabinet).await?;
        }
        Ok(())
    }
}

/// None if no good row is left: bad rows alone never empty a cabinet, or create one.
fn plan<'a>(
    entry: &'a AssortmentEntry,
    products: &'a HashMap<String, product::Model>,
    report: &mut ImportReport,
) -> Option<Planned<'a>> {
    let mut items = Vec::new();
    for FromRows { rows, value: item } in &entry.items {
        match products.get(item.sku.as_str()).filter(|product| !product.deleted) {
            Some(product) => items.push((product, item)),
            None => report.reject(rows, "sku", &format!("there is no product {}; import products first", item.sku)),
        }
    }
    (!items.is_empty()).then_some((entry, items))
}

/// A price equal to the product's is inherited. One that is already an override stays one, as an export promises.
fn replacement(held: Option<Vec<stock::Model>>, items: &[(&product::Model, &AssortmentItem)]) -> Result<Replacement> {
    let held = held.unwrap_or_default();
    let overrides: HashMap<_, _> = held.iter().filter_map(|row| Some((row.product_id, row.price?))).collect();
    let items = items.iter().map(|&(product, item)| {
        let is_override = |price| price != product.price || overrides.get(&product.id) == Some(&price);
        (product.id, AssortmentItem { price: item.price.filter(|price| is_override(price.0)), ..item.clone() })
    });
    Replacement::new(held, items)
}

fn tally(report: &mut ImportReport, old: Option<&cabinet::Model>, replacement: &Replacement) {
    report.cabinets_created += u64::from(is_missing(old));
    report.created += replacement.added;
    report.updated += replacement.altered;
    report.unchanged += replacement.kept;
    report.removed += replacement.removed;
}

fn is_missing(cabinet: Option<&cabinet::Model>) -> bool {
    cabinet.is_none_or(|cabinet| cabinet.deleted)
}
