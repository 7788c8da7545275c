//! Which items a bad row may have been about, so that their other rows are not taken for the whole.

use super::values::as_text;
use super::{Row, RowReader};
use crate::domain::Ident;
use crate::domain::imports::shortfalls::Shortfalls;
use crate::sheets::guard::{damage, is_null, unguarded};
use crate::sheets::read::table::Record;

impl Row<'_> {
    /// Notes each item that this bad row may be a part of.
    pub fn note_shortfalls(&self, previous: Option<&Record>, shortfalls: &mut Shortfalls) {
        let RowReader {
            columns, options, ..
        } = self.reader;
        let owners: Vec<_> = ["cabinet", "tag"]
            .into_iter()
            .filter_map(|field| columns.of(field))
            .collect();
        if owners.is_empty() {
            return;
        }
        let Some(sku_column) = columns.of("sku") else {
            return;
        };
        let item = |record: &Record, [owner_shift, sku_shift]: [isize; 2]| {
            let owner = owners
                .iter()
                .find_map(|&column| code_at(record, column, owner_shift));
            (owner, code_at(record, sku_column, sku_shift))
        };
        // Cells that are spare, or missing, may lie before either code.
        let spare = self.record.line.map_or(0, |_| {
            self.record.cells.len() as isize - columns.header.cells.len() as isize
        });
        for shifts in [[0, 0], [0, spare], [spare, 0], [spare, spare]] {
            let (owner, sku) = match item(self.record, shifts) {
                // Empty cells may stand for those above.
                (None, None) => previous
                    .map(|previous| item(previous, [0, 0]))
                    .unwrap_or_default(),
                item => item,
            };
            // Unless rows may be skipped, doubts about many would only hide the one that is bad.
            if options.skip_invalid || (owner.is_some() && sku.is_some()) {
                shortfalls.note(
                    owner.as_ref().map(Ident::as_str),
                    sku.as_ref().map(Ident::as_str),
                    self.record.row,
                );
            }
        }
    }
}

fn code_at(record: &Record, column: usize, shift: isize) -> Option<Ident> {
    let cell = as_text(record.value(column.checked_add_signed(shift)?)).ok()?;
    if damage(cell).is_some() || is_null(cell) {
        return None;
    }
    Ident::parse(unguarded(cell)).ok()
}
