//! Pages of a report in the order of one of its figures. No index has such an order, so each page
//! reads the whole scope.

use sea_orm::FromQueryResult;

use crate::domain::page::{Page, Paging};
use crate::domain::{Error, Result};
use crate::store::db::sql::{Literal, Sql, joined, sql};
use crate::store::handles::Reads;

pub struct Ranking {
    /// A whole number, made of the rows' columns. The least comes first.
    pub rank: &'static str,
    /// The columns of text that tell rows of one rank apart.
    pub keys: &'static [&'static str],
}

impl Ranking {
    /// Selects all the rows, in this order.
    pub fn applied_to(self, rows: Sql) -> Sql {
        sql!(
            "SELECT * FROM ({rows}) r ORDER BY {rank}, {keys}",
            rows,
            rank = Literal(self.rank),
            keys = joined(self.keys.iter().copied().map(Literal), ", "),
        )
    }
}

/// A row with its place in the order.
struct Ranked<T> {
    row: T,
    rank: i64,
    keys: Vec<String>,
}

impl Reads {
    pub(super) async fn ranked_page<T: FromQueryResult>(
        &self,
        rows: Sql,
        Ranking { rank, keys }: Ranking,
        paging: &Paging,
    ) -> Result<Page<T>> {
        let rank = Literal(rank);
        let key_columns = joined(keys.iter().copied().map(Literal), ", ");
        let after = match paging.position::<(i64, Vec<String>)>()? {
            None => None,
            Some((_, after_keys)) if after_keys.len() != keys.len() => {
                return Err(Error::invalid(
                    "after",
                    "is not a `next` that this list gave",
                ));
            }
            Some((after_rank, after_keys)) => Some(sql!(
                "WHERE ({rank}, {key_columns}) > ({after_rank}, {after_keys})",
                rank,
                key_columns,
                after_rank,
                after_keys = joined(after_keys, ", "),
            )),
        };
        let query = sql!(
            "SELECT r.*, CAST({rank} AS SIGNED) AS ranked FROM ({rows}) r {after}
             ORDER BY ranked, {key_columns} LIMIT {limit}",
            rank,
            rows,
            after,
            key_columns,
            limit = paging.rows_to_fetch(),
        );
        let mut ranked = Vec::new();
        for row in query.raw_rows(&self.connection).await? {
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
