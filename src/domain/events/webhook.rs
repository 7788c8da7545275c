//! Webhooks, as admins set and see them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use url::Url;
use utoipa::ToSchema;

use super::address::Reach;
use super::kind::{EventType, Wanted};
use super::progress::Progress;
use super::signature::Secrets;
use crate::domain::limits::URL_CHARS;
use crate::domain::scalar::{clean_text, null_as_default, present};
use crate::domain::{Error, Result, TenantId, Time};

pub type WebhookId = i64;

/// How many of the events that are being tried again a webhook shows.
const RETRIES_SHOWN: usize = 100;

/// An http or https address.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(value_type = String, example = "https://hooks.example/stockade")]
pub struct WebhookUrl(pub Url);

impl TryFrom<String> for WebhookUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let url = Url::parse(clean_text(&text, URL_CHARS)?).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("must be an http:// or https:// address")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("must not hold a user or a password; have the receiver check the signature".into());
        }
        Ok(Self(url))
    }
}

impl WebhookUrl {
    pub fn check(&self, reach: Reach) -> Result<()> {
        self.0.host().map_or(Ok(()), |host| reach.check_host(host)).map_err(|cause| Error::invalid("url", cause))
    }

    pub fn host(&self) -> &str {
        self.0.authority()
    }

    pub fn abridged(&self) -> String {
        format!("{}/…", self.0.origin().ascii_serialization())
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewWebhook {
    pub url: WebhookUrl,
    /// None means all, and those of later releases too.
    #[serde(default, deserialize_with = "null_as_default")]
    #[schema(value_type = Option<Vec<EventType>>)]
    pub types: BTreeSet<EventType>,
}

/// Only the fields sent are changed.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct WebhookPatch {
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub url: Option<WebhookUrl>,
    /// `null` or an empty list means all.
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<EventType>>)]
    pub types: Option<Option<BTreeSet<EventType>>>,
    /// Enabled again, it goes on from where it stopped.
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub disabled: Option<bool>,
}

/// All that an admin has set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subscription {
    pub id: WebhookId,
    pub tenant: TenantId,
    pub url: WebhookUrl,
    pub types: BTreeSet<EventType>,
    pub secrets: Secrets,
    pub disabled: bool,
    /// Rises with each edit.
    pub revision: i64,
}

impl Subscription {
    pub fn new(tenant: TenantId, new: &NewWebhook) -> Self {
        let (url, types) = (new.url.clone(), new.types.clone());
        // Like a key's id, it is not given again after a restore.
        Self { id: Time::now().0, tenant, url, types, secrets: Secrets::random(), disabled: false, revision: 0 }
    }

    pub fn patched(&self, patch: &WebhookPatch) -> Self {
        let old = self.clone();
        Self {
            url: patch.url.clone().unwrap_or(old.url),
            types: patch.types.clone().map_or(old.types, Option::unwrap_or_default),
            disabled: patch.disabled.unwrap_or(old.disabled),
            ..old
        }
    }

    pub fn wanted(&self) -> Wanted {
        Wanted::types(&self.types)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum WebhookState {
    Active,
    Failing,
    Disabled,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Webhook {
    pub id: WebhookId,
    pub url: String,
    /// Empty for all.
    pub types: Vec<EventType>,
    pub disabled: bool,
    /// `failing` from a failed delivery until the next that succeeds.
    pub state: WebhookState,
    /// Null again once all that failed has arrived.
    pub last_error: Option<String>,
    pub last_error_at: Option<Time>,
    pub last_success_at: Option<Time>,
    /// Events that are still to be delivered. With `types`, counting stops at about 10,000.
    pub backlog: i64,
    /// The ids of the first 100 events that have failed, and are being tried again.
    pub retrying: Vec<String>,
    /// How many events it has gone on without.
    pub skipped: i64,
    /// The ids of the last 100 that were skipped because the receiver kept refusing them.
    pub refused: Vec<String>,
}

impl Webhook {
    /// `unsent` counts the events after its cursor.
    pub fn of(subscription: Subscription, mut progress: Progress, unsent: i64) -> Self {
        progress.note_revision(subscription.revision);
        let state = match progress.failing_since {
            _ if subscription.disabled => WebhookState::Disabled,
            Some(_) => WebhookState::Failing,
            None => WebhookState::Active,
        };
        let retrying = progress.pending.iter().filter(|pending| pending.failing_since.is_some());
        Self {
            id: subscription.id,
            url: subscription.url.0.into(),
            types: subscription.types.into_iter().collect(),
            disabled: subscription.disabled,
            state,
            backlog: unsent + progress.pending.len() as i64,
            retrying: retrying.take(RETRIES_SHOWN).map(|pending| pending.event.id.clone()).collect(),
            last_error: progress.last_error,
            last_error_at: progress.last_error_at,
            last_success_at: progress.last_success_at,
            skipped: progress.skipped,
            refused: progress.refused.into(),
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct WebhookWithSecret {
    #[serde(flatten)]
    pub webhook: Webhook,
    /// Shown this once.
    pub secret: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct TestResult {
    /// Whether the receiver answered 2xx.
    pub ok: bool,
    /// Null if it gave no answer.
    pub status: Option<u16>,
    pub error: Option<String>,
}
