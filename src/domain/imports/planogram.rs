//! What a planogram does to one cabinet's layout.

use std::collections::BTreeMap;

use ahash::{HashMap, HashSet};

use super::cabinets::CabinetEntry;
use super::file::{Flaw, Origin, listed};
use super::given::Given;
use super::lookalikes::NewCodes;
use super::options::Mode;
use super::report::ImportReport;
use crate::domain::Ident;
use crate::domain::catalogue::assortment::{AssortmentItem, Slot};
use crate::domain::limits::ASSORTMENT_ITEMS;
use crate::domain::scalar::{Capacity, Price, Quantity};

/// A cabinet's items, by SKU.
pub type Layout = BTreeMap<Ident, AssortmentItem>;

pub struct Planogram {
    pub mode: Mode,
    pub cabinets: Vec<AssortmentEntry>,
    /// Each one's code is a tag.
    pub groups: Vec<AssortmentEntry>,
}

pub struct AssortmentEntry {
    pub cabinet: CabinetEntry,
    pub items: Vec<ItemEntry>,
}

pub struct ItemEntry {
    pub origin: Origin,
    pub sku: Ident,
    /// One for each slot, or one without a slot.
    pub places: Vec<Place>,
    pub low_at: Given<Quantity>,
    pub fill_to: Given<Quantity>,
    pub price: Given<Price>,
}

#[derive(PartialEq)]
pub struct Place {
    pub slot: Option<Ident>,
    pub capacity: Given<Capacity>,
    /// Its row is unedited, and only edits count.
    pub is_left_alone: bool,
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub mode: Mode,
    pub has_fill_to_column: bool,
    pub allow_lookalikes: bool,
}

/// The entry that asks for each slot.
type Claims<'a> = HashMap<&'a Ident, &'a ItemEntry>;

/// The layout that the entries make of `held`. Those that do not fit are rejected in the report.
pub fn lay_out(code: &Ident, held: &Layout, entries: &[&ItemEntry], rules: Rules, report: &mut ImportReport) -> Layout {
    if !rules.allow_lookalikes {
        reject_lookalike_slots(held, entries, report);
    }
    // An entry that is rejected no longer frees its old slot, so the others are tried again.
    loop {
        let skipped = report.skipped;
        let entries = Vec::from_iter(entries.iter().copied().filter(|entry| entry.is_good(report)));
        let claims: Claims = entries.iter().flat_map(|&entry| entry.claims().map(move |slot| (slot, entry))).collect();
        let mut layout = if rules.mode == Mode::Merge { held.clone() } else { Layout::new() };
        for entry in &entries {
            match entry.applied(held.get(&entry.sku), &claims, rules) {
                Ok(item) => layout.extend(item.map(|item| (entry.sku.clone(), item))),
                Err((field, cause)) => report.reject(&entry.origin.rows, field, &format!("{cause} in {code}")),
            }
        }
        if report.skipped == skipped {
            reject_what_has_no_room(code, held, &layout, &claims, &entries, report);
        }
        if report.skipped == skipped {
            return layout;
        }
    }
}

/// The entries of a cabinet's tags as one list. Where two tags name one product or slot, they must say the same.
pub fn combined<'a>(code: &Ident, groups: &[&'a AssortmentEntry], report: &mut ImportReport) -> Vec<&'a ItemEntry> {
    let mut by_sku: BTreeMap<&Ident, &ItemEntry> = BTreeMap::new();
    let mut claims = Claims::default();
    for entry in groups.iter().flat_map(|group| &group.items) {
        let first = *by_sku.entry(&entry.sku).or_insert(entry);
        let claimers = Vec::from_iter(entry.claims().map(|slot| *claims.entry(slot).or_insert(entry)));
        if let Some(rival) = claimers.into_iter().chain([first]).find(|other| !other.says_the_same_as(entry)) {
            let rows = [&rival.origin.rows[..], &entry.origin.rows].concat();
            report.reject(&rows, "tag", &format!("{} disagree about {code}, which has both tags", listed(&rows)));
        }
    }
    by_sku.into_values().collect()
}

fn reject_lookalike_slots(held: &Layout, entries: &[&ItemEntry], report: &mut ImportReport) {
    let stored: HashSet<_> = held.values().flat_map(|item| item.slots()).map(|slot| &slot.slot).collect();
    if stored.is_empty() {
        return;
    }
    let new_slots = |entry| ItemEntry::claims(entry).filter(|slot| !stored.contains(slot));
    let mut codes = NewCodes::new(entries.iter().copied().flat_map(new_slots));
    if codes.is_empty() {
        return;
    }
    stored.iter().for_each(|slot| codes.compare_with(slot.as_str()));
    for entry in entries {
        if let Some(cause) = new_slots(entry).find_map(|slot| codes.objection(slot)) {
            report.reject(&entry.origin.rows, "slot", &cause);
        }
    }
}

fn reject_what_has_no_room(
    code: &Ident,
    held: &Layout,
    layout: &Layout,
    claims: &Claims,
    entries: &[&ItemEntry],
    report: &mut ImportReport,
) {
    for (holder, item) in layout {
        for Slot { slot, .. } in item.slots() {
            if let Some(claimer) = claims.get(slot).filter(|claimer| claimer.sku != *holder) {
                let cause = format!("slot {slot} of {code} holds {holder}, which the file does not move to another");
                report.reject(&claimer.origin.rows, "slot", &cause);
            }
        }
    }
    if layout.len() > ASSORTMENT_ITEMS {
        let cause = format!("{code} would have {} products; the limit is {ASSORTMENT_ITEMS}", layout.len());
        for entry in entries.iter().filter(|entry| !held.contains_key(&entry.sku)) {
            report.reject(&entry.origin.rows, "sku", &cause);
        }
    }
}

impl ItemEntry {
    pub fn is_good(&self, report: &ImportReport) -> bool {
        !report.is_bad(self.origin.first_row())
    }

    pub fn is_left_alone(&self) -> bool {
        self.places.iter().all(|place| place.is_left_alone)
    }

    pub fn adds_up_a_capacity(&self) -> bool {
        !self.has_slots() && self.places[0].capacity.value(true).is_some()
    }

    fn has_slots(&self) -> bool {
        self.places[0].slot.is_some()
    }

    fn claims(&self) -> impl Iterator<Item = &Ident> {
        self.places.iter().filter(|place| !place.is_left_alone).filter_map(|place| place.slot.as_ref())
    }

    fn lists(&self, slot: &Slot) -> bool {
        self.places.iter().any(|place| place.slot.as_ref() == Some(&slot.slot))
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        (&self.sku, &self.places, &self.low_at, &self.fill_to, &self.price)
            == (&other.sku, &other.places, &other.low_at, &other.fill_to, &other.price)
    }

    /// None if the cabinet does not carry it, and is not to.
    fn applied(
        &self,
        held: Option<&AssortmentItem>,
        claims: &Claims,
        rules: Rules,
    ) -> Result<Option<AssortmentItem>, Flaw> {
        let is_merge = rules.mode == Mode::Merge;
        let loses_a_slot = !is_merge && self.has_slots() && {
            let slots = held.map(AssortmentItem::slots).unwrap_or_default();
            slots.iter().any(|slot| self.lists(slot)) && !slots.iter().all(|slot| self.lists(slot))
        };
        if self.is_left_alone() && !loses_a_slot {
            return Ok(held.cloned());
        }
        let (capacity, slots) = match self.has_slots() {
            true => (None, self.slots(held, claims, is_merge)?),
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
            item.fill_to = held.and_then(|held| held.fill_to).filter(|level| level.0 <= item.total_capacity());
        }
        item.validate().map_err(|(field, cause)| (if field == "slots" { "slot" } else { field }, cause))?;
        Ok(Some(item))
    }

    fn slots(&self, held: Option<&AssortmentItem>, claims: &Claims, is_merge: bool) -> Result<Vec<Slot>, Flaw> {
        let old = held.map(AssortmentItem::slots).unwrap_or_default();
        let is_taken = |slot: &Slot| claims.get(&slot.slot).is_some_and(|claimer| claimer.sku != self.sku);
        let mut slots = Vec::from_iter(old.iter().filter(|slot| is_merge && !is_taken(slot)).cloned());
        for place in &self.places {
            let Some(name) = &place.slot else { continue };
            let stored = old.iter().find(|slot| slot.slot == *name).map(|slot| slot.capacity);
            if place.is_left_alone && held.is_some() && stored.is_none() {
                continue;
            }
            // An item that gets its first slot moves into it.
            let whole = held.filter(|_| old.is_empty() && self.places.len() == 1).and_then(|held| held.capacity);
            let capacity = place.capacity.value(stored.is_some()).or(stored).or(whole);
            let capacity =
                capacity.ok_or_else(|| ("capacity", format!("is needed, as slot {name} of {} is new", self.sku)))?;
            match slots.iter_mut().find(|slot| slot.slot == *name) {
                Some(slot) => slot.capacity = capacity,
                None => slots.push(Slot { slot: name.clone(), capacity }),
            }
        }
        Ok(slots)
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
        let capacity = capacity.ok_or_else(|| ("capacity", format!("is needed, as {sku} is new")))?;
        let kept = held.filter(|_| is_merge || given.is_unedited()).map(AssortmentItem::slots).unwrap_or_default();
        let slots = match kept {
            [only] => vec![Slot { capacity, ..only.clone() }],
            [_, _, ..] if Some(capacity) != held_capacity => {
                return Err((
                    "capacity",
                    format!("needs a row for each slot, as {sku} lies in {} of them", kept.len()),
                ));
            }
            _ => kept.to_vec(),
        };
        Ok((Some(capacity), slots))
    }
}

/// `held` is None if the item is new. Where the file gives no value, a replacement resets the field.
fn settled<T: Clone + PartialEq>(given: &Given<T>, held: Option<Option<T>>, is_merge: bool) -> Option<T> {
    given.value(held.is_some()).or(held.flatten().filter(|_| is_merge || given.is_unedited()))
}
