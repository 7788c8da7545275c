use sea_orm::entity::prelude::*;

use crate::{Owned, TenantId, WebhookId};

/// What an admin has set, and how far its deliveries have come.
#[derive(Clone, Default, Debug, PartialEq, Eq, DeriveEntityModel)]
#[sea_orm(table_name = "webhooks")]
pub struct Model {
    #[sea_orm(primary_key, auto_increment = false)]
    pub id: WebhookId,
    pub tenant_id: TenantId,
    pub url: String,
    /// A JSON array of names; empty for all.
    pub types: String,
    /// `event` or `chat`.
    pub format: String,
    pub created_at: i64,
    pub secret: String,
    pub old_secret: Option<String>,
    pub rotated_at: Option<i64>,
    pub disabled: bool,
    pub revision: i64,
    /// The instance that delivers. Its lease lasts as long as its heartbeats.
    pub holder: Option<String>,
    /// JSON, which the holder alone writes.
    pub progress: String,
}

#[derive(Copy, Clone, Debug, EnumIter, DeriveRelation)]
pub enum Relation {
    #[sea_orm(
        belongs_to = "super::tenant::Entity",
        from = "Column::TenantId",
        to = "super::tenant::Column::Id"
    )]
    Tenant,
}

impl ActiveModelBehavior for ActiveModel {}

impl Owned for Entity {
    type Owner = TenantId;
    const OWNER: Column = Column::TenantId;
}
