use sea_orm::entity::prelude::*;

use crate::{CabinetId, Owned, ProductId};

/// An item's units of one last good day, as its latest line other than a sale left them.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "lots")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub cabinet_id: CabinetId,
    #[sea_orm(primary_key, auto_increment = false)]
    pub product_id: ProductId,
    /// A day, such as 2026-03-01.
    #[sea_orm(primary_key, auto_increment = false)]
    pub expires_on: String,
    pub quantity: i64,
    /// How many of the item's units have later dates.
    pub later: i64,
    pub stocked_at: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::cabinet::Entity",
        from = "Column::CabinetId",
        to = "super::cabinet::Column::Id"
    )]
    Cabinet,
    #[sea_orm(
        belongs_to = "super::product::Entity",
        from = "Column::ProductId",
        to = "super::product::Column::Id"
    )]
    Product,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = CabinetId;
    const OWNER: Column = Column::CabinetId;
}
