//! The ledger, and the door openings that lead to sales.

use super::Backend;
use crate::domain::access::grant::{Action, Grant};
use crate::domain::cached::key::CacheKey;
use crate::domain::ident::ClientId;
use crate::domain::ledger::kind::MovementKind;
use crate::domain::ledger::movement::{Movement, NewMovement, Recorded};
use crate::domain::ledger::opening::{NewOpening, Opening};
use crate::domain::{Error, Ident, Result};
use crate::store::Store;

/// A batch is cut into transactions of this many movements, so that it never holds its cabinet for long.
const MOVEMENTS_PER_TRANSACTION: usize = 20;

type Outcome = Result<Recorded<Movement>>;

pub struct Movements(pub(super) Backend);

impl Movements {
    pub async fn record(&self, grant: &Grant, code: &Ident, movement: NewMovement) -> Outcome {
        only(self.store(grant, code, vec![admit(grant, movement)?]).await?.pop())
    }

    /// An outcome for each, in order. A fault ends the batch, which is safe to send again.
    pub async fn record_batch(
        &self,
        grant: &Grant,
        code: &Ident,
        sent: Vec<Result<NewMovement>>,
    ) -> Result<Vec<Outcome>> {
        let admitted: Vec<_> = sent.into_iter().map(|movement| admit(grant, movement?)).collect();
        let good: Vec<_> = admitted.iter().flatten().cloned().collect();
        // Even with nothing to store, an unknown cabinet is a 404.
        let mut stored = if good.is_empty() { self.store(grant, code, Vec::new()).await? } else { Vec::new() };
        for movements in good.chunks(MOVEMENTS_PER_TRANSACTION) {
            stored.extend(self.store(grant, code, movements.to_vec()).await?);
        }
        let mut stored = stored.into_iter();
        Ok(admitted.into_iter().map(|admitted| admitted.and_then(|_| only(stored.next()))).collect())
    }

    async fn store(&self, grant: &Grant, code: &Ident, movements: Vec<NewMovement>) -> Result<Vec<Outcome>> {
        let tenant = grant.tenant;
        let code = code.clone();
        let by = grant.into();
        let cache = self.0.cache.clone();
        let write = |store: Store| async move {
            let written = store.record_movements(tenant, code.clone(), movements, by).await?;
            if written.value.iter().any(|outcome| matches!(outcome, Ok(Recorded::Created(_)))) {
                cache.reload(&CacheKey::Stock(tenant, code));
            }
            Ok(written)
        };
        self.0.write(write).await
    }

    pub async fn open_door(
        &self,
        grant: &Grant,
        secret: &str,
        code: Ident,
        new: NewOpening,
    ) -> Result<Recorded<Opening>> {
        let id = new.id.unwrap_or_else(ClientId::random);
        self.0.write(|store| store.open_door(grant.tenant, code, id, grant.key_id, secret.into())).await
    }
}

fn admit(grant: &Grant, movement: NewMovement) -> Result<NewMovement> {
    if movement.kind == MovementKind::Void {
        grant.allow(Action::Correct)?;
    }
    movement.validate()?;
    Ok(movement)
}

fn only(outcome: Option<Outcome>) -> Outcome {
    outcome.unwrap_or_else(|| Err(Error::internal("a movement has no outcome")))
}
