use sea_orm::entity::prelude::*;

/// An entry of the ledger. Never updated or removed.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "movements")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub cabinet_id: i64,
    pub client_id: String,
    pub kind: String,
    /// A hash of the movement as sent, which tells a replay from a reused id.
    pub fingerprint: String,
    pub occurred_at: i64,
    pub reported_at: Option<i64>,
    pub received_at: i64,
    pub clock_suspect: bool,
    pub recorded_by: i64,
    pub voids: Option<String>,
    pub opening: Option<String>,
    /// The id of the driver's visit that it is a part of.
    pub visit: Option<String>,
    pub note: Option<String>,
    /// The cabinet's version once this was recorded.
    pub version: i64,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
