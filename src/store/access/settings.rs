//! A tenant's settings.

use entity::api_key::Column;
use entity::{Owned, tenant};
use sea_orm::ActiveValue::Set;
use sea_orm::{ColumnTrait, ConnectionTrait, ExprTrait};

use crate::domain::access::grant::Role;
use crate::domain::access::settings::{SettingsPatch, TenantSettings};
use crate::domain::cached::feed::Committed;
use crate::domain::scalar::SilentAfterSecs;
use crate::domain::{Error, Result, TenantId};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

impl Store {
    pub async fn get_settings(self, tenant: TenantId) -> Result<TenantSettings> {
        self.within(Timeout::ORDINARY, settings_of(&self.lists, tenant))
            .await
    }

    pub async fn edit_settings(
        self,
        tenant: TenantId,
        patch: SettingsPatch,
    ) -> Result<Committed<TenantSettings>> {
        let patch = &patch;
        self.write(
            Writer::Catalogue(tenant),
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

pub async fn settings_of(db: &impl ConnectionTrait, tenant: TenantId) -> Result<TenantSettings> {
    // A tenant that has just been deleted may still have a request under way.
    let Some(row) = tenant::Entity::find_for(tenant).one(db).await? else {
        return Ok(TenantSettings::default());
    };
    Ok(TenantSettings {
        timezone: row.timezone.parse().map_err(Error::internal)?,
        silent_after_secs: SilentAfterSecs(row.silent_after_secs),
    })
}
