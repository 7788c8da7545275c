//! Giving many cabinets the assortment of one.

use std::collections::{BTreeMap, HashMap};

use super::CABINETS_AT_ONCE;
use super::items::note_items;
use crate::domain::cached::feed::Committed;
use crate::domain::catalogue::assortment::AssortmentItem;
use crate::domain::catalogue::group::LayoutCopy;
use crate::domain::imports::file::{check_changes, check_items};
use crate::domain::imports::report::ImportReport;
use crate::domain::limits::{REPORT_CABINETS, at_most};
use crate::domain::scalar::Price;
use crate::domain::{CabinetId, Error, Ident, ProductId, Result, TenantId};
use crate::store::catalogue::replacement::{HeldItem, Replacement};
use crate::store::catalogue::tags::{check_tags, is_tagged};
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::handles::Writes;

/// Items, with their products' ids.
type ItemsToCopy = Vec<(ProductId, AssortmentItem)>;

impl Writes {
    pub async fn copy_assortment(
        self,
        tenant: TenantId,
        copy: LayoutCopy,
    ) -> Result<Committed<ImportReport>> {
        let copy = &copy;
        self.import(tenant, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let source = tx
                .live_cabinet_ids(tenant, std::slice::from_ref(&copy.from))
                .await?[0];
            let mut targets = tx.targets(tenant, copy).await?;
            targets.remove(&source);
            let layout = tx.items_to_copy(source, &copy.from).await?;
            check_changes(targets.len(), "cabinets")?;
            check_items(targets.len() * layout.len())?;
            let mut report = ImportReport::default();
            for targets in Vec::from_iter(targets).chunks(CABINETS_AT_ONCE) {
                let ids: Vec<_> = targets.iter().map(|(id, _)| *id).collect();
                let cabinets = if copy.dry_run {
                    Vec::new()
                } else {
                    tx.lock_cabinets(&ids).await?
                };
                let mut held = tx.held_by_each(ids, None).await?;
                let mut replacements = Vec::new();
                for (id, code) in targets {
                    let replacement =
                        with_own_prices(held.remove(id).unwrap_or_default(), &layout)?;
                    report.unchanged += replacement.kept;
                    note_items(code, &replacement, 0, |_| None, &mut report);
                    replacements.push(replacement);
                }
                let changes = cabinets
                    .into_iter()
                    .zip(replacements)
                    .filter(|(_, replacement)| replacement.is_change());
                tx.store_replacements(changes.collect()).await?;
            }
            tx.commit(report).await
        })
        .await
    }
}

impl Tx {
    /// Their codes, by id.
    async fn targets(
        &self,
        tenant: TenantId,
        copy: &LayoutCopy,
    ) -> Result<BTreeMap<CabinetId, String>> {
        at_most("cabinets", copy.cabinets.len(), REPORT_CABINETS)?;
        check_tags(&self.db, tenant, &copy.tags).await?;
        let named = self.live_cabinet_ids(tenant, &copy.cabinets).await?;
        let mut targets = BTreeMap::from_iter(
            named
                .into_iter()
                .zip(copy.cabinets.iter().map(Ident::to_string)),
        );
        if let Some(tagged) = is_tagged("id", tenant, &copy.tags) {
            let tagged = sql!(
                "SELECT id, code FROM cabinets WHERE NOT deleted AND {tagged}",
                tagged
            );
            targets.extend(tagged.tuples::<(CabinetId, String)>(&self.db).await?);
        }
        Ok(targets)
    }

    /// One for each code.
    async fn live_cabinet_ids(&self, tenant: TenantId, codes: &[Ident]) -> Result<Vec<CabinetId>> {
        let found = self.live_cabinets(tenant, &Vec::from_iter(codes)).await?;
        let ids: HashMap<_, _> = found
            .iter()
            .map(|cabinet| (cabinet.code.as_str(), cabinet.id))
            .collect();
        codes
            .iter()
            .map(|code| {
                ids.get(code.as_str())
                    .copied()
                    .ok_or_else(|| Error::not_found("cabinet", code))
            })
            .collect()
    }

    async fn items_to_copy(&self, cabinet_id: CabinetId, code: &Ident) -> Result<ItemsToCopy> {
        let mut layout = ItemsToCopy::new();
        for held in self.held_by(cabinet_id).await? {
            layout.extend(held.item()?.map(|item| (held.row.product_id, item)));
        }
        if layout.is_empty() {
            return Err(Error::invalid(
                "from",
                format!("{code} carries nothing, so this would empty the others"),
            ));
        }
        Ok(layout)
    }
}

fn with_own_prices(held: Vec<HeldItem>, layout: &ItemsToCopy) -> Result<Replacement> {
    let prices: HashMap<_, _> = held
        .iter()
        .filter_map(|item| Some((item.row.product_id, Price(item.row.price?))))
        .collect();
    let items = layout.iter().map(|(id, item)| {
        (
            *id,
            AssortmentItem {
                price: prices.get(id).copied(),
                ..item.clone()
            },
        )
    });
    Replacement::new(held, items)
}
