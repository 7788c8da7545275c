//! What a cabinet carries.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::domain::limits::{self, at_most};
use crate::domain::scalar::{Capacity, Price, Quantity};
use crate::domain::{Error, Ident, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Assortment {
    #[schema(max_items = 500)]
    pub items: Vec<AssortmentItem>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct AssortmentItem {
    pub sku: Ident,
    /// May be left out when `slots` is given: it is their sum.
    pub capacity: Option<Capacity>,
    /// Stock at or under this is low; null means a fifth of the capacity.
    pub low_at: Option<Quantity>,
    /// The pick list fills to this; the capacity if it is left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fill_to: Option<Quantity>,
    /// Overrides the product's price; null inherits it.
    pub price: Option<Price>,
    #[schema(max_items = 100)]
    pub slots: Option<Vec<Slot>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields, expecting = "an object")]
pub struct Slot {
    pub slot: Ident,
    pub capacity: Capacity,
}

impl Assortment {
    pub fn validate(&self) -> Result<()> {
        at_most("items", self.items.len(), limits::ASSORTMENT_ITEMS)?;
        let mut skus = HashSet::new();
        let mut slots = HashSet::new();
        for (index, item) in self.items.iter().enumerate() {
            let refuse = |field: &str, cause: String| {
                Error::invalid(format!("items[{index}].{field}"), cause)
            };
            item.validate()
                .map_err(|(field, cause)| refuse(field, cause))?;
            if !skus.insert(&item.sku) {
                return Err(refuse("sku", format!("{} is listed twice", item.sku)));
            }
            if let Some(taken) = item.slots().iter().find(|slot| !slots.insert(&slot.slot)) {
                return Err(refuse(
                    "slots",
                    format!("{} is listed twice; a slot holds one SKU", taken.slot),
                ));
            }
        }
        Ok(())
    }
}

impl AssortmentItem {
    pub fn slots(&self) -> &[Slot] {
        self.slots.as_deref().unwrap_or_default()
    }

    pub fn total_capacity(&self) -> i64 {
        self.capacity
            .map_or_else(|| self.slot_capacity(), |capacity| capacity.0)
    }

    fn slot_capacity(&self) -> i64 {
        self.slots().iter().map(|slot| slot.capacity.0).sum()
    }

    /// The error is a field and what is wrong with it.
    pub fn validate(&self) -> Result<(), (&'static str, String)> {
        let capacity = self.total_capacity();
        let in_slots = self.slot_capacity();
        if self.slots().len() > limits::ITEM_SLOTS {
            Err((
                "slots",
                format!("an item may lie in at most {} slots", limits::ITEM_SLOTS),
            ))
        } else if capacity == 0 {
            Err(("capacity", "is required unless `slots` is given".into()))
        } else if in_slots > 0 && capacity != in_slots {
            Err((
                "capacity",
                format!("is {capacity}, but the slots add up to {in_slots}"),
            ))
        } else if capacity > limits::QUANTITY {
            Err((
                "capacity",
                format!("adds up to {capacity}; the limit is {}", limits::QUANTITY),
            ))
        } else if self.low_at.is_some_and(|low_at| low_at.0 > capacity) {
            Err(("low_at", format!("is above the capacity of {capacity}")))
        } else if self.fill_to.is_some_and(|fill_to| fill_to.0 > capacity) {
            Err(("fill_to", format!("is above the capacity of {capacity}")))
        } else {
            Ok(())
        }
    }
}
