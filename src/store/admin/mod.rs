//! What commands do to the whole database, or to a whole tenant.

mod erasure;
mod rebuild;
mod upgrade;
