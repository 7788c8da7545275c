use super::Backend;
use crate::domain::Result;
use crate::domain::access::grant::Grant;
use crate::domain::imports::file::{AssortmentEntry, CountEntry, Import, Imported, ProductEntry};

pub struct Imports(pub(super) Backend);

impl Imports {
    pub async fn products(&self, grant: &Grant, import: Import<ProductEntry>) -> Result<Imported> {
        self.0.write(|store| store.import_products(grant.tenant, import)).await
    }

    pub async fn assortments(&self, grant: &Grant, import: Import<AssortmentEntry>) -> Result<Imported> {
        self.0.write(|store| store.import_assortments(grant.tenant, import)).await
    }

    pub async fn counts(&self, grant: &Grant, import: Import<CountEntry>) -> Result<Imported> {
        self.0.write(|store| store.import_counts(grant.tenant, import, grant.into())).await
    }
}
