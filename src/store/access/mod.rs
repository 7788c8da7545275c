//! Tenants and their keys.

pub mod keys;
mod tenants;
