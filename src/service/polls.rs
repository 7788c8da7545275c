//! The poll.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Auth, Backend, ReadOptions};
use crate::cache::{Answer, Consistency};
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::ETags;
use crate::domain::cached::key::CacheKey;
use crate::domain::cached::value::Value;
use crate::domain::catalogue::stock::{SingleItem, Stock};
use crate::domain::{Error, Ident, Moment, Result};

pub struct Polls {
    pub(super) backend: Backend,
    pub(super) stopping: CancellationToken,
}

impl Polls {
    pub async fn poll(&self, grant: &Grant, code: &Ident, options: &ReadOptions) -> Result<Answer> {
        self.backend.read(grant, &CacheKey::Stock(grant.tenant, code.clone()), options).await
    }

    /// Holds the request until there is news for it: another version, or the answer turning stale or fresh.
    pub async fn long_poll(
        &self,
        (auth, secret): (&Auth, &str),
        grant: &Grant,
        code: &Ident,
        options: &ReadOptions,
        wait: Duration,
    ) -> Result<Answer> {
        let key = CacheKey::Stock(grant.tenant, code.clone());
        // `If-None-Match: *` matches every version, so there would be nothing to wait for.
        let until =
            options.consistency.arrived + if matches!(options.seen, Some(ETags::Any)) { Duration::ZERO } else { wait };
        let mut subscription = self.backend.cache.subscribe(&key);
        let mut answer = self.backend.read(grant, &key, options).await?;
        let was_stale = answer.is_stale();
        while options.has_seen(&answer) && answer.is_stale() == was_stale && !self.is_over(until) {
            tokio::select! {
                () = subscription.changed() => {}
                () = tokio::time::sleep(until.remaining()) => {}
                () = self.stopping.cancelled() => {}
            }
            // The whole path again: the key may have been revoked while the request was parked.
            let options =
                ReadOptions { consistency: options.consistency.renewed(Moment::now()), seen: options.seen.clone() };
            auth.authenticate(secret, options.consistency).await?;
            answer = self.backend.read(grant, &key, &options).await?;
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
        options: &ReadOptions,
    ) -> Result<(Answer, Option<SingleItem>)> {
        let found = self.find_item(grant, code, sku, options).await?;
        // A stale body cannot show that something is not there.
        if found.1.is_some() || !(grant.role.confirms_absence() || options.seen.is_some() || found.0.is_stale()) {
            return Ok(found);
        }
        let confirmed = ReadOptions { consistency: Consistency::confirmed(options.consistency.arrived), seen: None };
        self.find_item(grant, code, sku, &confirmed).await
    }

    async fn find_item(
        &self,
        grant: &Grant,
        code: &Ident,
        sku: &Ident,
        options: &ReadOptions,
    ) -> Result<(Answer, Option<SingleItem>)> {
        if let Some(refusal) =
            self.backend.cache.filter_out(&CacheKey::Product(grant.tenant, sku.clone()), options.consistency)
        {
            return Ok((refusal, None));
        }
        let answer = self.poll(grant, code, options).await?;
        let Value::Json(document) = answer.value() else { return Ok((answer, None)) };
        let stock: Stock = serde_json::from_slice(&document.json).map_err(Error::internal)?;
        Ok((answer, stock.into_item(sku.as_str())))
    }
}
