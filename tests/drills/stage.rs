//! What most drills start from: a seeded database, a Redis, and settings for instances on them.

use crate::support::{Client, Flavour, Instance, MySql, Proxy, Redis, Seats, Session, Setup};
pub use crate::support::{SKU, cabinet, count, send_many};

/// The drill's servers are its own until this is dropped, so their counts are too.
pub async fn take_the_stage(seats: impl Future<Output = Seats>) -> Seats {
    let seats = seats.await;
    shared_mysql().await.stop_logging().await;
    seats
}

pub async fn shared_mysql() -> &'static MySql {
    MySql::shared(Flavour::best()).await
}

#[derive(Clone)]
pub struct Stage {
    pub setup: Setup,
    pub admin_key: String,
}

impl Stage {
    pub async fn new(redis: &Redis, cabinets: usize) -> Self {
        Self::on(shared_mysql().await, redis, cabinets).await
    }

    /// Cabinets carry two products, which keeps the drills quick.
    pub async fn on(mysql: &MySql, redis: &Redis, cabinets: usize) -> Self {
        let setup = Setup::on(mysql.new_database().await)
            .with("redis.url", &redis.url)
            .with("limits.key_per_sec", 1_000_000);
        Self {
            admin_key: setup.seed("demo", cabinets, 2),
            setup,
        }
    }

    pub fn with(self, setting: &str, value: impl ToString) -> Self {
        Self {
            setup: self.setup.with(setting, value),
            ..self
        }
    }

    pub fn cold(self) -> Self {
        self.with("cache.warm_up", false)
    }

    /// For drills that wait for one particular load, or that make the caches wrong on purpose.
    pub fn unaudited(self) -> Self {
        self.with("cache.audit_keys_per_sec", 0)
    }

    pub fn going_back(self) -> Self {
        Self {
            setup: self.setup.going_back(),
            ..self
        }
    }

    /// The same stage, with its database behind a proxy.
    pub async fn behind_a_proxy(&self, port: u16) -> (Self, Proxy) {
        let proxy = Proxy::to(port).await;
        let url = self
            .setup
            .database
            .url
            .replace(&format!(":{port}/"), &format!(":{}/", proxy.port));
        (self.clone().with("database.url", url), proxy)
    }

    /// An instance, and an admin's client whose key it has already loaded.
    pub async fn start(&self) -> (Instance, Client) {
        let instance = self.setup.serve().await;
        let admin = instance.client(&self.admin_key);
        admin.get("/v1/me").await.expect(200);
        (instance, admin)
    }

    /// Stock loads wait until the session unlocks its tables. The feed is unaffected.
    pub async fn hold_stock_loads(&self) -> Session {
        let session = self.setup.database.session().await;
        session.run("LOCK TABLES stock WRITE").await;
        session
    }

    /// The name in Redis of the first tenant's `stock` or `product` entry.
    pub async fn redis_key(&self, kind: &str, name: &str) -> String {
        format!(
            "stockade:v1:{:x}:{kind}:{{1:{name}}}",
            self.setup
                .database
                .number("SELECT epoch FROM feed_head")
                .await
        )
    }
}
