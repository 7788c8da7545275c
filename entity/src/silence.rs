use sea_orm::entity::prelude::*;

use crate::{CabinetId, Owned};

/// A cabinet whose silence has had its event.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "silences")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub cabinet_id: CabinetId,
    pub last_seen_at: i64,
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
