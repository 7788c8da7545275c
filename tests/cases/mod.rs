//! Trouble of our own making. A drill runs each case small and checks its counts; the benchmark
//! runs it at full size and reports its times and memory.
#![allow(dead_code, reason = "each of the two reads its own part of an outcome")]

pub mod avalanches;
pub mod bounds;
pub mod events;
pub mod neighbours;
pub mod tenants;
pub mod workbooks;
