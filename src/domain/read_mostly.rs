//! A lock for what every poll reads. Each thread has a share of its own, so readers never touch the
//! same memory.

use std::sync::PoisonError;

use crossbeam_utils::sync::{ShardedLock, ShardedLockReadGuard, ShardedLockWriteGuard};

#[derive(Default)]
pub struct ReadMostly<T>(ShardedLock<T>);

// A job that panics is started again, and must find the lock usable.
impl<T> ReadMostly<T> {
    pub fn new(value: T) -> Self {
        Self(ShardedLock::new(value))
    }

    pub fn read(&self) -> ShardedLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> ShardedLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
