use sea_orm::entity::prelude::*;

use crate::CabinetId;

/// The one row that says how far the search for silent cabinets has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "silence_watch")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: i64,
    pub after_cabinet: CabinetId,
    pub looked_at: Option<i64>,
    /// When looking began again after an outage.
    pub resumed_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
