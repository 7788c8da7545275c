//! Reports. Each enters by an index that begins with the tenant, and its joins run in the order written.

mod ledgers;
mod sales;
mod stock;

use std::collections::HashMap;

use sea_orm::FromQueryResult;

use crate::domain::limits::{REPORT_CABINETS, at_most};
use crate::domain::reports::stock::{FleetSummary, Scope};
use crate::domain::{Error, Ident, Result, TenantId};
use crate::store::db::sql::{Sql, sql};
use crate::store::{Store, Timeout};

/// A `Scope` as row ids. No cabinets means all.
struct ScopeIds {
    tenant: TenantId,
    cabinets: Vec<i64>,
    product: Option<i64>,
}

impl ScopeIds {
    fn cabinet_is(&self, column: &str) -> Option<Sql> {
        (!self.cabinets.is_empty()).then(|| sql!(format!("AND {column} IN")).list(self.cabinets.clone()))
    }

    fn product_is(&self, column: &str) -> Option<Sql> {
        self.product.map(|id| sql!(format!("AND {column} = ?"), id))
    }
}

#[derive(Default, FromQueryResult)]
struct FleetRow {
    cabinets: i64,
    with_low_items: i64,
    with_empty_items: i64,
    capacity: i64,
    quantity: i64,
}

impl Store {
    pub async fn fleet_summary(self, tenant: TenantId) -> Result<FleetSummary> {
        let totals = [
            ("1", "cabinets"),
            ("low_items > 0", "with_low_items"),
            ("empty_items > 0", "with_empty_items"),
            ("capacity", "capacity"),
            ("quantity", "quantity"),
        ];
        let totals = totals.map(|(of, name)| format!("{} AS {name}", sum(of))).join(", ");
        let query = sql!(format!("SELECT {totals} FROM cabinets WHERE tenant_id = ? AND NOT deleted"), tenant.0);
        let FleetRow { cabinets, with_low_items, with_empty_items, capacity, quantity } =
            self.within(Timeout::REPORT, query.all(&self.lists)).await?.pop().unwrap_or_default();
        Ok(FleetSummary { cabinets, with_low_items, with_empty_items, capacity, quantity })
    }

    /// A misspelt code is an error, or that cabinet would be left off the van without a word.
    async fn resolve(&self, tenant: TenantId, scope: &Scope) -> Result<ScopeIds> {
        at_most("cabinet", scope.cabinet.len(), REPORT_CABINETS)?;
        let cabinets = self.ids_of(tenant, "cabinet", "code", &scope.cabinet).await?;
        let product = self.ids_of(tenant, "product", "sku", scope.sku.as_slice()).await?.pop();
        Ok(ScopeIds { tenant, cabinets, product })
    }

    async fn ids_of(&self, tenant: TenantId, what: &str, column: &str, names: &[Ident]) -> Result<Vec<i64>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let query = sql!(format!("SELECT {column}, id FROM {what}s WHERE tenant_id = ? AND {column} IN"), tenant.0);
        let rows = query.list(names.iter().map(Ident::as_str)).tuples(&self.lists).await?;
        let ids: HashMap<String, i64> = HashMap::from_iter(rows);
        names.iter().map(|name| ids.get(name.as_str()).copied().ok_or_else(|| Error::not_found(what, name))).collect()
    }

    /// The ids and codes of the next cabinets, in order of code.
    async fn next_cabinets(&self, ids: &ScopeIds, condition: Sql, limit: usize) -> Result<Vec<(i64, String)>> {
        let query = sql!("SELECT id, code FROM cabinets WHERE tenant_id = ?", ids.tenant.0)
            .then(ids.cabinet_is("id"))
            .then(condition)
            .then(sql!("ORDER BY code LIMIT ?", limit as i64));
        Ok(query.tuples(&self.lists).await?)
    }
}

/// MySQL sums to a decimal, and both databases sum nothing to NULL.
fn sum(of: &str) -> String {
    format!("CAST(COALESCE(SUM({of}), 0) AS SIGNED)")
}
