//! Plumbing: connections, transactions and their permits, SQL text, and faults.

pub mod backup;
pub mod connect;
pub mod dialect;
pub mod fault;
mod ids;
mod older_instances;
pub mod outbox;
pub mod readers;
pub mod rows;
pub mod schema;
mod snapshot;
pub mod sql;
mod sqlite_file;
pub mod tx;
pub mod write_health;
