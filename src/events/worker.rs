//! One webhook's deliveries. `Progress` decides, and this does the reading and the sending.

use std::collections::VecDeque;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::stream::{self, FuturesUnordered, StreamExt};
use parking_lot::Mutex;

use super::delivery::{self, Delivery};
use super::{Heads, Sender, WatchedHead};
use crate::domain::events::kind::EventType;
use crate::domain::events::log::{Cursor, EventOrder, Search, Start};
use crate::domain::events::progress::{Failure, Progress, Step};
use crate::domain::events::webhook::{Subscription, WebhookFormat};
use crate::domain::{Error, ErrorCode, Result, TenantId, Time};
use crate::fairness::{FairSemaphore, NoPermit};
use crate::store::{LeasedWebhook, Reads, Store};
use crate::telemetry::Metrics;

const PAGE_EVENTS: usize = 200;
const PAGE_BYTES: usize = 64 << 10;
/// Only each event's text is kept, so a page of chat may be read from many more bytes.
const CHAT_PAGE_BYTES: usize = 1 << 20;
/// Events that come within this time share a message. Slack takes about one message a second.
const CHAT_GATHERING: Duration = Duration::from_secs(1);
/// A longer body is read only once it has a permit to be sent, and counts against
/// `LONG_BODIES_BYTES`.
const SHORT_BODY_BYTES: usize = 16 << 10;
const LONG_BODIES_BYTES: usize = 24 << 20;
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// While this many writes are waiting, a webhook that is behind reads two pages a second, and
/// leaves the rest to them.
const MANY_WRITES: i64 = 16;
const PAUSE_FOR_WRITES: Duration = Duration::from_millis(500);
/// After a failure on our own side, which says nothing of the receiver.
const OWN_PAUSE: Duration = Duration::from_secs(1);

/// What an instance's workers share.
pub struct WorkerContext {
    pub store: Store,
    pub metrics: Arc<Metrics>,
    /// This instance's id.
    pub holder: String,
    heads: Heads,
    sender: Arc<Sender>,
    long_bodies: FairSemaphore<TenantId>,
}

impl WorkerContext {
    pub fn new(
        store: Store,
        heads: Heads,
        sender: Arc<Sender>,
        metrics: Arc<Metrics>,
        holder: String,
    ) -> Self {
        Self {
            store,
            metrics,
            holder,
            heads,
            sender,
            long_bodies: FairSemaphore::new(LONG_BODIES_BYTES),
        }
    }
}

pub struct WebhookWorker {
    pub webhook: Subscription,
    pub progress: Mutex<Progress>,
    last_number: AtomicI64,
    shared: Arc<WorkerContext>,
}

#[derive(Default)]
struct DeliveryPage {
    deliveries: VecDeque<Delivery>,
    /// Past the deliveries, and past the events that are not wanted.
    next: Cursor,
    more: bool,
}

enum Attempt {
    Sent(Result<u16, Failure>),
    Pruned,
    Unwanted,
}

/// What a delivery has to send.
enum Body {
    Text(String),
    /// Its events are no longer kept.
    Pruned,
    /// The webhook has been edited, and no longer wants any of its events.
    Unwanted,
}

impl WebhookWorker {
    pub fn new(
        shared: Arc<WorkerContext>,
        LeasedWebhook {
            webhook,
            mut progress,
        }: LeasedWebhook,
    ) -> Self {
        progress.note_revision(webhook.revision);
        if webhook.format == WebhookFormat::Event {
            progress.split_messages();
        }
        Self {
            webhook,
            progress: Mutex::new(progress),
            last_number: AtomicI64::new(0),
            shared,
        }
    }

    /// With `types`, this also counts events that it will leave out.
    pub fn backlog(&self) -> i64 {
        let progress = self.progress.lock();
        (self.last_number.load(Relaxed) - progress.cursor.number).max(0)
            + progress.pending_events() as i64
    }

    fn is_chat(&self) -> bool {
        self.webhook.format == WebhookFormat::Chat
    }

    /// Ends only if the database has gone back to before its cursor. The stored one has then gone
    /// back too.
    pub async fn run(self: Arc<Self>) {
        let start = self.progress.lock().cursor.clone();
        let mut page = DeliveryPage {
            next: start.clone(),
            ..DeliveryPage::default()
        };
        let head = self.shared.heads.watch(self.webhook.tenant);
        let mut pages = pin!(stream::unfold(
            (head, start, false),
            |(mut head, after, more)| {
                let worker = &self;
                async move {
                    let page = worker.next_page(&mut head, after, more).await?;
                    let state = (head, page.next.clone(), page.more);
                    Some((page, state))
                }
            }
        ));
        let mut gauge = self.shared.heads.watch(self.webhook.tenant);
        let mut in_flight = FuturesUnordered::new();
        loop {
            let until = self.dispatch(&mut page, |delivery| in_flight.push(self.deliver(delivery)));
            let pause = until.map_or(LONGEST_WAIT, |until| until.since(Time::now()));
            tokio::select! {
                Some((event, attempt)) = in_flight.next() => self.note(&event, attempt),
                next = pages.next(), if page.deliveries.is_empty() => match next {
                    Some(next) => page = next,
                    None => return,
                },
                head = gauge.next() => self.last_number.store(head.last.number, Relaxed),
                () = tokio::time::sleep(pause) => {}
            }
        }
    }

    /// Starts all that may be sent now, and says when there will be more.
    fn dispatch(&self, page: &mut DeliveryPage, mut start: impl FnMut(Delivery)) -> Option<Time> {
        let (mut progress, now) = (self.progress.lock(), Time::now());
        while let Some(events) = progress.skip_refused(now) {
            self.count("skipped", events.len() as u64);
            for event in events {
                tracing::warn!(
                    webhook = self.webhook.id.0,
                    event = event.id,
                    "skipped an event that was always refused"
                );
            }
        }
        loop {
            if page.deliveries.is_empty() {
                progress.cursor.clone_from(&page.next);
            }
            // People read a channel from top to bottom.
            if self.is_chat() && progress.in_flight() > 0 {
                return None;
            }
            match progress.next_step(!page.deliveries.is_empty(), now) {
                Step::Wait(until) => return until,
                Step::SendAgain(event) => {
                    let mut joined = progress.events_with(&event);
                    joined.pop();
                    start(Delivery {
                        event,
                        joined,
                        body: None,
                    });
                }
                Step::SendNew => {
                    if let Some(delivery) = page.deliveries.pop_front() {
                        progress.take(delivery.event.clone(), delivery.joined.clone());
                        start(delivery);
                    }
                }
            }
        }
    }

    fn note(&self, event: &Cursor, attempt: Attempt) {
        let (mut progress, now) = (self.progress.lock(), Time::now());
        match attempt {
            Attempt::Sent(Ok(_)) => {
                self.count("delivered", 1);
                progress.note_success(event, now);
            }
            Attempt::Sent(Err(failure)) => {
                self.count("failed", 1);
                tracing::debug!(
                    webhook = self.webhook.id.0,
                    event = event.id,
                    failure.status,
                    "a delivery failed"
                );
                progress.note_failure(event, &failure, now, rand::random());
            }
            Attempt::Pruned => {
                let lost = progress.events_with(event).len();
                self.count("skipped", lost as u64);
                progress.note_pruned(lost as i64, now);
                progress.forget(event);
            }
            Attempt::Unwanted => progress.forget(event),
        }
    }

    /// Waits until the log has more. None if the cursor is gone for good.
    async fn next_page(
        &self,
        watched: &mut WatchedHead,
        after: Cursor,
        more: bool,
    ) -> Option<DeliveryPage> {
        let wanted = self.webhook.wanted();
        if !more {
            let head = watched.next().await;
            // An edit may have changed what is wanted, and only a read would find that out.
            let matters = |name| wanted.includes(name) || name == EventType::WebhookUpdated.name();
            if head.last == after
                || (head.last.number > after.number && !head.types_after(after.number).any(matters))
            {
                return Some(DeliveryPage {
                    next: head.last.clone(),
                    ..DeliveryPage::default()
                });
            }
        }
        if !more && self.is_chat() {
            tokio::time::sleep(CHAT_GATHERING).await;
        }
        if more && self.shared.store.waiting_writes() >= MANY_WRITES {
            tokio::time::sleep(PAUSE_FOR_WRITES).await;
        }
        match self.read_page(&after).await {
            Ok(page) => Some(page),
            Err(error) if error.code == ErrorCode::CursorGone => None,
            Err(_) => {
                tokio::time::sleep(OWN_PAUSE).await;
                Some(DeliveryPage {
                    next: after,
                    more: true,
                    ..DeliveryPage::default()
                })
            }
        }
    }

    async fn read_page(&self, after: &Cursor) -> Result<DeliveryPage> {
        let tenant = self.webhook.tenant;
        let search = Search {
            start: Start::After(after.clone()),
            order: EventOrder::Oldest,
            wanted: self.webhook.wanted(),
            cabinet: None,
            tags: Vec::new(),
            sku: None,
            limit: PAGE_EVENTS,
        };
        let reader = self.shared.store.background_reader(tenant).await?;
        let (bytes, longest_body) = if self.is_chat() {
            (CHAT_PAGE_BYTES, usize::MAX)
        } else {
            (PAGE_BYTES, SHORT_BODY_BYTES)
        };
        let (mut found, bodies) = match reader
            .reads()
            .read_events(tenant, &search, bytes, longest_body)
            .await
        {
            Err(error) if error.code == ErrorCode::CursorGone => {
                let pruned = reader.reads().event_head(tenant).await?.pruned;
                let lost = Some(pruned.number - after.number)
                    .filter(|lost| *lost > 0)
                    .ok_or(error)?;
                self.count("skipped", lost.unsigned_abs());
                self.progress.lock().note_pruned(lost, Time::now());
                return Ok(DeliveryPage {
                    next: pruned,
                    more: true,
                    ..DeliveryPage::default()
                });
            }
            read => read?,
        };
        self.check_lease(&reader.reads()).await?;
        let own_event = self.progress.lock().own_event.clone();
        found.events.retain(|event| event.cursor.id != own_event);
        let deliveries = match self.webhook.format {
            WebhookFormat::Event => delivery::of_events(found.events, bodies),
            WebhookFormat::Chat => delivery::of_messages(found.events, &bodies)?,
        };
        Ok(DeliveryPage {
            deliveries,
            next: found.next,
            more: found.more,
        })
    }

    /// After each read, so that an event which follows an edit is never sent by the old settings.
    async fn check_lease(&self, reads: &Reads) -> Result<()> {
        let is_held = reads
            .is_still_held(&self.shared.holder, &self.webhook)
            .await?;
        if !is_held {
            return Err(
                ErrorCode::Unavailable.because("the webhook has been edited, or taken over")
            );
        }
        Ok(())
    }

    async fn deliver(&self, mut delivery: Delivery) -> (Cursor, Attempt) {
        loop {
            let body = delivery.body.take();
            match self.attempt(&delivery, body).await {
                Ok(attempt) => return (delivery.event, attempt),
                Err(_) => tokio::time::sleep(OWN_PAUSE).await,
            }
        }
    }

    async fn attempt(&self, delivery: &Delivery, body: Option<String>) -> Result<Attempt> {
        let WorkerContext {
            sender,
            long_bodies,
            ..
        } = &*self.shared;
        let busy = |NoPermit| -> Error {
            ErrorCode::Unavailable.because("too many deliveries are under way")
        };
        let permit = sender
            .permit(&self.webhook, LONGEST_WAIT)
            .await
            .map_err(busy)?;
        let mut body = match body {
            Some(text) => Body::Text(text),
            None => self.read_body(delivery).await?,
        };
        let mut _memory = None;
        if let Body::Text(text) = &body
            && text.len() > SHORT_BODY_BYTES
        {
            // It is let go while it waits for memory, or the waiting ones alone could use it all.
            let bytes = text.len().min(LONG_BODIES_BYTES / 3);
            drop(body);
            _memory = Some(
                long_bodies
                    .acquire_many(self.webhook.tenant, bytes, LONGEST_WAIT)
                    .await
                    .map_err(busy)?,
            );
            body = self.read_body(delivery).await?;
        }
        Ok(match body {
            Body::Text(text) => Attempt::Sent(
                sender
                    .send(permit, &self.webhook, &delivery.event.id, text)
                    .await,
            ),
            Body::Pruned => Attempt::Pruned,
            Body::Unwanted => Attempt::Unwanted,
        })
    }

    async fn read_body(&self, delivery: &Delivery) -> Result<Body> {
        let events = [&delivery.joined[..], std::slice::from_ref(&delivery.event)].concat();
        let reader = self
            .shared
            .store
            .background_reader(self.webhook.tenant)
            .await?;
        let mut stored = reader
            .reads()
            .read_each_event(self.webhook.tenant, &events)
            .await?;
        self.check_lease(&reader.reads()).await?;
        if stored.is_empty() {
            return Ok(Body::Pruned);
        }
        let wanted = self.webhook.wanted();
        stored.retain(|(kind, _)| wanted.includes(kind));
        if stored.is_empty() {
            return Ok(Body::Unwanted);
        }
        let bodies = stored.into_iter().map(|(_, body)| body).collect();
        Ok(Body::Text(self.webhook.format.body_of(bodies)?))
    }

    fn count(&self, outcome: &'static str, events: u64) {
        self.shared
            .metrics
            .webhook_deliveries
            .get_or_create(&[("outcome", outcome)])
            .inc_by(events);
    }
}
