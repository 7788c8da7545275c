//! Removing old events.

use entity::{Owned, event, event_head, event_sku};
use sea_orm::ActiveValue::Set;
use sea_orm::sea_query::{LockBehavior, LockType};
use sea_orm::{ColumnTrait, QueryFilter, QueryOrder, QuerySelect};

use crate::domain::page::enough_for;
use crate::domain::{Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::handles::Jobs;

const BYTES_AT_ONCE: i64 = 1 << 20;

impl Jobs {
    /// Removes some of the events made before `cutoff`, and says whether there may be more.
    pub async fn prune_events(&self, cutoff: Time) -> Result<bool> {
        let overdue = sql!(
            "SELECT h.tenant_id FROM event_heads h
             STRAIGHT_JOIN events e FORCE INDEX (PRIMARY)
                ON e.tenant_id = h.tenant_id AND e.number = h.pruned_number + 1
             WHERE e.created_at < {cutoff}",
            cutoff,
        );
        let tenants = self
            .db
            .within(
                Timeout::ORDINARY,
                overdue.tuples::<TenantId>(&self.db.pools.loads),
            )
            .await?;
        let mut has_more = false;
        for tenant in tenants {
            has_more |= self.prune_log(tenant, cutoff).await?;
        }
        Ok(has_more)
    }

    async fn prune_log(&self, tenant: TenantId, cutoff: Time) -> Result<bool> {
        self.db
            .background_tx(WriteQueue::Jobs, |tx| async move {
                let head = event_head::Entity::find_for(tenant)
                    .lock_with_behavior(LockType::Update, LockBehavior::SkipLocked);
                let Some(head) = head.one(&tx.db).await? else {
                    return tx.commit(false).await;
                };
                let first = head.pruned_number + 1;
                let oldest = event::Entity::find_for(tenant)
                    .select_only()
                    .columns([
                        event::Column::Number,
                        event::Column::Id,
                        event::Column::CreatedAt,
                        event::Column::Bytes,
                    ])
                    .filter(
                        event::Column::Number
                            .between(first, head.pruned_number + ROWS_PER_STATEMENT as i64),
                    )
                    .order_by_asc(event::Column::Number)
                    .into_tuple::<(i64, String, i64, i64)>()
                    .all(&tx.db)
                    .await?;
                let fit = enough_for(BYTES_AT_ONCE, oldest.iter().map(|(.., bytes)| *bytes));
                let last = oldest
                    .into_iter()
                    .take(fit)
                    .take_while(|(_, _, created_at, _)| *created_at < cutoff.0)
                    .last();
                let Some((number, id, ..)) = last else {
                    return tx.commit(false).await;
                };
                event::Entity::delete_for(tenant)
                    .filter(event::Column::Number.between(first, number))
                    .exec(&tx.db)
                    .await?;
                event_sku::Entity::delete_for(tenant)
                    .filter(event_sku::Column::Number.between(first, number))
                    .exec(&tx.db)
                    .await?;
                let mark = event_head::ActiveModel {
                    pruned_number: Set(number),
                    pruned_id: Set(id),
                    ..Default::default()
                };
                event_head::Entity::update_for(tenant)
                    .set(mark)
                    .exec(&tx.db)
                    .await?;
                tx.commit(true).await
            })
            .await
    }
}
