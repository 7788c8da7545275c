//! Reading cabinets for a forecast, some hundreds at a time.

use ahash::HashMap;
use entity::{Owned, fit, product};
use sea_orm::{ColumnTrait, FromQueryResult, QueryFilter, QueryResult};

use super::{WHOLE_FLEET, unpacked};
use crate::domain::calendar::{Day, Zone};
use crate::domain::cost::UnitCost;
use crate::domain::forecast::cabinet::{CabinetOutlook, ProductFacts, Products};
use crate::domain::forecast::fit::CabinetFit;
use crate::domain::forecast::rates::{FleetFit, Rates};
use crate::domain::forecast::rhythm::{Hour, end_of, hour_of};
use crate::domain::forecast::shelf::{Shelf, Terms};
use crate::domain::page::enough_for;
use crate::domain::search::{Word, words};
use crate::domain::{CabinetId, ProductId, Result, Time};
use crate::store::catalogue::incidents::blocks_of;
use crate::store::db::sql::{ROWS_PER_STATEMENT, list, padded, sql};
use crate::store::handles::Reads;
use crate::store::projections::lots::{IS_HELD, UNITS_HELD};
use crate::store::reports::books::Books;
use crate::store::reports::scope::ScopeIds;
use crate::store::settings::settings_of;

/// Bounds what is in memory at once.
const ITEMS_AT_ONCE: i64 = 25_000;

#[derive(Clone, FromQueryResult)]
pub struct FleetCabinet {
    pub id: CabinetId,
    pub code: String,
    pub name: String,
    pub version: i64,
    pub items: i64,
    search: String,
    blocks: Option<String>,
}

/// The cabinets of a scope, as they are at one moment.
pub struct Fleet {
    pub books: Books,
    pub zone: Zone,
    pub now: Time,
    sums: FleetFit,
    products: Products,
    /// An item is covered if each is found in its product or its cabinet.
    words: Vec<Word>,
}

/// A cabinet's fit, if it has one yet, and its shelves.
pub type Fitted = (Option<CabinetFit>, Vec<Shelf>);

impl Reads {
    pub(super) async fn open_fleet(
        &self,
        ids: ScopeIds,
        q: Option<&str>,
        now: Time,
    ) -> Result<Fleet> {
        let books = self.open_books(ids).await?;
        let sums = fit::Entity::find_for(books.ids.tenant)
            .filter(fit::Column::CabinetId.eq(WHOLE_FLEET))
            .one(&books.db)
            .await?;
        Ok(Fleet {
            zone: settings_of(&books.db, books.ids.tenant).await?.timezone,
            books,
            now,
            sums: sums
                .map(|row| unpacked(&row.fit))
                .transpose()?
                .unwrap_or_default(),
            products: Products::default(),
            words: words(q.unwrap_or_default()),
        })
    }
}

pub fn in_batches(mut cabinets: &[FleetCabinet]) -> Vec<&[FleetCabinet]> {
    let mut batches = Vec::new();
    while !cabinets.is_empty() {
        let fit = enough_for(ITEMS_AT_ONCE, cabinets.iter().map(|cabinet| cabinet.items));
        batches.extend(cabinets.split_off(..fit.min(ROWS_PER_STATEMENT)));
    }
    batches
}

impl Fleet {
    pub fn hour(&self, time: Time) -> Hour {
        hour_of(time, &self.zone)
    }

    /// In order of code.
    pub async fn cabinets(&self) -> Result<Vec<FleetCabinet>> {
        let query = sql!(
            "SELECT id, code, name, version, items, search, blocks FROM cabinets
             WHERE tenant_id = {tenant} AND NOT deleted {in_scope} ORDER BY code",
            tenant = self.books.ids.tenant,
            in_scope = self.books.ids.cabinet_is("id"),
        );
        Ok(query.all(&self.books.db).await?)
    }

    /// Visits the cabinets in order.
    pub async fn each_outlook(
        &mut self,
        cabinets: &[FleetCabinet],
        mut visit: impl FnMut(CabinetOutlook) -> Result<()>,
    ) -> Result<()> {
        for batch in in_batches(cabinets) {
            let fitted = self.fits(batch).await?;
            let shelves = fitted.iter().flat_map(|(_, shelves)| shelves);
            let product_ids = shelves.map(|shelf| shelf.product_id).collect();
            self.learn_products(product_ids).await?;
            for (cabinet, fitted) in batch.iter().zip(fitted) {
                visit(self.outlook(cabinet, fitted))?;
            }
        }
        Ok(())
    }

    /// Its products must have been learnt.
    pub fn outlook<'a>(
        &'a self,
        cabinet: &'a FleetCabinet,
        (fit, mut shelves): Fitted,
    ) -> CabinetOutlook<'a> {
        let product = |shelf: &Shelf| &self.products[&shelf.product_id];
        if !shelves.is_sorted_by_key(|shelf| &product(shelf).sku) {
            shelves.sort_by_cached_key(|shelf| &product(shelf).sku);
        }
        let is_covered = |product: &ProductFacts| {
            let is_found = |word: &Word| {
                product.search.contains(&word.folded) || cabinet.search.contains(&word.folded)
            };
            product.is_chosen && self.words.iter().all(is_found)
        };
        let covered = Vec::from_iter(shelves.iter().map(|shelf| is_covered(product(shelf))));
        let now = self.hour(self.now);
        CabinetOutlook {
            id: cabinet.id,
            code: &cabinet.code,
            name: &cabinet.name,
            blocks: blocks_of(cabinet.blocks.as_deref()),
            rates: Rates::new(fit, &self.sums, now),
            shelves: shelves.into_iter().zip(covered).collect(),
            products: &self.products,
            zone: &self.zone,
            now: (self.now, now),
        }
    }

    /// The stock is read only for cabinets where it has changed since their fit.
    async fn fits(&self, cabinets: &[FleetCabinet]) -> Result<Vec<Fitted>> {
        let rows = fit::Entity::find_for(self.books.ids.tenant)
            .filter(fit::Column::CabinetId.is_in(padded(cabinets.iter().map(|cabinet| cabinet.id))))
            .all(&self.books.db)
            .await?;
        let rows: HashMap<_, _> = rows.into_iter().map(|row| (row.cabinet_id, row)).collect();
        let current = |cabinet: &FleetCabinet| {
            rows.get(&cabinet.id)
                .filter(|row| row.version == cabinet.version)
        };
        let changed = cabinets.iter().filter(|cabinet| current(cabinet).is_none());
        let mut shelves = self
            .shelves(changed.map(|cabinet| cabinet.id).collect())
            .await?;
        let mut fitted = Vec::new();
        for cabinet in cabinets {
            let fit = rows
                .get(&cabinet.id)
                .map(|row| unpacked(&row.fit))
                .transpose()?;
            fitted.push(match current(cabinet) {
                Some(row) => (fit, unpacked(&row.shelves)?),
                None => (fit, shelves.remove(&cabinet.id).unwrap_or_default()),
            });
        }
        Ok(fitted)
    }

    /// What each carries or holds.
    pub async fn shelves(&self, ids: Vec<CabinetId>) -> Result<HashMap<CabinetId, Vec<Shelf>>> {
        let mut shelves: HashMap<CabinetId, Vec<Shelf>> = HashMap::default();
        if ids.is_empty() {
            return Ok(shelves);
        }
        let mut lots = self.lots(&ids).await?;
        let query = sql!(
            "SELECT cabinet_id, product_id, balance, capacity, low_at, fill_to, price
             FROM stock FORCE INDEX (PRIMARY) WHERE cabinet_id IN {ids} AND (carried OR balance > 0)",
            ids = list(ids),
        );
        let take = |row: QueryResult| {
            let (cabinet_id, product_id, balance, capacity, low_at, fill_to, own_price): (
                _,
                _,
                i64,
                _,
                _,
                _,
                _,
            ) = row.try_get_many_by_index()?;
            shelves.entry(cabinet_id).or_default().push(Shelf {
                product_id,
                quantity: balance.max(0),
                capacity,
                low_at,
                fill_to,
                own_price,
                lots: lots.remove(&(cabinet_id, product_id)).unwrap_or_default(),
            });
            Ok(())
        };
        query.each_raw(&self.books.db, take).await?;
        Ok(shelves)
    }

    async fn lots(
        &self,
        ids: &[CabinetId],
    ) -> Result<HashMap<(CabinetId, ProductId), Vec<(Hour, i64)>>> {
        let query = sql!(
            "SELECT o.cabinet_id, o.product_id, o.expires_on, {UNITS_HELD}
             FROM lots o FORCE INDEX (PRIMARY)
             STRAIGHT_JOIN stock s FORCE INDEX (PRIMARY) ON {IS_HELD}
             WHERE o.cabinet_id IN {ids} ORDER BY o.cabinet_id, o.product_id, o.expires_on",
            UNITS_HELD,
            IS_HELD,
            ids = list(ids.to_vec()),
        );
        let mut lots: HashMap<_, Vec<_>> = HashMap::default();
        for (cabinet_id, product_id, day, units) in query
            .tuples::<(CabinetId, ProductId, String, i64)>(&self.books.db)
            .await?
        {
            let lot = (end_of(Day::stored(&day)?), units);
            lots.entry((cabinet_id, product_id)).or_default().push(lot);
        }
        Ok(lots)
    }

    pub async fn learn_products(&mut self, mut ids: Vec<ProductId>) -> Result<()> {
        ids.retain(|id| !self.products.contains_key(id));
        ids.sort_unstable();
        ids.dedup();
        let chosen = self.books.ids.products.as_ref();
        for ids in ids.chunks(ROWS_PER_STATEMENT) {
            let rows = product::Entity::find_for(self.books.ids.tenant)
                .filter(product::Column::Id.is_in(padded(ids.to_vec())))
                .all(&self.books.db)
                .await?;
            for row in rows {
                let facts = ProductFacts {
                    terms: Terms {
                        price: row.price as f64,
                        cost: row
                            .unit_cost_e4
                            .map(|cost| cost as f64 / UnitCost::of_minor_units(1).0 as f64),
                        shelf_life_days: row.shelf_life_days,
                    },
                    is_chosen: chosen.is_none_or(|chosen| chosen.contains(&row.id)),
                    sku: row.sku,
                    name: row.name,
                    search: row.search,
                };
                self.products.insert(row.id, facts);
            }
        }
        Ok(())
    }

    pub fn product(&self, id: ProductId) -> &ProductFacts {
        &self.products[&id]
    }
}
