use sea_orm::entity::prelude::*;

use crate::{Owned, TenantId};

/// An event in its tenant's log.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "events")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub tenant_id: TenantId,
    /// Consecutive within the tenant.
    #[sea_orm(primary_key, auto_increment = false)]
    pub number: i64,
    pub id: String,
    #[sea_orm(column_name = "type")]
    pub kind: String,
    /// The code of the cabinet that it is about.
    pub cabinet: Option<String>,
    pub created_at: i64,
    pub bytes: i64,
    pub body: String,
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
