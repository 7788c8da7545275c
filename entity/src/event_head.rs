use sea_orm::entity::prelude::*;

use crate::{Owned, TenantId};

/// Where a tenant's log of events begins and ends. Its row is the lock for numbering them.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "event_heads")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    pub last_number: i64,
    pub last_id: String,
    pub pruned_number: i64,
    pub pruned_id: String,
    /// Each type's last number, as a JSON object.
    pub last_by_type: String,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::tenant::Entity",
        from = "Column::TenantId",
        to = "super::tenant::Column::Id"
    )]
    Tenant,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = TenantId;
    const OWNER: Column = Column::TenantId;
}
