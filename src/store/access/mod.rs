//! Tenants and their keys.

mod erasure;
pub mod keys;
pub mod settings;
mod tenants;
