//! Keeps derived figures up with the ledger: rebuilds them after an upgrade, and sums finished days' sales.

use std::time::Duration;

use super::repeat;
use crate::domain::{Code, Moment, Result, TenantId, Time};
use crate::store::{Rebuild, Store};

/// Then the next tenant has its turn.
const DAYS_AT_ONCE: usize = 30;

pub async fn run(store: Store) {
    let step = || async {
        match store.pending_rebuild().await? {
            Rebuild::NotPending => sum_sales(&store).await,
            Rebuild::Interim => rebuild(&store).await,
            Rebuild::Last => {
                rebuild(&store).await?;
                store.end_rebuild().await
            }
        }
    };
    repeat("books", Duration::from_secs(2), step).await;
}

async fn rebuild(store: &Store) -> Result<()> {
    for tenant in store.tenants_to_rebuild().await? {
        let mut after = String::new();
        while let Some(last) = at_half_speed(store.rebuild_some(tenant, &after)).await? {
            after = last;
        }
    }
    Ok(())
}

async fn sum_sales(store: &Store) -> Result<()> {
    for tenant in store.tenants_to_sum().await? {
        let mut from = Time::BEFORE_ALL;
        for _ in 0..DAYS_AT_ONCE {
            let reader = store.reader(TenantId::NOBODY).await?;
            let sum = async move { reader.store.clone().sum_a_day(tenant, from).await };
            from = match at_half_speed(sum).await {
                Ok(Some(end)) => end,
                Err(error) if error.code != Code::Invalid => return Err(error),
                // A day that is too large to sum is left to the ledger, with those after it.
                Ok(None) | Err(_) => break,
            };
        }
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
