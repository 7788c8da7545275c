//! A tenant's settings. It has a row once it has set any.

use entity::api_key::Column;
use sea_orm::{ColumnTrait, ConnectionTrait, ExprTrait};

use crate::domain::access::grant::Role;
use crate::domain::access::settings::{SettingsPatch, TenantSettings};
use crate::domain::cached::feed::Written;
use crate::domain::scalar::SilentAfterSecs;
use crate::domain::{Error, Result, TenantId};
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

impl Store {
    pub async fn get_settings(self, tenant: TenantId) -> Result<TenantSettings> {
        self.within(Timeout::ORDINARY, settings_of(&self.lists, tenant)).await
    }

    pub async fn edit_settings(self, tenant: TenantId, patch: SettingsPatch) -> Result<Written<TenantSettings>> {
        let patch = &patch;
        self.write(Writer::Catalogue(tenant), Timeout::BULK, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let old = settings_of(&tx.db, tenant).await?;
            let new = old.patched(patch);
            tx.save_settings(tenant, &new).await?;
            if new.silent_after_secs != old.silent_after_secs {
                // It says how often their use is noted.
                tx.bump_keys(Column::TenantId.eq(tenant.0).and(Column::Role.eq(Role::Device.name()))).await?;
            }
            tx.commit(new).await
        })
        .await
    }
}

impl Tx {
    pub(super) async fn save_settings(&self, tenant: TenantId, settings: &TenantSettings) -> Result<()> {
        let TenantSettings { timezone, silent_after_secs } = settings;
        let save =
            sql!("REPLACE INTO tenant_settings VALUES (?, ?, ?)", tenant.0, timezone.name(), silent_after_secs.0);
        Ok(save.run(&self.db).await.map(drop)?)
    }
}

pub async fn settings_of(db: &impl ConnectionTrait, tenant: TenantId) -> Result<TenantSettings> {
    let query = sql!("SELECT timezone, silent_after_secs FROM tenant_settings WHERE tenant_id = ?", tenant.0);
    let Some((zone, secs)) = query.first::<(String, i64)>(db).await? else { return Ok(TenantSettings::default()) };
    Ok(TenantSettings { timezone: zone.parse().map_err(Error::internal)?, silent_after_secs: SilentAfterSecs(secs) })
}
