//! What a stocktake does to each item.

use serde_json::json;

use super::counted_at::CountedAt;
use super::file::Origin;
use super::report::{Action, Change, ImportReport};
use crate::domain::ledger::holding::Holding;
use crate::domain::ledger::movement::Line;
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
}

impl CountedItem {
    /// `holding` is the item before the count, and `line` what the ledger makes of it.
    pub fn report(&self, code: &Ident, at: Option<Time>, holding: &Holding, line: &Line, report: &mut ImportReport) {
        let Self { origin, sku, quantity, .. } = self;
        let row = origin.first_row();
        match holding.capacity {
            None => report.warn(row, format!("{code} does not carry {sku}, so it cannot be sold from there")),
            Some(capacity) if *quantity >= (2 * capacity).max(capacity + 3) => {
                report.warn(row, format!("{quantity} of {sku} is far above its capacity of {capacity} in {code}"))
            }
            Some(_) => {}
        }
        if let Some(reason) = &line.reason {
            report.warn(row, format!("leaves the stock of {sku} as it is: {reason}"));
        }
        if line.balance == holding.balance {
            report.unchanged += 1;
            return;
        }
        let (action, tally) = match holding.counted_at {
            Some(_) => (Action::Updated, &mut report.updated),
            None => (Action::Created, &mut report.created),
        };
        *tally += 1;
        report.note_change(row, origin.is_unedited, || {
            let mut change = Change::between(
                Some(json!({ "quantity": holding.balance })),
                Some(json!({ "quantity": line.balance })),
            );
            if let Some((after, at)) = change.after.as_mut().zip(at) {
                after.extend([("counted".into(), json!(quantity)), ("counted_at".into(), json!(at))]);
            }
            Change { action, ..change }.in_cabinet(code.as_str()).of_product(sku.as_str())
        });
    }
}
