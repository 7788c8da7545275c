//! Making, editing and testing webhooks.

use std::sync::Arc;
use std::time::Duration;

use super::Backend;
use super::events::Events;
use crate::domain::WebhookId;
use crate::domain::access::grant::Grant;
use crate::domain::events::access::webhook_test;
use crate::domain::events::webhook::{
    NewWebhook, TestResult, Webhook, WebhookPatch, WebhookWithSecret,
};
use crate::domain::{ErrorCode, Result, Time};
use crate::events::Sender;
use crate::fairness::NoPermit;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Webhooks {
    pub(super) backend: Backend,
    pub(super) events: Events,
    pub(super) sender: Arc<Sender>,
}

impl Webhooks {
    pub async fn create(&self, grant: &Grant, new: NewWebhook) -> Result<WebhookWithSecret> {
        new.url.check(self.sender.reach)?;
        self.events.settle(grant.tenant).await?;
        self.backend
            .write(Some(grant), |writes| {
                writes.create_webhook(grant.tenant, new)
            })
            .await
    }

    pub async fn edit(&self, grant: &Grant, id: WebhookId, patch: WebhookPatch) -> Result<Webhook> {
        patch
            .url
            .iter()
            .try_for_each(|url| url.check(self.sender.reach))?;
        self.backend
            .write(Some(grant), |writes| {
                writes.edit_webhook(grant.tenant, id, patch)
            })
            .await
    }

    /// Stores nothing, and works on a disabled webhook too.
    pub async fn test(&self, grant: &Grant, id: WebhookId) -> Result<TestResult> {
        let webhook = self
            .backend
            .query(grant.tenant, |reads| {
                reads.get_subscription(grant.tenant, id)
            })
            .await?;
        let event = webhook_test(id).seal(Some(&grant.into()), Time::now())?;
        let body = webhook.format.body_of(vec![event.body.get().into()])?;
        let permit = self.sender.permit(&webhook, LONGEST_WAIT).await;
        let permit = permit.map_err(|NoPermit| {
            ErrorCode::Unavailable.because("too many deliveries are under way; try again")
        })?;
        Ok(
            match self.sender.send(permit, &webhook, &event.id, body).await {
                Ok(status) => TestResult {
                    ok: true,
                    status: Some(status),
                    error: None,
                },
                Err(failure) => TestResult {
                    ok: false,
                    status: failure.status,
                    error: Some(failure.cause),
                },
            },
        )
    }
}
