//! Putting items' lots and variances right from the ledger.

use std::collections::BTreeSet;

use super::entries::read_entries;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::lots::Lots;
use crate::domain::ledger::movement::Expected;
use crate::domain::ledger::planned::{LedgerRange, PlannedLots};
use crate::domain::ledger::walk::{Variance, walk_ledger};
use crate::domain::{CabinetId, MovementId, Result, TenantId, Time};
use crate::store::access::settings::settings_of;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{ROWS_PER_STATEMENT, sql};
use crate::store::db::tx::Tx;

#[derive(Default)]
pub struct Recomputed {
    /// All that lie in the ranges.
    pub counts: Vec<CountLine>,
    /// The ids of cabinets whose lots were out of date.
    pub redated: BTreeSet<CabinetId>,
}

pub struct CountLine {
    /// Its range's.
    pub place: usize,
    pub id: String,
    pub expected: Expected,
}

struct VarianceRow {
    item: LedgerRange,
    movement_id: MovementId,
    at: Time,
    variance: Variance,
}

impl Tx {
    /// Writes only what differs. The items' cabinets must be locked.
    pub async fn recompute(&self, tenant: TenantId, ranges: &[LedgerRange]) -> Result<Recomputed> {
        let mut stored = self.stored_lots(ranges).await?;
        let zone = settings_of(&self.db, tenant).await?.timezone;
        let mut recomputed = Recomputed::default();
        let mut variances = Vec::new();
        let mut counted_lots = Vec::new();
        let mut lots = Vec::new();
        read_entries(&self.db, ranges, None, |place, entries| {
            let item @ LedgerRange {
                cabinet_id,
                product_id,
                from,
            } = ranges[place];
            let now = walk_ledger(entries, from, &zone, |step| {
                let entry = step.entry;
                if entry.kind == MovementKind::Count
                    && let Some(id) = entry.id.clone()
                {
                    recomputed.counts.push(CountLine {
                        place,
                        id,
                        expected: step.expected(),
                    });
                }
                if step.is_count() && *step.lots_left != entry.lots_left {
                    counted_lots.push((item, entry.row, step.lots_left.clone()));
                }
                if step.variance() != entry.variance {
                    variances.push(VarianceRow {
                        item,
                        movement_id: entry.row,
                        at: entry.at,
                        variance: step.variance(),
                    });
                }
            });
            let (mut old_lots, old_time) =
                stored.remove(&(cabinet_id, product_id)).unwrap_or_default();
            old_lots.trim_to(now.balance);
            if old_lots != now.lots {
                recomputed.redated.insert(cabinet_id);
            }
            if old_lots != now.lots || (old_time.is_some() && old_time != now.stocked_at) {
                lots.push(PlannedLots {
                    cabinet_id,
                    product_id,
                    lots: now.lots,
                    stocked_at: now.stocked_at,
                });
            }
        })
        .await?;
        self.replace_lots(&lots).await?;
        self.save_variances(tenant, &variances).await?;
        self.save_counted_lots(&counted_lots).await?;
        Ok(recomputed)
    }

    /// Each comes with its item and its count's row.
    async fn save_counted_lots(&self, rows: &[(LedgerRange, MovementId, Lots)]) -> Result<()> {
        for rows in rows.chunks(ROWS_PER_STATEMENT) {
            let rows = Rows::of(rows)
                .number("cabinet_id", |(item, ..)| item.cabinet_id)
                .number("product_id", |(item, ..)| item.product_id)
                .number("movement_id", |(_, row, _)| *row)
                .long_text("dates", |(.., lots)| serde_json::json!(lots).to_string());
            let or_update = sql!(self.dialect.or_update(&["dates"]));
            rows.insert_into("counted_lots", self.dialect)
                .then(or_update)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }

    async fn save_variances(&self, tenant: TenantId, rows: &[VarianceRow]) -> Result<()> {
        for rows in rows.chunks(ROWS_PER_STATEMENT) {
            let rows = Rows::of(rows)
                .number("tenant_id", |_| tenant)
                .number("occurred_at", |row| row.at.0)
                .number("cabinet_id", |row| row.item.cabinet_id)
                .number("product_id", |row| row.item.product_id)
                .number("movement_id", |row| row.movement_id)
                .number("units", |row| row.variance.units)
                .number("is_opening", |row| i64::from(row.variance.is_opening));
            let or_update = sql!(self.dialect.or_update(&["units", "is_opening"]));
            rows.insert_into("variances", self.dialect)
                .then(or_update)
                .run(&self.db)
                .await?;
        }
        Ok(())
    }
}
