use sea_orm::entity::prelude::*;

/// One product of a movement. It repeats the movement's place, kind and time for the indexes' sake.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "movement_lines")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub movement_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub position: i64,
    pub tenant_id: i64,
    pub cabinet_id: i64,
    pub product_id: i64,
    pub kind: String,
    pub occurred_at: i64,
    pub quantity: i64,
    pub price: Option<i64>,
    /// How many of its units have each last good day, as a JSON object.
    pub dates: Option<String>,
    /// The product's balance once this was recorded.
    pub balance: i64,
    /// The time of the count that already covered this line when it arrived.
    pub superseded_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
