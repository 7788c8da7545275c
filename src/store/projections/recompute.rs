//! Putting items' lots and variances right from the ledger.

use std::collections::BTreeSet;

use entity::{counted_lots, variance};
use sea_orm::IntoActiveModel;

use super::entries::read_entries;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::lots::Lots;
use crate::domain::ledger::movement::Expected;
use crate::domain::ledger::planned::{LedgerRange, PlannedLots};
use crate::domain::ledger::walk::{Variance, walk_ledger};
use crate::domain::{CabinetId, MovementId, Result, TenantId, Time};
use crate::store::db::tx::Tx;
use crate::store::settings::settings_of;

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
    async fn save_counted_lots(&self, lots: &[(LedgerRange, MovementId, Lots)]) -> Result<()> {
        let rows = lots
            .iter()
            .map(|(item, movement_id, lots)| counted_lots::Model {
                cabinet_id: item.cabinet_id,
                product_id: item.product_id,
                movement_id: *movement_id,
                dates: serde_json::json!(lots).to_string(),
            });
        self.upsert(rows.map(IntoActiveModel::into_active_model).collect())
            .await
    }

    async fn save_variances(&self, tenant: TenantId, variances: &[VarianceRow]) -> Result<()> {
        let rows = variances.iter().map(|row| variance::Model {
            tenant_id: tenant,
            occurred_at: row.at.0,
            cabinet_id: row.item.cabinet_id,
            product_id: row.item.product_id,
            movement_id: row.movement_id,
            units: row.variance.units,
            is_opening: row.variance.is_opening,
        });
        self.upsert(rows.map(IntoActiveModel::into_active_model).collect())
            .await
    }
}
