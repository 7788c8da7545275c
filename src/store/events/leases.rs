//! Which instance delivers which webhook. A lease lasts as long as its holder's heartbeats, so a
//! quiet webhook costs no statement.

use entity::webhook::Column;
use entity::{Owned, Unscoped, webhook};
use sea_orm::sea_query::Expr;
use sea_orm::{ColumnTrait, FromQueryResult, QueryFilter, QuerySelect};
use serde_json::json;

use super::webhooks::{progress_of, subscription_of};
use crate::domain::Result;
use crate::domain::WebhookId;
use crate::domain::events::progress::Progress;
use crate::domain::events::webhook::Subscription;
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Sql, in_statements, list, padded, sql};
use crate::store::handles::{Jobs, Reads};

/// An instance that has not beaten for longer loses its webhooks.
const LEASE_SECS: i64 = 5;
const AT_ONCE: usize = 100;

pub struct LeasedWebhook {
    pub webhook: Subscription,
    pub progress: Progress,
}

#[derive(FromQueryResult)]
pub struct OpenWebhook {
    pub id: WebhookId,
    pub revision: i64,
    pub is_ours: bool,
}

impl Jobs {
    /// The webhooks that are to be delivered, and that no other live instance holds.
    pub async fn open_webhooks(&self, holder: &str) -> Result<Vec<OpenWebhook>> {
        let query = sql!(
            "SELECT w.id, w.revision, COALESCE(w.holder, '') = {holder} AS is_ours
             FROM webhooks w JOIN tenants t ON t.id = w.tenant_id
             WHERE NOT w.disabled AND NOT t.suspended AND {is_open}",
            holder,
            is_open = is_open_to(holder),
        );
        self.db
            .within(Timeout::BRIEF, query.all(&self.db.pools.loads))
            .await
    }

    /// Returns those of them that the holder has got.
    pub async fn take_webhooks(
        &self,
        holder: &str,
        ids: &[WebhookId],
    ) -> Result<Vec<LeasedWebhook>> {
        let mut taken = Vec::new();
        for ids in ids.chunks(AT_ONCE) {
            let ids = self.db.unlocked("webhooks", ids).await?;
            if ids.is_empty() {
                continue;
            }
            let take = sql!(
                "UPDATE webhooks SET holder = {holder} WHERE id IN {ids} AND {is_open}",
                holder,
                ids = list(ids.clone()),
                is_open = is_open_to(holder),
            );
            self.db.run_in_background(take).await?;
            let rows = webhook::Entity::find_unscoped()
                .filter(Column::Holder.eq(holder))
                .filter(Column::Disabled.eq(false))
                .filter(Column::Id.is_in(padded(ids)))
                .all(&self.db.pools.loads);
            let rows = self.db.within(Timeout::ORDINARY, rows).await?;
            // One that cannot be read has been logged, and must not stop the others.
            let held = |row| {
                Some(LeasedWebhook {
                    webhook: subscription_of(row).ok()?,
                    progress: progress_of(row).ok()?,
                })
            };
            taken.extend(rows.iter().filter_map(held));
        }
        Ok(taken)
    }

    /// Leaves out a webhook that another has taken, and a cursor that a restore has left ahead of
    /// the log.
    pub async fn save_progress(&self, holder: &str, webhooks: &[LeasedWebhook]) -> Result<()> {
        for webhooks in webhooks.chunks(AT_ONCE) {
            let cursors = Rows::of(webhooks)
                .number("id", |leased| leased.webhook.id)
                .number("number", |leased| leased.progress.cursor.number)
                .text("event_id", |leased| leased.progress.cursor.id.as_str());
            let in_the_log = sql!(
                "SELECT w.id FROM {cursors} j
                 STRAIGHT_JOIN webhooks w ON w.id = j.id
                 LEFT JOIN event_heads h ON h.tenant_id = w.tenant_id
                 LEFT JOIN events e ON e.tenant_id = w.tenant_id AND e.number = j.number
                 WHERE e.id = j.event_id OR j.number <= COALESCE(h.pruned_number, 0)",
                cursors = cursors.table(self.db.dialect),
            );
            let in_the_log = in_the_log.tuples::<WebhookId>(&self.db.pools.loads);
            let in_the_log = self.db.within(Timeout::ORDINARY, in_the_log).await?;
            let saves: Vec<_> = webhooks
                .iter()
                .filter(|leased| in_the_log.contains(&leased.webhook.id))
                .map(|leased| (leased.webhook.id, json!(leased.progress).to_string()))
                .collect();
            for saves in in_statements(&saves, |(_, progress)| progress.len()) {
                let save = Rows::of(saves)
                    .number("id", |(id, _)| *id)
                    .text("holder", |_| holder)
                    .long_text("progress", |(_, progress)| progress.as_str())
                    .update_by(&["id", "holder"], "webhooks", self.db.dialect);
                self.db.run_in_background(save).await?;
            }
        }
        Ok(())
    }

    /// Unless it has been edited since.
    pub async fn disable_webhook(&self, webhook: &Subscription) -> Result<()> {
        self.db
            .background_tx(WriteQueue::Jobs, |mut tx| async move {
                let row = tx.lock_webhook(webhook.tenant, webhook.id).await?;
                if row.revision == webhook.revision {
                    tx.change_webhook(row, |old| Subscription {
                        disabled: true,
                        ..old.clone()
                    })
                    .await?;
                }
                tx.commit(()).await
            })
            .await
    }

    pub async fn release_webhooks(&self, holder: &str) -> Result<()> {
        let release = webhook::Entity::update_unscoped()
            .col_expr(Column::Holder, Expr::value(None::<String>))
            .filter(Column::Holder.eq(holder));
        self.db.execute_in_background(release).await
    }
}

impl Reads {
    /// Whether the holder may go on sending by these settings.
    pub async fn is_still_held(&self, holder: &str, webhook: &Subscription) -> Result<bool> {
        let row = webhook::Entity::find_for(webhook.tenant)
            .select_only()
            .column(Column::Id)
            .filter(Column::Id.eq(webhook.id))
            .filter(Column::Revision.eq(webhook.revision))
            .filter(Column::Holder.eq(holder))
            .into_tuple::<WebhookId>()
            .one(&self.connection);
        Ok(self.db.within(Timeout::ORDINARY, row).await?.is_some())
    }
}

/// The condition that no other live instance holds a webhook.
fn is_open_to(holder: &str) -> Sql {
    sql!(
        "COALESCE(holder, '') NOT IN (
            SELECT id FROM instances
            WHERE id <> {holder} AND seen_at_secs >= UNIX_TIMESTAMP() - {LEASE_SECS}
         )",
        holder,
        LEASE_SECS,
    )
}
