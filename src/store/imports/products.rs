use super::Codes;
use crate::domain::cached::feed::Committed;
use crate::domain::catalogue::product::Product;
use crate::domain::imports::file::{Flaw, Import, Imported, check_changes};
use crate::domain::imports::lookalikes::NewCodes;
use crate::domain::imports::products::{ProductEntry, barcode_warning, check_texts};
use crate::domain::imports::report::{Change, ImportReport};
use crate::domain::limits::IMPORT_CHANGES;
use crate::domain::{Result, TenantId};
use crate::store::catalogue::products::{Save, product_of};
use crate::store::db::sql::ROWS_PER_STATEMENT;
use crate::store::handles::Writes;

type ProductList = Import<Vec<ProductEntry>>;

impl Writes {
    pub async fn import_products(
        self,
        tenant: TenantId,
        mut import: ProductList,
    ) -> Result<Committed<Imported>> {
        self.admit_new_products(tenant, &mut import).await?;
        let import = &import;
        self.import(tenant, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut report = import.report.clone();
            let mut changes = Vec::new();
            let mut count = 0;
            for entries in import.content.chunks(ROWS_PER_STATEMENT) {
                let mut stored = tx
                    .named_products(tenant, entries.iter().map(|entry| &entry.sku).collect())
                    .await?;
                for entry in entries {
                    match decide(import, entry, stored.remove(entry.sku.as_str()), &report) {
                        Ok(Some(save)) => {
                            // Past the limit the file is refused, and only the count matters.
                            count += 1;
                            changes.extend((count <= IMPORT_CHANGES).then_some((entry, save)));
                        }
                        Ok(None) => report.unchanged += 1,
                        Err((field, cause)) => report.reject(&entry.origin.rows, field, &cause),
                    }
                }
            }
            check_changes(count, "products")?;
            let new = changes
                .iter()
                .filter(|(_, (_, old))| live(old).is_none() && !import.options.allow_lookalikes);
            let new = tx
                .compare_codes(
                    tenant,
                    Codes::Skus,
                    new.map(|(entry, _)| &entry.sku).collect(),
                )
                .await?;
            changes.retain(|(entry, save)| admit(import, entry, save, &new, &mut report));
            if import.is_real(&report) {
                tx.save_products(tenant, changes.into_iter().map(|(_, save)| save).collect())
                    .await?;
            }
            tx.end_import(import, report).await
        })
        .await
    }
}

fn live(old: &Option<entity::product::Model>) -> Option<Product> {
    old.as_ref().filter(|old| !old.deleted).map(product_of)
}

/// What there is to store, if anything.
fn decide(
    import: &ProductList,
    entry: &ProductEntry,
    old: Option<entity::product::Model>,
    report: &ImportReport,
) -> Result<Option<Save>, Flaw> {
    if import.leaves_alone(&entry.origin) {
        return Ok(None);
    }
    let stored = live(&old);
    let product = entry.applied(stored.as_ref(), report)?;
    if !import.options.allow_lookalikes {
        check_texts(stored.as_ref(), &product)?;
    }
    Ok((stored.as_ref() != Some(&product)).then_some((product, old)))
}

/// Notes the change in the report, unless its SKU is new and must not be.
fn admit(
    import: &ProductList,
    entry: &ProductEntry,
    (product, old): &Save,
    new: &NewCodes,
    report: &mut ImportReport,
) -> bool {
    let ProductEntry { origin, sku, .. } = entry;
    let stored = live(old);
    if stored.is_none()
        && let Some(cause) = new
            .objection(sku)
            .or_else(|| import.objection_to_renaming(origin))
    {
        report.reject(&origin.rows, "sku", &cause);
        return false;
    }
    let row = origin.first_row();
    *if stored.is_some() {
        &mut report.updated
    } else {
        &mut report.created
    } += 1;
    report.note_change(row, origin.is_unedited, || {
        Change::between(stored.as_ref(), Some(product)).of_product(sku.as_str())
    });
    if old.is_some() && stored.is_none() {
        report.warn(
            row,
            format!("{sku} was deleted, and comes back with its history and any stock that it had"),
        );
    }
    if let Some(warning) = barcode_warning(stored.as_ref(), product) {
        report.warn(row, warning);
    }
    true
}
