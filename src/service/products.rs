use super::{Backend, ReadOptions};
use crate::cache::Answer;
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::{ETags, WithETag};
use crate::domain::cached::key::CacheKey;
use crate::domain::catalogue::product::{Product, ProductFilter, ProductPatch};
use crate::domain::page::{Page, Paging};
use crate::domain::{Ident, Result, TenantId};

pub struct Products(pub(super) Backend);

impl Products {
    pub async fn create(&self, tenant: TenantId, new: Product) -> Result<WithETag<Product>> {
        Ok(self.0.with_etag(self.0.write(|store| store.create_product(tenant, new)).await?))
    }

    pub async fn get(&self, grant: &Grant, sku: &Ident, options: &ReadOptions) -> Result<Answer> {
        self.0.read(grant, &CacheKey::Product(grant.tenant, sku.clone()), options).await
    }

    pub async fn list(&self, tenant: TenantId, filter: ProductFilter, paging: Paging) -> Result<Page<Product>> {
        self.0.query(|store| store.list_products(tenant, filter, paging)).await
    }

    pub async fn edit(
        &self,
        tenant: TenantId,
        sku: Ident,
        patch: ProductPatch,
        tags: ETags,
    ) -> Result<WithETag<Product>> {
        let precondition = self.0.precondition(tags);
        Ok(self.0.with_etag(self.0.write(|store| store.edit_product(tenant, sku, patch, precondition)).await?))
    }

    pub async fn delete(&self, tenant: TenantId, sku: Ident, tags: ETags) -> Result<()> {
        self.0.write(|store| store.delete_product(tenant, sku, self.0.precondition(tags))).await
    }
}
