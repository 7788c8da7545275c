//! Which keys have been used lately. It is gathered in memory, so that a poll costs no SQL.

use std::time::Duration;

use ahash::HashMap;

use crate::domain::Instant;
use crate::domain::KeyId;
use crate::domain::access::grant::Grant;
use crate::domain::read_mostly::ReadMostly;
use crate::domain::scalar::SilentAfterSecs;

pub const STORED_EVERY: Duration = Duration::from_secs(2);
const LONGEST_PERIOD: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Usage(ReadMostly<Keys>);

#[derive(Default)]
struct Keys {
    reported_at: HashMap<KeyId, Instant>,
    unreported: Vec<KeyId>,
}

impl Usage {
    pub fn note(&self, grant: &Grant, now: Instant) {
        let reported_at = self.0.read().reported_at.get(&grant.key_id).copied();
        if reported_at.is_none_or(|at| at + report_period(grant.silent_after) <= now) {
            let mut keys = self.0.write();
            keys.reported_at.insert(grant.key_id, now);
            keys.unreported.push(grant.key_id);
        }
    }

    /// In order of id, which is the order to lock them in.
    pub fn take_unreported(&self) -> Vec<KeyId> {
        let now = Instant::now();
        let mut keys = self.0.write();
        keys.reported_at.retain(|_, at| *at + LONGEST_PERIOD > now);
        let mut unreported = std::mem::take(&mut keys.unreported);
        drop(keys);
        unreported.sort_unstable();
        unreported.dedup();
        unreported
    }
}

/// A key that stays in use is reported once in this time.
fn report_period(silent_after: SilentAfterSecs) -> Duration {
    (silent_after.duration() / 4).min(LONGEST_PERIOD)
}

/// A key has surely gone unused for `silent_after` once its stored time is this old.
pub fn surely_silent(silent_after: SilentAfterSecs) -> Duration {
    silent_after.duration() + report_period(silent_after) + STORED_EVERY
}
