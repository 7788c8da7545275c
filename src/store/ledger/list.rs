//! Reading the ledger.

use std::collections::HashMap;
use std::sync::Arc;

use entity::{movement, movement_line};
use sea_orm::{ConnectionTrait, FromQueryResult};

use super::running_balances::RunningBalances;
use crate::domain::access::grant::Role;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::movement::{Line, Movement, MovementFilter, Recorder};
use crate::domain::ledger::visit::movement_prefix;
use crate::domain::page::{Page, Paging, enough_for};
use crate::domain::scalar::PageSize;
use crate::domain::{CabinetId, Error, Ident, MovementId, Result, TenantId, Time};
use crate::store::db::dialect::Dialect;
use crate::store::db::sql::{Sql, sql};
use crate::store::projections::entries::dates_of;
use crate::store::{Store, Timeout};

/// A page stops short at this many lines, and then has a `next`.
pub const LINES_PER_PAGE: i64 = 4_000;

#[derive(FromQueryResult)]
pub struct MovementRow {
    #[sea_orm(nested)]
    pub movement: movement::Model,
    key_role: Option<String>,
    key_name: Option<String>,
    voided_by: Option<String>,
    line_count: i64,
}

impl MovementRow {
    /// What it is read from, in a query that calls the movement `m` and has `joins`.
    pub fn columns(dialect: Dialect) -> String {
        let lines = line_count(dialect);
        format!("m.*, k.role AS key_role, k.name AS key_name, v.voided_by, {lines} AS line_count")
    }

    pub fn joins(dialect: Dialect) -> String {
        format!(
            "LEFT JOIN api_keys k {by_key} ON k.id = m.recorded_by LEFT JOIN voids v {by_key} ON v.movement_id = m.id",
            by_key = dialect.by_key("PRIMARY")
        )
    }

    /// Its place in its cabinet's ledger.
    pub fn position(&self) -> (i64, i64) {
        (self.movement.occurred_at, self.movement.id.0)
    }
}

#[derive(FromQueryResult)]
struct LineRow {
    #[sea_orm(nested)]
    line: movement_line::Model,
    sku: String,
}

/// A page of one cabinet's ledger, which may be too large to read at once.
pub struct LedgerPage {
    tenant: TenantId,
    cabinet: CabinetId,
    /// Movements that arrive after this version are left out, as `running_balances` has none of theirs.
    version: i64,
    filter: MovementFilter,
    running_balances: RunningBalances,
}

impl LedgerPage {
    /// Latest `occurred_at` first.
    fn select(&self, dialect: Dialect, columns: &str, joins: &str, paging: &Paging) -> Result<Sql> {
        let earlier = |(at, id): (i64, i64)| {
            sql!(
                "AND m.occurred_at <= ? AND (m.occurred_at < ? OR m.id < ?)",
                at,
                at,
                id
            )
        };
        Ok(sql!(format!("SELECT {columns}"))
            .then(from_movements(
                dialect,
                joins,
                self.tenant,
                self.cabinet,
                &self.filter,
            ))
            .then(sql!("AND m.version <= ?", self.version))
            .then(paging.position::<(i64, i64)>()?.map(earlier))
            .then(sql!(
                "ORDER BY m.occurred_at DESC, m.id DESC LIMIT ?",
                paging.rows_to_fetch()
            )))
    }
}

impl Store {
    /// A deleted cabinet's ledger is listed again once it is revived.
    pub async fn open_ledger_page(
        self,
        tenant: TenantId,
        code: Ident,
        filter: MovementFilter,
        paging: Paging,
    ) -> Result<LedgerPage> {
        self.within(Timeout::REPORT, async {
            let cabinet =
                "SELECT id, version FROM cabinets WHERE tenant_id = ? AND code = ? AND NOT deleted";
            let cabinet = sql!(cabinet, tenant, code.as_str())
                .first::<(CabinetId, i64)>(&self.lists)
                .await?;
            let (cabinet, version) = cabinet.ok_or_else(|| Error::not_found("cabinet", &code))?;
            let page = LedgerPage {
                tenant,
                cabinet,
                version,
                filter,
                running_balances: RunningBalances::default(),
            };
            let movements = page
                .select(self.dialect, "m.id", "", &paging)?
                .tuples(&self.lists)
                .await?;
            Ok::<_, Error>(LedgerPage {
                running_balances: self.running_balances(movements).await?,
                ..page
            })
        })
        .await
    }

    /// The next part of the page.
    pub async fn list_movements(
        self,
        page: Arc<LedgerPage>,
        paging: Paging,
    ) -> Result<Page<Movement>> {
        let db = &self.lists;
        self.within(Timeout::ORDINARY, async {
            let (columns, joins) = (
                MovementRow::columns(self.dialect),
                MovementRow::joins(self.dialect),
            );
            let rows = page
                .select(self.dialect, &columns, &joins, &paging)?
                .all::<MovementRow>(db)
                .await?;
            let size = rows_that_fit(&rows, LINES_PER_PAGE).min(paging.size());
            let part = Paging {
                limit: Some(PageSize(size as i64)),
                after: None,
            }
            .page(rows, MovementRow::position);
            Ok::<_, Error>(Page {
                items: with_lines(db, part.items, |_| true, &page.running_balances).await?,
                next: part.next,
            })
        })
        .await
    }
}

/// How many lines movement `m` has.
pub fn line_count(dialect: Dialect) -> String {
    format!(
        "(SELECT COUNT(*) FROM movement_lines l {} WHERE l.movement_id = m.id)",
        dialect.by_key("PRIMARY")
    )
}

/// `FROM … WHERE …`, for the cabinet's movements that pass the filter, as `m`. `joins` follow the `FROM`.
pub fn from_movements(
    dialect: Dialect,
    joins: &str,
    tenant: TenantId,
    cabinet: CabinetId,
    filter: &MovementFilter,
) -> Sql {
    let index = if filter.id.is_some() {
        dialect.by_key("cabinet_id")
    } else {
        dialect.by_index("movements_by_time")
    };
    // A planner may turn `EXISTS` into a join that starts from the lines.
    let has_sku = format!(
        "AND (SELECT 1 FROM movement_lines l {} WHERE l.movement_id = m.id
            AND l.product_id = (SELECT id FROM products {} WHERE tenant_id = ? AND sku = ?) LIMIT 1) = 1",
        dialect.by_key("PRIMARY"),
        dialect.by_key("tenant_id"),
    );
    let of_cabinet = format!(
        "FROM movements m {index} {joins}
         WHERE m.cabinet_id = ? AND (SELECT tenant_id FROM cabinets WHERE id = ?) = ?"
    );
    sql!(of_cabinet, cabinet, cabinet, tenant)
        .then(
            filter
                .from
                .map(|from| sql!("AND m.occurred_at >= ?", from.0)),
        )
        .then(filter.to.map(|to| sql!("AND m.occurred_at < ?", to.0)))
        .then(filter.kind.map(|kind| sql!("AND m.kind = ?", kind.name())))
        .then(
            filter
                .sku
                .as_ref()
                .map(|sku| sql!(has_sku, tenant, sku.as_str())),
        )
        .then(filter.id.as_ref().map(|id| {
            let prefix = movement_prefix(id).unwrap_or_default();
            sql!(
                "AND (m.client_id = ? OR m.client_id BETWEEN ? AND ?)",
                id.as_str(),
                format!("{prefix}0"),
                prefix + "a"
            )
        }))
}

/// How many of the rows it takes to reach that many lines, or all of them.
pub fn rows_that_fit(rows: &[MovementRow], lines: i64) -> usize {
    enough_for(lines, rows.iter().map(|row| row.line_count))
}

/// The movements in order. Those that `needs_lines` turns down come without any.
pub async fn with_lines(
    db: &impl ConnectionTrait,
    rows: Vec<MovementRow>,
    needs_lines: impl Fn(&MovementRow) -> bool,
    running_balances: &RunningBalances,
) -> Result<Vec<Movement>> {
    let ids: Vec<MovementId> = rows
        .iter()
        .filter(|row| needs_lines(row))
        .map(|row| row.movement.id)
        .collect();
    let mut lines: HashMap<MovementId, Vec<Line>> = HashMap::new();
    if !ids.is_empty() {
        let dialect = Dialect::from(db.get_database_backend());
        let query = format!(
            "SELECT l.*, p.sku FROM movement_lines l {by_key} {} products p {by_key} ON p.id = l.product_id
             WHERE l.movement_id IN",
            dialect.ordered_join(),
            by_key = dialect.by_key("PRIMARY"),
        );
        let query = sql!(query)
            .list(ids)
            .then(sql!("ORDER BY l.movement_id, l.position"));
        for LineRow { line, sku } in query.all(db).await? {
            let mut shown = Line::new(
                sku,
                line.quantity,
                line.price,
                line.balance,
                line.superseded_at.map(Time),
            );
            if let Some(running) = running_balances.of(line.movement_id, line.product_id) {
                shown.expected = running.expected;
                shown.running_balance = Some(running.after);
            }
            lines
                .entry(line.movement_id)
                .or_default()
                .extend(shown.by_date(&dates_of(line.dates.as_deref())?));
        }
    }
    rows.into_iter()
        .map(|row| movement_of(lines.remove(&row.movement.id).unwrap_or_default(), row))
        .collect()
}

fn movement_of(lines: Vec<Line>, row: MovementRow) -> Result<Movement> {
    let MovementRow {
        movement: row,
        key_role,
        key_name,
        voided_by,
        ..
    } = row;
    let recorded_by = match key_role {
        Some(role) => Recorder::new(row.recorded_by, Role::stored(&role)?, key_name),
        None if row.recorded_by == Recorder::UPGRADE_ID => Recorder::upgrade(),
        // A key that a restore has taken away may just have had time to record something. Most keys are devices'.
        None => Recorder::new(row.recorded_by, Role::Device, None),
    };
    Ok(Movement {
        id: row.client_id,
        kind: MovementKind::stored(&row.kind)?,
        occurred_at: Time(row.occurred_at),
        reported_at: row.reported_at.map(Time),
        received_at: Time(row.received_at),
        clock_suspect: row.clock_suspect,
        recorded_by,
        lines,
        voids: row.voids,
        voided_by,
        opening: row.opening,
        visit: row.visit,
        note: row.note,
        version: row.version,
    })
}
