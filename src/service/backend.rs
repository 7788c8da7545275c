//! The three ways to get something done: a cached read, a query and a write.

use std::sync::Arc;

use tokio::sync::oneshot;
use tracing::Instrument;

use crate::cache::{Answer, Cache, Consistency, FRESH_WITHIN};
use crate::domain::access::grant::Grant;
use crate::domain::cached::etag::{ETags, Resource};
use crate::domain::cached::feed::{Committed, Whose};
use crate::domain::cached::key::CacheKey;
use crate::domain::{Error, ErrorCode, Ident, Instant, Result, TenantId};
use crate::store::{Reads, Store, Writes};
use crate::tasks::Tasks;

/// The terms of a cached read.
pub struct ReadOptions {
    pub consistency: Consistency,
    /// `If-None-Match`
    pub seen: Option<ETags>,
}

impl ReadOptions {
    pub fn has_seen(&self, answer: &Answer) -> bool {
        self.seen
            .as_ref()
            .zip(answer.tag())
            .is_some_and(|(seen, tag)| seen.covers(tag))
    }

    /// Whether the caller may know of a write that this instance has yet to hear of.
    pub(super) fn may_know_more(&self, grant: &Grant, answer: &Answer) -> bool {
        match answer.tag() {
            Some(tag) => self.seen.as_ref().is_some_and(|seen| seen.is_ahead_of(tag)),
            None => grant.role.confirms_absence() || self.seen.is_some(),
        }
    }
}

#[derive(Clone)]
pub struct Backend {
    pub store: Store,
    pub cache: Arc<Cache>,
    pub tasks: Tasks,
}

impl Backend {
    /// Asks again, confirmed, if the caller may know more than the answer does.
    pub async fn read(
        &self,
        grant: &Grant,
        key: &CacheKey,
        options: &ReadOptions,
    ) -> Result<Answer> {
        let answer = self.cache.get(key, options.consistency).await?;
        if options.may_know_more(grant, &answer) {
            self.cache
                .get(key, Consistency::confirmed(options.consistency.arrived))
                .await
        } else {
            Ok(answer)
        }
    }

    /// Runs off the HTTP workers, where decoding a long list would hold up polls. Dropping this
    /// stops the query.
    pub async fn query<T, F>(&self, tenant: TenantId, query: impl FnOnce(Reads) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let reader = self
            .unless_database_lost(self.store.reader(tenant))
            .await??;
        let query = query(reader.reads()).in_current_span();
        let (mut reply, result) = oneshot::channel();
        self.tasks.spawn(async move {
            let result = tokio::select! {
                result = query => Some(result),
                () = reply.closed() => None,
            };
            let may_be_running = result
                .as_ref()
                .is_none_or(|result| result.as_ref().is_err_and(Error::is_retryable));
            let _ = result.map(|result| reply.send(result));
            if may_be_running {
                reader.stop_query().await;
            }
        });
        self.unless_database_lost(result)
            .await?
            .map_err(Error::internal)?
    }

    /// Commits and tells this instance's cache, even if the caller is dropped in between. `by` is
    /// None for the root key.
    pub async fn write<T, F>(
        &self,
        by: Option<&Grant>,
        write: impl FnOnce(Writes) -> F,
    ) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<Committed<T>>> + Send + 'static,
    {
        let tenant = by.map_or(TenantId::NOBODY, |grant| grant.tenant);
        let write = write(self.store.writes(by.map(Into::into))).in_current_span();
        let backend = self.clone();
        let task = self.tasks.spawn(async move {
            let written = write.await;
            if let Ok(written) = &written {
                backend.cache.apply_own(&written.changes).wait().await;
            }
            if !written.as_ref().is_err_and(Error::is_retryable) {
                backend.catch_up(&[tenant]).await;
            }
            Ok(written?.value)
        });
        self.unless_database_lost(task)
            .await?
            .map_err(Error::internal)?
    }

    /// Learns of every write of these tenants' that has committed.
    ///
    /// A replay, a refusal or an edit that changes nothing may show what another instance wrote a
    /// moment ago. After that, this one must not serve anything older.
    pub(super) async fn catch_up(&self, tenants: &[TenantId]) {
        let known_anyway = Instant::now() + FRESH_WITHIN;
        let page = self
            .store
            .feed
            .read_feed(self.cache.cursor(), Whose::Only(tenants))
            .await;
        if !page.is_ok_and(|page| self.cache.apply_ahead(&page)) {
            tokio::time::sleep(known_anyway.remaining()).await;
        }
    }

    /// Spares callers the whole of a timeout, once the feed shows that the database is away.
    pub(super) async fn unless_database_lost<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        tokio::select! {
            biased;
            result = work => Ok(result),
            () = self.cache.feed_lost() => Err(ErrorCode::Unavailable.because("the database is not answering; try again")),
        }
    }

    /// What the ETags of this thing name.
    pub fn resource(&self, tenant: TenantId, kind: &str, name: &Ident) -> Resource {
        Resource::new(self.cache.epoch(), tenant, kind, name.as_str())
    }
}
