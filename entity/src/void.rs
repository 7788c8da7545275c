use sea_orm::entity::prelude::*;

use crate::{MovementId, Owned};

/// Says that a movement has been cancelled.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "voids")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub movement_id: MovementId,
    /// The `client_id` of the void.
    pub voided_by: String,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::movement::Entity",
        from = "Column::MovementId",
        to = "super::movement::Column::Id"
    )]
    Movement,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = MovementId;
    const OWNER: Column = Column::MovementId;
}
