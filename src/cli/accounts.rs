//! Creating tenants and keys, and deleting tenants. Running instances hear of it through the feed.

use anyhow::{Context, anyhow, ensure};
use indicatif::ProgressBar;
use serde_json::json;

use super::args::KeyArgs;
use super::print;
use crate::config::Settings;
use crate::domain::access::api_key::NewKey;
use crate::domain::access::tenant::{NewTenant, Tenant, TenantName};
use crate::domain::{TenantId, Time};
use crate::store::Store;

pub async fn create_tenant(store: Store, new: NewTenant) -> anyhow::Result<()> {
    let created = store.writes(None).create_tenant(new).await?.value;
    print(json!({ "tenant": created.tenant.name, "admin_key": created.admin_key }))
}

pub async fn delete_tenant(
    settings: &Settings,
    store: Store,
    name: TenantName,
    yes: bool,
) -> anyhow::Result<()> {
    let (id, Tenant { name, .. }) = find_tenant(settings, &store, name).await?;
    ensure!(
        yes,
        "this deletes {name} and its ledger for good; `stockade tenant export` keeps a \
         copy, and --yes confirms"
    );
    let spinner = ProgressBar::new_spinner();
    let erased = store.admin.erase_tenant(id, |rows| {
        spinner.inc(rows);
        spinner.set_message(format!("{} rows deleted", spinner.position()));
    });
    let erased = erased.await;
    spinner.finish_and_clear();
    erased.with_context(|| format!("{name} may be partly deleted; run this again to finish"))?;
    print(json!({ "deleted": name }))
}

pub async fn create_key(settings: &Settings, store: Store, args: KeyArgs) -> anyhow::Result<()> {
    let KeyArgs {
        tenant,
        role,
        cabinet,
        name,
        expires_at,
    } = args;
    let new = NewKey {
        role,
        name,
        cabinet,
        expires_at,
    };
    new.validate(Time::now())?;
    let (tenant, _) = find_tenant(settings, &store, tenant)
        .await
        .map_err(|error| anyhow!("{error}; `stockade tenant create` makes one"))?;
    print(json!(
        store
            .writes(None)
            .create_key(tenant, new, None)
            .await?
            .value
    ))
}

pub async fn find_tenant(
    settings: &Settings,
    store: &Store,
    name: TenantName,
) -> anyhow::Result<(TenantId, Tenant)> {
    let missing = format!("there is no tenant {} in {}", name.0, settings.database.url);
    store
        .reads_for_a_command()
        .find_tenant(name)
        .await?
        .context(missing)
}
