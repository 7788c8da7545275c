//! What a stocktake does to each item.

use std::collections::HashMap;

use serde_json::json;

use super::counted_at::CountedAt;
use super::file::Origin;
use super::report::{Action, Change, ImportReport};
use crate::domain::ledger::item_state::ItemState;
use crate::domain::ledger::lots::Lots;
use crate::domain::ledger::movement::Line;
use crate::domain::ledger::new_movement::NewLine;
use crate::domain::scalar::Quantity;
use crate::domain::{Ident, Time};

pub struct CountEntry {
    pub code: Ident,
    pub items: Vec<CountedItem>,
}

pub struct CountedItem {
    pub origin: Origin,
    pub sku: Ident,
    pub quantity: i64,
    pub counted_at: Option<CountedAt>,
    /// Those of its units that have a last good day.
    pub dates: Lots,
    /// Two of its rows are alike in every cell, and name no slot. They are two slots, or one that
    /// was pasted twice.
    pub has_a_repeated_row: bool,
}

/// What an earlier import counted in one cabinet.
pub struct EarlierCount {
    pub at: Time,
    pub quantities: HashMap<String, i64>,
}

/// An item of a count that is dated now, beside what the books hold of it.
pub struct Recount<'a> {
    pub item: &'a CountedItem,
    pub balance: i64,
}

/// Finds the rows of an earlier file that has been sent again. Dated now, they would undo the sales
/// since.
///
/// `earlier` has the latest first. Only the items that have moved since the latest tell anything: a
/// new count follows the books there, and an old file does not. If half of them or more repeat one
/// earlier count, that is no chance.
pub fn sent_again<'a>(
    recounts: &[Recount<'a>],
    earlier: &[EarlierCount],
) -> Option<(Time, Vec<&'a CountedItem>)> {
    let last_imported = |sku: &Ident| {
        earlier
            .iter()
            .find_map(|count| count.quantities.get(sku.as_str()).copied())
    };
    let has_moved = |recount: &&Recount| {
        last_imported(&recount.item.sku).is_some_and(|quantity| quantity != recount.balance)
    };
    let moved: Vec<_> = recounts.iter().filter(has_moved).collect();
    for count in earlier {
        let is_a_repeat = |recount: &&&Recount| {
            recount.item.quantity != recount.balance
                && count.quantities.get(recount.item.sku.as_str()) == Some(&recount.item.quantity)
        };
        let repeats: Vec<_> = moved
            .iter()
            .filter(is_a_repeat)
            .map(|recount| recount.item)
            .collect();
        if !repeats.is_empty() && 2 * repeats.len() >= moved.len() {
            return Some((count.at, repeats));
        }
    }
    None
}

impl CountedItem {
    /// One for each date, and one for the units that have none.
    pub fn lines(&self) -> Vec<NewLine> {
        let line = |units, expires_on| NewLine {
            expires_on,
            ..NewLine::new(self.sku.clone(), Quantity(units))
        };
        let mut lines: Vec<_> = self
            .dates
            .0
            .iter()
            .map(|(&day, &units)| line(units, Some(day)))
            .collect();
        let undated = self.quantity - self.dates.units();
        if undated > 0 || lines.is_empty() {
            lines.push(line(undated, None));
        }
        lines
    }

    /// `holding` is the item before the count, and `line` what the ledger makes of it.
    pub fn report(
        &self,
        code: &Ident,
        at: Option<Time>,
        item_state: &ItemState,
        line: &Line,
        report: &mut ImportReport,
    ) {
        let Self {
            origin,
            sku,
            quantity,
            ..
        } = self;
        let row = origin.first_row();
        match item_state.capacity {
            None => report.warn(
                row,
                format!("{code} does not carry {sku}, so it cannot be sold from there"),
            ),
            Some(capacity) if *quantity >= (2 * capacity).max(capacity + 3) => report.warn(
                row,
                format!("{quantity} of {sku} is far above its capacity of {capacity} in {code}"),
            ),
            Some(_) => {}
        }
        if !line.applied && at.is_some() && item_state.counted_at == at {
            let cause = format!(
                "{sku} has another count at that very time, which stands; void it, or give \
                 a later time"
            );
            return report.reject(&origin.rows, "counted_at", &cause);
        }
        if let Some(reason) = &line.reason {
            report.warn(row, format!("leaves the stock of {sku} as it is: {reason}"));
        }
        let has_new_dates = line.applied && !self.dates.is_empty() && self.dates != item_state.lots;
        if line.balance == item_state.balance && !has_new_dates {
            report.unchanged += 1;
            return;
        }
        let (action, tally) = match item_state.counted_at {
            Some(_) => (Action::Updated, &mut report.updated),
            None => (Action::Created, &mut report.created),
        };
        *tally += 1;
        report.note_change(row, origin.is_unedited, || {
            let mut change = Change::between(
                Some(json!({ "quantity": item_state.balance })),
                Some(json!({ "quantity": line.balance })),
            );
            if let Some((after, at)) = change.after.as_mut().zip(at) {
                after.extend([
                    ("counted".into(), json!(quantity)),
                    ("counted_at".into(), json!(at)),
                ]);
            }
            if has_new_dates && let Some(after) = &mut change.after {
                after.insert(
                    "expires_on".into(),
                    json!(self.dates.0.keys().collect::<Vec<_>>()),
                );
            }
            Change { action, ..change }
                .in_cabinet(code.as_str())
                .of_product(sku.as_str())
        });
    }
}
