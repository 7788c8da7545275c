//! Reading a log. Each filter has an index that is in order of number within a type, so a page reads at most its own
//! length for each type, however long the log is.

use std::collections::HashMap;

use sea_orm::FromQueryResult;
use serde_json::value::RawValue;

use super::heads::head_and_id;
use crate::domain::events::log::{
    Cursor, EventHead, EventOrder, EventPage, Found, Listed, Search, Start,
};
use crate::domain::{Error, Result, TenantId, limits};
use crate::store::catalogue::tags::{check_past_tags, either, is_tagged};
use crate::store::db::sql::{Sql, sql};
use crate::store::{Store, Timeout};

/// A page stops short at this size, and then has `more`.
const PAGE_BYTES: usize = 1 << 20;
/// No index has tags, or both the cabinet and the SKU. A page with such a filter looks through this many events.
const SIFTED_PER_PAGE: usize = limits::PAGE_ROWS as usize;

#[derive(FromQueryResult)]
struct Candidate {
    number: i64,
    id: String,
    bytes: i64,
    is_match: i64,
}

/// Exclusive at both ends.
type Numbers = (i64, i64);

impl Store {
    pub async fn list_events(self, tenant: TenantId, search: Search) -> Result<EventPage> {
        self.within(
            Timeout::ORDINARY,
            check_past_tags(&self.lists, tenant, &search.tags),
        )
        .await?;
        let (found, mut bodies) = self
            .read_events(tenant, &search, PAGE_BYTES, usize::MAX)
            .await?;
        let bodies = found
            .events
            .iter()
            .filter_map(|event| bodies.remove(&event.cursor.number));
        let items = bodies
            .map(RawValue::from_string)
            .collect::<Result<_, _>>()
            .map_err(Error::internal)?;
        Ok(EventPage {
            items,
            next: found.next,
            more: found.more,
        })
    }

    /// Up to about `bytes` of events, and by number the bodies of those that are no longer than `longest_body`.
    pub async fn read_events(
        &self,
        tenant: TenantId,
        search: &Search,
        bytes: usize,
        longest_body: usize,
    ) -> Result<(Found, HashMap<i64, String>)> {
        self.within(Timeout::ORDINARY, async {
            let head = self.checked_head(tenant, search).await?;
            let mut found = self.find(tenant, search, &head).await?;
            found.cut_at(bytes);
            let short = found
                .events
                .iter()
                .filter(|event| event.bytes <= longest_body);
            let numbers: Vec<_> = short.map(|event| event.cursor.number).collect();
            let mut bodies = HashMap::new();
            if !numbers.is_empty() {
                let by_key = self.dialect.by_key("PRIMARY");
                let query = format!(
                    "SELECT number, body FROM events {by_key} WHERE tenant_id = ? AND number IN"
                );
                bodies.extend(
                    sql!(query, tenant)
                        .list(numbers)
                        .tuples::<(i64, String)>(&self.lists)
                        .await?,
                );
            }
            if matches!(&search.start, Start::After(cursor) if *cursor != found.next) {
                // Events may have been pruned from under these reads.
                self.checked_head(tenant, search).await?;
            }
            Ok::<_, Error>((found, bodies))
        })
        .await
    }

    /// The type and body of each of these events that is still there, in order.
    pub async fn read_each_event(
        &self,
        tenant: TenantId,
        events: &[Cursor],
    ) -> Result<Vec<(String, String)>> {
        let query = sql!(
            "SELECT type, body FROM events WHERE tenant_id = ? AND number IN",
            tenant
        )
        .list(events.iter().map(|event| event.number))
        .then(sql!("AND id IN"))
        .list(events.iter().map(|event| event.id.as_str()))
        .then(sql!("ORDER BY number"));
        self.within(Timeout::ORDINARY, query.tuples(&self.lists))
            .await
    }

    async fn checked_head(&self, tenant: TenantId, search: &Search) -> Result<EventHead> {
        let Start::After(cursor) = &search.start else {
            return Ok(head_and_id(&self.lists, tenant, 0).await?.0);
        };
        let (head, stored_id) = head_and_id(&self.lists, tenant, cursor.number).await?;
        let is_past_the_oldest =
            search.order == EventOrder::Newest && cursor.number <= head.pruned.number;
        if !is_past_the_oldest {
            head.check(cursor, stored_id.as_deref())?;
        }
        Ok(head)
    }

    async fn find(&self, tenant: TenantId, search: &Search, head: &EventHead) -> Result<Found> {
        let (oldest, newest) = (head.pruned.number, head.last.number + 1);
        let (numbers, end) = match (search.order, &search.start) {
            (EventOrder::Oldest, Start::First) => ((oldest, newest), &head.last),
            (EventOrder::Oldest, Start::Latest) => ((head.last.number, newest), &head.last),
            (EventOrder::Oldest, Start::After(cursor)) => ((cursor.number, newest), &head.last),
            (EventOrder::Newest, Start::After(cursor)) => ((oldest, cursor.number), &head.pruned),
            (EventOrder::Newest, _) => ((oldest, newest), &head.pruned),
        };
        let looked_at = if self.sieve(tenant, search).is_some() {
            SIFTED_PER_PAGE
        } else {
            search.limit
        };
        let mut found = Found {
            events: Vec::new(),
            next: end.clone(),
            more: false,
        };
        let Some(query) = self.select_candidates(tenant, search, head, numbers, looked_at + 1)
        else {
            return Ok(found);
        };

        let mut last = None;
        for (
            place,
            Candidate {
                number,
                id,
                bytes,
                is_match,
            },
        ) in query.all(&self.lists).await?.into_iter().enumerate()
        {
            if place == looked_at || (is_match != 0 && found.events.len() == search.limit) {
                found.more = true;
                break;
            }
            let cursor = last.insert(Cursor { number, id }).clone();
            found.events.extend((is_match != 0).then_some(Listed {
                cursor,
                bytes: bytes as usize,
            }));
        }
        // Going backwards, `next` stays with the last event, so that it can also be followed forwards.
        if (found.more || search.order == EventOrder::Newest)
            && let Some(last) = last
        {
            found.next = last;
        }
        Ok(found)
    }

    /// None if the head shows that there are none.
    fn select_candidates(
        &self,
        tenant: TenantId,
        search: &Search,
        head: &EventHead,
        numbers: Numbers,
        limit: usize,
    ) -> Option<Sql> {
        let (types, others): (Vec<_>, Vec<_>) = head
            .types_after(numbers.0)
            .partition(|name| search.wanted.includes(name));
        let order = if search.order == EventOrder::Newest {
            "DESC"
        } else {
            ""
        };
        let part = |table: &str, index: String, condition: Option<Sql>| {
            let range = "tenant_id = ? AND number > ? AND number < ?";
            sql!(
                format!("SELECT number FROM (SELECT number FROM {table} {index} WHERE {range}"),
                tenant,
                numbers.0,
                numbers.1
            )
            .then(condition)
            .then(sql!(
                format!("ORDER BY number {order} LIMIT ?) part"),
                limit as i64
            ))
        };
        let by_index = |name| self.dialect.by_index(name);
        let cabinet = if search.tags.is_empty() {
            search.cabinet.as_ref()
        } else {
            None
        };
        let of_type = |name: &str| match (cabinet, &search.sku) {
            (Some(code), _) => part(
                "events",
                by_index("events_by_cabinet"),
                Some(sql!("AND cabinet = ? AND type = ?", code.as_str(), name)),
            ),
            (None, Some(sku)) => part(
                "event_skus",
                by_index("events_by_sku"),
                Some(sql!("AND sku = ? AND type = ?", sku.as_str(), name)),
            ),
            (None, None) => part(
                "events",
                by_index("events_by_type"),
                Some(sql!("AND type = ?", name)),
            ),
        };
        let is_unfiltered = others.is_empty() && cabinet.is_none() && search.sku.is_none();
        if types.is_empty() {
            return None;
        }
        let parts = match is_unfiltered {
            true => part("events", self.dialect.by_key("PRIMARY"), None),
            false => Sql::union_all(types.into_iter().map(of_type)),
        };
        let is_match = sql!("CASE WHEN TRUE")
            .then(self.sieve(tenant, search))
            .then(sql!("THEN 1 ELSE 0 END"));
        let events = format!(
            "ORDER BY number {order} LIMIT ?) page {} events e {} ON e.tenant_id = ? AND e.number = page.number
             ORDER BY page.number {order}",
            self.dialect.ordered_join(),
            self.dialect.by_key("PRIMARY"),
        );
        let columns = sql!("SELECT e.number, e.id, e.bytes,")
            .then(is_match)
            .then(sql!("AS is_match FROM ("));
        Some(columns.then(parts).then(sql!(events, limit as i64, tenant)))
    }

    /// The condition on event `e` that the index does not cover.
    fn sieve(&self, tenant: TenantId, search: &Search) -> Option<Sql> {
        if let Some(tagged) = is_tagged("c.id", tenant, &search.tags) {
            let cabinet = sql!(
                "EXISTS (SELECT 1 FROM cabinets c WHERE c.tenant_id = e.tenant_id AND c.code = e.cabinet AND"
            );
            let named = search
                .cabinet
                .as_ref()
                .map(|code| sql!("e.cabinet = ?", code.as_str()));
            return either(named, Some(cabinet.then(tagged).then(sql!(")"))));
        }
        let (Some(sku), Some(_)) = (&search.sku, &search.cabinet) else {
            return None;
        };
        let by_key = self.dialect.by_key("PRIMARY");
        let skus = format!(
            "SELECT COUNT(*) FROM event_skus s {by_key} WHERE s.tenant_id = e.tenant_id AND s.number = e.number"
        );
        Some(sql!(
            format!("AND ({skus} AND s.sku = ?) > 0"),
            sku.as_str()
        ))
    }
}
