use sea_orm::entity::prelude::*;

use crate::{CabinetId, KeyId, MovementId, Owned};

/// An entry of the ledger. Never updated or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "movements")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: MovementId,
    pub cabinet_id: CabinetId,
    pub client_id: String,
    pub kind: String,
    /// A hash of the movement as sent, which tells a replay from a reused id.
    pub fingerprint: String,
    pub occurred_at: i64,
    pub reported_at: Option<i64>,
    pub received_at: i64,
    pub clock_suspect: bool,
    pub recorded_by: KeyId,
    pub voids: Option<String>,
    pub opening: Option<String>,
    /// The id of the driver's visit that it is a part of.
    pub visit: Option<String>,
    pub note: Option<String>,
    /// The cabinet's version once this was recorded.
    pub version: i64,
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
