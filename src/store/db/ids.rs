//! The ids that people see: those of keys and of webhooks.
//!
//! They are random. A counter would go back with a restore, and give a new key the id by which the
//! ledger, or somebody's own records, know another.

use std::ops::Range;

use entity::Unscoped;
use sea_orm::{ColumnTrait, EntityTrait, QueryFilter};

use super::tx::Tx;
use crate::domain::{Error, Result};

/// Eleven digits, which is the most that a spreadsheet shows in full.
const IDS: Range<i64> = 10_000_000_000..100_000_000_000;
const DRAWS: usize = 8;

impl Tx {
    pub async fn unused_id<E: EntityTrait>(&self, column: E::Column) -> Result<i64> {
        for _ in 0..DRAWS {
            let id = rand::random_range(IDS);
            if E::find_unscoped()
                .filter(column.eq(id))
                .one(&self.db)
                .await?
                .is_none()
            {
                return Ok(id);
            }
        }
        Err(Error::internal("every id that was drawn is taken"))
    }
}
