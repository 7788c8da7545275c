//! Puts the tenant into the change feed's index. A read that leaves out one tenant's bulk change
//! can then pass over it without fetching each row.

use sea_orm_migration::prelude::*;

use crate::tables::{self, Indexes};

/// Rows are numbered in the order of `id`, so that stays second.
const INDEXES: Indexes = &[("changes_by_seq", "changes", "seq, id, tenant_id")];

#[derive(DeriveMigrationName)]
pub struct Migration;

#[async_trait::async_trait]
impl MigrationTrait for Migration {
    async fn up(&self, manager: &SchemaManager) -> Result<(), DbErr> {
        // In two statements, since OceanBase refuses to drop and add an index in one.
        if manager.has_index("changes", "changes_by_seq").await? {
            let mut old = Index::drop();
            old.name("changes_by_seq").table("changes");
            manager.drop_index(old).await?;
        }
        tables::add(manager, &[], INDEXES).await
    }
}
