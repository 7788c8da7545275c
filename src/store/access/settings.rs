//! A tenant's settings.

use entity::api_key::Column;
use entity::{Owned, tenant};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, ExprTrait};

use crate::domain::access::grant::Role;
use crate::domain::access::settings::{SettingsPatch, TenantSettings};
use crate::domain::cached::feed::Committed;
use crate::domain::{Result, TenantId};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::tx::Tx;
use crate::store::handles::{Reads, Writes};
use crate::store::settings::settings_of;

impl Reads {
    pub async fn get_settings(self, tenant: TenantId) -> Result<TenantSettings> {
        self.db
            .within(Timeout::ORDINARY, settings_of(&self.connection, tenant))
            .await
    }
}

impl Writes {
    pub async fn edit_settings(
        self,
        tenant: TenantId,
        patch: SettingsPatch,
    ) -> Result<Committed<TenantSettings>> {
        let patch = &patch;
        self.write(
            WriteQueue::Catalogue(tenant),
            Timeout::BULK,
            |mut tx| async move {
                tx.lock_catalogue(tenant).await?;
                let old = settings_of(&tx.db, tenant).await?;
                let new = old.patched(patch);
                tx.save_settings(tenant, &new).await?;
                if new.silent_after_secs != old.silent_after_secs {
                    // It says how often their use is noted.
                    tx.bump_keys(
                        Column::TenantId
                            .eq(tenant)
                            .and(Column::Role.eq(Role::Device.name())),
                    )
                    .await?;
                }
                tx.commit(new).await
            },
        )
        .await
    }
}

impl Tx {
    async fn save_settings(&self, tenant: TenantId, settings: &TenantSettings) -> Result<()> {
        let changes = tenant::ActiveModel {
            timezone: Set(settings.timezone.name().into()),
            silent_after_secs: Set(settings.silent_after_secs.0),
            ..Default::default()
        };
        tenant::Entity::update_for(tenant)
            .set(changes)
            .exec(&self.db)
            .await?;
        Ok(())
    }
}
