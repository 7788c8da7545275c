//! What a file of assortments's rows for one product do to a cabinet's item.

use ahash::HashMap;

use super::file::{Flaw, Origin};
use super::given::Given;
use super::options::Mode;
use super::report::ImportReport;
use super::row_check::ExportedSlot;
use crate::domain::Ident;
use crate::domain::catalogue::assortment::{AssortmentItem, Slot};
use crate::domain::scalar::{Capacity, Price, Quantity};

const REMEDY: &str =
    "since the export; export again, or empty the row's row_check to bring it back";

#[derive(Clone)]
pub struct ItemEntry {
    pub origin: Origin,
    pub sku: Ident,
    pub names_the_cabinet: bool,
    /// One for each slot, or one without a slot.
    pub places: Vec<SlotEntry>,
    pub low_at: Given<Quantity>,
    pub fill_to: Given<Quantity>,
    pub price: Given<Price>,
}

#[derive(Clone, PartialEq)]
pub struct SlotEntry {
    pub slot: Option<Ident>,
    pub capacity: Given<Capacity>,
    /// Only edits count, and the slot is unedited. It then says which stored slot the row is about,
    /// and asks for no new one.
    pub is_as_exported: bool,
    /// The row is an export's, and its slot has been edited. The item leaves the slot that the row
    /// had.
    pub moved_from: Option<Box<ExportedSlot>>,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub mode: Mode,
    pub has_fill_to_column: bool,
    pub allow_lookalikes: bool,
}

/// The entry that asks for each slot.
pub type Claims<'a> = HashMap<&'a Ident, &'a ItemEntry>;

impl SlotEntry {
    fn has_left(&self, slot: &Slot) -> bool {
        self.moved_from
            .as_ref()
            .is_some_and(|exported| exported.is(Some(&slot.slot)))
    }
}

impl ItemEntry {
    pub fn is_good(&self, report: &ImportReport) -> bool {
        !report.is_bad(self.origin.first_row())
    }

    pub fn is_left_alone(&self) -> bool {
        self.origin.is_unedited && self.is_as_exported()
    }

    pub fn adds_up_a_capacity(&self) -> bool {
        !self.has_slots() && self.places[0].capacity.value(true).is_some()
    }

    pub fn claims(&self) -> impl Iterator<Item = &Ident> {
        self.places
            .iter()
            .filter(|place| !place.is_as_exported)
            .filter_map(|place| place.slot.as_ref())
    }

    pub fn says_the_same_as(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (
                &self.sku,
                &self.places,
                &self.low_at,
                &self.fill_to,
                &self.price,
            ) == (
                &other.sku,
                &other.places,
                &other.low_at,
                &other.fill_to,
                &other.price,
            )
    }

    /// A cabinet's own entry, with what it leaves open taken from its tag's.
    pub fn over(&self, general: &Self) -> Self {
        let mut own = self.clone();
        own.origin.is_unedited = false;
        if own.claims().next().is_none()
            && own
                .places
                .iter()
                .all(|place| place.capacity.value(true).is_none())
        {
            own.places = general.places.clone();
        }
        own.low_at.absorb(general.low_at.clone());
        own.fill_to.absorb(general.fill_to.clone());
        own.price.absorb(general.price.clone());
        own
    }

    /// None if the cabinet does not carry it, and is not to.
    pub fn applied(
        &self,
        held: Option<&AssortmentItem>,
        claims: &Claims,
        rules: Rules,
    ) -> Result<Option<AssortmentItem>, Flaw> {
        let is_merge = rules.mode == Mode::Merge;
        let is_from_an_export = self
            .places
            .iter()
            .all(|place| place.is_as_exported || place.moved_from.is_some());
        if held.is_none() && is_from_an_export {
            return if self.is_left_alone() {
                Ok(None)
            } else {
                Err(("sku", format!("{} has gone {REMEDY}", self.sku)))
            };
        }
        let (capacity, slots) = match self.has_slots() {
            true => self.room_in_slots(held, claims, is_merge)?,
            false => self.room_without_slots(held, is_merge)?,
        };
        let mut item = AssortmentItem {
            sku: self.sku.clone(),
            capacity,
            low_at: settled(&self.low_at, held.map(|held| held.low_at), is_merge),
            fill_to: settled(&self.fill_to, held.map(|held| held.fill_to), is_merge),
            price: settled(&self.price, held.map(|held| held.price), is_merge),
            slots: Some(slots),
        };
        if !is_merge && !rules.has_fill_to_column {
            item.fill_to = held
                .and_then(|held| held.fill_to)
                .filter(|level| level.0 <= item.total_capacity());
        }
        item.validate()
            .map_err(|(field, cause)| (if field == "slots" { "slot" } else { field }, cause))?;
        Ok(Some(item))
    }

    fn has_slots(&self) -> bool {
        self.places[0].slot.is_some()
    }

    fn is_as_exported(&self) -> bool {
        self.places.iter().all(|place| place.is_as_exported)
    }

    /// The capacity and the slots, for rows that name slots.
    fn room_in_slots(
        &self,
        held: Option<&AssortmentItem>,
        claims: &Claims,
        is_merge: bool,
    ) -> Result<(Option<Capacity>, Vec<Slot>), Flaw> {
        let sku = &self.sku;
        let old = held.map(AssortmentItem::slots).unwrap_or_default();
        let is_taken = |slot: &Slot| {
            claims
                .get(&slot.slot)
                .is_some_and(|claimer| claimer.sku != *sku)
        };
        let is_listed = |slot: &Slot| {
            self.places
                .iter()
                .any(|place| place.slot.as_ref() == Some(&slot.slot))
        };
        // An item that has moved since the export stays where it is.
        let keeps_all = is_merge || (self.is_as_exported() && !old.iter().any(is_listed));
        let is_kept = |slot: &&Slot| match self.claims().next() {
            None => keeps_all || is_listed(slot),
            Some(_) => keeps_all && !is_taken(slot),
        };
        let is_left =
            |slot: &Slot| !is_listed(slot) && self.places.iter().any(|place| place.has_left(slot));
        let mut slots: Vec<_> = old
            .iter()
            .filter(is_kept)
            .filter(|slot| !is_left(slot))
            .cloned()
            .collect();
        for place in &self.places {
            let Some(name) = &place.slot else { continue };
            let stored = old
                .iter()
                .find(|slot| slot.slot == *name)
                .map(|slot| slot.capacity);
            if place.is_as_exported && stored.is_none() {
                match place.capacity.value(true) {
                    Some(_) => {
                        return Err(("slot", format!("{sku} has left slot {name} {REMEDY}")));
                    }
                    None => continue,
                }
            }
            if let Some(exported) = &place.moved_from {
                let was_there = if old.is_empty() {
                    exported.is(None)
                } else {
                    old.iter().any(|slot| place.has_left(slot))
                };
                if is_merge && !was_there && stored.is_none() {
                    return Err(("slot", format!("{sku} has moved to another slot {REMEDY}")));
                }
            }
            // An item that gets its first slot moves into it.
            let whole = match held {
                Some(held) if old.is_empty() && self.places.len() == 1 => held.capacity,
                _ => None,
            };
            // A row that moves takes its capacity along.
            let keeps_its_capacity = place.moved_from.is_none() && stored.or(whole).is_some();
            let capacity = place
                .capacity
                .value(keeps_its_capacity)
                .or(stored)
                .or(whole);
            let capacity = capacity.ok_or_else(|| {
                (
                    "capacity",
                    format!("is needed, as slot {name} of {sku} is new"),
                )
            })?;
            match slots.iter_mut().find(|slot| slot.slot == *name) {
                Some(slot) => slot.capacity = capacity,
                None => slots.push(Slot {
                    slot: name.clone(),
                    capacity,
                }),
            }
        }
        let capacity = match held {
            Some(held) if slots.is_empty() => held.capacity,
            _ => None,
        };
        Ok((capacity, slots))
    }

    /// The capacity and the slots, for rows that name no slot.
    fn room_without_slots(
        &self,
        held: Option<&AssortmentItem>,
        is_merge: bool,
    ) -> Result<(Option<Capacity>, Vec<Slot>), Flaw> {
        let sku = &self.sku;
        let given = &self.places[0].capacity;
        let held_capacity = held.and_then(|held| held.capacity);
        let capacity = given.value(held.is_some()).or(held_capacity);
        let capacity =
            capacity.ok_or_else(|| ("capacity", format!("is needed, as {sku} is new")))?;
        let kept = match held {
            Some(held) if is_merge || self.is_as_exported() => held.slots(),
            _ => &[],
        };
        let has_emptied_its_slot = self.places[0].moved_from.is_some();
        let slots = match kept {
            _ if has_emptied_its_slot && kept.len() <= self.origin.rows.len() => Vec::new(),
            _ if has_emptied_its_slot => {
                return Err((
                    "slot",
                    format!(
                        "is emptied for only some of the {} slots of {sku}",
                        kept.len()
                    ),
                ));
            }
            [only] => vec![Slot {
                capacity,
                ..only.clone()
            }],
            [_, _, ..] if Some(capacity) != held_capacity => {
                return Err((
                    "capacity",
                    format!(
                        "needs a row for each slot, as {sku} lies in {} of them",
                        kept.len()
                    ),
                ));
            }
            _ => kept.to_vec(),
        };
        Ok((Some(capacity), slots))
    }
}

/// `held` is None if the item is new. Where the file gives no value, a replacement resets the
/// field.
fn settled<T: Clone + PartialEq>(
    given: &Given<T>,
    held: Option<Option<T>>,
    is_merge: bool,
) -> Option<T> {
    match given.optional_value(held.is_some()) {
        Some(value) => value,
        None if is_merge || given.is_unedited() => held.flatten(),
        None => None,
    }
}
