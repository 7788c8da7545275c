use sea_orm::entity::prelude::*;

use crate::{CabinetId, KeyId, Owned, TenantId};

/// An API key, or a shopper's token. Only the secret's SHA-256 is stored.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "api_keys")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: KeyId,
    pub tenant_id: TenantId,
    pub hash: String,
    pub role: String,
    pub name: Option<String>,
    pub cabinet_id: Option<CabinetId>,
    /// The key that made this one; none if a command or the root key did.
    pub created_by: Option<KeyId>,
    pub created_at: i64,
    pub expires_at: Option<i64>,
    pub last_used_at: Option<i64>,
    pub version: i64,
    pub deleted: bool,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::tenant::Entity",
        from = "Column::TenantId",
        to = "super::tenant::Column::Id"
    )]
    Tenant,
    #[sea_orm(
        belongs_to = "super::cabinet::Entity",
        from = "Column::CabinetId",
        to = "super::cabinet::Column::Id"
    )]
    Cabinet,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = TenantId;
    const OWNER: Column = Column::TenantId;
}
