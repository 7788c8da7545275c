//! The forecast report. Every row's losses are computed to rank it, and the rest only for a page.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::fleet::{Fleet, FleetCabinet};
use crate::domain::forecast::cabinet::CabinetOutlook;
use crate::domain::forecast::report::{
    Expectation, Forecast, ForecastGrouping, ForecastQuery, ForecastReport, ForecastTotals,
};
use crate::domain::forecast::rhythm::Hour;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::Scope;
use crate::domain::{Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::handles::Reads;
use crate::store::reports::scope::By;

/// A row's lost revenue, the place of its cabinet, and that of its item there.
type Rank = (Reverse<i64>, usize, usize);

struct Question {
    query: ForecastQuery,
    period: Range<Hour>,
}

impl Reads {
    /// The greatest lost revenue first. Later pages are computed from the first one's moment, or the
    /// passing of time would change the order between them.
    pub async fn forecast(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ForecastQuery,
        paging: Paging,
    ) -> Result<ForecastReport> {
        let read = async {
            let (began, shown) = paging
                .position::<(i64, u32)>()?
                .unwrap_or((Time::now().0, 0));
            let now = Time(began).clamp(Time(0), Time::now());
            let (mut fleet, question) = self.ask(tenant, &scope, query, now).await?;
            let cabinets = fleet.cabinets().await?;
            let (mut ranks, expected) = fleet.rank(&cabinets, &question).await?;
            let totals = ForecastTotals {
                rows: ranks.len(),
                expected,
            };
            let end = ranks.len().min(shown as usize + paging.size());
            let next = (end < ranks.len()).then_some((now.0, end));
            if end < ranks.len() {
                ranks.select_nth_unstable(end);
            }
            ranks.truncate(end);
            ranks.sort_unstable();
            let ranks = ranks.get(shown as usize..).unwrap_or_default();
            let Page { items, next } =
                Page::until(fleet.rows(&cabinets, ranks, &question).await?, next);
            let totals = paging.is_first().then_some(totals);
            Result::<_>::Ok(ForecastReport {
                items,
                next,
                totals,
            })
        };
        self.db.within(Timeout::REPORT, read).await
    }

    /// All of `forecast`, for an export. It is in order of cabinet and SKU, which needs one pass.
    pub async fn each_forecast(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ForecastQuery,
        mut visit: impl FnMut(Forecast) -> Result<()>,
    ) -> Result<()> {
        let read = async {
            let (mut fleet, question) = self.ask(tenant, &scope, query, Time::now()).await?;
            let cabinets = fleet.cabinets().await?;
            let visit_rows = |outlook: CabinetOutlook| {
                let mut rows = question.rows(&outlook, |_| true).into_iter();
                rows.try_for_each(|(_, row)| visit(row))
            };
            fleet.each_outlook(&cabinets, visit_rows).await
        };
        self.db.within(Timeout::BULK, read).await
    }

    async fn ask(
        &self,
        tenant: TenantId,
        scope: &Scope,
        query: ForecastQuery,
        now: Time,
    ) -> Result<(Fleet, Question)> {
        let period = query.period(now)?;
        let (ids, q) = (self.resolve(tenant, scope).await?, scope.q.as_deref());
        let fleet = match query.grouping() {
            ForecastGrouping::Item => self.open_fleet(ids, q, now).await?,
            ForecastGrouping::Cabinet => {
                self.open_fleet(ids.searched(By::Cabinet, q), None, now)
                    .await?
            }
        };
        let period = fleet.hour(period.start)..fleet.hour(period.end);
        Ok((fleet, Question { query, period }))
    }
}

impl Question {
    /// Each with its item's place, or 0 for the whole cabinet.
    fn rows(
        &self,
        outlook: &CabinetOutlook,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Forecast)> {
        let advice = self.query.advice;
        match self.query.grouping() {
            ForecastGrouping::Item => outlook.item_rows(advice, &self.period, is_wanted),
            ForecastGrouping::Cabinet if outlook.items(advice).next().is_none() => Vec::new(),
            ForecastGrouping::Cabinet => vec![(0, outlook.cabinet_row(advice, &self.period))],
        }
    }
}

impl Fleet {
    /// With the sums of all rows.
    async fn rank(
        &mut self,
        cabinets: &[FleetCabinet],
        question: &Question,
    ) -> Result<(Vec<Rank>, Expectation)> {
        let is_by_item = question.query.grouping() == ForecastGrouping::Item;
        let mut ranks = Vec::new();
        let mut all = Expectation {
            lost_revenue: Some(0),
            ..Expectation::default()
        };
        let mut place = 0;
        let add_ranks = |outlook: CabinetOutlook| {
            let mut sum = None;
            for (item_place, item) in outlook.items(question.query.advice) {
                let expected = Expectation::of(&item, &question.period);
                sum.get_or_insert_with(Expectation::default).add(&expected);
                if is_by_item {
                    ranks.push((Reverse(expected.revenue()), place, item_place));
                }
            }
            if let Some(sum) = sum {
                all.add(&sum);
                if !is_by_item {
                    ranks.push((Reverse(sum.revenue()), place, 0));
                }
            }
            place += 1;
            Ok(())
        };
        self.each_outlook(cabinets, add_ranks).await?;
        Ok((ranks, all))
    }

    async fn rows(
        &mut self,
        cabinets: &[FleetCabinet],
        ranks: &[Rank],
        question: &Question,
    ) -> Result<Vec<Forecast>> {
        let wanted = BTreeSet::from_iter(ranks.iter().map(|&(_, cabinet, item)| (cabinet, item)));
        let places = BTreeSet::from_iter(wanted.iter().map(|(cabinet, _)| *cabinet));
        let cabinets = Vec::from_iter(places.iter().map(|place| cabinets[*place].clone()));
        let ids = cabinets.iter().map(|cabinet| cabinet.id);
        let places = BTreeMap::from_iter(ids.zip(places));
        let mut rows = BTreeMap::new();
        let add_rows = |outlook: CabinetOutlook| {
            let place = places[&outlook.id];
            for (item, row) in question.rows(&outlook, |item| wanted.contains(&(place, item))) {
                rows.insert((place, item), row);
            }
            Ok(())
        };
        self.each_outlook(&cabinets, add_rows).await?;
        Ok(ranks
            .iter()
            .filter_map(|&(_, cabinet, item)| rows.remove(&(cabinet, item)))
            .collect())
    }
}
