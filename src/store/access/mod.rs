//! Tenants and their keys.

pub mod keys;
mod settings;
mod tenants;
