//! The poll.

use std::time::Duration;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use super::{Auth, Backend, ReadOptions};
use crate::cache::{Answer, Bookmarks, Consistency};
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::ETags;
use crate::domain::cached::key::CacheKey;
use crate::domain::{Error, Ident, Moment, Result};

/// How long a long poll tries again for a load, before it passes on a stale answer or an error.
const LONGEST_LOAD: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct Polls {
    pub(super) backend: Backend,
    pub(super) stopping: CancellationToken,
}

impl Polls {
    pub async fn poll(&self, grant: &Grant, code: &Ident, options: &ReadOptions) -> Result<Answer> {
        self.backend.read(grant, &CacheKey::Stock(grant.tenant, code.clone()), options).await
    }

    /// What `poll` would return at once. None where it would wait.
    pub fn hit(&self, grant: &Grant, code: &Ident, options: &ReadOptions, bookmarks: &mut Bookmarks) -> Option<Answer> {
        let key = CacheKey::Stock(grant.tenant, code.clone());
        let answer = self.backend.cache.hit(&key, options.consistency, || bookmarks.of(&key));
        answer.filter(|answer| !options.may_know_more(grant, answer))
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
        let cache = &self.backend.cache;
        let key = CacheKey::Stock(grant.tenant, code.clone());
        // `If-None-Match: *` matches every version, so there would be nothing to wait for.
        let can_wait = matches!(options.seen, Some(ETags::Listed(_)));
        let until = options.consistency.arrived + if can_wait { wait } else { Duration::ZERO };
        let mut subscription = cache.subscribe(&key);
        let mut read = self.backend.read(grant, &key, options).await;
        let was_stale = read.as_ref().is_ok_and(Answer::is_stale);
        let mut last_good = Moment::now();
        while !self.is_over(until) {
            let is_degraded = read.as_ref().map_or_else(Error::is_passing, Answer::is_stale);
            let is_unchanged = read.as_ref().is_ok_and(|answer| options.has_seen(answer));
            // With the database there, a load or the feed is only late, and no change will announce that it has come.
            let is_load_late = is_degraded && !cache.is_feed_lost();
            let is_no_news = is_unchanged && is_degraded == was_stale;
            if !(is_no_news || (is_load_late && last_good.elapsed() < LONGEST_LOAD)) {
                break;
            }
            let pause = if is_degraded { until.remaining().min(RETRY_PAUSE) } else { until.remaining() };
            tokio::select! {
                () = subscription.changed() => {}
                () = tokio::time::sleep(pause) => {}
                () = self.stopping.cancelled() => {}
            }
            if !is_degraded {
                last_good = Moment::now();
            }
            // The whole path again: the key may have been revoked while the request was parked.
            let consistency = options.consistency.renewed(Moment::now());
            let options = ReadOptions { consistency, seen: options.seen.clone() };
            read = match auth.authenticate(secret, consistency).await {
                Ok(_) => self.backend.read(grant, &key, &options).await,
                Err(error) => Err(error),
            };
        }
        read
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
    ) -> Result<(Answer, Option<Bytes>)> {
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
    ) -> Result<(Answer, Option<Bytes>)> {
        if let Some(refusal) =
            self.backend.cache.filter_out(&CacheKey::Product(grant.tenant, sku.clone()), options.consistency)
        {
            return Ok((refusal, None));
        }
        let answer = self.poll(grant, code, options).await?;
        let item = answer.value().item_of_stock(sku);
        Ok((answer, item))
    }
}
