//! Writing a plan: one statement for each table that it touches.
//!
//! The ids of a multi-row insert cannot be foretold, so a row finds its parent by joining on the
//! parent's unique key.

use entity::api_key;
use sea_orm::ColumnTrait;

use crate::domain::access::grant::Role;
use crate::domain::cached::key::CacheKey;
use crate::domain::ledger::plan::Plan;
use crate::domain::ledger::planned::{
    ClosedOpening, PlannedBalance, PlannedCabinet, PlannedLine, PlannedMovement, PlannedOpening,
};
use crate::domain::{Result, TenantId, Time};
use crate::store::db::rows::Rows;
use crate::store::db::sql::{Literal, Sql, padded, sql};
use crate::store::db::tx::Tx;

/// Finds movement `m` for a row `j` that has its `cabinet_id` and `client_id`.
const JOIN_MOVEMENTS: Literal = Literal(
    "STRAIGHT_JOIN movements m FORCE INDEX (cabinet_id)
        ON m.cabinet_id = j.cabinet_id AND m.client_id = j.client_id",
);

impl Tx {
    pub(super) async fn write_plan(
        &mut self,
        tenant: TenantId,
        plan: &Plan,
        now: Time,
    ) -> Result<()> {
        let voids: Vec<_> = plan
            .movements
            .iter()
            .filter(|row| row.movement.voids.is_some())
            .collect();
        let leaving_lots: Vec<_> = plan
            .lines
            .iter()
            .filter(|line| !line.lots_left.is_empty())
            .collect();
        let varying: Vec<_> = plan
            .lines
            .iter()
            .filter(|line| line.variance.units != 0)
            .collect();
        if !plan.movements.is_empty() {
            self.insert_movements(&plan.movements).run(&self.db).await?;
        }
        if !plan.lines.is_empty() {
            self.insert_lines(tenant, &plan.lines).run(&self.db).await?;
        }
        if !voids.is_empty() {
            self.insert_voids(&voids).run(&self.db).await?;
        }
        if !leaving_lots.is_empty() {
            self.insert_counted_lots(&leaving_lots)
                .run(&self.db)
                .await?;
        }
        if !varying.is_empty() {
            self.insert_variances(tenant, &varying)
                .run(&self.db)
                .await?;
        }
        if !plan.balances.is_empty() {
            self.set_balances(&plan.balances).run(&self.db).await?;
        }
        if !plan.cabinets.is_empty() {
            self.update_cabinets(&plan.cabinets).run(&self.db).await?;
        }
        if !plan.doors.is_empty() {
            self.insert_tokens(tenant, &plan.doors, now)
                .run(&self.db)
                .await?;
            self.insert_openings(&plan.doors).run(&self.db).await?;
        }
        self.replace_lots(&plan.lots).await?;
        self.note_discrepancies(&plan.changed_discrepancies).await?;
        self.note_late_sales(tenant, &plan.late_days).await?;
        for cabinet in &plan.cabinets {
            self.changed(
                CacheKey::Stock(tenant, cabinet.code.clone()),
                cabinet.version,
            );
        }
        for door in &plan.doors {
            self.changed(CacheKey::Credential(door.token), 1);
        }
        self.close_doors(&plan.closed_doors).await
    }

    async fn close_doors(&mut self, doors: &[ClosedOpening]) -> Result<()> {
        if doors.is_empty() {
            return Ok(());
        }
        let rows = Rows::of(doors)
            .number("cabinet_id", |door| door.cabinet_id)
            .text("client_id", |door| door.id.as_str())
            .number("is_closed", |_| 1);
        rows.update_by(&["cabinet_id", "client_id"], "openings", self.dialect)
            .run(&self.db)
            .await?;
        let hashes = padded(
            doors
                .iter()
                .filter_map(|door| door.token)
                .map(|token| token.to_hex()),
        );
        if !hashes.is_empty() {
            self.revoke_keys(api_key::Column::Hash.is_in(hashes))
                .await?;
        }
        Ok(())
    }

    fn insert_movements(&self, rows: &[PlannedMovement]) -> Sql {
        Rows::of(rows)
            .number("cabinet_id", |row| row.cabinet_id)
            .text("client_id", |row| row.movement.id.as_str())
            .text("kind", |row| row.movement.kind.name())
            .text("fingerprint", |row| row.fingerprint.as_str())
            .number("occurred_at", |row| row.movement.occurred_at.0)
            .number("reported_at", |row| row.movement.reported_at.map(|at| at.0))
            .number("received_at", |row| row.movement.received_at.0)
            .number("clock_suspect", |row| i64::from(row.movement.clock_suspect))
            .number("recorded_by", |row| row.movement.recorded_by.id)
            .text("voids", |row| row.movement.voids.as_deref())
            .text("opening", |row| row.movement.opening.as_deref())
            .text("visit", |row| row.movement.visit.as_deref())
            .long_text("note", |row| row.movement.note.as_deref())
            .number("version", |row| row.movement.version)
            .insert_into("movements", self.dialect)
    }

    fn insert_lines(&self, tenant: TenantId, rows: &[PlannedLine]) -> Sql {
        let lines = Rows::of(rows)
            .number("cabinet_id", |row| row.cabinet_id)
            .text("client_id", |row| row.movement.as_str())
            .number("position", |row| row.position as i64)
            .number("product_id", |row| row.product_id)
            .number("quantity", |row| row.quantity)
            .number("price", |row| row.price)
            .long_text("dates", |row| {
                (!row.dates.is_empty()).then(|| serde_json::json!(row.dates).to_string())
            })
            .number("balance", |row| row.balance)
            .number("superseded_at", |row| row.superseded_at.map(|at| at.0));
        sql!(
            "INSERT INTO movement_lines (movement_id, position, tenant_id, cabinet_id, product_id,
                kind, occurred_at, quantity, price, dates, balance, superseded_at)
             SELECT m.id, j.position, {tenant}, j.cabinet_id, j.product_id,
                m.kind, m.occurred_at, j.quantity, j.price, j.dates, j.balance, j.superseded_at
             FROM {lines} j {JOIN_MOVEMENTS}",
            tenant,
            lines = lines.table(self.dialect),
            JOIN_MOVEMENTS,
        )
    }

    fn insert_voids(&self, rows: &[&PlannedMovement]) -> Sql {
        let voids = Rows::of(rows)
            .number("cabinet_id", |row| row.cabinet_id)
            .text("client_id", |row| row.movement.voids.as_deref())
            .text("voided_by", |row| row.movement.id.as_str());
        sql!(
            "INSERT INTO voids (movement_id, voided_by)
             SELECT m.id, j.voided_by FROM {voids} j {JOIN_MOVEMENTS}",
            voids = voids.table(self.dialect),
            JOIN_MOVEMENTS,
        )
    }

    fn insert_counted_lots(&self, rows: &[&PlannedLine]) -> Sql {
        let lots =
            line_keys(rows).long_text("dates", |row| serde_json::json!(row.lots_left).to_string());
        sql!(
            "INSERT INTO counted_lots (cabinet_id, product_id, movement_id, dates)
             SELECT j.cabinet_id, j.product_id, m.id, j.dates FROM {lots} j {JOIN_MOVEMENTS}",
            lots = lots.table(self.dialect),
            JOIN_MOVEMENTS,
        )
    }

    fn insert_variances(&self, tenant: TenantId, rows: &[&PlannedLine]) -> Sql {
        let variances = line_keys(rows)
            .number("units", |row| row.variance.units)
            .number("is_opening", |row| i64::from(row.variance.is_opening));
        sql!(
            "INSERT INTO variances
                (tenant_id, occurred_at, cabinet_id, product_id, movement_id, units, is_opening)
             SELECT {tenant}, m.occurred_at, j.cabinet_id, j.product_id, m.id, j.units, j.is_opening
             FROM {variances} j {JOIN_MOVEMENTS}",
            tenant,
            variances = variances.table(self.dialect),
            JOIN_MOVEMENTS,
        )
    }

    /// A product that the cabinet has never had gets a row that is not carried.
    fn set_balances(&self, rows: &[PlannedBalance]) -> Sql {
        Rows::of(rows)
            .number("cabinet_id", |row| row.cabinet_id)
            .number("product_id", |row| row.product_id)
            .number("carried", |_| 0)
            .number("capacity", |_| 0)
            .number("balance", |row| row.balance)
            .number("counted_at", |row| row.counted_at.map(|at| at.0))
            .upsert_into("stock", &["balance", "counted_at"], self.dialect)
    }

    fn update_cabinets(&self, rows: &[PlannedCabinet]) -> Sql {
        Rows::of(rows)
            .number("id", |row| row.id)
            .number("version", |row| row.version)
            .number("latest_movement_at", |row| {
                row.latest_movement_at.map(|at| at.0)
            })
            .number("quantity", |row| row.fill.quantity)
            .number("low_items", |row| row.fill.low_items)
            .number("empty_items", |row| row.fill.empty_items)
            .update("cabinets", self.dialect)
    }

    fn insert_tokens(&self, tenant: TenantId, rows: &[PlannedOpening], now: Time) -> Sql {
        Rows::of(rows)
            .number("tenant_id", |_| tenant)
            .text("hash", |row| row.token.to_hex())
            .text("role", |_| Role::Shopper.name())
            .number("cabinet_id", |row| row.cabinet_id)
            .number("created_by", |row| row.door.opened_by)
            .number("created_at", |_| now.0)
            .number("expires_at", |row| row.door.expires_at.0)
            .number("version", |_| 1)
            .number("deleted", |_| 0)
            .insert_into("api_keys", self.dialect)
    }

    fn insert_openings(&self, rows: &[PlannedOpening]) -> Sql {
        let openings = Rows::of(rows)
            .text("token", |row| row.token.to_hex())
            .text("client_id", |row| row.door.id.as_str())
            .number("opened_at", |row| row.door.opened_at.0)
            .text("salt", |row| row.door.salt.as_str());
        sql!(
            "INSERT INTO openings
                (cabinet_id, client_id, opened_at, opened_by, salt, token_id, expires_at)
             SELECT k.cabinet_id, j.client_id, j.opened_at, k.created_by, j.salt, k.id, k.expires_at
             FROM {openings} j STRAIGHT_JOIN api_keys k FORCE INDEX (`hash`) ON k.hash = j.token",
            openings = openings.table(self.dialect),
        )
    }
}

fn line_keys<'a, 'b>(rows: &'a [&'b PlannedLine]) -> Rows<'a, &'b PlannedLine> {
    Rows::of(rows)
        .number("cabinet_id", |row| row.cabinet_id)
        .text("client_id", |row| row.movement.as_str())
        .number("product_id", |row| row.product_id)
}
