//! The poll.

use std::time::Duration;

use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use super::{Auth, Backend, ReadOptions};
use crate::cache::{Answer, Bookmarks, Consistency};
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::ETags;
use crate::domain::cached::key::CacheKey;
use crate::domain::{Ident, Instant, Result};

/// How long a long poll tries again for a load, before it passes on a stale answer or an error.
const LONGEST_LOAD: Duration = Duration::from_secs(10);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

pub struct Polls {
    pub(super) backend: Backend,
    pub(super) stopping: CancellationToken,
}

/// What a long poll does about its latest read.
enum PollVerdict {
    Answer,
    /// The caller holds this already. The feed will announce the next change.
    WaitForAChange,
    /// The read was stale or failed. Nothing announces the end of that, so it is tried again after
    /// a pause.
    TryAgain,
}

impl Polls {
    pub async fn poll(&self, grant: &Grant, code: &Ident, options: &ReadOptions) -> Result<Answer> {
        self.backend
            .read(grant, &CacheKey::Stock(grant.tenant, code.clone()), options)
            .await
    }

    /// What `poll` would return at once. None where it would wait.
    pub fn hit(
        &self,
        grant: &Grant,
        code: &Ident,
        options: &ReadOptions,
        bookmarks: &mut Bookmarks,
    ) -> Option<Answer> {
        let key = CacheKey::Stock(grant.tenant, code.clone());
        let answer = self
            .backend
            .cache
            .hit(&key, options.consistency, || bookmarks.of(&key));
        answer.filter(|answer| !options.may_know_more(grant, answer))
    }

    /// Holds the request until there is news for it: another version, or the answer turning stale
    /// or fresh.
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
        let can_wait = matches!(options.seen, Some(ETags::Listed(_)));
        let until = options.consistency.arrived + if can_wait { wait } else { Duration::ZERO };
        // Before the first read, so that no change can fall between the two.
        let mut subscription = self.backend.cache.subscribe(&key);
        let mut read = self.backend.read(grant, &key, options).await;
        let began_stale = read.as_ref().is_ok_and(Answer::is_stale);
        let mut healthy_until = Instant::now();
        while !self.is_over(until) {
            let verdict = self.judge(&read, options, began_stale, healthy_until);
            let pause = match verdict {
                PollVerdict::Answer => break,
                PollVerdict::WaitForAChange => until.remaining(),
                PollVerdict::TryAgain => until.remaining().min(RETRY_PAUSE),
            };
            tokio::select! {
                () = subscription.changed() => {}
                () = tokio::time::sleep(pause) => {}
                () = self.stopping.cancelled() => {}
            }
            if matches!(verdict, PollVerdict::WaitForAChange) {
                healthy_until = Instant::now();
            }
            // The whole path again: the API key may have been revoked while the request was parked.
            let consistency = options.consistency.renewed(Instant::now());
            let options = ReadOptions {
                consistency,
                seen: options.seen.clone(),
            };
            read = match auth.authenticate(secret, consistency).await {
                Ok(_) => self.backend.read(grant, &key, &options).await,
                Err(error) => Err(error),
            };
        }
        read
    }

    /// News is another version, or an answer that has turned stale or fresh since the request
    /// began.
    fn judge(
        &self,
        read: &Result<Answer>,
        options: &ReadOptions,
        began_stale: bool,
        healthy_until: Instant,
    ) -> PollVerdict {
        // With the database there, a load or the feed is only late, which is not worth passing on
        // at once.
        let may_recover =
            || !self.backend.cache.is_feed_lost() && healthy_until.elapsed() < LONGEST_LOAD;
        match read {
            Ok(answer) if answer.is_stale() => {
                let is_as_before = began_stale && options.has_seen(answer);
                if is_as_before || may_recover() {
                    PollVerdict::TryAgain
                } else {
                    PollVerdict::Answer
                }
            }
            Ok(answer) if options.has_seen(answer) && !began_stale => PollVerdict::WaitForAChange,
            Err(error) if error.is_retryable() && may_recover() => PollVerdict::TryAgain,
            Ok(_) | Err(_) => PollVerdict::Answer,
        }
    }

    fn is_over(&self, until: Instant) -> bool {
        self.stopping.is_cancelled() || Instant::now() >= until
    }

    /// One item, cut from the cabinet's entry. It is None if the cabinet is absent or does not
    /// carry it.
    pub async fn item(
        &self,
        grant: &Grant,
        code: &Ident,
        sku: &Ident,
        options: &ReadOptions,
    ) -> Result<(Answer, Option<Bytes>)> {
        let (answer, item) = self.find_item(grant, code, sku, options).await?;
        // A stale body cannot show that something is not there.
        let must_confirm_absence =
            grant.role.confirms_absence() || options.seen.is_some() || answer.is_stale();
        if item.is_some() || !must_confirm_absence {
            return Ok((answer, item));
        }
        let confirmed = ReadOptions {
            consistency: Consistency::confirmed(options.consistency.arrived),
            seen: None,
        };
        self.find_item(grant, code, sku, &confirmed).await
    }

    async fn find_item(
        &self,
        grant: &Grant,
        code: &Ident,
        sku: &Ident,
        options: &ReadOptions,
    ) -> Result<(Answer, Option<Bytes>)> {
        if let Some(refusal) = self.backend.cache.filter_out(
            &CacheKey::Product(grant.tenant, sku.clone()),
            options.consistency,
        ) {
            return Ok((refusal, None));
        }
        let answer = self.poll(grant, code, options).await?;
        let item = answer.value().item_of_stock(sku);
        Ok((answer, item))
    }
}
