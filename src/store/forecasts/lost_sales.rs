//! The report on lost sales, from one walk back through the journal.

use std::ops::Range;

use ahash::HashMap;

use super::fleet::{Fleet, FleetCabinet};
use crate::domain::forecast::cabinet::CabinetOutlook;
use crate::domain::forecast::lost_sales::{
    Lost, LostSales, LostSalesQuery, LostSalesReport, LostTotals, SoldOutWalk,
};
use crate::domain::forecast::rhythm::Rhythm;
use crate::domain::page::{Paging, enough_for};
use crate::domain::reports::books::ValuationGrouping;
use crate::domain::reports::facts::RowKey;
use crate::domain::reports::journal::JournalEntry;
use crate::domain::reports::period::PeriodScope;
use crate::domain::reports::rows::Ranked;
use crate::domain::{CabinetId, ProductId, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::handles::Reads;
use crate::store::reports::scope::By;

/// The journal is read once for each so many cabinets' items, which take about 40 MB.
const ITEMS_AT_ONCE: i64 = 250_000;

type Walks = HashMap<CabinetId, (Rhythm, HashMap<ProductId, SoldOutWalk>)>;

impl Reads {
    pub async fn lost_sales(
        self,
        tenant: TenantId,
        scope: PeriodScope,
        query: LostSalesQuery,
        paging: Paging,
    ) -> Result<LostSalesReport> {
        let rows = self.all_lost_sales(tenant, scope, query).await?;
        let mut totals = LostTotals {
            rows: rows.len(),
            ..LostTotals::default()
        };
        rows.iter().for_each(|row| totals.lost.add(&row.lost));
        let page = Ranked::new(rows, |row| -row.lost.revenue).page(&[], &paging)?;
        Ok(LostSalesReport {
            items: page.items,
            next: page.next,
            totals: paging.is_first().then_some(totals),
        })
    }

    /// Those that have been sold out, in no order.
    pub async fn all_lost_sales(
        self,
        tenant: TenantId,
        scope: PeriodScope,
        query: LostSalesQuery,
    ) -> Result<Vec<LostSales>> {
        let read = async {
            let by = match query.group_by {
                ValuationGrouping::Product => By::Product,
                ValuationGrouping::Cabinet => By::Cabinet,
            };
            let times = self.period(tenant, &scope.days).await?.times;
            let ids = self
                .resolve(tenant, &scope.fleet)
                .await?
                .searched(by, scope.q());
            let mut fleet = self.open_fleet(ids, None, Time::now()).await?;
            let mut cabinets = fleet.cabinets().await?;
            cabinets.sort_by_key(|cabinet| cabinet.id);
            let mut sums: HashMap<RowKey, Lost> = HashMap::default();
            let mut rest = &cabinets[..];
            while !rest.is_empty() {
                let fit = enough_for(ITEMS_AT_ONCE, rest.iter().map(|cabinet| cabinet.items));
                let run = rest.split_off(..fit).unwrap_or_default();
                for (cabinet_id, (rhythm, walks)) in fleet.walk_back(run, &times).await? {
                    for (product_id, walk) in walks {
                        let key =
                            by.choose(RowKey::Product(product_id), RowKey::Cabinet(cabinet_id));
                        sums.entry(key).or_default().add(&walk.finish(&rhythm));
                    }
                }
            }
            let row = |(key, subject)| {
                let lost = sums.remove(&key).filter(|lost| lost.sold_out_hours > 0.0)?;
                Some(LostSales { subject, lost })
            };
            let subjects = fleet.books.subjects_in_scope(by).await?;
            Result::<_>::Ok(subjects.into_iter().filter_map(row).collect())
        };
        self.db.within(Timeout::REPORT, read).await
    }
}

impl Fleet {
    /// For cabinets in order of id.
    async fn walk_back(&mut self, cabinets: &[FleetCabinet], times: &Range<Time>) -> Result<Walks> {
        let hours = self.hour(times.start)..self.hour(times.end.min(self.now));
        let mut chosen = self.books.chosen().await?;
        if let Some((first, last)) = cabinets.first().zip(cabinets.last()) {
            chosen.id_range = first.id..CabinetId(last.id.0 + 1);
        }
        let balances = self.books.balances(&chosen).await?;
        let mut walks = Walks::default();
        let begin_walks = |outlook: CabinetOutlook| {
            let mut items = HashMap::default();
            for (_, item) in outlook.items(None) {
                let product_id = item.shelf.product_id;
                if !chosen.has_product(product_id) {
                    continue;
                }
                let walk = SoldOutWalk::new(
                    &hours,
                    outlook.rates.reported_to(),
                    item.rate,
                    balances.of(outlook.id, product_id),
                    item.terms.price,
                );
                items.extend(walk.map(|walk| (product_id, walk)));
            }
            walks.insert(outlook.id, (outlook.rates.rhythm().clone(), items));
            Ok(())
        };
        self.each_outlook(cabinets, begin_walks).await?;
        let step = |entry: &JournalEntry| {
            if let Some((rhythm, items)) = walks.get_mut(&entry.cabinet_id)
                && let Some(walk) = items.get_mut(&entry.product_id)
            {
                walk.step(entry, self.hour(entry.at), rhythm);
            }
        };
        self.books
            .read_journal(&chosen, &(times.start..Time::AFTER_ALL), step)
            .await?;
        Ok(walks)
    }
}
