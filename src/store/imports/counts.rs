use std::collections::HashMap;

use super::{Cabinets, LINES_AT_ONCE};
use crate::domain::cached::feed::Written;
use crate::domain::imports::file::{CountEntry, FromRows, Import, ImportReport, Imported};
use crate::domain::ledger::books::Books;
use crate::domain::ledger::movement::Recorder;
use crate::domain::ledger::new_movement::{NewLine, NewMovement};
use crate::domain::ledger::request::{Request, in_parts};
use crate::domain::{Result, TenantId};
use crate::store::catalogue::products::ProductRow;
use crate::store::{Store, Timeout, Writer};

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
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            // So that none of the cabinets is deleted meanwhile.
            tx.lock_catalogue(tenant).await?;
            let skus = import.entries.iter().flat_map(|entry| &entry.items).map(|line| &line.value.sku).collect();
            let products = tx.named_products(tenant, skus).await?;
            let mut cabinets = tx.named_cabinets(tenant, &import.entries).await?;
            let mut report = import.report.clone();
            let mut counts = Vec::new();
            for entry in &import.entries {
                let lines = known_lines(entry, &cabinets, &products, &mut report);
                if !lines.is_empty() {
                    counts.push(Request::record(entry.code.clone(), by.clone(), NewMovement::count(lines))?);
                }
            }
            let refusal = import.refusal(&mut report);
            let is_real = refusal.is_none() && !import.dry_run;
            if is_real {
                tx.lock_all(&mut cabinets).await?;
            }
            for counts in in_parts(counts, LINES_AT_ONCE) {
                let counted: Vec<_> =
                    counts.iter().filter_map(|count| cabinets.remove(count.cabinet.as_str())).collect();
                let counts = Vec::from_iter(&counts);
                let books = tx.load_books(tenant, &counted, &counts).await?;
                counts.iter().for_each(|count| tally(&mut report, &books, count));
                if is_real {
                    let events = tx.record_all(tenant, books, &counts).await?;
                    tx.tell(tenant, events).await?;
                }
            }
            tx.commit(Imported { report, refusal }).await
        })
        .await
    }
}

fn tally(report: &mut ImportReport, books: &Books, count: &Request) {
    for line in count.movements().iter().flat_map(|count| &count.lines) {
        *match books.cabinets.get(&count.cabinet).and_then(|book| book.holdings.get(&line.sku)) {
            Some(holding) if holding.balance == line.quantity.0 => &mut report.unchanged,
            Some(holding) if holding.counted_at.is_some() => &mut report.updated,
            _ => &mut report.created,
        } += 1;
    }
}

fn known_lines(
    entry: &CountEntry,
    cabinets: &Cabinets,
    products: &HashMap<String, ProductRow>,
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
