//! What must come out of the cabinets, by its date.

use sea_orm::FromQueryResult;

use super::scope::{By, ScopeIds, Walk};
use super::stock::FIRST_CABINETS;
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{Expiring, ExpiringQuery, Place, Scope};
use crate::domain::{Error, Result, TenantId};
use crate::store::db::sql::sql;
use crate::store::derived::lots::{IS_HELD, UNITS_HELD};
use crate::store::{Store, Timeout};

#[derive(FromQueryResult)]
struct LotRow {
    cabinet: String,
    cabinet_name: String,
    sku: String,
    name: String,
    expires_on: String,
    quantity: i64,
}

impl Store {
    /// In order of cabinet, SKU and date. Goods that are no longer carried go off too.
    pub async fn list_expiring(
        self,
        tenant: TenantId,
        scope: Scope,
        query: ExpiringQuery,
        paging: Paging,
    ) -> Result<Page<Expiring>> {
        let (code, sku, day) = paging.position::<(String, String, String)>()?.unwrap_or_default();
        let join = self.dialect.ordered_join();
        let by_key = self.dialect.by_key("PRIMARY");
        let lots = format!(
            "SELECT c.code AS cabinet, c.name AS cabinet_name, p.sku, p.name, o.expires_on, {UNITS_HELD} AS quantity
             FROM cabinets c {join} lots o {by_key} ON o.cabinet_id = c.id {join} stock s {by_key} ON {IS_HELD}
             {join} products p ON p.id = o.product_id
             WHERE o.expires_on <= ? AND (c.code, p.sku, o.expires_on) > (?, ?, ?)"
        );
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let by = self.day_or_today(tenant, query.by).await?.to_string();
            let select = |ids: &ScopeIds| {
                sql!(&lots, &by, &code, &sku, &day)
                    .then(ids.cabinet_is("c.id"))
                    .then(ids.product_is("o.product_id"))
                    .then(sql!("ORDER BY c.code, p.sku, o.expires_on"))
            };
            let walk = Walk {
                by: By::Cabinet,
                from: &code,
                only: Some(sql!("AND NOT x.deleted")),
                first_batch: FIRST_CABINETS,
            };
            let rows = self.walk::<LotRow>(&ids, walk, &paging, select).await?;
            let rows = rows.into_iter().map(|LotRow { cabinet, cabinet_name, sku, name, expires_on, quantity }| {
                let place = Place { cabinet, cabinet_name, sku, name };
                Ok(Expiring { place, expires_on: Day::stored(&expires_on)?, quantity })
            });
            let position = |row: &Expiring| (row.place.cabinet.clone(), row.place.sku.clone(), row.expires_on);
            Ok::<_, Error>(paging.page(rows.collect::<Result<_>>()?, position))
        })
        .await
    }
}
