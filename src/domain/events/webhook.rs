//! Webhooks, as admins set and see them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr};
use url::Url;
use utoipa::ToSchema;

use super::address::Reach;
use super::kind::{EventType, Wanted};
use super::message;
use super::progress::{Pending, Progress};
use super::signature::Secrets;
use crate::domain::limits::URL_CHARS;
use crate::domain::scalar::{clean_text, null_as_default, present};
use crate::domain::{Error, Result, TenantId, Time, WebhookId};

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
        let url = Url::parse(clean_text(&text, URL_CHARS)?)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("must be an http:// or https:// address")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(
                "must not hold a user or a password; have the receiver check the signature".into(),
            );
        }
        Ok(Self(url))
    }
}

impl WebhookUrl {
    pub fn check(&self, reach: Reach) -> Result<()> {
        self.0
            .host()
            .map_or(Ok(()), |host| reach.check_host(host))
            .map_err(|cause| Error::invalid("url", cause))
    }

    pub fn host(&self) -> &str {
        self.0.authority()
    }

    pub fn abridged(&self) -> String {
        format!("{}/…", self.0.origin().ascii_serialization())
    }
}

/// `event` sends each event as it is. `chat` sends only `{"text"}`, with a line for each event that
/// is waiting.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    ToSchema,
    EnumString,
    IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WebhookFormat {
    #[default]
    Event,
    Chat,
}

impl WebhookFormat {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn stored(name: &str) -> Result<Self> {
        name.parse()
            .map_err(|_| Error::internal(format!("unknown format {name}")))
    }

    /// What is sent for these events' JSON. Only a chat message is of more than one.
    pub fn body_of(self, mut events: Vec<String>) -> Result<String> {
        match self {
            Self::Event => events
                .pop()
                .ok_or_else(|| Error::internal("a delivery without an event")),
            Self::Chat => {
                let lines = events
                    .iter()
                    .map(|event| message::line_of(event))
                    .collect::<Result<Vec<_>>>()?;
                Ok(message::body_of(&lines))
            }
        }
    }
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct NewWebhook {
    pub url: WebhookUrl,
    /// `event` by default.
    pub format: Option<WebhookFormat>,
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
    #[serde(default, deserialize_with = "present")]
    #[schema(nullable = false)]
    pub format: Option<WebhookFormat>,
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
    pub created_at: Time,
    pub url: WebhookUrl,
    pub format: WebhookFormat,
    pub types: BTreeSet<EventType>,
    pub secrets: Secrets,
    pub disabled: bool,
    /// Rises with each edit.
    pub revision: i64,
}

impl Subscription {
    pub fn new(id: WebhookId, tenant: TenantId, new: &NewWebhook, now: Time) -> Self {
        Self {
            id,
            tenant,
            created_at: now,
            url: new.url.clone(),
            format: new.format.unwrap_or_default(),
            types: new.types.clone(),
            secrets: Secrets::random(),
            disabled: false,
            revision: 0,
        }
    }

    pub fn patched(&self, patch: &WebhookPatch) -> Self {
        let old = self.clone();
        Self {
            url: patch.url.clone().unwrap_or(old.url),
            format: patch.format.unwrap_or(old.format),
            types: patch
                .types
                .clone()
                .map_or(old.types, Option::unwrap_or_default),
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
    #[schema(value_type = i64)]
    pub id: WebhookId,
    pub url: String,
    pub format: WebhookFormat,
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
        let retrying = progress
            .pending
            .iter()
            .filter(|pending| pending.failing_since.is_some());
        let retrying = retrying.flat_map(Pending::events).take(RETRIES_SHOWN);
        Self {
            id: subscription.id,
            url: subscription.url.0.into(),
            format: subscription.format,
            types: subscription.types.into_iter().collect(),
            disabled: subscription.disabled,
            state,
            backlog: unsent + progress.pending_events() as i64,
            retrying: retrying.map(|event| event.id.clone()).collect(),
            last_error: progress.last_error,
            last_error_at: progress.last_error_at,
            last_success_at: progress.last_success_at,
            skipped: progress.skipped,
            refused: progress.refused.into(),
        }
    }

    /// A chat service's address holds its secret after the host, and a receiver's complaint may
    /// quote that address.
    pub fn without_secrets(self) -> Self {
        let url = Url::parse(&self.url)
            .map(|url| WebhookUrl(url).abridged())
            .unwrap_or_default();
        Self {
            url,
            last_error: None,
            ..self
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
