use sea_orm::entity::prelude::*;

use crate::{CabinetId, KeyId, Owned};

/// A door opening. It outlives its token, because its sale may arrive at any time.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "openings")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub cabinet_id: CabinetId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub client_id: String,
    pub opened_at: i64,
    pub opened_by: KeyId,
    /// With the opener's key, this gives the token again on a retry.
    pub salt: String,
    pub token_id: KeyId,
    pub expires_at: i64,
    /// A sale has named it.
    pub is_closed: bool,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::cabinet::Entity",
        from = "Column::CabinetId",
        to = "super::cabinet::Column::Id"
    )]
    Cabinet,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = CabinetId;
    const OWNER: Column = Column::CabinetId;
}
