//! The ways to begin a query. `clippy.toml` forbids sea-orm's own, which would let a query forget
//! its tenant.

#![expect(clippy::disallowed_methods, reason = "every other query begins here")]

use sea_orm::{ColumnTrait, DeleteMany, EntityTrait, QueryFilter, Select, UpdateMany, Value};

/// A table whose every row belongs to a tenant, or to a tenant's cabinet or movement.
pub trait Owned: EntityTrait {
    type Owner: Into<Value>;
    const OWNER: Self::Column;

    fn find_for(owner: Self::Owner) -> Select<Self> {
        Self::find().filter(Self::OWNER.eq(owner))
    }

    fn update_for(owner: Self::Owner) -> UpdateMany<Self> {
        Self::update_many().filter(Self::OWNER.eq(owner))
    }

    fn delete_for(owner: Self::Owner) -> DeleteMany<Self> {
        Self::delete_many().filter(Self::OWNER.eq(owner))
    }
}

/// For tables that have no owner, for jobs that serve every tenant, and for rows that are named by
/// ids which a query for one tenant has found.
pub trait Unscoped: EntityTrait {
    fn find_unscoped() -> Select<Self> {
        Self::find()
    }

    fn update_unscoped() -> UpdateMany<Self> {
        Self::update_many()
    }

    fn delete_unscoped() -> DeleteMany<Self> {
        Self::delete_many()
    }
}

impl<E: EntityTrait> Unscoped for E {}
