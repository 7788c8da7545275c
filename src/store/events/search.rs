//! Reading a log. Each filter has an index that is in order of number within a type, so a page
//! reads at most its own length for each type, however long the log is.

use std::collections::HashMap;

use entity::{Owned, event};
use sea_orm::{ColumnTrait, FromQueryResult, QueryFilter, QueryOrder, QuerySelect};
use serde_json::value::RawValue;

use super::heads::head_and_id;
use crate::domain::events::log::{
    Cursor, EventHead, EventOrder, EventPage, Found, Listed, Search, Start,
};
use crate::domain::{Error, Result, TenantId, limits};
use crate::store::catalogue::tags::{check_past_tags, either, is_tagged};
use crate::store::db::connect::Timeout;
use crate::store::db::sql::{Literal, Sql, list, padded, sql, union_all};
use crate::store::handles::Reads;

/// A page stops short at this size, and then has `more`.
const PAGE_BYTES: usize = 1 << 20;
/// No index has tags, or both the cabinet and the SKU. A page with such a filter looks through this
/// many events.
const SIFTED_PER_PAGE: usize = limits::PAGE_ROWS as usize;

#[derive(FromQueryResult)]
struct EventRow {
    number: i64,
    id: String,
    bytes: i64,
    is_match: i64,
}

/// Exclusive at both ends.
type Numbers = (i64, i64);

impl Reads {
    pub async fn list_events(self, tenant: TenantId, search: Search) -> Result<EventPage> {
        self.db
            .within(
                Timeout::ORDINARY,
                check_past_tags(&self.connection, tenant, &search.tags),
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

    /// Up to about `bytes` of events, and by number the bodies of those that are no longer than
    /// `longest_body`.
    pub async fn read_events(
        &self,
        tenant: TenantId,
        search: &Search,
        bytes: usize,
        longest_body: usize,
    ) -> Result<(Found, HashMap<i64, String>)> {
        self.db
            .within(Timeout::ORDINARY, async {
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
                    let query = sql!(
                        "SELECT number, body FROM events FORCE INDEX (PRIMARY)
                     WHERE tenant_id = {tenant} AND number IN {numbers}",
                        tenant,
                        numbers = list(numbers),
                    );
                    bodies.extend(query.tuples::<(i64, String)>(&self.connection).await?);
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
        use event::Column;
        let query = event::Entity::find_for(tenant)
            .select_only()
            .columns([Column::Kind, Column::Body])
            .filter(Column::Number.is_in(padded(events.iter().map(|event| event.number))))
            .filter(Column::Id.is_in(padded(events.iter().map(|event| event.id.as_str()))))
            .order_by_asc(Column::Number)
            .into_tuple();
        self.db
            .within(Timeout::ORDINARY, query.all(&self.connection))
            .await
    }

    async fn checked_head(&self, tenant: TenantId, search: &Search) -> Result<EventHead> {
        let Start::After(cursor) = &search.start else {
            return Ok(head_and_id(&self.connection, tenant, 0).await?.0);
        };
        let (head, stored_id) = head_and_id(&self.connection, tenant, cursor.number).await?;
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
        let looked_at = if sieve(tenant, search).is_some() {
            SIFTED_PER_PAGE
        } else {
            search.limit
        };
        let mut found = Found {
            events: Vec::new(),
            next: end.clone(),
            more: false,
        };
        let Some(query) = select_candidates(tenant, search, head, numbers, looked_at + 1) else {
            return Ok(found);
        };

        let mut last = None;
        let candidates = query.all::<EventRow>(&self.connection).await?;
        for (place, candidate) in candidates.into_iter().enumerate() {
            let is_match = candidate.is_match != 0;
            if place == looked_at || (is_match && found.events.len() == search.limit) {
                found.more = true;
                break;
            }
            let cursor = Cursor {
                number: candidate.number,
                id: candidate.id,
            };
            if is_match {
                found.events.push(Listed {
                    cursor: cursor.clone(),
                    bytes: candidate.bytes as usize,
                });
            }
            last = Some(cursor);
        }
        // Going backwards, `next` stays with the last event, so that it can also be followed
        // forwards.
        if (found.more || search.order == EventOrder::Newest)
            && let Some(last) = last
        {
            found.next = last;
        }
        Ok(found)
    }
}

/// None if the head shows that there are none.
fn select_candidates(
    tenant: TenantId,
    search: &Search,
    head: &EventHead,
    (after, before): Numbers,
    limit: usize,
) -> Option<Sql> {
    let (types, others): (Vec<_>, Vec<_>) = head
        .types_after(after)
        .partition(|name| search.wanted.includes(name));
    if types.is_empty() {
        return None;
    }
    let order = Literal(match search.order {
        EventOrder::Newest => "DESC",
        EventOrder::Oldest => "ASC",
    });
    let numbers_in = |index: &'static str, condition: Sql| {
        sql!(
            "SELECT number FROM (
                SELECT number FROM {index}
                WHERE tenant_id = {tenant} AND number > {after} AND number < {before} {condition}
                ORDER BY number {order} LIMIT {limit}
             ) part",
            index = Literal(index),
            tenant,
            after,
            before,
            condition,
            order,
            limit,
        )
    };
    // With tags, other cabinets than the named one are wanted too.
    let cabinet = if search.tags.is_empty() {
        search.cabinet.as_ref()
    } else {
        None
    };
    let of_type = |name: &str| match (cabinet, &search.sku) {
        (Some(code), _) => numbers_in(
            "events FORCE INDEX (events_by_cabinet)",
            sql!("AND cabinet = {code} AND type = {name}", code, name),
        ),
        (None, Some(sku)) => numbers_in(
            "event_skus FORCE INDEX (events_by_sku)",
            sql!("AND sku = {sku} AND type = {name}", sku, name),
        ),
        (None, None) => numbers_in(
            "events FORCE INDEX (events_by_type)",
            sql!("AND type = {name}", name),
        ),
    };
    let is_unfiltered = others.is_empty() && cabinet.is_none() && search.sku.is_none();
    let numbers = if is_unfiltered {
        numbers_in("events FORCE INDEX (PRIMARY)", Sql::default())
    } else {
        union_all(types.into_iter().map(of_type))
    };
    Some(sql!(
        "SELECT e.number, e.id, e.bytes, CASE WHEN TRUE {sieve} THEN 1 ELSE 0 END AS is_match
         FROM ({numbers} ORDER BY number {order} LIMIT {limit}) page
         STRAIGHT_JOIN events e FORCE INDEX (PRIMARY)
            ON e.tenant_id = {tenant} AND e.number = page.number
         ORDER BY page.number {order}",
        sieve = sieve(tenant, search),
        numbers,
        order,
        limit,
        tenant,
    ))
}

/// The condition on event `e` that no index covers.
fn sieve(tenant: TenantId, search: &Search) -> Option<Sql> {
    if let Some(is_tagged) = is_tagged("c.id", tenant, &search.tags) {
        let of_a_tagged_cabinet = sql!(
            "EXISTS (SELECT 1 FROM cabinets c
                WHERE c.tenant_id = e.tenant_id AND c.code = e.cabinet AND {is_tagged})",
            is_tagged,
        );
        let named = search
            .cabinet
            .as_ref()
            .map(|code| sql!("e.cabinet = {code}", code));
        return either(named, Some(of_a_tagged_cabinet));
    }
    let (Some(sku), Some(_)) = (&search.sku, &search.cabinet) else {
        return None;
    };
    Some(sql!(
        "AND (SELECT COUNT(*) FROM event_skus s FORCE INDEX (PRIMARY)
            WHERE s.tenant_id = e.tenant_id AND s.number = e.number AND s.sku = {sku}) > 0",
        sku,
    ))
}
