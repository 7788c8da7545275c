//! Following events.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::{Auth, Backend, Consistency};
use crate::domain::access::grant::Grant;
use crate::domain::events::log::{EventOrder, EventPage, Search, Start};
use crate::domain::{Instant, Result, TenantId};
use crate::events::Heads;
use crate::telemetry::Metrics;

/// Behind a bulk change, an answer goes out without the latest events. They come with a later page.
const LONGEST_NUMBERING: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Events {
    pub(super) backend: Backend,
    pub(super) heads: Heads,
    pub(super) metrics: Arc<Metrics>,
    /// How many followers are waiting for an event.
    pub(super) parked: Arc<AtomicU64>,
    pub(super) stopping: CancellationToken,
}

impl Events {
    /// Holds an empty answer for up to `wait`.
    pub async fn list(
        &self,
        key: (&Auth, &str),
        grant: &Grant,
        mut search: Search,
        wait: Duration,
    ) -> Result<EventPage> {
        let (tenant, is_forwards) = (grant.tenant, search.order == EventOrder::Oldest);
        let until = Instant::now() + if is_forwards { wait } else { Duration::ZERO };
        let unnumbered = self.last_unnumbered(tenant, None).await?;
        let mut page = self.read(tenant, &search).await?;
        let is_at_the_newest = !is_forwards || !page.more;
        if is_at_the_newest && let Some(row) = unnumbered {
            self.await_numbered(tenant, row).await?;
            page = self.read(tenant, &search).await?;
        }
        while page.items.is_empty() && Instant::now() < until && !self.stopping.is_cancelled() {
            if !page.more && !self.park(tenant, &search, &page, until).await {
                break;
            }
            // The key may have been revoked while the request was parked.
            key.0
                .authenticate(key.1, Consistency::fresh(Instant::now()))
                .await?;
            search.start = Start::After(page.next);
            page = self.read(tenant, &search).await?;
        }
        Ok(page)
    }

    /// Waits a moment for the events that have committed by now to reach the log.
    pub(super) async fn settle(&self, tenant: TenantId) -> Result<()> {
        match self.last_unnumbered(tenant, None).await? {
            Some(row) => self.await_numbered(tenant, row).await,
            None => Ok(()),
        }
    }

    async fn await_numbered(&self, tenant: TenantId, row: i64) -> Result<()> {
        let (mut head, until) = (self.heads.watch(tenant), Instant::now() + LONGEST_NUMBERING);
        while tokio::time::timeout(until.remaining(), head.next())
            .await
            .is_ok()
            && self.last_unnumbered(tenant, Some(row)).await?.is_some()
            && Instant::now() < until
        {}
        Ok(())
    }

    /// Costs no query. Returns whether the log has grown past the page.
    async fn park(
        &self,
        tenant: TenantId,
        search: &Search,
        page: &EventPage,
        until: Instant,
    ) -> bool {
        let mut watched = self.heads.watch(tenant);
        let mut has_grown = false;
        // The head knows types alone, so these wake for others' events too. The more there are, the
        // less often.
        let is_sifting =
            search.cabinet.is_some() || search.sku.is_some() || !search.tags.is_empty();
        let others = if is_sifting {
            self.parked.load(Relaxed)
        } else {
            0
        };
        let wanted_arrives = async {
            tokio::time::sleep(Duration::from_millis(2 * others).min(until.remaining() / 2)).await;
            loop {
                let head = watched.next().await;
                has_grown = head.last.number > page.next.number;
                if head.has_any_after(page.next.number, &search.wanted) {
                    return;
                }
            }
        };
        let _parked = Parked::counted_in(self);
        self.stopping
            .run_until_cancelled(tokio::time::timeout(until.remaining(), wanted_arrives))
            .await;
        has_grown
    }

    async fn read(&self, tenant: TenantId, search: &Search) -> Result<EventPage> {
        self.backend
            .query(tenant, |reads| reads.list_events(tenant, search.clone()))
            .await
    }

    async fn last_unnumbered(&self, tenant: TenantId, up_to: Option<i64>) -> Result<Option<i64>> {
        self.backend
            .query(tenant, |reads| reads.last_unnumbered(tenant, up_to))
            .await
    }
}

/// Counts until it is dropped, as it is when a client hangs up.
struct Parked<'a>(&'a Events);

impl<'a> Parked<'a> {
    fn counted_in(events: &'a Events) -> Self {
        events.parked.fetch_add(1, Relaxed);
        events.metrics.waiting_followers.inc();
        Self(events)
    }
}

impl Drop for Parked<'_> {
    fn drop(&mut self) {
        self.0.parked.fetch_sub(1, Relaxed);
        self.0.metrics.waiting_followers.dec();
    }
}
