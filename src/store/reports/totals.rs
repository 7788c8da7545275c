//! Adding up all the rows of a report.

use super::check_sums;
use crate::domain::reports::totals::Totals;
use crate::domain::{Error, Result};
use crate::store::Store;
use crate::store::db::sql::{Sql, sql, sum};

impl Store {
    /// `rows` selects a column for each of the figures.
    pub(super) async fn add_up(&self, rows: Sql, figures: &[&str]) -> Result<Totals> {
        let sums: String = figures
            .iter()
            .map(|figure| format!(", {}", sum(&format!("r.{figure}"))))
            .collect();
        let query = sql!(format!("SELECT COUNT(*){sums} FROM ("))
            .then(rows)
            .then(sql!(") r"));
        let row = query
            .raw_rows(&self.lists)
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
