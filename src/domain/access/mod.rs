//! Tenants, their keys, and who may do what.

pub mod api_key;
pub mod grant;
pub mod secret;
pub mod settings;
pub mod tenant;
pub mod usage;
