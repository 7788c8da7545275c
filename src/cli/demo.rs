//! `stockade demo`

use std::net::{Ipv4Addr, SocketAddr};

use super::{print, seed};
use crate::app;
use crate::config::{LimitSettings, Settings};
use crate::domain::access::api_key::{IssuedKey, NewKey};
use crate::domain::access::grant::Role;
use crate::domain::access::tenant::TenantName;
use crate::domain::imports::sample::SampleFleet;
use crate::store::Store;

const FLEET: SampleFleet = SampleFleet {
    cabinets: 1_000,
    items: 50,
    products: 500,
    has_books: true,
};

pub async fn run(mut settings: Settings, store: Store) -> anyhow::Result<()> {
    // The load test polls the whole fleet with one key.
    settings.limits.key_per_sec = LimitSettings::HIGHEST;
    let (admin, viewer) = fresh_keys(&store).await?;
    let greet = |address| drop(print(greeting(address, &admin.key, &viewer.key)));
    app::serve(&settings, store, greet).await
}

/// Earlier keys cannot be shown again, because only their hashes are stored.
async fn fresh_keys(store: &Store) -> anyhow::Result<(IssuedKey, IssuedKey)> {
    let name = TenantName("demo".into());
    let Some((tenant, _)) = store
        .reads_for_a_command()
        .find_tenant(name.clone())
        .await?
    else {
        return seed::seed(store, &name, FLEET).await;
    };
    let issue = |role| {
        store
            .writes(None)
            .create_key(tenant, NewKey::named(role, "Demo"), None)
    };
    Ok((
        issue(Role::Admin).await?.value,
        issue(Role::Viewer).await?.value,
    ))
}

fn greeting(mut address: SocketAddr, admin: &str, viewer: &str) -> String {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let authorization = format!("-H 'Authorization: Bearer {viewer}'");
    format!(
        "
Stockade is serving the tenant `demo`. Ctrl-C stops it.

  Console     http://{address}/#key={admin}
  API docs    http://{address}/docs
  Admin key   {admin}
  Viewer key  {viewer}

Poll a cabinet:

  curl -i {authorization} http://{address}/v1/cabinets/CAB-0007/stock

See what has happened lately:

  curl {authorization} 'http://{address}/v1/events?order=newest&limit=3'

See what went missing, and what must come out on one route:

  curl {authorization} 'http://{address}/v1/reports/losses?group_by=cabinet&limit=3'
  curl {authorization} 'http://{address}/v1/reports/expiring?tag=ROUTE-01&limit=3'

Poll the whole fleet 5,000 times a second:

  oha -z 30s -q 5000 -w --latency-correction {authorization} --rand-regex-url 'http://{address}/v1/cabinets/CAB-0[0-9]{{3}}/stock'
"
    )
}
