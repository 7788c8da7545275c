//! What the cache needs of SQL: its loads, the change feed, and the count of instances.

mod feed;
pub mod instances;
mod loads;
mod repair;
pub mod scan;
