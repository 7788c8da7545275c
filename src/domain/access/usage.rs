//! Which keys have been used lately. It is gathered in memory, so that a poll costs no SQL.

use std::time::Duration;

use ahash::HashSet;
use parking_lot::Mutex;

use crate::domain::Moment;
use crate::domain::access::grant::KeyId;

/// A key that stays in use is reported once in this time.
const PERIOD: Duration = Duration::from_secs(60);

pub struct Usage(Mutex<Period>);

struct Period {
    began: Moment,
    seen: HashSet<KeyId>,
    unreported: Vec<KeyId>,
}

impl Default for Usage {
    fn default() -> Self {
        Self(Mutex::new(Period { began: Moment::now(), seen: HashSet::default(), unreported: Vec::new() }))
    }
}

impl Usage {
    pub fn note(&self, key: KeyId) {
        let mut period = self.0.lock();
        if period.seen.insert(key) {
            period.unreported.push(key);
        }
    }

    /// In order of id, which is the order to lock them in.
    pub fn take_unreported(&self) -> Vec<KeyId> {
        let mut period = self.0.lock();
        if period.began.elapsed() >= PERIOD {
            period.began = Moment::now();
            period.seen = HashSet::default();
        }
        let mut keys = std::mem::take(&mut period.unreported);
        drop(period);
        keys.sort_unstable();
        keys
    }
}
