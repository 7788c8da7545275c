//! How far a webhook has come, and what it may send when. No I/O, and no clock.
//!
//! A receiver that is down and an event that it refuses look alike at first. So a failed event is
//! set aside, to be tried again by itself, and new ones go on. Once several in a row have failed,
//! the whole webhook slows down.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::log::Cursor;
use crate::domain::Time;

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);
/// A webhook is disabled after failing for this long, and a refused event is skipped.
const PATIENCE: Duration = Duration::from_secs(3 * 24 * 3600);
const BRIEF_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = MINUTE.saturating_mul(5);
const LONGEST_PAUSE_FOR_REFUSED: Duration = HOUR;
const LONGEST_RETRY_AFTER: Duration = HOUR.saturating_mul(6);
/// So many events that fail in a row mean that the receiver is down.
const FAILURES_WHEN_DOWN: usize = 3;
pub const WIDEST_WINDOW: usize = 32;
const FIRST_WINDOW: usize = 2;
pub const MOST_PENDING: usize = 1_000;
/// Leaves room for new events, whose arrival is what shows the others to be refused.
const MOST_REFUSED: usize = MOST_PENDING / 2;
const REFUSED_KEPT: usize = 100;

/// Stored as JSON, so a new field needs a default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Each event up to here has been delivered, left out or skipped, or is pending.
    pub cursor: Cursor,
    /// In order of number.
    pub pending: Vec<Pending>,
    /// The event that tells of the webhook's own creation, which would arrive before the receiver
    /// had its secret.
    pub own_event: String,
    /// When the first failure since the last success was.
    pub failing_since: Option<Time>,
    pub last_success_at: Option<Time>,
    pub last_error: Option<String>,
    pub last_error_at: Option<Time>,
    pub skipped: i64,
    pub refused: VecDeque<String>,
    /// The receiver has answered 410, or has failed for days.
    pub must_disable: bool,
    /// Whether `last_error` goes once all that failed has arrived.
    is_error_mendable: bool,
    paused_until: Option<Time>,
    revision: i64,
    #[serde(skip)]
    window: usize,
}

/// One delivery, which has yet to arrive.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub event: Cursor,
    /// The earlier events that go in one chat message with it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joined: Vec<Cursor>,
    pub failing_since: Option<Time>,
    failed_at: Option<Time>,
    /// When it first failed again although another had arrived in between.
    refused_since: Option<Time>,
    due_at: Option<Time>,
    /// Not stored, so whoever takes over sends it again.
    #[serde(skip)]
    is_in_flight: bool,
}

impl Pending {
    /// In order.
    pub fn events(&self) -> impl Iterator<Item = &Cursor> {
        self.joined.iter().chain([&self.event])
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    /// Pass the next event to `take`, and send it.
    SendNew,
    SendAgain(Cursor),
    /// Until then, or until there is a result or a new event.
    Wait(Option<Time>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Failure {
    /// For people.
    pub cause: String,
    pub status: Option<u16>,
    pub retry_after: Option<Duration>,
}

impl Progress {
    pub fn starting_after(cursor: Cursor, own_event: String) -> Self {
        Self {
            cursor,
            own_event,
            ..Self::default()
        }
    }

    /// An edit may have mended it, so all is tried again at once.
    pub fn note_revision(&mut self, revision: i64) {
        if std::mem::replace(&mut self.revision, revision) != revision {
            self.failing_since = None;
            self.paused_until = None;
            self.must_disable = false;
            for pending in &mut self.pending {
                let Pending { event, joined, .. } = std::mem::take(pending);
                *pending = Pending {
                    event,
                    joined,
                    ..Pending::default()
                };
            }
        }
    }

    /// For a webhook that no longer sends chat messages: each of their events becomes a delivery of
    /// its own.
    pub fn split_messages(&mut self) {
        let mut pending = Vec::new();
        for mut delivery in std::mem::take(&mut self.pending) {
            pending.extend(delivery.joined.drain(..).map(|event| Pending {
                event,
                ..Pending::default()
            }));
            pending.push(delivery);
        }
        self.pending = pending;
    }

    pub fn pending_events(&self) -> usize {
        self.pending
            .iter()
            .map(|pending| 1 + pending.joined.len())
            .sum()
    }

    /// All the events of the pending delivery that ends with this one.
    pub fn events_with(&self, event: &Cursor) -> Vec<Cursor> {
        let delivery = self.pending.iter().find(|pending| pending.event == *event);
        delivery
            .into_iter()
            .flat_map(Pending::events)
            .cloned()
            .collect()
    }

    pub fn in_flight(&self) -> usize {
        self.pending
            .iter()
            .filter(|pending| pending.is_in_flight)
            .count()
    }

    /// Whether it has done more than pass over events that it does not want.
    pub fn has_news_since(&self, saved: &Self) -> bool {
        *self
            != Self {
                cursor: self.cursor.clone(),
                ..saved.clone()
            }
    }

    pub fn next_step(&mut self, has_new: bool, now: Time) -> Step {
        let in_flight = self.in_flight();
        let window = if self.is_down() {
            1
        } else {
            self.window.max(FIRST_WINDOW)
        };
        if self.must_disable || in_flight >= window {
            return Step::Wait(None);
        }
        if let Some(until) = self.paused_until.filter(|until| *until > now) {
            return Step::Wait(Some(until));
        }
        let may_take_new = has_new && self.pending_events() < MOST_PENDING;
        // A receiver that seems down may only be refusing the events that it has been tried with.
        if may_take_new && self.is_down() {
            return Step::SendNew;
        }
        let waiting = self
            .pending
            .iter_mut()
            .filter(|pending| !pending.is_in_flight);
        match waiting.min_by_key(|pending| pending.due_at) {
            Some(pending) if pending.due_at <= Some(now) => {
                pending.is_in_flight = true;
                Step::SendAgain(pending.event.clone())
            }
            _ if may_take_new => Step::SendNew,
            next => Step::Wait(next.and_then(|pending| pending.due_at)),
        }
    }

    /// `joined` are the earlier events of the same chat message.
    pub fn take(&mut self, event: Cursor, joined: Vec<Cursor>) {
        self.cursor = event.clone();
        self.pending.push(Pending {
            event,
            joined,
            is_in_flight: true,
            ..Pending::default()
        });
    }

    pub fn note_success(&mut self, event: &Cursor, now: Time) {
        // An event's own arrival after a failure shows that the receiver was at fault, as a row of
        // failures does.
        let was_down = self.is_down()
            || self
                .pending
                .iter()
                .any(|pending| pending.event == *event && pending.failed_at.is_some());
        let since = self.last_success_at;
        self.forget(event);
        self.last_success_at = Some(now);
        self.window = (self.window.max(FIRST_WINDOW) + 1).min(WIDEST_WINDOW);
        self.failing_since = None;
        if was_down {
            let lately = self
                .pending
                .iter_mut()
                .filter(|pending| pending.failed_at > since);
            lately.for_each(|pending| pending.due_at = None);
        }
        if self.is_error_mendable
            && self
                .pending
                .iter()
                .all(|pending| pending.failed_at.is_none())
        {
            self.last_error = None;
            self.last_error_at = None;
        }
    }

    /// `jitter` is from 0 to 1.
    pub fn note_failure(&mut self, event: &Cursor, failure: &Failure, now: Time, jitter: f64) {
        let last_success_at = self.last_success_at;
        let Some(pending) = self
            .pending
            .iter_mut()
            .find(|pending| pending.event == *event)
        else {
            return;
        };
        let since = *pending.failing_since.get_or_insert(now);
        let failed_before = pending.failed_at.replace(now);
        if failed_before.is_some() && last_success_at >= failed_before {
            pending.refused_since.get_or_insert(now);
        }
        let is_refused = pending.refused_since.is_some();
        let longest = if is_refused {
            LONGEST_PAUSE_FOR_REFUSED
        } else {
            LONGEST_PAUSE
        };
        pending.due_at = Some(
            now + pause(
                now.since(pending.refused_since.unwrap_or(since)),
                longest,
                jitter,
            ),
        );
        pending.is_in_flight = false;
        self.note_error(format!("{} (event {})", failure.cause, event.id), now);

        if !is_refused {
            self.window = 0;
            let failing_for = now.since(*self.failing_since.get_or_insert(now));
            if self.is_down() {
                // These blame the event, so one further on may well be taken.
                let longest = if matches!(failure.status, Some(400 | 413 | 422)) {
                    BRIEF_PAUSE
                } else {
                    LONGEST_PAUSE
                };
                self.pause_until(now + pause(failing_for, longest, jitter));
            }
            // One event that fails for days may be the only one there is, and says nothing of the
            // receiver.
            if failing_for >= PATIENCE && (failed_before.is_none() || self.is_down()) {
                self.disable(
                    format!("nothing was delivered for three days: {}", failure.cause),
                    now,
                );
            }
        }
        if let Some(asked) = failure.retry_after {
            self.pause_until(now + asked.min(LONGEST_RETRY_AFTER));
        }
        if failure.status == Some(410) {
            self.disable(failure.cause.clone(), now);
        }
    }

    /// Gives up the oldest delivery that the receiver has refused while it took others, if that has
    /// gone on for days or its place is needed. Returns its events.
    pub fn skip_refused(&mut self, now: Time) -> Option<Vec<Cursor>> {
        let refused = self
            .pending
            .iter()
            .filter(|pending| pending.refused_since.is_some());
        let is_full = refused.flat_map(Pending::events).count() > MOST_REFUSED;
        let is_hopeless = |pending: &&Pending| {
            let Some((since, failed_at)) = pending.refused_since.zip(pending.failed_at) else {
                return false;
            };
            let is_judged = !pending.is_in_flight
                && pending.due_at.is_some()
                && self.last_success_at >= Some(failed_at);
            is_judged && (is_full || failed_at.since(since) >= PATIENCE)
        };
        let event = self.pending.iter().find(is_hopeless)?.event.clone();
        let events = self.events_with(&event);
        self.forget(&event);
        self.skipped += events.len() as i64;
        self.refused
            .extend(events.iter().map(|event| event.id.clone()));
        self.refused
            .drain(..self.refused.len().saturating_sub(REFUSED_KEPT));
        self.note_loss(
            format!(
                "event {} was skipped, because the receiver kept refusing it",
                event.id
            ),
            now,
        );
        Some(events)
    }

    pub fn note_pruned(&mut self, events: i64, now: Time) {
        self.skipped += events;
        self.note_loss(
            format!(
                "up to {events} events grew older than events.keep_days before they could be sent"
            ),
            now,
        );
    }

    pub fn forget(&mut self, event: &Cursor) {
        self.pending.retain(|pending| pending.event != *event);
    }

    fn is_down(&self) -> bool {
        let Some(since) = self.failing_since else {
            return false;
        };
        self.pending
            .iter()
            .filter(|pending| pending.failing_since >= Some(since))
            .count()
            >= FAILURES_WHEN_DOWN
    }

    fn pause_until(&mut self, until: Time) {
        self.paused_until = self.paused_until.max(Some(until));
    }

    fn disable(&mut self, cause: String, now: Time) {
        self.must_disable = true;
        self.note_error(
            format!(
                "{cause}; the webhook was disabled, and PATCH {{\"disabled\":false}} resumes it"
            ),
            now,
        );
    }

    fn note_error(&mut self, error: String, now: Time) {
        self.last_error = Some(error);
        self.last_error_at = Some(now);
        self.is_error_mendable = true;
    }

    fn note_loss(&mut self, error: String, now: Time) {
        self.note_error(error, now);
        self.is_error_mendable = false;
    }
}

/// Each pause is over half as long again as the last.
fn pause(failing_for: Duration, longest: Duration, jitter: f64) -> Duration {
    (Duration::from_secs(1) + failing_for)
        .min(longest)
        .mul_f64(0.6 + 0.4 * jitter)
}
