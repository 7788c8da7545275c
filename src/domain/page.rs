//! Keyset paging. A cursor is the sort key of the last row, so a page costs the same however deep
//! it lies.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::scalar::PageSize;
use super::{Error, Result};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Paging {
    #[param(inline)]
    pub limit: Option<PageSize>,
    /// The `next` of the page before.
    pub after: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass as `after` for the next page; null on the last one.
    pub next: Option<String>,
}

impl Paging {
    pub fn size(&self) -> usize {
        self.limit.unwrap_or_default().0 as usize
    }

    pub fn is_first(&self) -> bool {
        self.after.as_deref().is_none_or(str::is_empty)
    }

    /// One more than the page holds, to learn whether another page follows.
    pub fn rows_to_fetch(&self) -> u64 {
        self.size() as u64 + 1
    }

    pub fn position<K: DeserializeOwned>(&self) -> Result<Option<K>> {
        let Some(cursor) = self.after.as_deref().filter(|cursor| !cursor.is_empty()) else {
            return Ok(None);
        };
        let position = hex::decode(cursor)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        position
            .map(Some)
            .ok_or_else(|| Error::invalid("after", "is not a `next` that this list gave"))
    }

    pub fn page<T, K: Serialize>(&self, mut items: Vec<T>, position: impl Fn(&T) -> K) -> Page<T> {
        let has_more = items.len() > self.size();
        items.truncate(self.size());
        let last = if has_more {
            items.last().map(position)
        } else {
            None
        };
        Page::until(items, last)
    }
}

impl<T> Page<T> {
    /// A page that another follows, after `position`, or else the last one.
    pub fn until(items: Vec<T>, position: Option<impl Serialize>) -> Self {
        Self {
            items,
            next: position
                .and_then(|position| serde_json::to_vec(&position).ok())
                .map(hex::encode),
        }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page {
            items: self.items.into_iter().map(convert).collect(),
            next: self.next,
        }
    }
}

/// How many of the sizes it takes to reach the limit, or all of them. The last may go past it.
pub fn enough_for(limit: i64, sizes: impl IntoIterator<Item = i64>) -> usize {
    let totals_before = sizes.into_iter().scan(0, |total, size| {
        Some(std::mem::replace(total, *total + size))
    });
    totals_before
        .take_while(|total| *total < limit.max(1))
        .count()
}
