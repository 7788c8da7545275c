//! Stockade's tables as sea-orm models. Times are microseconds since 1970; money is in minor units.

pub mod api_key;
pub mod cabinet;
pub mod change;
pub mod feed_head;
pub mod movement;
pub mod movement_line;
pub mod opening;
pub mod product;
pub mod stock;
pub mod tenant;
pub mod webhook;
