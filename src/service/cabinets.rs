use super::Backend;
use crate::domain::cached::etag::{ETags, WithETag};
use crate::domain::catalogue::assortment::Assortment;
use crate::domain::catalogue::cabinet::{Cabinet, CabinetFilter, CabinetPatch, NewCabinet};
use crate::domain::page::{Page, Paging};
use crate::domain::{Ident, Result, TenantId};

pub struct Cabinets(pub(super) Backend);

impl Cabinets {
    pub async fn create(&self, tenant: TenantId, new: NewCabinet) -> Result<WithETag<Cabinet>> {
        Ok(self.0.with_etag(self.0.write(|store| store.create_cabinet(tenant, new)).await?))
    }

    pub async fn get(&self, tenant: TenantId, code: Ident) -> Result<WithETag<Cabinet>> {
        Ok(self.0.with_etag(self.0.query(|store| store.get_cabinet(tenant, code)).await?))
    }

    pub async fn list(&self, tenant: TenantId, filter: CabinetFilter, paging: Paging) -> Result<Page<Cabinet>> {
        self.0.query(|store| store.list_cabinets(tenant, filter, paging)).await
    }

    pub async fn edit(
        &self,
        tenant: TenantId,
        code: Ident,
        patch: CabinetPatch,
        tags: ETags,
    ) -> Result<WithETag<Cabinet>> {
        let precondition = self.0.precondition(tags);
        Ok(self.0.with_etag(self.0.write(|store| store.edit_cabinet(tenant, code, patch, precondition)).await?))
    }

    pub async fn delete(&self, tenant: TenantId, code: Ident, tags: ETags) -> Result<()> {
        self.0.write(|store| store.delete_cabinet(tenant, code, self.0.precondition(tags))).await
    }

    pub async fn assortment(&self, tenant: TenantId, code: Ident) -> Result<WithETag<Assortment>> {
        Ok(self.0.with_etag(self.0.query(|store| store.get_assortment(tenant, code)).await?))
    }

    pub async fn replace_assortment(
        &self,
        tenant: TenantId,
        code: Ident,
        assortment: Assortment,
        tags: ETags,
    ) -> Result<WithETag<Assortment>> {
        assortment.validate()?;
        let precondition = self.0.precondition(tags);
        Ok(self.0.with_etag(self.0.write(|store| store.put_assortment(tenant, code, assortment, precondition)).await?))
    }
}
