//! Cabinets.

use std::collections::BTreeSet;

use entity::api_key;
use entity::cabinet::{self, Column};
use sea_orm::ActiveValue::NotSet;
use sea_orm::{ColumnTrait, EntityTrait, FromQueryResult, IntoActiveModel, QueryFilter, QueryOrder, QuerySelect};

use crate::domain::cached::etag::{Precondition, Versioned};
use crate::domain::cached::feed::Written;
use crate::domain::cached::key::CacheKey;
use crate::domain::catalogue::cabinet::{Cabinet, CabinetFilter, CabinetOrder, CabinetPatch, NewCabinet};
use crate::domain::catalogue::stock::Fill;
use crate::domain::events::catalogue::{Description, cabinet_changed};
use crate::domain::page::{Page, Paging};
use crate::domain::scalar::search_text;
use crate::domain::{Error, Ident, Result, TenantId, Time};
use crate::store::db::sql::{ROWS_PER_STATEMENT, Sql, containing, padded, sql};
use crate::store::db::tx::Tx;
use crate::store::{Store, Timeout, Writer};

/// For a query that calls the cabinet `c`.
pub const LAST_SEEN: &str =
    "(SELECT MAX(k.last_used_at) FROM api_keys k WHERE k.cabinet_id = c.id AND k.role = 'device')";

#[derive(FromQueryResult)]
struct Listed {
    #[sea_orm(nested)]
    cabinet: cabinet::Model,
    last_seen_at: Option<i64>,
}

impl Store {
    pub async fn create_cabinet(self, tenant: TenantId, new: NewCabinet) -> Result<Written<Versioned<Cabinet>>> {
        let new = &new;
        self.write(Writer::Catalogue(tenant), Timeout::ORDINARY, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let old = tx.lock_cabinet_or_tombstone(tenant, &new.code).await?;
            let mut cabinet = tx.create_cabinet(tenant, new, old).await?;
            tx.save_stock_change(&mut cabinet).await?;
            let created = tx.shown(tenant, &new.code).await?;
            tx.commit(created).await
        })
        .await
    }

    pub async fn get_cabinet(self, tenant: TenantId, code: Ident) -> Result<Versioned<Cabinet>> {
        shown(self.within(Timeout::ORDINARY, select_one(tenant, &code).all(&self.lists)).await?, &code)
    }

    pub async fn list_cabinets(self, tenant: TenantId, filter: CabinetFilter, paging: Paging) -> Result<Page<Cabinet>> {
        let after = paging.position::<(i64, i64, String)>()?;
        let (after, order) = if filter.sort == Some(CabinetOrder::Attention) {
            let position = "AND (0 - empty_items, 0 - low_items, code) > (?, ?, ?)";
            (after.map(|(empty, low, code)| sql!(position, empty, low, code)), "empty_items DESC, low_items DESC, code")
        } else {
            (after.map(|(.., code)| sql!("AND code > ?", code)), "code")
        };
        // The page is cut first, so that only its rows look up their keys.
        let query = sql!(format!("SELECT c.*, {LAST_SEEN} AS last_seen_at FROM"))
            .then(sql!("(SELECT * FROM cabinets c WHERE tenant_id = ? AND NOT deleted", tenant.0))
            .then(filter.q.map(|q| sql!("AND search LIKE ? ESCAPE '!'", containing(&q))))
            .then(filter.unseen_since.map(|since| sql!(format!("AND COALESCE({LAST_SEEN}, 0) < ?"), since.0)))
            .then(after)
            .then(sql!(format!("ORDER BY {order} LIMIT ?) c ORDER BY {order}"), paging.rows_to_fetch()));
        let rows = self.within(Timeout::ORDINARY, query.all::<Listed>(&self.lists)).await?;
        let position =
            |Listed { cabinet, .. }: &Listed| (-cabinet.empty_items, -cabinet.low_items, cabinet.code.clone());
        Ok(paging.page(rows, position).map(cabinet_of))
    }

    pub async fn edit_cabinet(
        self,
        tenant: TenantId,
        code: Ident,
        patch: CabinetPatch,
        precondition: Precondition,
    ) -> Result<Written<Versioned<Cabinet>>> {
        let code = &code;
        let patch = &patch;
        let precondition = &precondition;
        self.write(Writer::Cabinets(tenant), Timeout::ORDINARY, |mut tx| async move {
            let mut cabinet = tx.lock_cabinet(tenant, code).await?;
            precondition.check(cabinet.revision)?;
            tx.edit_cabinet(&mut cabinet, patch).await?;
            let edited = tx.shown(tenant, code).await?;
            tx.commit(edited).await
        })
        .await
    }

    /// Keeps the ledger and the balances, empties the assortment, and revokes the cabinet's keys and tokens.
    pub async fn delete_cabinet(
        self,
        tenant: TenantId,
        code: Ident,
        precondition: Precondition,
    ) -> Result<Written<()>> {
        let code = &code;
        let precondition = &precondition;
        self.write(Writer::Catalogue(tenant), Timeout::ORDINARY, |mut tx| async move {
            tx.lock_catalogue(tenant).await?;
            let mut cabinet = tx.lock_cabinet(tenant, code).await?;
            precondition.check(cabinet.revision)?;
            tx.replace_assortment(&mut cabinet, Vec::new()).await?;
            cabinet.deleted = true;
            tx.save_stock_change(&mut cabinet).await?;
            tx.revoke_keys(api_key::Column::CabinetId.eq(cabinet.id)).await?;
            tx.tell(tenant, [cabinet_changed(&cabinet.code, Some(description(&cabinet)), None)]).await?;
            tx.commit(()).await
        })
        .await
    }
}

impl Tx {
    pub async fn lock_cabinet(&self, tenant: TenantId, code: &Ident) -> Result<cabinet::Model> {
        let row = self.lock_cabinet_or_tombstone(tenant, code).await?;
        row.filter(|row| !row.deleted).ok_or_else(|| Error::not_found("cabinet", code))
    }

    pub async fn lock_cabinet_or_tombstone(&self, tenant: TenantId, code: &Ident) -> Result<Option<cabinet::Model>> {
        let query =
            cabinet::Entity::find().filter(Column::TenantId.eq(tenant.0)).filter(Column::Code.eq(code.as_str()));
        Ok(query.lock_exclusive().one(&self.db).await?)
    }

    /// In order of id, so that two writers cannot deadlock. Pass a longer list sorted, a statement's worth at a time.
    pub async fn lock_cabinets(&self, ids: &[i64]) -> Result<Vec<cabinet::Model>> {
        let query = cabinet::Entity::find().filter(Column::Id.is_in(padded(ids.to_vec()))).order_by_asc(Column::Id);
        Ok(query.lock_exclusive().all(&self.db).await?)
    }

    /// Inserts the cabinet or revives `old`. The caller ends with `save_stock_change`.
    pub async fn create_cabinet(
        &mut self,
        tenant: TenantId,
        new: &NewCabinet,
        old: Option<cabinet::Model>,
    ) -> Result<cabinet::Model> {
        let name = new.name.0.clone();
        let location = new.location.clone().map(|location| location.0);
        let cabinet = match old {
            Some(old) if !old.deleted => return Err(Error::already_exists("cabinet", &new.code)),
            Some(old) => {
                let revived = redescribed(cabinet::Model { deleted: false, ..old }, name, location);
                self.upsert(vec![revived.clone().into_active_model()]).await?;
                revived
            }
            None => {
                let empty = cabinet::Model { tenant_id: tenant.0, code: new.code.to_string(), ..Default::default() };
                let row = redescribed(empty, name, location);
                let insert =
                    cabinet::Entity::insert(cabinet::ActiveModel { id: NotSet, ..row.clone().into_active_model() });
                cabinet::Model { id: insert.exec(&self.db).await?.last_insert_id, ..row }
            }
        };
        self.tell(tenant, [cabinet_changed(&cabinet.code, None, Some(description(&cabinet)))]).await?;
        Ok(cabinet)
    }

    pub async fn edit_cabinet(&mut self, cabinet: &mut cabinet::Model, patch: &CabinetPatch) -> Result<()> {
        let name = patch.name.clone().map_or_else(|| cabinet.name.clone(), |name| name.0);
        let location = patch.location.clone().map_or_else(|| cabinet.location.clone(), |new| new.map(|new| new.0));
        if (&name, &location) == (&cabinet.name, &cabinet.location) {
            return Ok(());
        }
        let old = std::mem::replace(cabinet, redescribed(cabinet.clone(), name, location));
        self.upsert(vec![cabinet.clone().into_active_model()]).await?;
        let event = cabinet_changed(&old.code, Some(description(&old)), Some(description(cabinet)));
        self.tell(TenantId(old.tenant_id), [event]).await
    }

    /// Gives a locked cabinet its next version, and stores all that a change to its stock touches.
    pub async fn save_stock_change(&mut self, cabinet: &mut cabinet::Model) -> Result<()> {
        cabinet.version += 1;
        self.changed(stock_key(cabinet), cabinet.version);
        self.save_stock_totals(cabinet).await
    }

    pub async fn save_stock_totals(&self, c: &cabinet::Model) -> Result<()> {
        sql!(
            "UPDATE cabinets SET version = ?, assortment_revision = ?, latest_movement_at = ?, items = ?,
             capacity = ?, quantity = ?, low_items = ?, empty_items = ?, deleted = ? WHERE id = ?",
            c.version,
            c.assortment_revision,
            c.latest_movement_at,
            c.items,
            c.capacity,
            c.quantity,
            c.low_items,
            c.empty_items,
            c.deleted,
            c.id,
        )
        .run(&self.db)
        .await?;
        Ok(())
    }

    pub async fn bump_cabinets(&mut self, ids: BTreeSet<i64>) -> Result<()> {
        for ids in Vec::from_iter(ids).chunks(ROWS_PER_STATEMENT) {
            for cabinet in self.lock_cabinets(ids).await? {
                self.changed(stock_key(&cabinet), cabinet.version + 1);
            }
            sql!("UPDATE cabinets SET version = version + 1 WHERE id IN").list(ids.to_vec()).run(&self.db).await?;
        }
        Ok(())
    }

    async fn shown(&self, tenant: TenantId, code: &Ident) -> Result<Versioned<Cabinet>> {
        shown(select_one(tenant, code).all(&self.db).await?, code)
    }
}

fn stock_key(cabinet: &cabinet::Model) -> CacheKey {
    CacheKey::Stock(TenantId(cabinet.tenant_id), Ident::stored(&cabinet.code))
}

fn description(cabinet: &cabinet::Model) -> Description<'_> {
    Description { name: &cabinet.name, location: cabinet.location.as_deref() }
}

pub fn fill_of(cabinet: &cabinet::Model) -> Fill {
    let &cabinet::Model { items, capacity, quantity, low_items, empty_items, .. } = cabinet;
    Fill { items, capacity, quantity, low_items, empty_items }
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
    let search = search_text([old.code.as_str(), &name].into_iter().chain(location.as_deref()));
    cabinet::Model { name, location, search, revision: old.revision + 1, ..old }
}

fn select_one(tenant: TenantId, code: &Ident) -> Sql {
    sql!(format!("SELECT c.*, {LAST_SEEN} AS last_seen_at FROM cabinets c")).then(sql!(
        "WHERE tenant_id = ? AND code = ? AND NOT deleted",
        tenant.0,
        code.as_str()
    ))
}

fn shown(mut rows: Vec<Listed>, code: &Ident) -> Result<Versioned<Cabinet>> {
    let row = rows.pop().ok_or_else(|| Error::not_found("cabinet", code))?;
    let revision = row.cabinet.revision;
    Ok(Versioned(cabinet_of(row), revision))
}

fn cabinet_of(Listed { cabinet, last_seen_at }: Listed) -> Cabinet {
    let fill = fill_of(&cabinet);
    let last_seen_at = last_seen_at.map(Time);
    Cabinet { code: cabinet.code, name: cabinet.name, location: cabinet.location, fill, last_seen_at }
}
