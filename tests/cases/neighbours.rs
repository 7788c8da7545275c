//! A quiet tenant goes about its business while one or two others make trouble.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{
    Client, Instance, SKU, Session, Setup, Wire, cabinet, count, eventually, send_many,
};

const NOISY_CABINETS: usize = 20;
const LEAST_ROUNDS: usize = 20;

/// The quiet tenant's requests. Each round is a sale, a confirmed poll, a plain one, a list and an
/// edit.
#[derive(Default)]
pub struct Business {
    pub failed: Vec<String>,
    /// Of each of `Business::KINDS`, shortest first.
    pub waits: [Vec<Duration>; 5],
}

impl Business {
    pub const KINDS: [&str; 5] = ["sale", "confirmed poll", "poll", "list", "edit"];
}

pub struct Street {
    pub instance: Instance,
    quiet: Client,
    noisy_keys: [String; 2],
}

impl Street {
    /// `large` are the `seed` options of the first noisy tenant.
    pub async fn new(setup: &Setup, large: &str) -> Self {
        let large = setup.run(&format!("seed --tenant large {large}"))["admin_key"]
            .as_str()
            .unwrap()
            .to_owned();
        let noisy_keys = [large, setup.seed("other", NOISY_CABINETS, 2)];
        let quiet_key = setup.seed("quiet", 1, 2);
        let instance = setup.serve().await;
        Self {
            quiet: instance.client(&quiet_key),
            instance,
            noisy_keys,
        }
    }

    fn noisy(&self, tenant: usize) -> Client {
        self.instance.client(&self.noisy_keys[tenant % 2])
    }

    pub async fn usual(&self) -> Business {
        self.business(&Cell::new(true)).await
    }

    /// Goes on until the trouble is over.
    async fn business(&self, is_over: &Cell<bool>) -> Business {
        let (quiet, code, mut business) = (&self.quiet, &cabinet(0), Business::default());
        let mut pace = tokio::time::interval(Duration::from_millis(100));
        while !is_over.get() || business.waits[0].len() < LEAST_ROUNDS {
            pace.tick().await;
            for (kind, waits) in Business::KINDS.into_iter().zip(&mut business.waits) {
                let began = Instant::now();
                let reply = match kind {
                    "sale" => quiet.record_one(code, "sale", SKU, 1).await,
                    "confirmed poll" => quiet.confirmed().poll(code).await,
                    "poll" => quiet.poll(code).await,
                    "list" => quiet.get("/v1/cabinets").await,
                    _ => {
                        quiet
                            .patch("/v1/products/SKU-0001", json!({ "price": waits.len() }))
                            .await
                    }
                };
                waits.push(began.elapsed());
                if reply.status >= 300 || reply.source().1 == "stale" {
                    business
                        .failed
                        .push(format!("{kind}: {:?} {}", reply.source(), reply.text()));
                }
            }
        }
        business.waits.iter_mut().for_each(|waits| waits.sort());
        business
    }

    /// For trouble that ends by itself.
    async fn during(&self, trouble: impl Future<Output = ()>) -> Business {
        let is_over = Cell::new(false);
        let trouble = async {
            trouble.await;
            is_over.set(true);
        };
        tokio::join!(self.business(&is_over), trouble).0
    }

    /// Both have all their cabinets locked, and go on selling and editing until they are refused.
    pub async fn beside_locks(&self) -> Business {
        let sql = self.instance.setup.database.session().await;
        let theirs = "SELECT c.id FROM cabinets c JOIN tenants t ON t.id = c.tenant_id WHERE t.name <> 'quiet'";
        let ids: Vec<_> = sql
            .rows::<i64>(theirs)
            .await
            .iter()
            .map(i64::to_string)
            .collect();
        sql.run("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED; BEGIN")
            .await;
        sql.run(&format!(
            "UPDATE cabinets FORCE INDEX (PRIMARY) SET name = 'Locked' WHERE id IN ({})",
            ids.join(",")
        ))
        .await;
        let write = async |n: usize| match (self.noisy(n), cabinet(n / 2 % NOISY_CABINETS)) {
            (noisy, _) if n < 2 => {
                noisy
                    .patch(&format!("/v1/products/{SKU}"), json!({ "price": 1 }))
                    .await
            }
            (noisy, code) if n < 4 => {
                noisy
                    .patch(&format!("/v1/cabinets/{code}"), json!({ "name": "New" }))
                    .await
            }
            (noisy, code) => noisy.record_one(&code, "sale", SKU, 1).await,
        };
        let business = self
            .during(async { assert_eq!(count(&send_many(84, 84, write).await, 503), 84) })
            .await;
        sql.run("ROLLBACK").await;
        business
    }

    /// Eight uploads stop just short of their 32 MiB.
    pub async fn beside_stalled_uploads(&self) -> Business {
        let almost_all = &vec![b'\n'; (32 << 20) - 1];
        let stalled = &Cell::new(0);
        let uploads = (0..8).map(async |n| {
            let mut wire = Wire::connect(self.instance.port, &self.noisy_keys[n % 2]).await;
            wire.send(
                "POST",
                "/v1/imports/products",
                &format!("Content-Length: {}\r\n", 32 << 20),
                "",
            )
            .await;
            wire.pour(almost_all).await;
            stalled.set(stalled.get() + 1);
            std::future::pending::<()>().await;
        });
        let business = async {
            eventually("all have stalled", async || stalled.get() == 8).await;
            let row = |n| format!("N{n},New,1,{}\n", "x".repeat(100_000));
            let file = "sku,name,price,notes\n".to_owned() + &(0..100).map(row).collect::<String>();
            self.quiet
                .import("products?dry_run=true", file)
                .await
                .expect(200);
            let timed_out = self
                .instance
                .metric(r#"errors_total{code="request_timeout"}"#)
                .await;
            assert_eq!(
                timed_out, 0.0,
                "a file of 10 MB waited for a stalled upload to time out"
            );
            self.usual().await
        };
        tokio::select! {
            business = business => business,
            _ = join_all(uploads) => unreachable!(),
        }
    }

    /// The large tenant changes this many prices, one of which is in every cabinet.
    pub async fn beside_new_prices(&self, products: usize) -> Business {
        let file = "sku,price\n".to_owned()
            + &(0..products)
                .map(|n| format!("SKU-{n:04},77.77\n"))
                .collect::<String>();
        self.during(async {
            assert_eq!(
                self.noisy(0).import("products", file).await.expect(200)["updated"],
                products
            );
            let is_current =
                async || self.noisy(0).confirmed().poll(&cabinet(0)).await.status == 200;
            eventually("the feed has been read", is_current).await;
        })
        .await
    }

    /// Both ask for reports that would never end, and hang up. Afterwards their own lists work
    /// again.
    pub async fn beside_abandoned_reports(&self) -> Business {
        for tenant in 0..2 {
            let sale = self
                .noisy(tenant)
                .record_one(&cabinet(0), "sale", SKU, 1)
                .await
                .expect(201);
            let void = json!({ "id": "void", "kind": "void", "voids": sale["id"] });
            self.noisy(tenant)
                .record(&cabinet(0), void)
                .await
                .expect(201);
        }
        let database = &self.instance.setup.database;
        let sql = database.session().await;
        make_voids_endless(&sql, database.file().is_some()).await;
        let abandon = async |n: usize| {
            let mut wire = Wire::connect(self.instance.port, &self.noisy_keys[n % 2]).await;
            wire.send("GET", "/v1/reports/sales?group_by=product", "", "")
                .await;
            let answer = tokio::time::timeout(Duration::from_secs(2), wire.status()).await;
            assert!(answer.is_err(), "the report was not slow: {answer:?}");
        };
        let trouble = async {
            join_all((0..16).map(abandon)).await;
            assert_eq!(
                count(
                    &send_many(8, 8, async |n| self.noisy(n).get("/v1/products").await).await,
                    200
                ),
                8
            );
        };
        let business = self.during(trouble).await;
        // This would wait for any query that is still running.
        sql.run("DROP VIEW voids; ALTER TABLE stored_voids RENAME TO voids")
            .await;
        business
    }

    /// The large tenant counts all of its stock.
    pub async fn beside_a_stocktake(&self, rows: usize) -> Business {
        let stock = stocktake(&self.noisy(0), |held| held).await;
        self.during(async {
            assert_eq!(
                self.noisy(0).import("counts", stock).await.expect(200)["unchanged"],
                rows
            );
        })
        .await
    }

    pub async fn beside_the_large_tenants_deletion(&self) -> Business {
        self.during(async {
            drop(
                self.instance
                    .setup
                    .run_aside("tenant delete large --yes")
                    .await,
            )
        })
        .await
    }
}

/// A count of every item, given what the books say of it. The export itself would be over the limit
/// for a file.
pub async fn stocktake(admin: &Client, count: impl Fn(i64) -> i64) -> String {
    let export = admin.get("/v1/exports/stock.csv").await.body;
    let mut rows = csv::Reader::from_reader(&export[..]);
    let header = rows.headers().unwrap().clone();
    let [code, sku, quantity] = ["cabinet", "sku", "quantity"]
        .map(|name| header.iter().position(|heading| heading == name).unwrap());
    let line = |row: csv::StringRecord| {
        format!(
            "{},{},{}\n",
            &row[code],
            &row[sku],
            count(row[quantity].parse().unwrap())
        )
    };
    "cabinet,sku,quantity\n".to_owned()
        + &rows
            .records()
            .map(Result::unwrap)
            .map(line)
            .collect::<String>()
}

/// A query that comes upon a void then runs until it is stopped.
async fn make_voids_endless(sql: &Session, is_sqlite: bool) {
    let endless = match is_sqlite {
        true => {
            "(WITH RECURSIVE n(i) AS (SELECT movement_id UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n)"
        }
        false => "SLEEP(3600 + movement_id)",
    };
    sql.run("ALTER TABLE voids RENAME TO stored_voids").await;
    sql.run(&format!(
        "CREATE VIEW voids AS SELECT * FROM stored_voids WHERE {endless} = 0"
    ))
    .await;
}
