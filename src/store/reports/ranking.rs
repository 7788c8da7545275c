//! Pages of a report in the order of one of its figures. No index has such an order, so each page reads the whole scope.

use sea_orm::FromQueryResult;

use crate::domain::page::{Page, Paging};
use crate::domain::{Error, Result};
use crate::store::Store;
use crate::store::db::sql::{Sql, sql};

pub struct Ranking<'a> {
    /// A whole number, made of the rows' columns. The least comes first.
    pub rank: &'a str,
    /// The columns of text that tell rows of one rank apart.
    pub keys: &'a [&'a str],
}

/// A row with its place in the order.
struct Ranked<T> {
    row: T,
    rank: i64,
    keys: Vec<String>,
}

impl Store {
    pub(super) async fn ranked_page<T: FromQueryResult>(
        &self,
        rows: Sql,
        Ranking { rank, keys }: Ranking<'_>,
        paging: &Paging,
    ) -> Result<Page<T>> {
        let order = keys.join(", ");
        let mut query = sql!(format!(
            "SELECT r.*, CAST({rank} AS SIGNED) AS ranked FROM ("
        ))
        .then(rows)
        .then(sql!(") r"));
        if let Some((after_rank, after_keys)) = paging.position::<(i64, Vec<String>)>()? {
            if after_keys.len() != keys.len() {
                return Err(Error::invalid(
                    "after",
                    "is not a `next` that this list gave",
                ));
            }
            let mut after = sql!(
                format!("WHERE ({rank}, {order}) > (?{})", ", ?".repeat(keys.len())),
                after_rank
            );
            after.values.extend(after_keys.into_iter().map(Into::into));
            query = query.then(after);
        }
        let query = query.then(sql!(
            format!("ORDER BY ranked, {order} LIMIT ?"),
            paging.rows_to_fetch()
        ));
        let mut ranked = Vec::new();
        for row in query.raw_rows(&self.lists).await? {
            let keys = keys
                .iter()
                .map(|key| row.try_get("", key))
                .collect::<Result<_, _>>()?;
            ranked.push(Ranked {
                row: T::from_query_result(&row, "")?,
                rank: row.try_get("", "ranked")?,
                keys,
            });
        }
        Ok(paging
            .page(ranked, |ranked_row| {
                (ranked_row.rank, ranked_row.keys.clone())
            })
            .map(|ranked_row| ranked_row.row))
    }
}
