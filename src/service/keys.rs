use super::Backend;
use crate::domain::access::api_key::{ApiKey, IssuedKey, KeyFilter, NewKey};
use crate::domain::access::grant::{Grant, KeyId};
use crate::domain::page::{Page, Paging};
use crate::domain::{Result, TenantId};

pub struct Keys(pub(super) Backend);

impl Keys {
    pub async fn create(&self, maker: &Grant, new: NewKey) -> Result<IssuedKey> {
        new.validate()?;
        self.0.write(|store| store.create_key(maker.tenant, new, Some(maker.key_id))).await
    }

    pub async fn list(&self, tenant: TenantId, filter: KeyFilter, paging: Paging) -> Result<Page<ApiKey>> {
        self.0.query(|store| store.list_keys(tenant, filter, paging)).await
    }

    pub async fn revoke(&self, tenant: TenantId, id: KeyId) -> Result<()> {
        self.0.write(|store| store.revoke_key(tenant, id)).await
    }
}
