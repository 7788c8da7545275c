//! Several processes, real faults, and loads counted in the database's own log.

/// For drills that need the machine to themselves.
macro_rules! drills {
    ($($drill:ident),* $(,)?) => {$(
        mod $drill {
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs MySQL or MariaDB, and Redis: run scripts/test"]
            async fn alone() {
                let _seats = crate::stage::take_the_stage(crate::support::Seats::all()).await;
                super::$drill().await;
            }
        }
    )*};
}

/// For drills that mostly wait for timers, and so can run beside each other.
macro_rules! patient_drills {
    ($($drill:ident),* $(,)?) => {$(
        mod $drill {
            #[tokio::test(flavor = "multi_thread")]
            #[ignore = "needs MySQL or MariaDB, and Redis: run scripts/test"]
            async fn side_by_side() {
                let _seats = crate::stage::take_the_stage(crate::support::Seats::one()).await;
                super::$drill().await;
            }
        }
    )*};
}

mod audit;
mod avalanche;
mod backups;
mod breakdown;
mod budget;
#[path = "../cases/mod.rs"]
mod cases;
mod checker;
mod clocks;
mod contention;
mod costs;
mod crashes;
mod events;
mod expiry;
mod feed_backlog;
mod group_replication;
mod groups;
mod jitter;
mod lab;
mod long_polls;
mod many_tenants;
mod neighbours;
mod nginx;
mod own_avalanches;
mod paused;
mod penetration;
mod plans;
mod races;
mod redis_outages;
mod redis_setups;
mod report;
mod schemathesis;
mod sql_outages;
mod stage;
#[path = "../support/mod.rs"]
mod support;
mod switchovers;
mod traffic;
mod upgrade;
mod visibility;
