//! Files to domain rows and back. No I/O, but for the readers and writers that callers pass.

mod guard;
pub mod kinds;
pub mod read;
mod tags;
pub mod workbook;
pub mod write;
