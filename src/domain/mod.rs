//! Stockade's vocabulary and rules. Nothing here does I/O.

pub mod access;
pub mod api_key;
pub mod assortment;
pub mod cabinet;
pub mod cached;
pub mod error;
pub mod feed;
pub mod ident;
pub mod import;
pub mod ledger;
pub mod limits;
pub mod moment;
pub mod movement;
pub mod opening;
pub mod page;
pub mod product;
pub mod report;
pub mod sales;
pub mod sample;
pub mod scalar;
pub mod secret;
pub mod stock;
pub mod tag;
pub mod tenant;
pub mod time;
pub mod usage;

pub use error::{Code, Error, Result};
pub use ident::Ident;
pub use moment::Moment;
pub use tenant::TenantId;
pub use time::Time;
