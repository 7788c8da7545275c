//! Monotonic time, which decides freshness whatever the wall clock does.

use std::ops::{Add, Sub};
use std::sync::LazyLock;
use std::time::Duration;

use super::Time;

static ORIGIN: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);

/// Microseconds on the monotonic clock. Unlike the standard `Instant`, it fits an atomic and may
/// precede the boot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant(pub i64);

impl Instant {
    pub fn now() -> Self {
        let elapsed = ORIGIN.elapsed();
        Self(elapsed.as_secs() as i64 * 1_000_000 + i64::from(elapsed.subsec_micros()))
    }

    /// When the wall clock will show, or showed, `time`.
    pub fn of(time: Time) -> Self {
        Self(Self::now().0 + (time.0 - Time::now().0))
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros((self.0 - earlier.0).max(0).unsigned_abs())
    }

    pub fn elapsed(self) -> Duration {
        Self::now().since(self)
    }

    pub fn remaining(self) -> Duration {
        self.since(Self::now())
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, span: Duration) -> Self {
        Self(self.0 + span.as_micros() as i64)
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    fn sub(self, span: Duration) -> Self {
        Self(self.0 - span.as_micros() as i64)
    }
}
