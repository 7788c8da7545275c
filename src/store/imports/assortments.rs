use std::collections::HashMap;

use entity::cabinet;

use super::{CABINETS_AT_ONCE, tally};
use crate::domain::cached::feed::Written;
use crate::domain::catalogue::assortment::AssortmentItem;
use crate::domain::catalogue::cabinet::{CabinetPatch, NewCabinet};
use crate::domain::imports::file::{AssortmentEntry, FromRows, Import, ImportReport, Imported};
use crate::domain::scalar::{Name, Quantity};
use crate::domain::{Result, TenantId};
use crate::store::catalogue::products::ProductRow;
use crate::store::catalogue::replacement::{Held, Replacement};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// A cabinet, and those of its items whose products exist.
type Planned<'a> = (&'a AssortmentEntry, Vec<(&'a ProductRow, &'a AssortmentItem)>);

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
            let keeps_fill_levels = !report.has_column("fill_to");
            for plans in plans.chunks(CABINETS_AT_ONCE) {
                let ids = plans.iter().filter_map(|(entry, _)| Some(cabinets.get(entry.code.as_str())?.id)).collect();
                let mut held = tx.held_by_each(ids, None).await?;
                let mut replacements = Vec::new();
                for (entry, items) in plans {
                    let old = cabinets.remove(entry.code.as_str());
                    let is_missing = old.as_ref().is_none_or(|old| old.deleted);
                    let held = old.as_ref().and_then(|old| held.remove(&old.id)).unwrap_or_default();
                    let replacement = replacement(held, items, keeps_fill_levels)?;
                    report.cabinets_created += u64::from(is_missing);
                    tally(&mut report, &replacement);
                    if is_real {
                        let cabinet = tx.create_or_rename(tenant, entry, old).await?;
                        replacements.extend((is_missing || replacement.is_change()).then_some((cabinet, replacement)));
                    }
                }
                tx.store_replacements(replacements).await?;
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

impl Tx {
    async fn create_or_rename(
        &mut self,
        tenant: TenantId,
        entry: &AssortmentEntry,
        old: Option<cabinet::Model>,
    ) -> Result<cabinet::Model> {
        match old {
            Some(mut live) if !live.deleted => {
                self.edit_cabinet(&mut live, &CabinetPatch { name: entry.name.clone(), ..Default::default() }).await?;
                Ok(live)
            }
            old => {
                let name = entry.name.clone().unwrap_or_else(|| Name(entry.code.to_string()));
                let new = NewCabinet { code: entry.code.clone(), name, location: None, tags: None };
                self.create_cabinet(tenant, &new, old).await
            }
        }
    }
}

/// None if no good row is left: bad rows alone never empty a cabinet, or create one.
fn plan<'a>(
    entry: &'a AssortmentEntry,
    products: &'a HashMap<String, ProductRow>,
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
fn replacement(
    held: Vec<Held>,
    items: &[(&ProductRow, &AssortmentItem)],
    keeps_fill_levels: bool,
) -> Result<Replacement> {
    let own: HashMap<_, _> = held.iter().map(|it| (it.row.product_id, (it.row.price, it.fill_to))).collect();
    let items = items.iter().map(|&(product, item)| {
        let (own_price, own_fill_to) = own.get(&product.id).copied().unwrap_or_default();
        let price = item.price.filter(|price| price.0 != product.price || own_price == Some(price.0));
        let kept = own_fill_to.filter(|&level| keeps_fill_levels && level <= item.total_capacity()).map(Quantity);
        (product.id, AssortmentItem { price, fill_to: item.fill_to.or(kept), ..item.clone() })
    });
    Replacement::new(held, items)
}
