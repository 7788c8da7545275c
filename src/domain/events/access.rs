//! Events about keys and webhooks. Nothing here is given a secret.

use serde::Serialize;
use serde_json::json;

use super::event::{Difference, Draft};
use super::kind::EventType::{self, *};
use super::webhook::Subscription;
use crate::domain::KeyId;
use crate::domain::Time;
use crate::domain::WebhookId;
use crate::domain::access::grant::Role;

#[derive(Serialize)]
pub struct KeyFacts<'a> {
    pub id: KeyId,
    pub role: Role,
    pub name: Option<&'a str>,
    pub cabinet: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
}

pub fn key_created(key: &KeyFacts) -> Draft {
    of_key(KeyCreated, "created", key)
}

pub fn key_revoked(key: &KeyFacts) -> Draft {
    of_key(KeyRevoked, "revoked", key)
}

fn of_key(kind: EventType, verb: &str, key: &KeyFacts) -> Draft {
    let name = key
        .name
        .map_or_else(|| key.id.to_string(), |name| format!("“{name}”"));
    let place = key
        .cabinet
        .map(|code| format!(" of {code}"))
        .unwrap_or_default();
    let headline = format!("The {} key {name}{place} was {verb}", key.role.name());
    Draft {
        cabinet: key.cabinet.map(Into::into),
        ..Draft::new(kind, headline, json!(key))
    }
}

/// `before` is None for a new one, and `after` for a deleted one.
pub fn webhook_changed(
    before: Option<&Subscription>,
    after: Option<&Subscription>,
) -> Option<Draft> {
    // A chat service's address holds its secret in the path.
    let fields = |webhook: &Subscription| {
        json!({
            "url": webhook.url.abridged(),
            "types": webhook.types,
            "format": webhook.format,
            "disabled": webhook.disabled,
            "rotated_at": webhook.secrets.rotated_at,
        })
    };
    let webhook = after.or(before)?;
    let mut change = Difference::between(before.map(fields), after.map(fields));
    let mut verb = change.choose(["added", "changed", "deleted"]);
    if let Some((old, new)) = before.zip(after) {
        if old.url != new.url {
            change
                .before
                .get_or_insert_default()
                .insert("url".into(), old.url.abridged().into());
            change
                .after
                .get_or_insert_default()
                .insert("url".into(), new.url.abridged().into());
        }
        if old.disabled != new.disabled {
            verb = if new.disabled { "disabled" } else { "enabled" };
        } else if old.secrets != new.secrets {
            verb = "given a new secret";
        }
    }
    Some(Draft::new(
        change.choose([WebhookCreated, WebhookUpdated, WebhookDeleted]),
        format!("The webhook to {} was {verb}", webhook.url.host()),
        json!({ "id": webhook.id, "before": change.before, "after": change.after }),
    ))
}

pub fn webhook_test(id: WebhookId) -> Draft {
    Draft::new(
        WebhookTest,
        "A test was sent to this webhook".into(),
        json!({ "id": id }),
    )
}
