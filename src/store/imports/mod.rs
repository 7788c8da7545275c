//! Imports. Each is one transaction, which decides every row's fate before it writes anything.

mod assortments;
mod copy;
mod counts;
mod products;
mod seed;

use std::collections::{BTreeSet, HashMap};

use entity::cabinet::{self, Column};
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use crate::domain::events::event::Draft;
use crate::domain::events::stock::movement_recorded;
use crate::domain::imports::file::{CabinetEntry, ImportReport};
use crate::domain::ledger::books::Books;
use crate::domain::ledger::request::Request;
use crate::domain::{Ident, Result, TenantId};
use crate::store::catalogue::products::ProductRow;
use crate::store::catalogue::replacement::Replacement;
use crate::store::db::sql::{ROWS_PER_STATEMENT, padded};
use crate::store::db::tx::Tx;

/// Bounds the books and the plan that are in memory at once.
const LINES_AT_ONCE: usize = 2_000;

/// Bounds the `stock` rows that are in memory at once.
const CABINETS_AT_ONCE: usize = 100;

/// By code. Deleted ones are included.
type Cabinets = HashMap<String, cabinet::Model>;

fn tally(report: &mut ImportReport, replacement: &Replacement) {
    report.created += replacement.added;
    report.updated += replacement.altered;
    report.unchanged += replacement.kept;
    report.removed += replacement.removed;
}

impl Tx {
    /// For requests that have been checked, so that a refusal fails them all. Returns their events.
    async fn record_all(&mut self, tenant: TenantId, books: Books, requests: &[&Request]) -> Result<Vec<Draft>> {
        let plan = self.record(tenant, books, requests).await?;
        plan.outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
        Ok(plan.movements.iter().flat_map(movement_recorded).collect())
    }

    async fn named_cabinets<T>(&self, tenant: TenantId, entries: &[CabinetEntry<T>]) -> Result<Cabinets> {
        let mut cabinets = Cabinets::new();
        for entries in entries.chunks(ROWS_PER_STATEMENT) {
            let named = Column::Code.is_in(padded(entries.iter().map(|entry| entry.code.as_str())));
            let rows =
                cabinet::Entity::find().filter(Column::TenantId.eq(tenant.0)).filter(named).all(&self.db).await?;
            cabinets.extend(rows.into_iter().map(|row| (row.code.clone(), row)));
        }
        Ok(cabinets)
    }

    /// Locks them in order of id, and reads them again.
    async fn lock_all(&self, cabinets: &mut Cabinets) -> Result<()> {
        let ids = Vec::from_iter(cabinets.values().map(|cabinet| cabinet.id).collect::<BTreeSet<_>>());
        for ids in ids.chunks(ROWS_PER_STATEMENT) {
            cabinets.extend(self.lock_cabinets(ids).await?.into_iter().map(|row| (row.code.clone(), row)));
        }
        Ok(())
    }

    /// By SKU. Deleted ones are included.
    async fn named_products(&self, tenant: TenantId, skus: BTreeSet<&Ident>) -> Result<HashMap<String, ProductRow>> {
        let rows = self.products_or_tombstones(tenant, &Vec::from_iter(skus)).await?;
        Ok(rows.into_iter().map(|row| (row.sku.clone(), row)).collect())
    }
}
