//! Imports. Each is one transaction, and a dry run takes the same steps but for the writes.

mod assortments;
mod cabinets;
mod copy;
mod counts;
mod items;
mod products;
mod seed;

use std::collections::{BTreeSet, HashMap};

use entity::cabinet::{self, Column};
use sea_orm::{ColumnTrait, EntityTrait, FromQueryResult, QueryFilter};

use crate::domain::cached::feed::Written;
use crate::domain::events::event::Draft;
use crate::domain::events::stock::movement_recorded;
use crate::domain::imports::file::{Import, Imported};
use crate::domain::imports::lookalikes::NewCodes;
use crate::domain::imports::report::ImportReport;
use crate::domain::ledger::plan::Plan;
use crate::domain::{Ident, Result, TenantId};
use crate::store::catalogue::products::ProductRow;
use crate::store::db::sql::{ROWS_PER_STATEMENT, padded, sql};
use crate::store::db::tx::Tx;

/// Bounds the books and the plan that are in memory at once.
const LINES_AT_ONCE: usize = 2_000;

/// Bounds the `stock` rows that are in memory at once.
const CABINETS_AT_ONCE: usize = 100;

/// By code. Deleted ones are included.
type Cabinets = HashMap<String, cabinet::Model>;

/// By SKU. Deleted ones are included.
type Products = HashMap<String, ProductRow>;

/// Queries for the codes that a tenant has in use.
const SKUS: &str = "SELECT sku AS code FROM products WHERE tenant_id = ? AND NOT deleted";
const CABINET_CODES: &str = "SELECT code FROM cabinets WHERE tenant_id = ? AND NOT deleted";
const TAGS: &str = "SELECT DISTINCT t.tag AS code FROM cabinet_tags t JOIN cabinets c ON c.id = t.cabinet_id
    WHERE t.tenant_id = ? AND NOT c.deleted";

#[derive(FromQueryResult)]
struct Stored {
    code: String,
}

/// For requests that have been checked, so that a refusal fails them all.
fn events_of(plan: Plan) -> Result<Vec<Draft>> {
    plan.outcomes.into_iter().try_for_each(|outcome| outcome.map(drop))?;
    Ok(plan.movements.iter().flat_map(movement_recorded).collect())
}

fn is_live(cabinets: &Cabinets, code: &Ident) -> bool {
    cabinets.get(code.as_str()).is_some_and(|cabinet| !cabinet.deleted)
}

impl Tx {
    /// A bad row may come to light after others have been written. They are then undone.
    async fn end_import<T>(self, import: &Import<T>, report: ImportReport) -> Result<Written<Imported>> {
        if import.is_real(&report) {
            return self.commit(import.outcome(report)).await;
        }
        self.db.rollback().await?;
        Ok(Written { value: import.outcome(report), changes: Vec::new() })
    }

    /// Holds codes that are not stored against all that are.
    async fn compare_codes(&self, tenant: TenantId, stored: &str, new: Vec<&Ident>) -> Result<NewCodes> {
        let mut codes = NewCodes::new(new);
        if !codes.is_empty() {
            let compare = |stored: Stored| {
                codes.compare_with(&stored.code);
                Ok(())
            };
            sql!(stored, tenant.0).each(&self.db, compare).await?;
        }
        Ok(codes)
    }

    async fn named_cabinets(&self, tenant: TenantId, codes: Vec<&Ident>) -> Result<Cabinets> {
        let mut cabinets = Cabinets::new();
        for codes in codes.chunks(ROWS_PER_STATEMENT) {
            let named = Column::Code.is_in(padded(codes.iter().map(|code| code.as_str())));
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

    async fn named_products(&self, tenant: TenantId, skus: BTreeSet<&Ident>) -> Result<Products> {
        let rows = self.products_or_tombstones(tenant, &Vec::from_iter(skus)).await?;
        Ok(rows.into_iter().map(|row| (row.sku.clone(), row)).collect())
    }
}
