//! Exports that come from another tenant, or another database.
//!
//! An unedited row is left alone because what is stored is newer. Where nothing of the kind has
//! ever been stored, that cannot be so, and the row is imported like any other. Otherwise moving a
//! fleet would report success and store nothing.

use std::collections::HashSet;

use entity::{Owned, cabinet, product};
use sea_orm::{ColumnTrait, ConnectionTrait, DbErr, QueryFilter, QuerySelect};

use crate::domain::imports::assortments::AssortmentFile;
use crate::domain::imports::cabinets::CabinetEntry;
use crate::domain::imports::counts::CountEntry;
use crate::domain::imports::file::Import;
use crate::domain::imports::products::ProductEntry;
use crate::domain::{Ident, Result, TenantId};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{ROWS_PER_STATEMENT, padded};
use crate::store::handles::Writes;

/// What must be stored of a code for its unedited rows to be left alone. Deleted things count,
/// since an old export must not bring them back.
#[derive(Clone, Copy)]
enum Trace {
    Product,
    Cabinet,
    Assortment,
    Movement,
}

impl Writes {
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
            .missing_from(
                Trace::Product,
                tenant,
                unedited.map(|entry| &entry.sku).collect(),
            )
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
                Trace::Cabinet,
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

    pub(super) async fn admit_first_assortments(
        &self,
        tenant: TenantId,
        import: &mut Import<AssortmentFile>,
    ) -> Result<()> {
        if !import.report.has_column("row_check") {
            return Ok(());
        }
        let cabinets = &mut import.content.cabinets;
        let new = self
            .missing_from(
                Trace::Assortment,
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
            .missing_from(
                Trace::Movement,
                tenant,
                unedited.map(|entry| &entry.code).collect(),
            )
            .await?;
        for entry in import
            .content
            .iter_mut()
            .filter(|entry| new.contains(&entry.code))
        {
            // This tenant's own export has a 0 for each item of such a cabinet, and nobody has
            // counted those.
            for item in entry.items.iter_mut().filter(|item| item.quantity > 0) {
                item.origin.is_unedited = false;
            }
        }
        Ok(())
    }

    /// Those of the codes that have left no such trace.
    async fn missing_from(
        &self,
        trace: Trace,
        tenant: TenantId,
        codes: Vec<&Ident>,
    ) -> Result<HashSet<Ident>> {
        let mut missing = HashSet::new();
        for codes in codes.chunks(ROWS_PER_STATEMENT) {
            let found = codes_with(&self.db.pools.loads, trace, tenant, codes);
            let found: HashSet<String> =
                HashSet::from_iter(self.db.within(Timeout::ORDINARY, found).await?);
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

async fn codes_with(
    db: &impl ConnectionTrait,
    trace: Trace,
    tenant: TenantId,
    codes: &[&Ident],
) -> Result<Vec<String>, DbErr> {
    let codes = padded(codes.iter().map(|code| code.as_str()));
    let cabinets = cabinet::Entity::find_for(tenant)
        .select_only()
        .column(cabinet::Column::Code)
        .filter(cabinet::Column::Code.is_in(codes.clone()));
    let query = match trace {
        Trace::Product => product::Entity::find_for(tenant)
            .select_only()
            .column(product::Column::Sku)
            .filter(product::Column::Sku.is_in(codes))
            .into_tuple(),
        Trace::Cabinet => cabinets.into_tuple(),
        Trace::Assortment => cabinets
            .filter(cabinet::Column::AssortmentRevision.gt(0))
            .into_tuple(),
        Trace::Movement => cabinets
            .filter(cabinet::Column::LatestMovementAt.is_not_null())
            .into_tuple(),
    };
    query.all(db).await
}
