//! `stockade tenant create` and `stockade key create`. Running instances hear of both through the feed.

use anyhow::Context;
use serde_json::json;

use super::args::KeyArgs;
use super::print;
use crate::config::Settings;
use crate::domain::access::api_key::NewKey;
use crate::domain::access::tenant::{NewTenant, TenantName};
use crate::domain::currency::Currency;
use crate::store::Store;

pub async fn create_tenant(store: Store, name: TenantName, currency: Currency) -> anyhow::Result<()> {
    let created = store.create_tenant(NewTenant { name, currency: Some(currency) }).await?.value;
    print(json!({ "tenant": created.tenant.name, "admin_key": created.admin_key }))
}

pub async fn create_key(
    settings: &Settings,
    store: Store,
    KeyArgs { tenant, role, cabinet, name }: KeyArgs,
) -> anyhow::Result<()> {
    let new = NewKey { role, name, cabinet };
    new.validate()?;
    let missing =
        || format!("there is no tenant {} in {}; `stockade tenant create` makes one", tenant.0, settings.database.url);
    let tenant = store.find_tenant(&tenant).await?.with_context(missing)?;
    print(json!(store.create_key(tenant, new, None).await?.value))
}
