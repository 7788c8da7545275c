//! Recording movements. Everything here runs under the cabinet's lock.

use entity::{cabinet, movement, movement_line, stock};
use sea_orm::ActiveValue::NotSet;
use sea_orm::{ColumnTrait, EntityTrait, IntoActiveModel, QueryFilter};

use crate::domain::cached::feed::{Change, Written};
use crate::domain::ident::ClientId;
use crate::domain::ledger::dating::Dating;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::movement::{Movement, NewLine, NewMovement, Recorded, Recorder};
use crate::domain::scalar::{Price, Quantity};
use crate::domain::{Code, Error, Ident, Result, TenantId, Time};
use crate::store::catalogue::cabinets::stock_key;
use crate::store::db::sql::sql;
use crate::store::db::tx::Tx;
use crate::store::ledger::balances::{Holding, Holdings};
use crate::store::ledger::list::{self, line_of, movement_of};
use crate::store::{Locks, Store, Timeout};

impl Store {
    /// Records the movements in order, in one transaction. One that is refused does not affect the others.
    pub async fn record_movements(
        self,
        tenant: TenantId,
        code: Ident,
        movements: Vec<NewMovement>,
        by: Recorder,
    ) -> Result<Written<Vec<Result<Recorded<Movement>>>>> {
        let code = &code;
        let movements = &movements;
        let by = &by;
        self.write(Locks::Cabinet(tenant, code), Timeout::ORDINARY, |mut tx| async move {
            let mut cabinet = tx.lock_cabinet(tenant, code).await?;
            let mut results = Vec::new();
            for movement in movements {
                match tx.record(&mut cabinet, movement, by).await {
                    Err(error) if error.is_fault() => return Err(error),
                    result => results.push(result),
                }
            }
            let mut written = tx.commit(results).await?;
            // A replay acknowledges a write that this instance may not have heard of yet.
            if written.value.iter().any(|result| matches!(result, Ok(Recorded::Replayed(_)))) {
                written.changes.push(Change { key: stock_key(&cabinet), version: cabinet.version, seq: None });
            }
            Ok(written)
        })
        .await
    }
}

impl Tx {
    /// Every refusal is decided before the first write, so a refused movement leaves nothing behind.
    pub async fn record(
        &mut self,
        cabinet: &mut cabinet::Model,
        new: &NewMovement,
        by: &Recorder,
    ) -> Result<Recorded<Movement>> {
        let fingerprint = new.fingerprint()?;
        if let Some(earlier) = self.find_movement(cabinet, &new.id).await? {
            return self.replay(earlier, &fingerprint).await;
        }
        let voided = self.void_target(cabinet, new).await?;
        let lines = voided.as_ref().map_or_else(|| new.merged_lines(), |(_, voided)| lines_to_cancel(voided));
        let mut holdings = self.holdings(cabinet, lines.iter().map(|line| &line.sku).collect()).await?;
        check_lines(new, &holdings)?;

        let opened_at = self.close_opening(cabinet, new.opening.as_ref()).await?;
        let row = self.insert_movement(cabinet, new, by, fingerprint, opened_at).await?;
        if let Some((id, _)) = &voided {
            sql!("INSERT INTO voids (movement_id, voided_by) VALUES (?, ?)", *id, &row.client_id).run(&self.db).await?;
        }
        let mut line_rows = Vec::new();
        for line in &lines {
            let holding =
                holdings.get_mut(line.sku.as_str()).ok_or_else(|| Error::internal("a line lost its product"))?;
            let superseded_at = match &voided {
                Some((_, voided)) => self.undo(holding, voided, line.quantity.0).await?,
                None => self.apply(holding, cabinet, &row, new.kind, line.quantity.0).await?,
            };
            let price = line.price.map(|price| price.0).or((new.kind == MovementKind::Sale).then_some(holding.price));
            let line_row = line_row(cabinet.tenant_id, &row, line_rows.len(), &holding.row);
            let quantity = line.quantity.0;
            let superseded_at = superseded_at.map(|at| at.0);
            line_rows.push(movement_line::Model { quantity, price, superseded_at, ..line_row });
        }
        let shown = line_rows.iter().zip(&lines).map(|(row, line)| line_of(row, line.sku.to_string())).collect();
        self.insert(line_rows.into_iter().map(IntoActiveModel::into_active_model).collect()).await?;
        self.save_holdings(cabinet, holdings).await?;
        cabinet.latest_movement_at = cabinet.latest_movement_at.max(Some(row.occurred_at));
        self.save_stock_change(cabinet).await?;
        Ok(Recorded::Created(movement_of(row, by.clone(), None, shown)?))
    }

    async fn find_movement(&self, cabinet: &cabinet::Model, id: &ClientId) -> Result<Option<movement::Model>> {
        let in_cabinet = movement::Entity::find().filter(movement::Column::CabinetId.eq(cabinet.id));
        Ok(in_cabinet.filter(movement::Column::ClientId.eq(id.as_str())).one(&self.db).await?)
    }

    async fn replay(&self, earlier: movement::Model, fingerprint: &str) -> Result<Recorded<Movement>> {
        if earlier.fingerprint != fingerprint {
            let detail = format!("id: {} was already used for a different movement", earlier.client_id);
            return Err(Code::IdReused.because(detail));
        }
        Ok(Recorded::Replayed(list::read_one(&self.db, earlier.id).await?))
    }

    /// The row id and content of the movement that `new` cancels, if it is a void.
    async fn void_target(&self, cabinet: &cabinet::Model, new: &NewMovement) -> Result<Option<(i64, Movement)>> {
        let Some(id) = &new.voids else { return Ok(None) };
        let unknown = || Code::UnknownMovement.because(format!("voids: this cabinet has no movement {}", id.as_str()));
        let row_id = self.find_movement(cabinet, id).await?.ok_or_else(unknown)?.id;
        let target = list::read_one(&self.db, row_id).await?;
        if let Some(void) = &target.voided_by {
            return Err(Code::AlreadyVoided.because(format!("voids: {} was already voided by {void}", target.id)));
        }
        if target.kind == MovementKind::Void {
            return Err(Error::invalid("voids", "a void cannot be voided; record the movement again"));
        }
        Ok(Some((row_id, target)))
    }

    pub async fn insert_movement(
        &self,
        cabinet: &cabinet::Model,
        new: &NewMovement,
        by: &Recorder,
        fingerprint: String,
        opened_at: Option<Time>,
    ) -> Result<movement::Model> {
        let now = Time::now();
        let dating = Dating::decide(new.occurred_at, by.role, now, cabinet.latest_movement_at.map(Time));
        let mut row = movement::Model {
            id: 0,
            cabinet_id: cabinet.id,
            client_id: new.id.as_str().into(),
            kind: new.kind.name().into(),
            fingerprint,
            occurred_at: opened_at.unwrap_or(dating.occurred_at).0,
            reported_at: new.occurred_at.map(|at| at.0),
            received_at: now.0,
            clock_suspect: dating.clock_suspect,
            recorded_by: by.id,
            voids: new.voids.as_ref().map(|id| id.as_str().into()),
            opening: new.opening.as_ref().map(|id| id.as_str().into()),
            version: cabinet.version + 1,
        };
        let insert = movement::Entity::insert(movement::ActiveModel { id: NotSet, ..row.clone().into_active_model() });
        row.id = insert.exec(&self.db).await?.last_insert_id;
        Ok(row)
    }

    /// Moves the balance, or returns the time of the count that already covers the line.
    async fn apply(
        &self,
        holding: &mut Holding,
        cabinet: &cabinet::Model,
        movement: &movement::Model,
        kind: MovementKind,
        quantity: i64,
    ) -> Result<Option<Time>> {
        let at = Time(movement.occurred_at);
        if let Some(counted_at) = holding.superseding_count(kind, at) {
            return Ok(Some(counted_at));
        }
        if kind != MovementKind::Count {
            holding.row.balance += kind.delta(quantity);
        } else if Some(at.0) > cabinet.latest_movement_at {
            holding.row.balance = quantity;
            holding.row.counted_at = Some(at.0);
        } else if holding.row.counted_at == Some(at.0)
            && self.latest_count(&holding.row).await?.is_some_and(|(_, rival, _)| rival > movement.client_id)
        {
            return Ok(Some(at));
        } else {
            self.rebalance(&mut holding.row, Some((at, quantity))).await?;
        }
        Ok(None)
    }

    /// The inverse of `apply`, for a movement that is already listed in `voids`.
    async fn undo(&self, holding: &mut Holding, voided: &Movement, quantity: i64) -> Result<Option<Time>> {
        if let Some(counted_at) = holding.superseding_count(voided.kind, voided.occurred_at) {
            return Ok(Some(counted_at));
        }
        if voided.kind == MovementKind::Count {
            let count = self.latest_count(&holding.row).await?;
            self.rebalance(&mut holding.row, count.map(|(at, _, quantity)| (at, quantity))).await?;
        } else {
            holding.row.balance -= voided.kind.delta(quantity);
        }
        Ok(None)
    }
}

/// A line with what it repeats of its movement, and the balance that it left.
pub fn line_row(
    tenant_id: i64,
    movement: &movement::Model,
    position: usize,
    stock: &stock::Model,
) -> movement_line::Model {
    movement_line::Model {
        movement_id: movement.id,
        position: position as i64,
        tenant_id,
        cabinet_id: movement.cabinet_id,
        product_id: stock.product_id,
        kind: movement.kind.clone(),
        occurred_at: movement.occurred_at,
        balance: stock.balance,
        ..Default::default()
    }
}

fn lines_to_cancel(voided: &Movement) -> Vec<NewLine> {
    let lines = voided.lines.iter().map(|line| NewLine {
        sku: Ident::stored(&line.sku),
        quantity: Quantity(line.quantity),
        price: line.price.map(Price),
    });
    lines.collect()
}

fn check_lines(new: &NewMovement, holdings: &Holdings) -> Result<()> {
    if let Some(index) = new.lines.iter().position(|line| !holdings.contains_key(line.sku.as_str())) {
        let sku = &new.lines[index].sku;
        return Err(Code::UnknownSku.because(format!("lines[{index}].sku: there has never been a product {sku}")));
    }
    for line in new.lines.iter().filter(|_| new.require_stock) {
        let wanted = new.total(&line.sku);
        let held = holdings[line.sku.as_str()].row.balance.max(0);
        if wanted > held {
            return Err(Code::InsufficientStock.because(format!("{}: {wanted} wanted, {held} in stock", line.sku)));
        }
    }
    Ok(())
}
