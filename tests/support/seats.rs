//! Lets a few drills run at once. Each seat has its own set of the shared servers.

use std::cell::Cell;
use std::sync::Mutex;

use tokio::sync::{Semaphore, SemaphorePermit};

pub const SEATS: usize = 3;

static FREE: Semaphore = Semaphore::const_new(SEATS);
static IS_TAKEN: Mutex<[bool; SEATS]> = Mutex::new([false; SEATS]);

thread_local! {
    /// A test runs on one thread. Those that take no seat all use the first one's servers.
    static SEAT: Cell<usize> = const { Cell::new(0) };
}

/// Held until it is dropped.
pub struct Seats {
    _permit: SemaphorePermit<'static>,
}

pub fn seat() -> usize {
    SEAT.get()
}

impl Seats {
    pub async fn one() -> Self {
        Self::take(1).await
    }

    pub async fn all() -> Self {
        Self::take(SEATS).await
    }

    async fn take(how_many: usize) -> Self {
        let permit = FREE.acquire_many(how_many as u32).await.unwrap();
        let mut is_taken = IS_TAKEN.lock().unwrap();
        SEAT.set(is_taken.iter().position(|taken| !taken).unwrap());
        is_taken[seat()] = true;
        Self { _permit: permit }
    }
}

impl Drop for Seats {
    fn drop(&mut self) {
        IS_TAKEN.lock().unwrap()[seat()] = false;
    }
}
