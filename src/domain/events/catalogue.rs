//! What is told of products, cabinets and assortments. `before` is None for a new thing, and `after` for a deleted one.

use serde::Serialize;
use serde_json::{Value, json};

use super::event::{Difference, Draft};
use super::kind::EventType::*;
use crate::domain::catalogue::assortment::AssortmentItem;
use crate::domain::catalogue::group::Tags;
use crate::domain::catalogue::product::Product;
use crate::domain::currency::Currency;

const VERBS: [&str; 3] = ["added", "changed", "deleted"];

pub fn product_changed(before: Option<&Product>, after: Option<&Product>, currency: &Currency) -> Option<Draft> {
    let Product { sku, name, .. } = after.or(before)?;
    let change = Difference::between(before.map(without_sku), after.map(without_sku));
    let kind = change.choose([ProductCreated, ProductUpdated, ProductDeleted]);
    let headline = format!("Product {} ({sku}) was {}", name.0, change.choose(VERBS));
    let data = json!({ "sku": sku, "before": change.before, "after": change.after });
    let details = change.details(|price| currency.words(price));
    Some(Draft { skus: vec![sku.to_string()], details, ..Draft::new(kind, headline, data) })
}

/// A cabinet's own fields.
#[derive(Clone, Copy, Serialize)]
pub struct Description<'a> {
    pub name: &'a str,
    pub location: Option<&'a str>,
    pub tags: &'a Tags,
}

pub fn cabinet_changed(code: &str, before: Option<Description>, after: Option<Description>) -> Draft {
    let change = Difference::between(before.map(|it| json!(it)), after.map(|it| json!(it)));
    let kind = change.choose([CabinetCreated, CabinetUpdated, CabinetDeleted]);
    let headline = format!("Cabinet {code} was {}", change.choose(VERBS));
    let data = json!({ "cabinet": code, "before": change.before, "after": change.after });
    let details = change.details(|number| number.to_string());
    Draft { cabinet: Some(code.into()), details, ..Draft::new(kind, headline, data) }
}

/// Each item comes as it was, and as it is.
pub fn assortment_updated(code: &str, items: &[[Option<AssortmentItem>; 2]], currency: &Currency) -> Draft {
    let mut details = Vec::new();
    let mut skus = Vec::new();
    let mut changes = Vec::new();
    for [before, after] in items {
        let Some(AssortmentItem { sku, .. }) = after.as_ref().or(before.as_ref()) else { continue };
        let change = Difference::between(before.as_ref().map(without_sku), after.as_ref().map(without_sku));
        let fields = change.details(|price| currency.words(price)).join(" and ");
        details.push(format!("{sku} {}", change.choose(["added", &fields, "removed"])));
        skus.push(sku.to_string());
        changes.push(json!({ "sku": sku, "before": change.before, "after": change.after }));
    }
    let headline = format!("The assortment of {code} was changed");
    let data = json!({ "cabinet": code, "changes": changes });
    Draft { cabinet: Some(code.into()), skus, details, ..Draft::new(AssortmentUpdated, headline, data) }
}

fn without_sku(thing: &impl Serialize) -> Value {
    let mut fields = json!(thing);
    fields.as_object_mut().map(|fields| fields.remove("sku"));
    fields
}
