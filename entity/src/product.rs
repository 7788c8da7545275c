use sea_orm::entity::prelude::*;

/// A product. A deleted one stays as a tombstone, so its version never restarts.
#[derive(Clone, Debug, Default, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "products")]
pub struct Model {
    #[sea_orm(primary_key)]
    pub id: i64,
    pub tenant_id: i64,
    pub sku: String,
    pub name: String,
    pub price: i64,
    pub barcode: Option<String>,
    pub category: Option<String>,
    pub image_url: Option<String>,
    pub unit_cost: Option<i64>,
    pub shelf_life_days: Option<i64>,
    /// The searchable fields, without case or accents. They are folded here because databases disagree about case.
    pub search: String,
    pub version: i64,
    pub deleted: bool,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {}

impl ActiveModelBehavior for ActiveModel {}
