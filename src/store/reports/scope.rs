//! The part of a fleet that a report covers, and the ways through it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use sea_orm::FromQueryResult;

use crate::domain::limits::{REPORT_CABINETS, at_most};
use crate::domain::page::Paging;
use crate::domain::reports::books::Subject;
use crate::domain::reports::stock::Scope;
use crate::domain::{Error, Ident, Result, TenantId, Time};
use crate::store::Store;
use crate::store::catalogue::search::matching;
use crate::store::catalogue::tags::{check_past_tags, either, is_tagged};
use crate::store::db::sql::{Sql, sql};

/// Up to this many cabinets are read one by one, by their own indexes.
const FEW_CABINETS: usize = 1_024;

/// A `Scope` as row ids.
#[derive(Clone)]
pub struct ScopeIds {
    pub tenant: TenantId,
    pub cabinets: Cabinets,
    /// None means all.
    pub products: Option<Vec<i64>>,
    /// Conditions on the `search` column of a cabinet, and of a product.
    pub cabinet_search: Option<Sql>,
    pub product_search: Option<Sql>,
}

#[derive(Clone)]
pub enum Cabinets {
    All,
    Few(Vec<i64>),
    Many { named: Vec<i64>, tags: Vec<Ident> },
}

/// What a report's rows are about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum By {
    Product,
    Cabinet,
}

/// A walk through a scope's cabinets or products, in order of code.
pub struct Walk<'a> {
    pub by: By,
    /// The first code, which is included.
    pub from: &'a str,
    /// A further condition on them, as `x`.
    pub only: Option<Sql>,
    pub first_batch: usize,
}

impl ScopeIds {
    pub fn cabinet_is(&self, column: &str) -> Option<Sql> {
        let among = |ids: &Vec<i64>| {
            (!ids.is_empty()).then(|| sql!(format!("{column} IN")).list(ids.clone()))
        };
        let chosen = match &self.cabinets {
            Cabinets::All => None,
            Cabinets::Few(ids) => either(among(ids), None),
            Cabinets::Many { named, tags } => {
                either(among(named), is_tagged(column, self.tenant, tags))
            }
        };
        chosen
            .into_iter()
            .chain(self.is_found(By::Cabinet, column))
            .reduce(Sql::then)
    }

    pub fn product_is(&self, column: &str) -> Option<Sql> {
        let chosen = self
            .products
            .clone()
            .map(|ids| sql!(format!("AND {column} IN")).list(ids));
        chosen
            .into_iter()
            .chain(self.is_found(By::Product, column))
            .reduce(Sql::then)
    }

    pub fn has_all_cabinets(&self) -> bool {
        matches!(self.cabinets, Cabinets::All) && self.cabinet_search.is_none()
    }

    pub fn has_all_products(&self) -> bool {
        self.products.is_none() && self.product_search.is_none()
    }

    /// Narrows it to the products or the cabinets that the words find.
    pub fn searched(mut self, by: By, q: Option<&str>) -> Self {
        let search = by.choose(&mut self.product_search, &mut self.cabinet_search);
        *search = search
            .take()
            .into_iter()
            .chain(matching(q, by == By::Product))
            .reduce(Sql::then);
        self
    }

    fn is_found(&self, by: By, column: &str) -> Option<Sql> {
        let search = by
            .choose(&self.product_search, &self.cabinet_search)
            .clone()?;
        let all = sql!(
            format!(
                "AND {column} IN (SELECT id FROM {} WHERE tenant_id = ?",
                by.table()
            ),
            self.tenant
        );
        Some(all.then(search).then(sql!(")")))
    }

    /// Both conditions, for a table that has `cabinet_id` and `product_id`.
    pub fn covers(&self, table: &str) -> Sql {
        sql!("")
            .then(self.cabinet_is(&format!("{table}.cabinet_id")))
            .then(self.product_is(&format!("{table}.product_id")))
    }
}

impl By {
    pub fn id_column(self) -> &'static str {
        self.choose("product_id", "cabinet_id")
    }

    pub fn code_column(self) -> &'static str {
        self.choose("sku", "code")
    }

    pub fn table(self) -> &'static str {
        self.choose("products", "cabinets")
    }

    pub fn subject(self, code: String, name: Option<String>) -> Subject {
        let (sku, cabinet) = if self == Self::Product {
            (Some(code), None)
        } else {
            (None, Some(code))
        };
        Subject {
            sku,
            cabinet,
            recorder: None,
            name,
        }
    }

    fn choose<T>(self, product: T, cabinet: T) -> T {
        if self == Self::Product {
            product
        } else {
            cabinet
        }
    }
}

impl<'a> Walk<'a> {
    /// For a report in which nearly each has one row.
    pub fn filling(by: By, from: &'a str, paging: &Paging) -> Self {
        Self {
            by,
            from,
            only: None,
            first_batch: paging.size() + paging.size() / 16 + 2,
        }
    }
}

impl Store {
    /// A misspelt code is an error, or that cabinet would be left off the van without a word.
    ///
    /// What `q` searches depends on the report, so that is left to each.
    pub(super) async fn resolve(&self, tenant: TenantId, scope: &Scope) -> Result<ScopeIds> {
        at_most("cabinet", scope.cabinet.len(), REPORT_CABINETS)?;
        check_past_tags(&self.lists, tenant, &scope.tag).await?;
        let named = self.ids_of(tenant, By::Cabinet, &scope.cabinet).await?;
        let products = self
            .ids_of(tenant, By::Product, scope.sku.as_slice())
            .await?;
        let mut ids = BTreeSet::from_iter(named.iter().copied());
        if !scope.tag.is_empty() {
            let tagged = sql!(
                "SELECT DISTINCT cabinet_id FROM cabinet_tags WHERE tenant_id = ? AND tag IN",
                tenant
            );
            let tagged = tagged
                .list(scope.tag.iter().map(Ident::as_str))
                .then(sql!("LIMIT ?", FEW_CABINETS as i64 + 1));
            ids.extend(tagged.tuples::<i64>(&self.lists).await?);
        }
        let cabinets = match ids.len() {
            0 if scope.tag.is_empty() => Cabinets::All,
            1..=FEW_CABINETS => Cabinets::Few(ids.into_iter().collect()),
            _ => Cabinets::Many {
                named,
                tags: scope.tag.clone(),
            },
        };
        let products = if products.is_empty() {
            None
        } else {
            Some(products)
        };
        let cabinet_search = matching(scope.cabinet_q.as_deref(), false);
        Ok(ScopeIds {
            tenant,
            cabinets,
            products,
            cabinet_search,
            product_search: None,
        })
    }

    async fn ids_of(&self, tenant: TenantId, by: By, codes: &[Ident]) -> Result<Vec<i64>> {
        if codes.is_empty() {
            return Ok(Vec::new());
        }
        let (table, code) = (by.table(), by.code_column());
        let query = sql!(
            format!("SELECT {code}, id FROM {table} WHERE tenant_id = ? AND {code} IN"),
            tenant
        );
        let ids: HashMap<String, i64> = HashMap::from_iter(
            query
                .list(codes.iter().map(Ident::as_str))
                .tuples(&self.lists)
                .await?,
        );
        let what = by.choose("product", "cabinet");
        codes
            .iter()
            .map(|code| {
                ids.get(code.as_str())
                    .copied()
                    .ok_or_else(|| Error::not_found(what, code))
            })
            .collect()
    }

    /// The ids and codes of the next cabinets or products, in order of code.
    pub(super) async fn next_codes(
        &self,
        ids: &ScopeIds,
        by: By,
        condition: Sql,
        limit: usize,
    ) -> Result<Vec<(i64, String)>> {
        let (table, code) = (by.table(), by.code_column());
        let query = sql!(
            format!("SELECT x.id, x.{code} FROM {table} x WHERE x.tenant_id = ?"),
            ids.tenant
        )
        .then(by.choose(ids.product_is("x.id"), ids.cabinet_is("x.id")))
        .then(condition)
        .then(sql!(format!("ORDER BY x.{code} LIMIT ?"), limit as i64));
        Ok(query.tuples(&self.lists).await?)
    }

    /// Gathers a page's rows. `select` gives a batch's, in order.
    ///
    /// No index has a report's order, so one query would work through the whole fleet for each page. This takes a few
    /// cabinets or products at a time, and more of them while rows are rare.
    pub(super) async fn walk<T: FromQueryResult>(
        &self,
        ids: &ScopeIds,
        Walk {
            by,
            from,
            only,
            first_batch,
        }: Walk<'_>,
        paging: &Paging,
        select: impl Fn(&ScopeIds) -> Sql,
    ) -> Result<Vec<T>> {
        let code = by.code_column();
        let largest_batch = by.choose(4 * FEW_CABINETS, FEW_CABINETS);
        let mut rows = Vec::new();
        let mut onward = sql!(format!("AND x.{code} >= ?"), from);
        let mut size = first_batch.min(largest_batch);
        while let Some(wanted @ 1..) = paging.rows_to_fetch().checked_sub(rows.len() as u64) {
            let batch = self
                .next_codes(ids, by, onward.then(only.clone()), size)
                .await?;
            let Some((_, last)) = batch.last() else { break };
            let batch_ids = batch.iter().map(|(id, _)| *id).collect();
            let narrowed = match by {
                By::Product => ScopeIds {
                    products: Some(batch_ids),
                    product_search: None,
                    ..ids.clone()
                },
                By::Cabinet => ScopeIds {
                    cabinets: Cabinets::Few(batch_ids),
                    cabinet_search: None,
                    ..ids.clone()
                },
            };
            rows.extend(
                select(&narrowed)
                    .then(sql!("LIMIT ?", wanted))
                    .all(&self.lists)
                    .await?,
            );
            if batch.len() < size {
                break;
            }
            onward = sql!(format!("AND x.{code} > ?"), last);
            size = largest_batch.min(2 * size);
        }
        Ok(rows)
    }

    /// `FROM … WHERE …`, for the scope's lines of these kinds that stand, as `l`. `joins` follow the `FROM`.
    ///
    /// Left to choose, a planner may walk the whole ledger in another index, to spare itself a sort.
    pub(super) fn ledger_lines(
        &self,
        ids: &ScopeIds,
        kinds: &str,
        times: &Range<Time>,
        joins: &str,
    ) -> Sql {
        let dialect = self.dialect;
        let rest = format!(
            "{joins} LEFT JOIN voids v ON v.movement_id = l.movement_id WHERE v.movement_id IS NULL"
        );
        let lines = if let Cabinets::Few(_) = ids.cabinets {
            let lines = format!(
                "FROM movements m {} {} movement_lines l {} ON l.movement_id = m.id {rest}
                 AND l.tenant_id = ? AND m.kind IN ({kinds}) AND m.occurred_at >= ? AND m.occurred_at < ?",
                dialect.by_index("movements_by_time"),
                dialect.ordered_join(),
                dialect.by_key("PRIMARY"),
            );
            sql!(lines, ids.tenant, times.start.0, times.end.0).then(ids.cabinet_is("m.cabinet_id"))
        } else {
            let lines = format!(
                "FROM movement_lines l {} {rest}
                 AND l.tenant_id = ? AND l.kind IN ({kinds}) AND l.occurred_at >= ? AND l.occurred_at < ?",
                dialect.by_index("lines_by_time"),
            );
            sql!(lines, ids.tenant, times.start.0, times.end.0).then(ids.cabinet_is("l.cabinet_id"))
        };
        lines.then(ids.product_is("l.product_id"))
    }

    /// Gives `totals`, which are by `subject`, the `code` and `name` of each, as `x`. The totals are `t`.
    pub(super) fn named(&self, by: By, totals: Sql) -> Sql {
        let names = format!(
            ") t {} {} x ON x.id = t.subject",
            self.dialect.ordered_join(),
            by.table()
        );
        sql!(format!(
            "SELECT x.{} AS code, x.name, t.* FROM (",
            by.code_column()
        ))
        .then(totals)
        .then(sql!(names))
    }
}

/// Follows `named`.
pub fn after_code(by: By, after: &str) -> Sql {
    let code = by.code_column();
    sql!(format!("WHERE x.{code} > ? ORDER BY x.{code}"), after)
}
