//! Reports on what cabinets hold now.

use sea_orm::FromQueryResult;

use super::ranking::Ranking;
use super::scope::{By, ScopeIds, Walk};
use crate::domain::calendar::Day;
use crate::domain::page::{Page, Paging};
use crate::domain::reports::stock::{
    FleetQuery, FleetSummary, ItemOrder, Place, Scope, Selection, StockedItem,
};
use crate::domain::reports::totals::Totals;
use crate::domain::{Error, Result, TenantId};
use crate::store::catalogue::replacement::slots_of;
use crate::store::catalogue::search::matching_items;
use crate::store::catalogue::tags::{check_tags, either, is_tagged};
use crate::store::db::sql::{Sql, sql, sum};
use crate::store::projections::discrepancies::IS_DISCREPANT;
use crate::store::projections::lots::{IS_HELD, UNITS_HELD};
use crate::store::{Store, Timeout};

pub const FIRST_CABINETS: usize = 32;
/// Of stock `s`.
pub const QUANTITY: &str = "CASE WHEN s.balance > 0 THEN s.balance ELSE 0 END";

#[derive(Default, FromQueryResult)]
struct FleetRow {
    cabinets: i64,
    with_low_items: i64,
    with_empty_items: i64,
    capacity: i64,
    quantity: i64,
}

#[derive(FromQueryResult)]
struct ItemRow {
    cabinet: String,
    cabinet_name: String,
    sku: String,
    name: String,
    balance: i64,
    capacity: i64,
    low_at: Option<i64>,
    fill_to: Option<i64>,
    price: Option<i64>,
    slots: Option<String>,
    pull: i64,
}

impl Store {
    pub async fn fleet_summary(
        self,
        tenant: TenantId,
        FleetQuery { tag }: FleetQuery,
    ) -> Result<FleetSummary> {
        self.within(Timeout::ORDINARY, check_tags(&self.lists, tenant, &tag))
            .await?;
        let totals = [
            ("1", "cabinets"),
            ("low_items > 0", "with_low_items"),
            ("empty_items > 0", "with_empty_items"),
            ("capacity", "capacity"),
            ("quantity", "quantity"),
        ];
        let totals = totals
            .map(|(of, name)| format!("{} AS {name}", sum(of)))
            .join(", ");
        let query = sql!(
            format!("SELECT {totals} FROM cabinets WHERE tenant_id = ? AND NOT deleted"),
            tenant
        );
        let query = query.then(either(None, is_tagged("id", tenant, &tag)));
        let FleetRow {
            cabinets,
            with_low_items,
            with_empty_items,
            capacity,
            quantity,
        } = self
            .within(Timeout::REPORT, query.all(&self.lists))
            .await?
            .pop()
            .unwrap_or_default();
        Ok(FleetSummary {
            cabinets,
            with_low_items,
            with_empty_items,
            capacity,
            quantity,
        })
    }

    /// By default in order of cabinet, then SKU.
    pub async fn list_stock(
        self,
        tenant: TenantId,
        scope: Scope,
        which: Selection,
        order: Option<ItemOrder>,
        paging: Paging,
    ) -> Result<Page<StockedItem>> {
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let by = self.pulling_day(tenant, which).await?;
            let select = |ids: &ScopeIds| self.select_stock(ids, which, by).then(matching_items(scope.q.as_deref()));
            let page = if let Some(order) = order {
                let rank = match order {
                    ItemOrder::Emptiest => format!(
                        "CASE WHEN balance > 0 AND capacity > 0 THEN 1000000 * balance {} capacity ELSE 0 END",
                        self.dialect.div()
                    ),
                    ItemOrder::Size => "0 - ABS(balance)".into(),
                };
                let rows = select(&ids).then(may_have_rows(which, "c.id"));
                self.ranked_page(rows, Ranking { rank: &rank, keys: &["cabinet", "sku"] }, &paging).await?
            } else {
                let (code, sku) = paging.position::<(String, String)>()?.unwrap_or_default();
                let only = sql!("AND NOT x.deleted").then(may_have_rows(which, "x.id"));
                let walk = Walk { by: By::Cabinet, from: &code, only: Some(only), first_batch: FIRST_CABINETS };
                let rest = sql!("AND (c.code > ? OR p.sku > ?) ORDER BY c.code, p.sku", &code, &sku);
                let rows = self.walk::<ItemRow>(&ids, walk, &paging, |ids| select(ids).then(rest.clone())).await?;
                paging.page(rows, |row| (row.cabinet.clone(), row.sku.clone()))
            };
            let mut items = page.items.into_iter().map(stocked_item).collect::<Result<Vec<_>>>()?;
            if let Selection::Held(_) = which {
                self.note_moves(tenant, &mut items).await?;
            }
            Ok::<_, Error>(Page { items, next: page.next })
        })
        .await
    }

    pub async fn total_stock(
        self,
        tenant: TenantId,
        scope: Scope,
        which: Selection,
        figures: &[&str],
    ) -> Result<Totals> {
        self.within(Timeout::REPORT, async {
            let ids = self.resolve(tenant, &scope).await?;
            let items = self
                .select_stock(&ids, which, self.pulling_day(tenant, which).await?)
                .then(matching_items(scope.q.as_deref()))
                .then(may_have_rows(which, "c.id"));
            // As in `Level`.
            let room = format!("COALESCE(s.fill_to, s.capacity) - {QUANTITY} + s.pull");
            let levels = format!(
                "SELECT s.balance, s.capacity, s.pull, {QUANTITY} AS quantity,
                    CASE WHEN {room} > 0 THEN {room} ELSE 0 END AS pick FROM ("
            );
            self.add_up(sql!(levels).then(items).then(sql!(") s")), figures)
                .await
        })
        .await
    }

    async fn pulling_day(&self, tenant: TenantId, which: Selection) -> Result<Day> {
        let named = match which {
            Selection::ToPick(by) | Selection::Held(by) => by,
            Selection::Carried | Selection::Low | Selection::Discrepant => None,
        };
        self.day_or_today(tenant, named).await
    }

    fn select_stock(&self, ids: &ScopeIds, which: Selection, by: Day) -> Sql {
        let join = self.dialect.ordered_join();
        let stock = self.dialect.cabinet_stock();
        let condition = match which {
            Selection::Carried => sql!("s.carried"),
            // As in `low_threshold`, without a division, which the databases round differently.
            Selection::Low => {
                sql!("s.carried AND 5 * s.balance <= COALESCE(5 * s.low_at, s.capacity)")
            }
            Selection::ToPick(_) => {
                sql!(format!("({QUANTITY} < COALESCE(s.fill_to, s.capacity) OR"))
                    .then(pull(by))
                    .then(sql!("> 0)"))
            }
            Selection::Discrepant => sql!(IS_DISCREPANT),
            Selection::Held(_) => sql!("(s.carried OR s.balance <> 0)"),
        };
        let pull = if matches!(
            which,
            Selection::ToPick(_) | Selection::Held(_) | Selection::Low
        ) {
            pull(by)
        } else {
            sql!("0")
        };
        sql!("SELECT c.code AS cabinet, c.name AS cabinet_name, p.sku, p.name,")
            .then(sql!("s.balance, s.capacity, s.low_at, s.fill_to, s.price, s.slots,"))
            .then(pull)
            .then(sql!(format!(
                "AS pull FROM cabinets c {join} {stock} {join} products p ON p.id = s.product_id WHERE"
            )))
            .then(condition)
            .then(sql!("AND c.tenant_id = ? AND NOT c.deleted", ids.tenant))
            .then(ids.cabinet_is("c.id"))
            .then(ids.product_is("s.product_id"))
    }
}

/// The units of stock `s` whose last good day is this or earlier.
pub fn pull(by: Day) -> Sql {
    sql!(
        format!(
            "(SELECT {} FROM lots o WHERE {IS_HELD} AND o.expires_on <= ?)",
            sum(UNITS_HELD)
        ),
        by.to_string()
    )
}

/// A condition that spares reading the stock of cabinets that are known to have no such rows.
fn may_have_rows(which: Selection, cabinet_id: &str) -> Option<Sql> {
    match which {
        Selection::Discrepant => Some(sql!(format!(
            "AND {cabinet_id} IN (SELECT cabinet_id FROM discrepant_cabinets)"
        ))),
        _ => None,
    }
}

fn stocked_item(row: ItemRow) -> Result<StockedItem> {
    Ok(StockedItem {
        place: Place {
            cabinet: row.cabinet,
            cabinet_name: row.cabinet_name,
            sku: row.sku,
            name: row.name,
        },
        balance: row.balance,
        capacity: row.capacity,
        low_at: row.low_at,
        fill_to: row.fill_to,
        price_override: row.price,
        slots: slots_of(row.slots.as_deref())?,
        pull: row.pull,
        moved_from: None,
    })
}
