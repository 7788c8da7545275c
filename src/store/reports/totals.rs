//! Adding up all the rows of a report.

use super::check_sums;
use crate::domain::reports::totals::Totals;
use crate::domain::{Error, Result};
use crate::store::db::sql::{Literal, Sql, joined, sql};
use crate::store::handles::Reads;

impl Reads {
    /// `rows` selects a column for each of the figures.
    pub(super) async fn add_up(&self, rows: Sql, figures: &[&'static str]) -> Result<Totals> {
        let sums = figures.iter().map(|figure| {
            sql!(
                ", CAST(COALESCE(SUM(r.{figure}), 0) AS SIGNED)",
                figure = Literal(figure)
            )
        });
        let query = sql!(
            "SELECT COUNT(*){sums} FROM ({rows}) r",
            sums = joined(sums, ""),
            rows
        );
        let row = query
            .raw_rows(&self.connection)
            .await?
            .pop()
            .ok_or_else(|| Error::internal("a sum gave no row"))?;
        let sums = (1..=figures.len())
            .map(|column| row.try_get_by_index(column))
            .collect::<Result<Vec<i64>, _>>()?;
        check_sums(sums.iter().copied())?;
        Ok(Totals::new(row.try_get_by_index(0)?, figures, sums))
    }
}
