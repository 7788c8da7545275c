//! Plumbing: connections, transactions, SQL text and faults.

pub mod connect;
pub mod fault;
mod hints;
pub mod queues;
pub mod schema;
pub mod sql;
pub mod tx;
