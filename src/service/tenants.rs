use super::Backend;
use crate::domain::Result;
use crate::domain::access::tenant::{CreatedTenant, NewTenant, Tenant, TenantName, TenantPatch};
use crate::domain::page::{Page, Paging};

pub struct Tenants(pub(super) Backend);

impl Tenants {
    pub async fn create(&self, new: NewTenant) -> Result<CreatedTenant> {
        self.0.write(|store| store.create_tenant(new)).await
    }

    pub async fn list(&self, paging: Paging) -> Result<Page<Tenant>> {
        self.0.query(|store| store.list_tenants(paging)).await
    }

    pub async fn edit(&self, name: TenantName, patch: TenantPatch) -> Result<Tenant> {
        self.0.write(|store| store.edit_tenant(name, patch)).await
    }
}
