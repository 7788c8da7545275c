use sea_orm::entity::prelude::*;

/// A row of the change feed: the cached thing named here now has at least this version.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "changes")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    /// Given after the commit, because ids commit out of order.
    pub seq: Option<i64>,
    pub kind: String,
    pub tenant_id: i64,
    pub name: String,
    pub version: i64,
    pub created_at: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
