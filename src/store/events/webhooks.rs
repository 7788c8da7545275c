//! Webhooks, as admins manage them.

use entity::Owned;
use entity::webhook::{self, Column};
use sea_orm::{
    ColumnTrait, ConnectionTrait, IntoActiveModel, PaginatorTrait, QueryFilter, QuerySelect, Select,
};
use serde_json::json;

use super::heads::head_and_id;
use crate::domain::WebhookId;
use crate::domain::cached::feed::Committed;
use crate::domain::events::access::webhook_changed;
use crate::domain::events::log::EventHead;
use crate::domain::events::progress::Progress;
use crate::domain::events::signature::Secrets;
use crate::domain::events::webhook::{
    NewWebhook, Subscription, Webhook, WebhookFormat, WebhookPatch, WebhookUrl, WebhookWithSecret,
};
use crate::domain::page::{Page, Paging};
use crate::domain::{Error, Result, TenantId, Time, limits};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::sql::{list, sql};
use crate::store::db::tx::Tx;
use crate::store::handles::{Reads, Writes};

const BACKLOG_COUNTED: i64 = 10_000;

impl Writes {
    /// It starts after the last event that has been numbered.
    pub async fn create_webhook(
        self,
        tenant: TenantId,
        new: NewWebhook,
    ) -> Result<Committed<WebhookWithSecret>> {
        let new = &new;
        self.write(
            WriteQueue::Catalogue(tenant),
            Timeout::ORDINARY,
            |mut tx| async move {
                tx.lock_catalogue(tenant).await?;
                let count = webhook::Entity::find_for(tenant).count(&tx.db).await?;
                if count >= limits::WEBHOOKS.unsigned_abs() {
                    return Err(Error::invalid(
                        "webhooks",
                        format!("the limit is {}; delete one first", limits::WEBHOOKS),
                    ));
                }
                let webhook = Subscription::new(
                    WebhookId(tx.unused_id::<webhook::Entity>(Column::Id).await?),
                    tenant,
                    new,
                    Time::now(),
                );
                let created = webhook_changed(None, Some(&webhook));
                let own_event = created
                    .map(|event| tx.outbox.add(tenant, event, tx.actor.as_ref()))
                    .transpose()?;
                let (head, _) = head_and_id(&tx.db, tenant, 0).await?;
                let progress = Progress::starting_after(head.last, own_event.unwrap_or_default());
                let row = webhook::Model {
                    progress: json!(progress).to_string(),
                    ..row_of(&webhook)
                };
                tx.insert(vec![row.into_active_model()]).await?;
                let secret = webhook.secrets.current.clone();
                tx.commit(WebhookWithSecret {
                    webhook: Webhook::of(webhook, progress, 0),
                    secret,
                })
                .await
            },
        )
        .await
    }

    pub async fn edit_webhook(
        self,
        tenant: TenantId,
        id: WebhookId,
        patch: WebhookPatch,
    ) -> Result<Committed<Webhook>> {
        let Committed { value, changes } = self
            .change_webhook(tenant, id, |old| old.patched(&patch))
            .await?;
        Ok(Committed {
            value: value.webhook,
            changes,
        })
    }

    pub async fn rotate_webhook(
        self,
        tenant: TenantId,
        id: WebhookId,
    ) -> Result<Committed<WebhookWithSecret>> {
        let rotate = |old: &Subscription| Subscription {
            secrets: old.secrets.rotated(Time::now()),
            ..old.clone()
        };
        self.change_webhook(tenant, id, rotate).await
    }

    pub async fn delete_webhook(self, tenant: TenantId, id: WebhookId) -> Result<Committed<()>> {
        self.write(
            WriteQueue::Webhooks(tenant),
            Timeout::ORDINARY,
            |mut tx| async move {
                let old = subscription_of(&tx.lock_webhook(tenant, id).await?)?;
                webhook::Entity::delete_for(tenant)
                    .filter(Column::Id.eq(id))
                    .exec(&tx.db)
                    .await?;
                tx.emit(tenant, webhook_changed(Some(&old), None)).await?;
                tx.commit(()).await
            },
        )
        .await
    }

    async fn change_webhook(
        &self,
        tenant: TenantId,
        id: WebhookId,
        change: impl Fn(&Subscription) -> Subscription,
    ) -> Result<Committed<WebhookWithSecret>> {
        let change = &change;
        self.write(
            WriteQueue::Webhooks(tenant),
            Timeout::ORDINARY,
            |mut tx| async move {
                let row = tx.lock_webhook(tenant, id).await?;
                let row = tx.change_webhook(row, change).await?;
                let webhook = shown(&tx.db, &row, &head_and_id(&tx.db, tenant, 0).await?.0).await?;
                tx.commit(WebhookWithSecret {
                    webhook,
                    secret: row.secret,
                })
                .await
            },
        )
        .await
    }
}

impl Reads {
    pub async fn list_webhooks(self, tenant: TenantId, paging: Paging) -> Result<Page<Webhook>> {
        let (created_at, id) = paging.position::<(i64, WebhookId)>()?.unwrap_or_default();
        let mut cursor =
            webhook::Entity::find_for(tenant).cursor_by((Column::CreatedAt, Column::Id));
        let rows = cursor
            .after((created_at, id))
            .first(paging.rows_to_fetch())
            .all(&self.connection);
        self.db
            .within(Timeout::ORDINARY, async {
                let page = paging.page(rows.await?, |row| (row.created_at, row.id));
                let (head, _) = head_and_id(&self.connection, tenant, 0).await?;
                let mut items = Vec::new();
                for row in &page.items {
                    items.push(shown(&self.connection, row, &head).await?);
                }
                Ok::<_, Error>(Page {
                    items,
                    next: page.next,
                })
            })
            .await
    }

    pub async fn get_webhook(self, tenant: TenantId, id: WebhookId) -> Result<Webhook> {
        self.db
            .within(Timeout::ORDINARY, async {
                let row = find(tenant, id)
                    .one(&self.connection)
                    .await?
                    .ok_or_else(|| no_such(id))?;
                shown(
                    &self.connection,
                    &row,
                    &head_and_id(&self.connection, tenant, 0).await?.0,
                )
                .await
            })
            .await
    }

    pub async fn get_subscription(self, tenant: TenantId, id: WebhookId) -> Result<Subscription> {
        let row = self
            .db
            .within(Timeout::ORDINARY, find(tenant, id).one(&self.connection))
            .await?;
        subscription_of(&row.ok_or_else(|| no_such(id))?)
    }
}

async fn shown(
    db: &impl ConnectionTrait,
    row: &webhook::Model,
    head: &EventHead,
) -> Result<Webhook> {
    let (webhook, progress) = (subscription_of(row)?, progress_of(row)?);
    let after = progress.cursor.number.max(head.pruned.number);
    let wanted = webhook.wanted();
    let (types, others): (Vec<_>, Vec<_>) = head
        .types_after(after)
        .partition(|name| wanted.includes(name));
    let unsent = if types.is_empty() {
        0
    } else if others.is_empty() {
        head.last.number - after
    } else {
        let count = sql!(
            "SELECT COUNT(*) FROM (
                    SELECT 1 FROM events FORCE INDEX (events_by_type)
                    WHERE tenant_id = {tenant} AND type IN {types} AND number > {after}
                    LIMIT {BACKLOG_COUNTED}
                 ) e",
            tenant = row.tenant_id,
            types = list(types),
            after,
            BACKLOG_COUNTED,
        );
        count.first(db).await?.unwrap_or(0)
    };
    Ok(Webhook::of(webhook, progress, unsent))
}

impl Tx {
    pub(super) async fn lock_webhook(
        &self,
        tenant: TenantId,
        id: WebhookId,
    ) -> Result<webhook::Model> {
        find(tenant, id)
            .lock_exclusive()
            .one(&self.db)
            .await?
            .ok_or_else(|| no_such(id))
    }

    /// The row must be locked. Returns it as it now is. Even with no change, what has failed is
    /// tried again at once.
    pub(super) async fn change_webhook(
        &mut self,
        row: webhook::Model,
        change: impl FnOnce(&Subscription) -> Subscription,
    ) -> Result<webhook::Model> {
        let old = subscription_of(&row)?;
        let new = change(&old);
        if new != old {
            self.emit(old.tenant, webhook_changed(Some(&old), Some(&new)))
                .await?;
        }
        let row = webhook::Model {
            revision: old.revision + 1,
            holder: row.holder,
            progress: row.progress,
            ..row_of(&new)
        };
        self.upsert(vec![row.clone().into_active_model()]).await?;
        Ok(row)
    }
}

fn find(tenant: TenantId, id: WebhookId) -> Select<webhook::Entity> {
    webhook::Entity::find_for(tenant).filter(Column::Id.eq(id))
}

fn no_such(id: WebhookId) -> Error {
    Error::not_found("webhook", id)
}

pub fn subscription_of(row: &webhook::Model) -> Result<Subscription> {
    Ok(Subscription {
        id: row.id,
        tenant: row.tenant_id,
        created_at: Time(row.created_at),
        url: WebhookUrl(row.url.parse().map_err(Error::internal)?),
        format: WebhookFormat::stored(&row.format)?,
        types: serde_json::from_str(&row.types).map_err(Error::internal)?,
        secrets: Secrets {
            current: row.secret.clone(),
            old: row.old_secret.clone(),
            rotated_at: row.rotated_at.map(Time),
        },
        disabled: row.disabled,
        revision: row.revision,
    })
}

pub fn progress_of(row: &webhook::Model) -> Result<Progress> {
    serde_json::from_str(&row.progress).map_err(Error::internal)
}

fn row_of(webhook: &Subscription) -> webhook::Model {
    webhook::Model {
        id: webhook.id,
        tenant_id: webhook.tenant,
        created_at: webhook.created_at.0,
        url: webhook.url.0.to_string(),
        format: webhook.format.name().into(),
        types: json!(webhook.types).to_string(),
        secret: webhook.secrets.current.clone(),
        old_secret: webhook.secrets.old.clone(),
        rotated_at: webhook.secrets.rotated_at.map(|at| at.0),
        disabled: webhook.disabled,
        revision: webhook.revision,
        ..Default::default()
    }
}
