//! One item's lines in the ledger's order, which is where every derived figure comes from.

use super::kind::MovementKind;
use super::lots::Lots;
use crate::domain::Time;

/// A stored line.
#[derive(Debug)]
pub struct Entry {
    /// Rises with arrival.
    pub row: i64,
    /// The movement's own id, for a count or a restock: theirs is the order that matters within an instant.
    pub id: Option<String>,
    pub kind: MovementKind,
    pub at: Time,
    pub quantity: i64,
    pub dates: Lots,
    pub is_voided: bool,
    /// This and the next are a count's, as they are stored. They may be out of date.
    pub variance: Variance,
    pub lots_left: Lots,
}

/// What a count's line did to the balance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variance {
    pub units: i64,
    /// It was the item's first movement, and so is neither a loss nor a surplus.
    pub is_opening: bool,
}

impl Variance {
    pub fn of(counted: i64, expected: Option<i64>) -> Self {
        let units = counted - expected.unwrap_or(0);
        Self { units, is_opening: expected.is_none() && units != 0 }
    }
}

/// An item at some place in its ledger.
#[derive(Debug, Default)]
pub struct Reckoning {
    /// None before its first movement.
    pub balance: Option<i64>,
    pub lots: Lots,
    /// When it was last restocked or counted.
    pub stocked_at: Option<Time>,
}

/// A line, and the balances on either side of it.
pub struct Step<'a> {
    pub entry: &'a Entry,
    pub before: Option<i64>,
    pub after: i64,
    pub lots_left: &'a Lots,
}

impl Step<'_> {
    pub fn is_count(&self) -> bool {
        self.entry.kind == MovementKind::Count && !self.entry.is_voided
    }

    pub fn variance(&self) -> Variance {
        if self.is_count() { Variance::of(self.after, self.before) } else { Variance::default() }
    }
}

/// The entries are all of an item's from its first on, or from a count that stands. Steps begin at `from`, and what is
/// stored of the counts before that is trusted.
pub fn reckon(entries: &mut [Entry], from: Time, mut visit: impl FnMut(Step)) -> Reckoning {
    entries.sort_by(|a, b| (a.at, a.kind.rank(), &a.id, a.row).cmp(&(b.at, b.kind.rank(), &b.id, b.row)));
    let mut item = Reckoning::default();
    for entry in &*entries {
        let before = item.balance;
        if !entry.is_voided && entry.kind != MovementKind::Void {
            item.apply(entry);
        }
        let step = Step { entry, before, after: item.balance.unwrap_or(0), lots_left: &item.lots };
        if entry.at >= from {
            visit(step);
        } else if step.is_count() {
            item.lots = entry.lots_left.clone();
        }
    }
    item
}

impl Reckoning {
    fn apply(&mut self, &Entry { kind, at, quantity, ref dates, .. }: &Entry) {
        let balance = match kind {
            MovementKind::Count => quantity,
            _ => self.balance.unwrap_or(0) + kind.delta(quantity),
        };
        self.balance = Some(balance);
        self.lots.follow(kind, dates, balance);
        if !kind.subtracts() {
            self.stocked_at = Some(at);
        }
    }
}
