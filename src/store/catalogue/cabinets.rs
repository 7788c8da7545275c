//! Cabinets.

use std::collections::BTreeSet;

use entity::cabinet::{self, Column};
use entity::{Owned, Unscoped, product};
use sea_orm::ActiveValue::NotSet;
use sea_orm::sea_query::Expr;
use sea_orm::{
    ColumnTrait, ConnectionTrait, EntityTrait, ExprTrait, FromQueryResult, IntoActiveModel,
    QueryFilter, QueryOrder, QuerySelect,
};

use super::lookalikes::Codes;
use super::search::matching;
use super::tags::{check_tags, either, is_tagged, tags_of};
use crate::domain::cached::etag::{Precondition, Versioned};
use crate::domain::cached::feed::Committed;
use crate::domain::cached::key::CacheKey;
use crate::domain::catalogue::cabinet::{
    Cabinet, CabinetFilter, CabinetOrder, CabinetPatch, NewCabinet,
};
use crate::domain::catalogue::created::{Created, Lookalikes};
use crate::domain::catalogue::group::Tags;
use crate::domain::catalogue::stock::Fill;
use crate::domain::events::catalogue::{Description, cabinet_changed};
use crate::domain::page::{Page, Paging};
use crate::domain::search::search_text;
use crate::domain::{CabinetId, Error, Ident, Result, TenantId, Time};
use crate::store::db::connect::Timeout;
use crate::store::db::permits::WriteQueue;
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Literal, ROWS_PER_STATEMENT, Sql, padded, sql};
use crate::store::db::tx::Tx;
use crate::store::handles::{Reads, Writes};

/// For a query that calls the cabinet `c`.
pub const LAST_SEEN: Literal = Literal(
    "(SELECT MAX(k.last_used_at) FROM api_keys k WHERE k.cabinet_id = c.id AND k.role = 'device')",
);

#[derive(FromQueryResult)]
struct CabinetRow {
    #[sea_orm(nested)]
    cabinet: cabinet::Model,
    last_seen_at: Option<i64>,
}

impl Writes {
    pub async fn create_cabinet(
        self,
        tenant: TenantId,
        new: NewCabinet,
        lookalikes: Lookalikes,
    ) -> Result<Committed<Versioned<Created<Cabinet>>>> {
        let new = &new;
        self.write(
            WriteQueue::Catalogue(tenant),
            Timeout::ORDINARY,
            |mut tx| async move {
                tx.lock_catalogue(tenant).await?;
                let old = tx.lock_cabinet_or_tombstone(tenant, &new.code).await?;
                let revived = old.is_some();
                let is_taken = old.as_ref().is_some_and(|old| !old.deleted);
                if !is_taken && !lookalikes.allow_lookalikes {
                    tx.refuse_twins(tenant, Codes::Cabinets, "code", vec![&new.code])
                        .await?;
                    tx.refuse_twin_tags(tenant, &new.tags.clone().unwrap_or_default())
                        .await?;
                }
                let cabinet = tx.create_cabinet(tenant, new, old).await?;
                tx.save_stock_changes(&mut [cabinet]).await?;
                let Versioned(thing, revision) = shown(&tx.db, tenant, &new.code).await?;
                tx.commit(Versioned(Created { thing, revived }, revision))
                    .await
            },
        )
        .await
    }

    pub async fn edit_cabinet(
        self,
        tenant: TenantId,
        code: Ident,
        patch: CabinetPatch,
        precondition: Precondition,
        lookalikes: Lookalikes,
    ) -> Result<Committed<Versioned<Cabinet>>> {
        let code = &code;
        let patch = &patch;
        let precondition = &precondition;
        self.write(
            WriteQueue::Cabinets(tenant),
            Timeout::ORDINARY,
            |mut tx| async move {
                let mut cabinet = tx.lock_cabinet(tenant, code).await?;
                precondition.check(cabinet.revision)?;
                if let Some(Some(tags)) = &patch.tags
                    && !lookalikes.allow_lookalikes
                {
                    tx.refuse_twin_tags(tenant, tags).await?;
                }
                tx.edit_cabinet(&mut cabinet, patch).await?;
                let edited = shown(&tx.db, tenant, code).await?;
                tx.commit(edited).await
            },
        )
        .await
    }
}

impl Reads {
    pub async fn get_cabinet(self, tenant: TenantId, code: Ident) -> Result<Versioned<Cabinet>> {
        self.db
            .within(Timeout::ORDINARY, shown(&self.connection, tenant, &code))
            .await
    }

    pub async fn list_cabinets(
        self,
        tenant: TenantId,
        filter: CabinetFilter,
        paging: Paging,
    ) -> Result<Page<Cabinet>> {
        let after = paging.position::<(i64, i64, String)>()?;
        let (order, after) = match filter.sort {
            None | Some(CabinetOrder::Code) => (
                sql!("code"),
                after.map(|(.., code)| sql!("AND code > {code}", code)),
            ),
            Some(CabinetOrder::Attention) => (
                sql!("empty_items DESC, low_items DESC, code"),
                after.map(|(empty, low, code)| {
                    sql!(
                        "AND (0 - empty_items, 0 - low_items, code) > ({empty}, {low}, {code})",
                        empty,
                        low,
                        code
                    )
                }),
            ),
            Some(CabinetOrder::LastSeen) => (
                sql!("0 - COALESCE({LAST_SEEN}, 0), code", LAST_SEEN),
                after.map(|(seen, _, code)| {
                    sql!(
                        "AND (0 - COALESCE({LAST_SEEN}, 0), code) > ({seen}, {code})",
                        LAST_SEEN,
                        seen,
                        code
                    )
                }),
            ),
        };
        let is_wanted = self.cabinets_matching(tenant, &filter).await?;
        // The page is cut first, so that only its rows look up their keys.
        let query = sql!(
            "SELECT c.*, {LAST_SEEN} AS last_seen_at
             FROM (SELECT * FROM cabinets c WHERE {is_wanted} {after}
                   ORDER BY {order} LIMIT {limit}) c
             ORDER BY {order}",
            LAST_SEEN,
            is_wanted,
            after,
            order,
            limit = paging.rows_to_fetch(),
        );
        let rows = self
            .db
            .within(Timeout::ORDINARY, query.all::<CabinetRow>(&self.connection))
            .await?;
        let position = |row: &CabinetRow| {
            let code = row.cabinet.code.clone();
            match filter.sort {
                Some(CabinetOrder::LastSeen) => (-row.last_seen_at.unwrap_or(0), 0, code),
                _ => (-row.cabinet.empty_items, -row.cabinet.low_items, code),
            }
        };
        let page = paging.page(rows, position);
        let tags = tags_of(
            &self.connection,
            page.items.iter().map(|row| row.cabinet.id).collect(),
        );
        let mut tags = self.db.within(Timeout::ORDINARY, tags).await?;
        Ok(page.map(|row| cabinet_of(tags.remove(&row.cabinet.id).unwrap_or_default(), row)))
    }

    pub async fn count_cabinets(self, tenant: TenantId, filter: CabinetFilter) -> Result<i64> {
        let is_wanted = self.cabinets_matching(tenant, &filter).await?;
        let query = sql!(
            "SELECT COUNT(*) FROM cabinets c WHERE {is_wanted}",
            is_wanted
        );
        let count = self
            .db
            .within(Timeout::ORDINARY, query.first(&self.connection))
            .await?;
        Ok(count.unwrap_or(0))
    }

    /// The condition that cabinet `c` is the tenant's, and passes the filter.
    async fn cabinets_matching(&self, tenant: TenantId, filter: &CabinetFilter) -> Result<Sql> {
        let carries = carries(&self.connection, tenant, filter.sku.as_ref());
        let carries = self.db.within(Timeout::ORDINARY, carries).await?;
        self.db
            .within(
                Timeout::ORDINARY,
                check_tags(&self.connection, tenant, &filter.tag),
            )
            .await?;
        let is_found = matching(filter.q.as_deref(), false);
        let unseen = filter
            .unseen_since
            .map(|since| sql!("AND COALESCE({LAST_SEEN}, 0) < {since}", LAST_SEEN, since));
        let seen = filter
            .seen_since
            .map(|since| sql!("AND {LAST_SEEN} >= {since}", LAST_SEEN, since));
        let is_tagged = either(None, is_tagged("c.id", tenant, &filter.tag));
        Ok(sql!(
            "tenant_id = {tenant} AND deleted = {deleted}
             {is_found} {unseen} {seen} {is_tagged} {carries}",
            tenant,
            deleted = filter.deleted,
            is_found,
            unseen,
            seen,
            is_tagged,
            carries,
        ))
    }
}

impl Tx {
    pub async fn lock_cabinet(&self, tenant: TenantId, code: &Ident) -> Result<cabinet::Model> {
        let row = self.lock_cabinet_or_tombstone(tenant, code).await?;
        row.filter(|row| !row.deleted)
            .ok_or_else(|| Error::not_found("cabinet", code))
    }

    pub async fn lock_cabinet_or_tombstone(
        &self,
        tenant: TenantId,
        code: &Ident,
    ) -> Result<Option<cabinet::Model>> {
        let query = cabinet::Entity::find_for(tenant).filter(Column::Code.eq(code.as_str()));
        Ok(query.lock_exclusive().one(&self.db).await?)
    }

    /// In order of id, so that two writers cannot deadlock. Pass a longer list sorted, a
    /// statement's worth at a time.
    pub async fn lock_cabinets(&self, ids: &[CabinetId]) -> Result<Vec<cabinet::Model>> {
        let query = cabinet::Entity::find_unscoped()
            .filter(Column::Id.is_in(padded(ids.to_vec())))
            .order_by_asc(Column::Id);
        Ok(query.lock_exclusive().all(&self.db).await?)
    }

    /// Inserts the cabinet or revives `old`. The caller ends with `save_stock_changes`.
    pub async fn create_cabinet(
        &mut self,
        tenant: TenantId,
        new: &NewCabinet,
        old: Option<cabinet::Model>,
    ) -> Result<cabinet::Model> {
        let name = new.name.0.clone();
        let location = new.location.clone().map(|location| location.0);
        let tags = new.tags.clone().unwrap_or_default();
        let may_have_tags = old.is_some() || !tags.0.is_empty();
        let cabinet = match old {
            Some(old) if !old.deleted => return Err(Error::already_exists("cabinet", &new.code)),
            Some(old) => {
                let revived = redescribed(
                    cabinet::Model {
                        deleted: false,
                        ..old
                    },
                    name,
                    location,
                );
                self.upsert(vec![revived.clone().into_active_model()])
                    .await?;
                revived
            }
            None => {
                let empty = cabinet::Model {
                    tenant_id: tenant,
                    code: new.code.to_string(),
                    ..Default::default()
                };
                let row = redescribed(empty, name, location);
                let insert = cabinet::Entity::insert(cabinet::ActiveModel {
                    id: NotSet,
                    ..row.clone().into_active_model()
                });
                cabinet::Model {
                    id: insert.exec(&self.db).await?.last_insert_id,
                    ..row
                }
            }
        };
        if may_have_tags {
            self.replace_tags(tenant, cabinet.id, &tags).await?;
        }
        self.emit(
            tenant,
            [cabinet_changed(
                &cabinet.code,
                None,
                Some(description(&cabinet, &tags)),
            )],
        )
        .await?;
        Ok(cabinet)
    }

    pub async fn edit_cabinet(
        &mut self,
        cabinet: &mut cabinet::Model,
        patch: &CabinetPatch,
    ) -> Result<()> {
        let name = patch
            .name
            .clone()
            .map_or_else(|| cabinet.name.clone(), |name| name.0);
        let location = patch
            .location
            .clone()
            .map_or_else(|| cabinet.location.clone(), |new| new.map(|new| new.0));
        let is_described_alike = (&name, &location) == (&cabinet.name, &cabinet.location);
        if is_described_alike && patch.tags.is_none() {
            return Ok(());
        }
        let tenant = cabinet.tenant_id;
        let old_tags = tags_of_one(&self.db, cabinet.id).await?;
        let tags = patch
            .tags
            .clone()
            .map_or_else(|| old_tags.clone(), Option::unwrap_or_default);
        if tags != old_tags {
            self.replace_tags(tenant, cabinet.id, &tags).await?;
        } else if is_described_alike {
            return Ok(());
        }
        let old = std::mem::replace(cabinet, redescribed(cabinet.clone(), name, location));
        self.upsert(vec![cabinet.clone().into_active_model()])
            .await?;
        let event = cabinet_changed(
            &old.code,
            Some(description(&old, &old_tags)),
            Some(description(cabinet, &tags)),
        );
        self.emit(tenant, [event]).await
    }

    /// Gives locked cabinets their next versions, and stores all that a change to their stock
    /// touches.
    pub async fn save_stock_changes(&mut self, cabinets: &mut [cabinet::Model]) -> Result<()> {
        for cabinet in &mut *cabinets {
            cabinet.version += 1;
            self.changed(stock_key(cabinet), cabinet.version);
        }
        self.save_stock_totals(cabinets).await
    }

    pub async fn save_stock_totals(&self, cabinets: &[cabinet::Model]) -> Result<()> {
        if cabinets.is_empty() {
            return Ok(());
        }
        let rows = Rows::of(cabinets)
            .number("id", |cabinet| cabinet.id)
            .number("version", |cabinet| cabinet.version)
            .number("assortment_revision", |cabinet| cabinet.assortment_revision)
            .number("items", |cabinet| cabinet.items)
            .number("capacity", |cabinet| cabinet.capacity)
            .number("quantity", |cabinet| cabinet.quantity)
            .number("low_items", |cabinet| cabinet.low_items)
            .number("empty_items", |cabinet| cabinet.empty_items)
            .number("deleted", |cabinet| i64::from(cabinet.deleted));
        rows.update("cabinets", self.dialect).run(&self.db).await?;
        Ok(())
    }

    pub async fn bump_cabinets(&mut self, ids: BTreeSet<CabinetId>) -> Result<()> {
        for ids in Vec::from_iter(ids).chunks(ROWS_PER_STATEMENT) {
            for cabinet in self.lock_cabinets(ids).await? {
                self.changed(stock_key(&cabinet), cabinet.version + 1);
            }
            cabinet::Entity::update_unscoped()
                .col_expr(Column::Version, Expr::col(Column::Version).add(1))
                .filter(Column::Id.is_in(padded(ids.to_vec())))
                .exec(&self.db)
                .await?;
        }
        Ok(())
    }
}

fn stock_key(cabinet: &cabinet::Model) -> CacheKey {
    CacheKey::Stock(cabinet.tenant_id, Ident::stored(&cabinet.code))
}

pub fn description<'a>(cabinet: &'a cabinet::Model, tags: &'a Tags) -> Description<'a> {
    Description {
        name: &cabinet.name,
        location: cabinet.location.as_deref(),
        tags,
    }
}

pub fn fill_of(cabinet: &cabinet::Model) -> Fill {
    let &cabinet::Model {
        items,
        capacity,
        quantity,
        low_items,
        empty_items,
        ..
    } = cabinet;
    Fill {
        items,
        capacity,
        quantity,
        low_items,
        empty_items,
    }
}

pub fn set_fill(c: &mut cabinet::Model, fill: Fill) {
    Fill {
        items: c.items,
        capacity: c.capacity,
        quantity: c.quantity,
        low_items: c.low_items,
        empty_items: c.empty_items,
    } = fill;
}

fn redescribed(old: cabinet::Model, name: String, location: Option<String>) -> cabinet::Model {
    let search = search_text(
        [old.code.as_str(), &name]
            .into_iter()
            .chain(location.as_deref()),
    );
    cabinet::Model {
        name,
        location,
        search,
        revision: old.revision + 1,
        ..old
    }
}

/// The condition that cabinet `c` carries the product, which must exist.
async fn carries(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    sku: Option<&Ident>,
) -> Result<Option<Sql>> {
    let Some(sku) = sku else { return Ok(None) };
    let product = product::Entity::find_for(tenant)
        .filter(product::Column::Sku.eq(sku.as_str()))
        .one(db)
        .await?
        .ok_or_else(|| Error::not_found("product", sku))?;
    Ok(Some(sql!(
        "AND (SELECT s.carried FROM stock s WHERE s.cabinet_id = c.id AND s.product_id = {id})",
        id = product.id
    )))
}

/// The tags are read last. Should an edit come between, the revision is the older, and an
/// `If-Match` fails safe.
async fn shown(
    db: &impl ConnectionTrait,
    tenant: TenantId,
    code: &Ident,
) -> Result<Versioned<Cabinet>> {
    let query = sql!(
        "SELECT c.*, {LAST_SEEN} AS last_seen_at FROM cabinets c
         WHERE tenant_id = {tenant} AND code = {code} AND NOT deleted",
        LAST_SEEN,
        tenant,
        code,
    );
    let row = query
        .all::<CabinetRow>(db)
        .await?
        .pop()
        .ok_or_else(|| Error::not_found("cabinet", code))?;
    let revision = row.cabinet.revision;
    Ok(Versioned(
        cabinet_of(tags_of_one(db, row.cabinet.id).await?, row),
        revision,
    ))
}

pub async fn tags_of_one(db: &impl ConnectionTrait, cabinet_id: CabinetId) -> Result<Tags> {
    Ok(tags_of(db, vec![cabinet_id])
        .await?
        .remove(&cabinet_id)
        .unwrap_or_default())
}

fn cabinet_of(
    tags: Tags,
    CabinetRow {
        cabinet,
        last_seen_at,
    }: CabinetRow,
) -> Cabinet {
    let fill = fill_of(&cabinet);
    let last_seen_at = last_seen_at.map(Time);
    Cabinet {
        code: cabinet.code,
        name: cabinet.name,
        location: cabinet.location,
        tags,
        fill,
        last_seen_at,
    }
}
