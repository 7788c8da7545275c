//! What a file of assortments does to one cabinet's assortment.

use std::borrow::Cow;
use std::collections::BTreeMap;

use ahash::HashSet;

use super::cabinets::CabinetEntry;
use super::file::listed;
use super::item::{Claims, ItemEntry, Rules};
use super::lookalikes::NewCodes;
use super::options::Mode;
use super::report::ImportReport;
use crate::domain::Ident;
use crate::domain::catalogue::assortment::{AssortmentItem, Slot};
use crate::domain::limits::ASSORTMENT_ITEMS;

/// A cabinet's items, by SKU.
pub type ItemsBySku = BTreeMap<Ident, AssortmentItem>;

pub struct AssortmentFile {
    pub mode: Mode,
    pub cabinets: Vec<AssortmentEntry>,
    /// Each one's code is a tag.
    pub groups: Vec<AssortmentEntry>,
}

pub struct AssortmentEntry {
    pub cabinet: CabinetEntry,
    pub items: Vec<ItemEntry>,
}

/// The assortment that the entries make of `held`. If any is rejected there is none, and the rest
/// are to be tried again: that one no longer frees its old slot, or stands in for its tag's.
pub fn lay_out(
    code: &Ident,
    held: &ItemsBySku,
    entries: &[&ItemEntry],
    rules: Rules,
    report: &mut ImportReport,
) -> Option<ItemsBySku> {
    let skipped = report.skipped;
    if !rules.allow_lookalikes {
        reject_lookalike_slots(held, entries, report);
    }
    let claims: Claims = entries
        .iter()
        .flat_map(|&entry| entry.claims().map(move |slot| (slot, entry)))
        .collect();
    let mut layout = if rules.mode == Mode::Merge {
        held.clone()
    } else {
        ItemsBySku::new()
    };
    for entry in entries {
        match entry.applied(held.get(&entry.sku), &claims, rules) {
            Ok(item) => layout.extend(item.map(|item| (entry.sku.clone(), item))),
            Err((field, cause)) => {
                report.reject(&entry.origin.rows, field, &format!("{cause} ({code})"))
            }
        }
    }
    if report.skipped == skipped {
        reject_what_has_no_room(code, held, &layout, &claims, entries, report);
    }
    (report.skipped == skipped).then_some(layout)
}

/// A cabinet's good entries: its own, and what they leave open of its tags'.
pub fn combined<'a>(
    code: &Ident,
    own: &'a [ItemEntry],
    groups: &[&'a AssortmentEntry],
    report: &mut ImportReport,
) -> Vec<Cow<'a, ItemEntry>> {
    let mut general = of_all_tags(code, groups, report);
    let own: Vec<_> = own.iter().filter(|entry| entry.is_good(report)).collect();
    if general.is_empty() {
        return own.into_iter().map(Cow::Borrowed).collect();
    }
    let owners: Claims = own
        .iter()
        .flat_map(|&entry| entry.claims().map(move |slot| (slot, entry)))
        .collect();
    general.retain(|_, entry| {
        entry
            .claims()
            .all(|slot| owners.get(slot).is_none_or(|owner| owner.sku == entry.sku))
    });
    let over_general = |entry: &'a ItemEntry| {
        general
            .remove(&entry.sku)
            .map_or(Cow::Borrowed(entry), |below| Cow::Owned(entry.over(below)))
    };
    let mut entries: Vec<_> = own.into_iter().map(over_general).collect();
    entries.extend(general.into_values().map(Cow::Borrowed));
    entries
}

/// By SKU. Where two tags name one product or slot, they must say the same.
fn of_all_tags<'a>(
    code: &Ident,
    groups: &[&'a AssortmentEntry],
    report: &mut ImportReport,
) -> BTreeMap<&'a Ident, &'a ItemEntry> {
    let mut by_sku = BTreeMap::new();
    let mut claims = Claims::default();
    for entry in groups
        .iter()
        .flat_map(|group| &group.items)
        .filter(|entry| entry.is_good(report))
        .collect::<Vec<_>>()
    {
        let first = *by_sku.entry(&entry.sku).or_insert(entry);
        let claimers: Vec<_> = entry
            .claims()
            .map(|slot| *claims.entry(slot).or_insert(entry))
            .collect();
        if let Some(rival) = claimers
            .into_iter()
            .chain([first])
            .find(|other| !other.says_the_same_as(entry))
        {
            let rows = [&rival.origin.rows[..], &entry.origin.rows].concat();
            report.reject(
                &rows,
                "tag",
                &format!(
                    "{} disagree about {code}, which has both tags",
                    listed(&rows)
                ),
            );
        }
    }
    by_sku.retain(|_, entry| entry.is_good(report));
    by_sku
}

fn reject_lookalike_slots(held: &ItemsBySku, entries: &[&ItemEntry], report: &mut ImportReport) {
    let stored: HashSet<_> = held
        .values()
        .flat_map(|item| item.slots())
        .map(|slot| &slot.slot)
        .collect();
    if stored.is_empty() {
        return;
    }
    let new_slots = |entry| ItemEntry::claims(entry).filter(|slot| !stored.contains(slot));
    let mut codes = NewCodes::new(entries.iter().copied().flat_map(new_slots));
    if codes.is_empty() {
        return;
    }
    stored
        .iter()
        .for_each(|slot| codes.compare_with(slot.as_str()));
    for entry in entries {
        if let Some(cause) = new_slots(entry).find_map(|slot| codes.objection(slot)) {
            report.reject(&entry.origin.rows, "slot", &cause);
        }
    }
}

fn reject_what_has_no_room(
    code: &Ident,
    held: &ItemsBySku,
    layout: &ItemsBySku,
    claims: &Claims,
    entries: &[&ItemEntry],
    report: &mut ImportReport,
) {
    for (holder, item) in layout {
        for Slot { slot, .. } in item.slots() {
            if let Some(claimer) = claims.get(slot).filter(|claimer| claimer.sku != *holder) {
                let cause = format!(
                    "slot {slot} of {code} holds {holder}, which the file does not move to another"
                );
                report.reject(&claimer.origin.rows, "slot", &cause);
            }
        }
    }
    if layout.len() > ASSORTMENT_ITEMS {
        let cause = format!(
            "{code} would have {} products; the limit is {ASSORTMENT_ITEMS}",
            layout.len()
        );
        for entry in entries
            .iter()
            .filter(|entry| !held.contains_key(&entry.sku))
        {
            report.reject(&entry.origin.rows, "sku", &cause);
        }
    }
}
