use crate::domain::cached::feed::Written;
use crate::domain::catalogue::product::{Product, ProductPatch};
use crate::domain::imports::file::{FromRows, Import, ImportReport, Imported, ProductEntry, check_changes};
use crate::domain::limits::IMPORT_CHANGES;
use crate::domain::{Ident, Result, TenantId};
use crate::store::catalogue::products::{ProductRow, Save};
use crate::store::db::sql::ROWS_PER_STATEMENT;
use crate::store::{Store, Timeout, Writer};

impl Store {
    pub async fn import_products(self, tenant: TenantId, import: Import<ProductEntry>) -> Result<Written<Imported>> {
        let import = &import;
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut report = import.report.clone();
            let mut saves = Vec::new();
            for entries in import.entries.chunks(ROWS_PER_STATEMENT) {
                let mut stored =
                    tx.named_products(tenant, entries.iter().map(|entry| &entry.value.0).collect()).await?;
                saves.extend(
                    entries.iter().filter_map(|it| decide(it, stored.remove(it.value.0.as_str()), &mut report)),
                );
                // Past the limit the file is refused, and only the count matters.
                saves.truncate(IMPORT_CHANGES);
            }
            check_changes((report.created + report.updated) as usize, "products")?;
            let refusal = import.refusal(&mut report);
            if refusal.is_none() && !import.dry_run {
                tx.save_products(tenant, saves).await?;
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

/// Notes the entry's fate in the report, and returns what there is to store.
fn decide(entry: &ProductEntry, old: Option<ProductRow>, report: &mut ImportReport) -> Option<Save> {
    let FromRows { rows, value: (sku, patch) } = entry;
    let live = old.as_ref().filter(|old| !old.deleted).map(ProductRow::product);
    match live.as_ref().map_or_else(|| new_product(sku, patch), |live| Ok(live.patched(patch))) {
        Err(field) => {
            let hint = report.mapping_hint(field).unwrap_or_default();
            report.reject(rows, field, &format!("{sku} is new, so it needs a {field}{hint}"));
        }
        Ok(product) if live.as_ref() == Some(&product) => report.unchanged += 1,
        Ok(product) => {
            *if live.is_some() { &mut report.updated } else { &mut report.created } += 1;
            return Some((product, old));
        }
    }
    None
}

/// The error is the field that it lacks.
fn new_product(sku: &Ident, patch: &ProductPatch) -> Result<Product, &'static str> {
    let name = patch.name.clone().ok_or("name")?;
    let price = patch.price.ok_or("price")?;
    Ok(Product::new(sku.clone(), name, price).patched(patch))
}
