//! Figures that are kept only so that reports are quick. All of them follow from the ledger.

pub mod discrepancies;
pub mod entries;
pub mod lots;
mod recompute;
pub mod sales;
