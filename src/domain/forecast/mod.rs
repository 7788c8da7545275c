//! Forecasts. docs/forecasts.md explains the method. Each of these uses only those above it:
//!
//! ```text
//! rhythm      how a cabinet's sales spread over the week
//! demand      how many will be wanted, as a distribution
//! observe     when each item could be bought, from a cabinet's ledger
//! fit         the cabinet's rhythm, and each item's evidence, from that
//! rates       each item's rate, from its evidence and the fleet's
//! shelf       what will become of an item's stock, and how far to fill it
//! report      the forecast's question and rows
//! cabinet     those rows for one cabinet
//! picks, lost_sales    the other two reports
//! ```

pub mod cabinet;
pub mod demand;
pub mod fit;
pub mod lost_sales;
pub mod observe;
pub mod picks;
pub mod rates;
pub mod report;
pub mod rhythm;
pub mod shelf;
#[cfg(test)]
mod tests;
