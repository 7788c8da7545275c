//! Plumbing: connections, transactions and their turns, SQL text, and faults.

pub mod backup;
pub mod connect;
pub mod dialect;
pub mod fault;
pub mod outbox;
pub mod readers;
pub mod rows;
pub mod schema;
pub mod sql;
pub mod tx;
pub mod write_health;
