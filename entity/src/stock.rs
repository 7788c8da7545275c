use sea_orm::entity::prelude::*;

/// One product in one cabinet: its place in the assortment, if it has one, and its balance.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "stock")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub cabinet_id: i64,
    #[sea_orm(primary_key, auto_increment = false)]
    pub product_id: i64,
    pub carried: bool,
    pub capacity: i64,
    pub low_at: Option<i64>,
    /// How far a driver fills it, if not to its capacity.
    pub fill_to: Option<i64>,
    /// Overrides the product's price.
    pub price: Option<i64>,
    /// A JSON array of `{"slot","capacity"}`.
    pub slots: Option<String>,
    pub balance: i64,
    /// When the count that `balance` starts from occurred.
    pub counted_at: Option<i64>,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
