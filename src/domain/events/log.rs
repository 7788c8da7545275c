//! A tenant's log of events, and places in it. Events are numbered from 1, without gaps, once they
//! have committed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};

use super::event::Event;
use super::kind::{EventType, Wanted};
use crate::domain::page::enough_for;
use crate::domain::scalar::{PageSize, WaitSecs};
use crate::domain::{Error, ErrorCode, Ident, Result};

/// Names an event. A restored database gives its number out again, but never its id. The default is
/// before the first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub number: i64,
    pub id: String,
}

impl Cursor {
    fn parse(text: &str) -> Option<Self> {
        let (number, id) = text.split_once('-')?;
        let number = number
            .parse()
            .ok()
            .filter(|number| (0..i64::MAX).contains(number))?;
        let is_id = id.len() == if number == 0 { 0 } else { 32 }
            && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self {
            number,
            id: id.into(),
        })
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}-{}", self.number, self.id)
    }
}

/// Where a log begins and ends.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EventHead {
    pub last: Cursor,
    /// The last event that was removed. It tells a quiet tenant's cursor from one that has been
    /// left behind.
    pub pruned: Cursor,
    /// The number of each type's last event.
    pub last_by_type: BTreeMap<String, i64>,
}

impl EventHead {
    /// The types that have an event after this number.
    pub fn types_after(&self, number: i64) -> impl Iterator<Item = &str> {
        self.last_by_type
            .iter()
            .filter(move |(_, last)| **last > number)
            .map(|(name, _)| name.as_str())
    }

    pub fn has_any_after(&self, number: i64, wanted: &Wanted) -> bool {
        self.types_after(number).any(|name| wanted.includes(name))
    }

    /// `stored_id` is that of the event which has the cursor's number now.
    pub fn check(&self, cursor: &Cursor, stored_id: Option<&str>) -> Result<()> {
        let cause = if *cursor == self.pruned || stored_id == Some(&cursor.id) {
            return Ok(());
        } else if cursor.number < self.pruned.number {
            "the events that follow it are older than events.keep_days, and have been removed"
        } else {
            "the database has been restored to before it, or it is another tenant's"
        };
        Err(ErrorCode::CursorGone.because(format!(
            "after: {cause}; take a new copy, and follow from there"
        )))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum EventOrder {
    #[default]
    Oldest,
    Newest,
}

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct EventQuery {
    /// The `next` of the page before, or `latest` to start from now.
    pub after: Option<String>,
    /// Only events of this type; may be repeated.
    #[serde(default, rename = "type")]
    #[param(inline, value_type = Vec<EventType>)]
    pub types: BTreeSet<EventType>,
    #[param(inline)]
    pub cabinet: Option<Ident>,
    /// Only events of cabinets that have this tag now; may be repeated.
    #[serde(default)]
    #[param(inline, max_items = 500)]
    pub tag: Vec<Ident>,
    /// Only events that name this product, in any line or change.
    #[param(inline)]
    pub sku: Option<Ident>,
    #[param(inline)]
    pub limit: Option<PageSize>,
    /// Hold an empty answer until there is an event, or this many seconds pass.
    #[param(inline)]
    pub wait: Option<WaitSecs>,
    /// `newest` pages backwards, for people.
    #[param(inline)]
    pub order: Option<EventOrder>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Start {
    /// The oldest that is kept; or, going backwards, the newest.
    First,
    Latest,
    After(Cursor),
}

/// One read of a log.
#[derive(Clone, Debug)]
pub struct Search {
    pub start: Start,
    pub order: EventOrder,
    pub wanted: Wanted,
    pub cabinet: Option<Ident>,
    pub tags: Vec<Ident>,
    pub sku: Option<Ident>,
    pub limit: usize,
}

impl EventQuery {
    pub fn search(self, wanted: Wanted) -> Result<Search> {
        let unknown = || {
            Error::invalid(
                "after",
                "is neither `latest` nor a `next` that this list gave",
            )
        };
        let start = match self.after.as_deref() {
            None | Some("") => Start::First,
            Some("latest") => Start::Latest,
            Some(cursor) => Start::After(Cursor::parse(cursor).ok_or_else(unknown)?),
        };
        let limit = self.limit.unwrap_or_default().0 as usize;
        let order = self.order.unwrap_or_default();
        Ok(Search {
            start,
            order,
            wanted,
            cabinet: self.cabinet,
            tags: self.tag,
            sku: self.sku,
            limit,
        })
    }
}

/// An event that a search has found, without its body.
#[derive(Clone, Debug)]
pub struct Listed {
    pub cursor: Cursor,
    pub bytes: usize,
}

#[derive(Debug)]
pub struct Found {
    pub events: Vec<Listed>,
    /// Past the events, and past those that the search left out.
    pub next: Cursor,
    pub more: bool,
}

impl Found {
    /// Stops short once the events add up to that many bytes.
    pub fn cut_at(&mut self, bytes: usize) {
        let fit = enough_for(
            bytes as i64,
            self.events.iter().map(|event| event.bytes as i64),
        );
        if fit < self.events.len() {
            self.events.truncate(fit);
            self.next = self.events[fit - 1].cursor.clone();
            self.more = true;
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct EventPage {
    #[schema(value_type = Vec<Event>)]
    pub items: Vec<Box<RawValue>>,
    /// Pass as `after`. It is never null.
    #[schema(value_type = String)]
    #[serde(serialize_with = "as_text")]
    pub next: Cursor,
    /// Whether to ask again at once. It may be true of a short page, or an empty one.
    pub more: bool,
}

fn as_text<S: serde::Serializer>(cursor: &Cursor, output: S) -> Result<S::Ok, S::Error> {
    output.collect_str(cursor)
}
