//! The poll.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Ask, Auth, Backend};
use crate::cache::{Answer, Demand};
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::Tags;
use crate::domain::cached::key::Key;
use crate::domain::cached::value::Value;
use crate::domain::catalogue::stock::{SingleItem, Stock};
use crate::domain::{Error, Ident, Moment, Result};

pub struct Polls {
    pub(super) backend: Backend,
    pub(super) stopping: CancellationToken,
}

impl Polls {
    pub async fn poll(&self, grant: &Grant, code: &Ident, ask: &Ask) -> Result<Answer> {
        self.backend.read(grant, &Key::Stock(grant.tenant, code.clone()), ask).await
    }

    /// Holds the request until there is news for it: another version, or the answer turning stale or fresh.
    pub async fn long_poll(
        &self,
        (auth, secret): (&Auth, &str),
        grant: &Grant,
        code: &Ident,
        ask: &Ask,
        wait: Duration,
    ) -> Result<Answer> {
        let key = Key::Stock(grant.tenant, code.clone());
        // `If-None-Match: *` matches every version, so there would be nothing to wait for.
        let until = ask.demand.arrived + if matches!(ask.seen, Some(Tags::Any)) { Duration::ZERO } else { wait };
        let mut subscription = self.backend.cache.subscribe(&key);
        let mut answer = self.backend.read(grant, &key, ask).await?;
        let was_stale = answer.is_stale();
        while ask.has_seen(&answer) && answer.is_stale() == was_stale && !self.is_over(until) {
            tokio::select! {
                () = subscription.changed() => {}
                () = tokio::time::sleep(until.remaining()) => {}
                () = self.stopping.cancelled() => {}
            }
            // The whole path again: the key may have been revoked while the request was parked.
            let ask = Ask { demand: ask.demand.renewed(Moment::now()), seen: ask.seen.clone() };
            auth.authenticate(secret, ask.demand).await?;
            answer = self.backend.read(grant, &key, &ask).await?;
        }
        Ok(answer)
    }

    fn is_over(&self, until: Moment) -> bool {
        self.stopping.is_cancelled() || Moment::now() >= until
    }

    /// One item, cut from the cabinet's entry. It is None if the cabinet is absent or does not carry it.
    pub async fn item(
        &self,
        grant: &Grant,
        code: &Ident,
        sku: &Ident,
        ask: &Ask,
    ) -> Result<(Answer, Option<SingleItem>)> {
        let found = self.find_item(grant, code, sku, ask).await?;
        // A stale body cannot show that something is not there.
        if found.1.is_some() || !(grant.role.confirms_absence() || ask.seen.is_some() || found.0.is_stale()) {
            return Ok(found);
        }
        let confirmed = Ask { demand: Demand::confirmed(ask.demand.arrived), seen: None };
        self.find_item(grant, code, sku, &confirmed).await
    }

    async fn find_item(
        &self,
        grant: &Grant,
        code: &Ident,
        sku: &Ident,
        ask: &Ask,
    ) -> Result<(Answer, Option<SingleItem>)> {
        if let Some(refusal) = self.backend.cache.filter_out(&Key::Product(grant.tenant, sku.clone()), ask.demand) {
            return Ok((refusal, None));
        }
        let answer = self.poll(grant, code, ask).await?;
        let Value::Json(document) = answer.value() else { return Ok((answer, None)) };
        let stock: Stock = serde_json::from_slice(&document.json).map_err(Error::internal)?;
        Ok((answer, stock.into_item(sku.as_str())))
    }
}
