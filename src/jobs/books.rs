//! Keeps derived figures up with the ledger: rebuilds them after an upgrade, and sums finished days' sales.

use std::time::Duration;

use super::repeat;
use crate::domain::{Moment, Result, TenantId, Time};
use crate::store::{Rebuild, Store};

/// Then the next tenant has its turn.
const DAYS_AT_ONCE: usize = 30;

pub async fn run(store: Store) {
    let step = || async {
        let pending = store.pending_rebuild().await?;
        // One tenant's failure holds up no other.
        let mut result = Ok(());
        if pending == Rebuild::NotPending {
            for tenant in store.tenants_to_sum().await? {
                result = sum_sales(&store, tenant).await.and(result);
            }
        } else {
            for tenant in store.tenants_to_rebuild().await? {
                result = rebuild(&store, tenant).await.and(result);
            }
        }
        result?;
        if pending == Rebuild::Last {
            store.fold_search_texts().await?;
            store.end_rebuild().await?;
        }
        Ok(())
    };
    repeat("books", Duration::from_secs(2), step).await;
}

async fn rebuild(store: &Store, tenant: TenantId) -> Result<()> {
    let mut after = String::new();
    while let Some(last) = at_half_speed(store.rebuild_some(tenant, &after)).await? {
        after = last;
    }
    Ok(())
}

async fn sum_sales(store: &Store, tenant: TenantId) -> Result<()> {
    let mut from = Time::BEFORE_ALL;
    for _ in 0..DAYS_AT_ONCE {
        let reader = store.reader(TenantId::NOBODY).await?;
        let sum = async move { reader.store.clone().sum_a_day(tenant, from).await };
        let Some(end) = at_half_speed(sum).await? else { break };
        from = end;
    }
    Ok(())
}

/// Leaves the database as much time for requests as it takes.
async fn at_half_speed<T>(work: impl Future<Output = T>) -> T {
    let began = Moment::now();
    let result = work.await;
    tokio::time::sleep(began.elapsed()).await;
    result
}
