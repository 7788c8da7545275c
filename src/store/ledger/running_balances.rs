//! The balances on either side of listed movements. They change when a late one lands, so they are
//! not stored.

use std::collections::HashSet;

use crate::domain::calendar::Zone;
use crate::domain::ledger::movement::Expected;
use crate::domain::ledger::planned::LedgerRange;
use crate::domain::ledger::walk::walk_ledger;
use crate::domain::{CabinetId, MovementId, ProductId, Result, Time};
use crate::store::db::sql::{ROWS_PER_STATEMENT, list, sql};
use crate::store::handles::Reads;
use crate::store::projections::entries::read_entries;

/// In order of movement and product.
#[derive(Default)]
pub struct RunningBalances(Vec<RunningBalance>);

pub struct RunningBalance {
    movement_id: MovementId,
    product_id: ProductId,
    pub expected: Expected,
    pub after: i64,
}

impl RunningBalances {
    /// Of a sale's lines of one product, the last.
    pub fn of(&self, movement_id: MovementId, product_id: ProductId) -> Option<&RunningBalance> {
        let end = self.0.partition_point(|balance| {
            (balance.movement_id, balance.product_id) <= (movement_id, product_id)
        });
        self.0[..end].last().filter(|balance| {
            (balance.movement_id, balance.product_id) == (movement_id, product_id)
        })
    }
}

impl Reads {
    /// For a page of movements, by their rows' ids.
    pub(in crate::store) async fn running_balances(
        &self,
        movements: Vec<MovementId>,
    ) -> Result<RunningBalances> {
        if movements.is_empty() {
            return Ok(RunningBalances::default());
        }
        let items = sql!(
            "SELECT cabinet_id, product_id, MIN(occurred_at), MAX(occurred_at)
             FROM movement_lines FORCE INDEX (PRIMARY) WHERE movement_id IN {movements}
             GROUP BY cabinet_id, product_id",
            movements = list(movements.clone()),
        );
        let items = items
            .tuples::<(CabinetId, ProductId, i64, i64)>(&self.connection)
            .await?;
        let listed: HashSet<MovementId> = HashSet::from_iter(movements);
        let mut running_balances = Vec::new();
        for items in items.chunks(ROWS_PER_STATEMENT) {
            let range = |&(cabinet_id, product_id, from, to)| LedgerRange {
                cabinet_id,
                product_id,
                from: Time(from),
                to: Time(to),
            };
            let ranges: Vec<_> = items.iter().map(range).collect();

            read_entries(&self.connection, &ranges, |place, entries| {
                let LedgerRange {
                    product_id, from, ..
                } = ranges[place];
                // The zone bears on dates alone, which are not needed here.
                walk_ledger(entries, from, &Zone::default(), |step| {
                    if listed.contains(&step.entry.row) {
                        let expected = step.expected();
                        running_balances.push(RunningBalance {
                            movement_id: step.entry.row,
                            product_id,
                            expected,
                            after: step.after,
                        });
                    }
                });
            })
            .await?;
        }
        running_balances.sort_by_key(|balance| (balance.movement_id, balance.product_id));
        Ok(RunningBalances(running_balances))
    }
}
