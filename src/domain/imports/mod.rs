//! Data that arrives in bulk: files, and the sample fleet.

pub mod file;
pub mod sample;
mod sample_week;
