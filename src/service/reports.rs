//! Reports, which exports page through too.

use std::time::Duration;

use super::Backend;
use crate::domain::catalogue::cabinet::{Cabinet, CabinetFilter};
use crate::domain::ledger::movement::{Movement, MovementFilter};
use crate::domain::page::{Page, Paging};
use crate::domain::reports::sales::{Sales, SalesGrouping, SalesQuery};
use crate::domain::reports::stock::{FleetSummary, Pick, PickGrouping, Scope, Selection, Silence, StockedItem};
use crate::domain::{Result, TenantId, Time};

const DEFAULT_SILENT_SECS: u64 = 3_600;

pub struct Reports(pub(super) Backend);

impl Reports {
    pub async fn fleet(&self, tenant: TenantId) -> Result<FleetSummary> {
        self.0.query(|store| store.fleet_summary(tenant)).await
    }

    pub async fn stock(
        &self,
        tenant: TenantId,
        scope: Scope,
        which: Selection,
        paging: Paging,
    ) -> Result<Page<StockedItem>> {
        self.0.query(|store| store.list_stock(tenant, scope, which, paging)).await
    }

    pub async fn picks(
        &self,
        tenant: TenantId,
        scope: Scope,
        grouping: Option<PickGrouping>,
        paging: Paging,
    ) -> Result<Page<Pick>> {
        if grouping == Some(PickGrouping::Product) {
            return Ok(self.0.query(|store| store.sum_picks(tenant, scope, paging)).await?.map(Pick::ForVan));
        }
        Ok(self.stock(tenant, scope, Selection::NotFull, paging).await?.map(|item| Pick::ForCabinet(item.into())))
    }

    pub async fn silent_cabinets(&self, tenant: TenantId, silence: Silence, paging: Paging) -> Result<Page<Cabinet>> {
        let secs = silence.for_secs.map_or(DEFAULT_SILENT_SECS, |secs| secs.0.unsigned_abs());
        let filter =
            CabinetFilter { q: silence.q, sort: None, unseen_since: Some(Time::now() - Duration::from_secs(secs)) };
        self.0.query(|store| store.list_cabinets(tenant, filter, paging)).await
    }

    pub async fn sales(
        &self,
        tenant: TenantId,
        scope: Scope,
        query: SalesQuery,
        paging: Paging,
    ) -> Result<Page<Sales>> {
        let period = (query.group_by.unwrap_or(SalesGrouping::Day), query.days(Time::now())?);
        self.0.query(|store| store.sum_sales(tenant, scope, period, paging)).await
    }

    pub async fn ledgers(
        &self,
        tenant: TenantId,
        scope: Scope,
        filter: MovementFilter,
        paging: Paging,
    ) -> Result<Page<(String, Movement)>> {
        self.0.query(|store| store.list_ledgers(tenant, scope, filter, paging)).await
    }
}
