//! Real servers, the real binary and an HTTP client, for the API suite, the drills and the
//! benchmark.
#![allow(
    dead_code,
    unused_imports,
    reason = "each of the three uses its own part"
)]

mod client;
mod database;
mod mysql;
mod oceanbase;
mod process;
mod proxy;
mod receiver;
mod redis;
mod seats;
mod stockade;
mod wait;
mod wire;

pub use client::{Client, Reply, count, send_many};
pub use database::{Database, Session, await_books, await_numbering, rebuild_books};
pub use mysql::{Flavour, LoadLog, MySql};
pub use process::{Process, free_port, make_certificate, output_of};
pub use proxy::Proxy;
pub use receiver::{Answer, Delivery, Receiver, python};
pub use redis::{Redis, RedisNode};
pub use seats::Seats;
pub use stockade::{Instance, ROOT_KEY, SKU, Setup, cabinet, last_release, this_build};
pub use wait::{eventually, within};
pub use wire::Wire;
