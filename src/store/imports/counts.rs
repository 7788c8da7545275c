use std::collections::HashMap;

use entity::product;

use super::Cabinets;
use crate::domain::cached::feed::Written;
use crate::domain::imports::file::{CountEntry, FromRows, Import, ImportReport, Imported};
use crate::domain::ledger::movement::{NewLine, NewMovement, Recorder};
use crate::domain::{Error, Result, TenantId};
use crate::store::{Locks, Store, Timeout};

impl Store {
    /// A count that agrees with the books is recorded too: it also covers earlier sales that arrive late.
    pub async fn import_counts(
        self,
        tenant: TenantId,
        import: Import<CountEntry>,
        by: Recorder,
    ) -> Result<Written<Imported>> {
        let import = &import;
        let by = &by;
        self.write(Locks::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            // So that none of the cabinets is deleted meanwhile.
            tx.lock_catalogue(tenant).await?;
            let skus = import.entries.iter().flat_map(|entry| &entry.items).map(|line| &line.value.sku).collect();
            let products = tx.named_products(tenant, skus).await?;
            let mut cabinets = tx.named_cabinets(tenant, &import.entries).await?;
            let mut report = import.report.clone();
            let counts =
                import.entries.iter().map(|entry| (&entry.code, known_lines(entry, &cabinets, &products, &mut report)));
            let counts: Vec<_> = counts.filter(|(_, lines)| !lines.is_empty()).collect();
            let refusal = import.refusal(&mut report);
            let is_real = refusal.is_none() && !import.dry_run;
            if is_real {
                tx.lock_all(&mut cabinets).await?;
            }
            for (code, lines) in counts {
                let cabinet = cabinets.get_mut(code.as_str()).ok_or_else(|| Error::internal("a cabinet vanished"))?;
                let holdings = tx.holdings(cabinet, lines.iter().map(|line| &line.sku).collect()).await?;
                for line in &lines {
                    *match holdings.get(line.sku.as_str()).map(|holding| &holding.row) {
                        Some(row) if row.balance == line.quantity.0 => &mut report.unchanged,
                        Some(row) if row.counted_at.is_some() => &mut report.updated,
                        _ => &mut report.created,
                    } += 1;
                }
                if is_real {
                    tx.record(cabinet, &NewMovement::count(lines), by).await?;
                }
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

fn known_lines(
    entry: &CountEntry,
    cabinets: &Cabinets,
    products: &HashMap<String, product::Model>,
    report: &mut ImportReport,
) -> Vec<NewLine> {
    let exists = cabinets.get(entry.code.as_str()).is_some_and(|cabinet| !cabinet.deleted);
    let mut lines = Vec::new();
    for FromRows { rows, value: line } in &entry.items {
        if !exists {
            report.reject(rows, "cabinet", &format!("there is no cabinet {}; import assortments first", entry.code));
        } else if !products.contains_key(line.sku.as_str()) {
            report.reject(rows, "sku", &format!("there has never been a product {}", line.sku));
        } else {
            lines.push(line.clone());
        }
    }
    lines
}
