use crate::domain::cached::feed::Written;
use crate::domain::catalogue::product::{Product, ProductPatch};
use crate::domain::imports::file::{FromRows, Import, Imported, ProductEntry, check_changes};
use crate::domain::{Ident, Result, TenantId};
use crate::store::catalogue::products::product_of;
use crate::store::{Store, Timeout, Writer};

impl Store {
    pub async fn import_products(self, tenant: TenantId, import: Import<ProductEntry>) -> Result<Written<Imported>> {
        let import = &import;
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let skus = import.entries.iter().map(|entry| &entry.value.0).collect();
            let mut stored = tx.named_products(tenant, skus).await?;
            let mut report = import.report.clone();
            let mut saves = Vec::new();
            for FromRows { rows, value: (sku, patch) } in &import.entries {
                let old = stored.remove(sku.as_str());
                let live = old.as_ref().filter(|old| !old.deleted).map(product_of);
                match live.as_ref().map_or_else(|| new_product(sku, patch), |live| Ok(live.patched(patch))) {
                    Err(field) => {
                        let hint = report.mapping_hint(field).unwrap_or_default();
                        report.reject(rows, field, &format!("{sku} is new, so it needs a {field}{hint}"));
                    }
                    Ok(product) if live.as_ref() == Some(&product) => report.unchanged += 1,
                    Ok(product) => {
                        *if live.is_some() { &mut report.updated } else { &mut report.created } += 1;
                        saves.push((product, old));
                    }
                }
            }
            check_changes(saves.len(), "products")?;
            let refusal = import.refusal(&mut report);
            if refusal.is_none() && !import.dry_run {
                tx.save_products(tenant, saves).await?;
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

/// The error is the field that it lacks.
fn new_product(sku: &Ident, patch: &ProductPatch) -> Result<Product, &'static str> {
    let name = patch.name.clone().ok_or("name")?;
    let price = patch.price.ok_or("price")?;
    Ok(Product { sku: sku.clone(), name, price, barcode: None, category: None, image_url: None }.patched(patch))
}
