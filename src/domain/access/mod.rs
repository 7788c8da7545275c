//! Tenants, their keys, and who may do what.

pub mod api_key;
pub mod grant;
pub mod secret;
pub mod tenant;
pub mod usage;
