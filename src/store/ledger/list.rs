//! Reading the ledger.

use std::collections::HashMap;

use entity::{movement, movement_line};
use sea_orm::{ConnectionTrait, FromQueryResult};

use crate::domain::access::grant::Role;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::movement::{Line, Movement, MovementFilter, Recorder};
use crate::domain::page::{Page, Paging};
use crate::domain::{Error, Ident, Result, TenantId, Time};
use crate::store::db::sql::{Sql, sql};
use crate::store::{Store, Timeout};

const SELECT_MOVEMENTS: &str = "SELECT m.*, k.role AS key_role, k.name AS key_name, v.voided_by FROM movements m
     LEFT JOIN api_keys k ON k.id = m.recorded_by LEFT JOIN voids v ON v.movement_id = m.id";

#[derive(FromQueryResult)]
pub struct MovementRow {
    #[sea_orm(nested)]
    movement: movement::Model,
    key_role: String,
    key_name: Option<String>,
    voided_by: Option<String>,
}

impl MovementRow {
    /// Its place in its cabinet's ledger.
    pub fn position(&self) -> (i64, i64) {
        (self.movement.occurred_at, self.movement.id)
    }
}

#[derive(FromQueryResult)]
struct LineRow {
    #[sea_orm(nested)]
    line: movement_line::Model,
    sku: String,
}

impl Store {
    /// Latest `occurred_at` first. A deleted cabinet's ledger is listed again once it is revived.
    pub async fn list_movements(
        self,
        tenant: TenantId,
        code: Ident,
        filter: MovementFilter,
        paging: Paging,
    ) -> Result<Page<Movement>> {
        let db = &self.pools.lists;
        self.within(Timeout::ORDINARY, async {
            let cabinet = sql!("SELECT id FROM cabinets WHERE tenant_id = ? AND code = ?", tenant.0, code.as_str());
            let cabinet = cabinet.then(sql!("AND NOT deleted")).first::<i64>(db).await?;
            let after = paging.position::<(i64, i64)>()?;
            let query = select_movements(tenant, cabinet.ok_or_else(|| Error::not_found("cabinet", &code))?, &filter)
                .then(
                    after
                        .map(|(at, id)| sql!("AND m.occurred_at <= ? AND (m.occurred_at < ? OR m.id < ?)", at, at, id)),
                )
                .then(sql!("ORDER BY m.occurred_at DESC, m.id DESC LIMIT ?", paging.rows_to_fetch()));
            let rows = query.all::<MovementRow>(db).await?;
            let page = paging.page(rows, MovementRow::position);
            Ok::<_, Error>(Page { items: with_lines(db, page.items).await?, next: page.next })
        })
        .await
    }
}

/// The movement is called `m`.
pub fn select_movements(tenant: TenantId, cabinet: i64, filter: &MovementFilter) -> Sql {
    let has_sku = "AND EXISTS (SELECT 1 FROM movement_lines l WHERE l.movement_id = m.id
        AND l.cabinet_id = m.cabinet_id AND l.product_id = (SELECT id FROM products WHERE tenant_id = ? AND sku = ?))";
    sql!(SELECT_MOVEMENTS)
        .then(sql!("WHERE m.cabinet_id = ?", cabinet))
        .then(filter.from.map(|from| sql!("AND m.occurred_at >= ?", from.0)))
        .then(filter.to.map(|to| sql!("AND m.occurred_at < ?", to.0)))
        .then(filter.kind.map(|kind| sql!("AND m.kind = ?", kind.name())))
        .then(filter.sku.as_ref().map(|sku| sql!(has_sku, tenant.0, sku.as_str())))
}

pub async fn read_one(db: &impl ConnectionTrait, id: i64) -> Result<Movement> {
    let rows = sql!(SELECT_MOVEMENTS).then(sql!("WHERE m.id = ?", id)).all(db).await?;
    with_lines(db, rows).await?.pop().ok_or_else(|| Error::internal(format!("movement {id} vanished")))
}

pub async fn with_lines(db: &impl ConnectionTrait, rows: Vec<MovementRow>) -> Result<Vec<Movement>> {
    if rows.is_empty() {
        return Ok(Vec::new());
    }
    let query = sql!("SELECT l.*, p.sku FROM movement_lines l JOIN products p ON p.id = l.product_id")
        .then(sql!("WHERE l.movement_id IN"))
        .list(rows.iter().map(|row| row.movement.id))
        .then(sql!("ORDER BY l.movement_id, l.position"));
    let mut lines: HashMap<i64, Vec<Line>> = HashMap::new();
    for LineRow { line, sku } in query.all(db).await? {
        lines.entry(line.movement_id).or_default().push(line_of(&line, sku));
    }
    let movements = rows.into_iter().map(|MovementRow { movement, key_role, key_name, voided_by }| {
        let by = Recorder { id: movement.recorded_by, role: Role::stored(&key_role)?, name: key_name };
        let lines = lines.remove(&movement.id).unwrap_or_default();
        movement_of(movement, by, voided_by, lines)
    });
    movements.collect()
}

pub fn movement_of(
    row: movement::Model,
    by: Recorder,
    voided_by: Option<String>,
    lines: Vec<Line>,
) -> Result<Movement> {
    Ok(Movement {
        id: row.client_id,
        kind: MovementKind::stored(&row.kind)?,
        occurred_at: Time(row.occurred_at),
        reported_at: row.reported_at.map(Time),
        received_at: Time(row.received_at),
        clock_suspect: row.clock_suspect,
        recorded_by: by,
        lines,
        voids: row.voids,
        voided_by,
        opening: row.opening,
        version: row.version,
    })
}

pub fn line_of(row: &movement_line::Model, sku: String) -> Line {
    let reason = row.superseded_at.map(|at| format!("the count at {} already covers this", Time(at)));
    Line { sku, quantity: row.quantity, price: row.price, balance: row.balance, applied: reason.is_none(), reason }
}
