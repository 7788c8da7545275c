//! The pick list for a planned visit.

use std::collections::BTreeMap;

use super::fleet::{Fleet, FleetCabinet};
use crate::domain::forecast::cabinet::CabinetOutlook;
use crate::domain::forecast::picks::{PlannedVisit, VisitQuery};
use crate::domain::page::Paging;
use crate::domain::reports::stock::{Level, Pick, PickGrouping, PickListQuery, PickTotal, Scope};
use crate::domain::reports::totals::{Report, RunningTotals, Totals, figures};
use crate::domain::{Result, TenantId, Time};
use crate::store::catalogue::layouts::current_layouts;
use crate::store::db::connect::Timeout;
use crate::store::handles::Reads;

impl Reads {
    pub async fn planned_picks(
        self,
        tenant: TenantId,
        scope: Scope,
        (query, visit): (PickListQuery, VisitQuery),
        paging: Paging,
    ) -> Result<Report<Pick>> {
        let read = async {
            let (ids, q) = (self.resolve(tenant, &scope).await?, scope.q.as_deref());
            let mut fleet = self.open_fleet(ids, q, Time::now()).await?;
            let visit = visit.visit(query.by, &fleet.zone, fleet.now)?;
            let cabinets = fleet.cabinets().await?;
            if query.group_by == Some(PickGrouping::Product) {
                let van = fleet.van(&cabinets, visit).await?;
                let totals = Totals::of_rows(&van, figures::VAN).filter(|_| paging.is_first());
                let after = paging.position::<String>()?.unwrap_or_default();
                let rows = van.into_iter().filter(|row| row.sku > after).collect();
                let page = paging.page(rows, |row: &PickTotal| row.sku.clone());
                return Ok(Report::new(page.map(Pick::ForVan), totals));
            }
            let rows = fleet.levels(&cabinets, visit, &paging).await?;
            let page = paging.page(rows, |row| {
                (row.place.cabinet.clone(), row.place.sku.clone())
            });
            let totals = match paging.is_first() {
                true => fleet.pick_totals(&cabinets, visit).await?,
                false => None,
            };
            Result::<_>::Ok(Report::new(page.map(Pick::ForCabinet), totals))
        };
        self.db.within(Timeout::REPORT, read).await
    }
}

/// A page's rows seldom come from more.
const CABINETS_AT_ONCE: usize = 50;

impl Fleet {
    /// A page's rows, and some more if there are any.
    async fn levels(
        &mut self,
        cabinets: &[FleetCabinet],
        visit: PlannedVisit,
        paging: &Paging,
    ) -> Result<Vec<Level>> {
        let after = paging.position::<(String, String)>()?.unwrap_or_default();
        let rest = &cabinets[cabinets.partition_point(|cabinet| cabinet.code < after.0)..];
        let mut rows = Vec::new();
        for batch in rest.chunks(CABINETS_AT_ONCE) {
            let ids = Vec::from_iter(batch.iter().map(|cabinet| cabinet.id));
            let mut layouts = current_layouts(&self.books.db, &ids).await?;
            let add_rows = |outlook: CabinetOutlook| {
                let layout = layouts.remove(&outlook.id).unwrap_or_default();
                for (shelf, planned) in outlook.picks(visit) {
                    let row = outlook.level(shelf, planned, &layout);
                    if (&row.place.cabinet, &row.place.sku) > (&after.0, &after.1) {
                        rows.push(row);
                    }
                }
                Ok(())
            };
            self.each_outlook(batch, add_rows).await?;
            if rows.len() > paging.size() {
                break;
            }
        }
        Ok(rows)
    }

    async fn pick_totals(
        &mut self,
        cabinets: &[FleetCabinet],
        visit: PlannedVisit,
    ) -> Result<Option<Totals>> {
        let mut totals = RunningTotals::new(figures::LEVELS);
        let add = |outlook: CabinetOutlook| {
            for (shelf, planned) in outlook.picks(visit) {
                totals.add(&[shelf.quantity, shelf.capacity, planned.pull, planned.pick]);
            }
            Ok(())
        };
        self.each_outlook(cabinets, add).await?;
        Ok(totals.finish())
    }

    /// In order of SKU.
    async fn van(
        &mut self,
        cabinets: &[FleetCabinet],
        visit: PlannedVisit,
    ) -> Result<Vec<PickTotal>> {
        let mut sums = BTreeMap::new();
        let add = |outlook: CabinetOutlook| {
            for (shelf, planned) in outlook.picks(visit) {
                let (pick, pull, cabinets) = sums.entry(shelf.product_id).or_insert((0, 0, 0));
                *pick += planned.pick;
                *pull += planned.pull;
                *cabinets += 1;
            }
            Ok(())
        };
        self.each_outlook(cabinets, add).await?;
        let row = |(id, (pick, pull, cabinets))| PickTotal {
            sku: self.product(id).sku.clone(),
            name: self.product(id).name.clone(),
            pick,
            pull,
            cabinets,
        };
        let mut rows = Vec::from_iter(sums.into_iter().map(row));
        rows.sort_by(|a, b| a.sku.cmp(&b.sku));
        Ok(rows)
    }
}
