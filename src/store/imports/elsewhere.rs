//! Exports that come from another tenant, or another database.
//!
//! An unedited row is left alone because what is stored is newer. Where nothing of the kind has ever been stored, that
//! cannot be so, and the row is imported like any other. Otherwise moving a fleet would report success and store nothing.

use std::collections::HashSet;

use crate::domain::imports::cabinets::CabinetEntry;
use crate::domain::imports::counts::CountEntry;
use crate::domain::imports::file::Import;
use crate::domain::imports::planogram::Planogram;
use crate::domain::imports::products::ProductEntry;
use crate::domain::{Ident, Result, TenantId};
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::{Store, Timeout};

/// These include what has been deleted, which an old export must not bring back.
const PRODUCTS: &str = "SELECT sku FROM products WHERE tenant_id = ? AND sku IN";
const CABINETS: &str = "SELECT code FROM cabinets WHERE tenant_id = ? AND code IN";
const LAID_OUT: &str =
    "SELECT code FROM cabinets WHERE tenant_id = ? AND assortment_revision > 0 AND code IN";
const STOCKED: &str =
    "SELECT code FROM cabinets WHERE tenant_id = ? AND latest_movement_at IS NOT NULL AND code IN";

impl Store {
    pub(super) async fn admit_new_products(
        &self,
        tenant: TenantId,
        import: &mut Import<Vec<ProductEntry>>,
    ) -> Result<()> {
        let unedited = import
            .content
            .iter()
            .filter(|entry| entry.origin.is_unedited);
        let new = self
            .missing_from(PRODUCTS, tenant, unedited.map(|entry| &entry.sku).collect())
            .await?;
        for entry in import
            .content
            .iter_mut()
            .filter(|entry| new.contains(&entry.sku))
        {
            entry.origin.is_unedited = false;
        }
        Ok(())
    }

    pub(super) async fn admit_new_cabinets(
        &self,
        tenant: TenantId,
        import: &mut Import<Vec<CabinetEntry>>,
    ) -> Result<()> {
        let unedited = import
            .content
            .iter()
            .filter(|entry| entry.origin.is_unedited);
        let new = self
            .missing_from(
                CABINETS,
                tenant,
                unedited.map(|entry| &entry.code).collect(),
            )
            .await?;
        for entry in import
            .content
            .iter_mut()
            .filter(|entry| new.contains(&entry.code))
        {
            entry.origin.is_unedited = false;
        }
        Ok(())
    }

    pub(super) async fn admit_first_layouts(
        &self,
        tenant: TenantId,
        import: &mut Import<Planogram>,
    ) -> Result<()> {
        if !import.report.has_column("row_check") {
            return Ok(());
        }
        let cabinets = &mut import.content.cabinets;
        let new = self
            .missing_from(
                LAID_OUT,
                tenant,
                cabinets.iter().map(|entry| &entry.cabinet.code).collect(),
            )
            .await?;
        for entry in cabinets
            .iter_mut()
            .filter(|entry| new.contains(&entry.cabinet.code))
        {
            entry.cabinet.origin.is_unedited = false;
            for item in &mut entry.items {
                item.origin.is_unedited = false;
                for place in &mut item.places {
                    place.is_as_exported = false;
                    place.moved_from = None;
                }
            }
        }
        Ok(())
    }

    pub(super) async fn admit_first_counts(
        &self,
        tenant: TenantId,
        import: &mut Import<Vec<CountEntry>>,
    ) -> Result<()> {
        let unedited = import
            .content
            .iter()
            .filter(|entry| entry.items.iter().any(|item| item.origin.is_unedited));
        let new = self
            .missing_from(STOCKED, tenant, unedited.map(|entry| &entry.code).collect())
            .await?;
        for entry in import
            .content
            .iter_mut()
            .filter(|entry| new.contains(&entry.code))
        {
            // This tenant's own export has a 0 for each item of such a cabinet, and nobody has counted those.
            for item in entry.items.iter_mut().filter(|item| item.quantity > 0) {
                item.origin.is_unedited = false;
            }
        }
        Ok(())
    }

    /// Those of the codes that the query does not find.
    async fn missing_from(
        &self,
        query: &str,
        tenant: TenantId,
        codes: Vec<&Ident>,
    ) -> Result<HashSet<Ident>> {
        let mut missing = HashSet::new();
        for codes in codes.chunks(ROWS_PER_STATEMENT) {
            let found = sql!(query, tenant)
                .list(codes.iter().map(|code| code.as_str()))
                .tuples(&self.lists);
            let found: HashSet<String> =
                HashSet::from_iter(self.within(Timeout::ORDINARY, found).await?);
            missing.extend(
                codes
                    .iter()
                    .filter(|code| !found.contains(code.as_str()))
                    .map(|&code| code.clone()),
            );
        }
        Ok(missing)
    }
}
