//! Reading a tenant's settings, which nearly everything needs.

use entity::{Owned, tenant};
use sea_orm::ConnectionTrait;

use crate::domain::access::settings::TenantSettings;
use crate::domain::scalar::SilentAfterSecs;
use crate::domain::{Error, Result, TenantId};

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
