//! Sales through the API, against their own statements sent straight to MySQL.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use sea_orm::sqlx::{self, Connection, MySqlConnection};

use crate::baselines::STOCK_QUERY;
use crate::measure::median;
use crate::rig::{Fleet, Rig};
use crate::support::Instance;
use crate::wire::Wire;

const CLIENTS: usize = 16;
const CABINETS: usize = 1_000;
const ROUND: Duration = Duration::from_secs(2);

pub async fn run(rig: &Rig) {
    let (small, huge) = (rig.fleet(CABINETS).await, rig.huge_fleet().await);
    small.setup.database.run("TRUNCATE movements; TRUNCATE movement_lines").await;
    let cold = |fleet: &Fleet| fleet.setup.clone().with("cache.warm_up", false).launch("serve").ready();
    let (on_small, on_huge) = (cold(&small).await, cold(huge).await);
    let mut rounds = Vec::new();
    for _ in 0..11 {
        rounds.push([straight(&small).await, through(&on_small, &small).await, through(&on_huge, huge).await]);
    }
    println!("| Sales | A second | Ratio |\n|---|--:|--:|");
    for (index, name) in
        ["Straight to MySQL", "Stockade, empty ledger", "Stockade, 5 million ledger rows"].iter().enumerate()
    {
        let (rate, ratio) = (
            median(rounds.iter().map(|round| round[index])),
            median(rounds.iter().map(|round| round[index] / round[0])),
        );
        println!("| {name} | {rate:.0} | {ratio:.2} |");
    }
}

/// Sales a second, with each client selling as fast as it can.
async fn rate<C>(clients: Vec<C>, sell: impl AsyncFn(&mut C, usize)) -> f64 {
    let began = Instant::now();
    let sold = clients.into_iter().map(async |mut client| {
        let mut sold = 0.0;
        while began.elapsed() < ROUND {
            sell(&mut client, rand::random_range(0..CABINETS)).await;
            sold += 1.0;
        }
        sold
    });
    join_all(sold).await.iter().sum::<f64>() / began.elapsed().as_secs_f64()
}

async fn through(instance: &Instance, fleet: &Fleet) -> f64 {
    let wires = join_all((0..CLIENTS).map(|_| Wire::connect(instance.port, &fleet.admin_key))).await;
    rate(wires, async |wire, cabinet| assert_eq!(wire.sell(cabinet).await, 201)).await
}

async fn straight(fleet: &Fleet) -> f64 {
    let connect = async |_| {
        let mut db = MySqlConnection::connect(&fleet.setup.database.url).await.unwrap();
        sqlx::raw_sql("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED").execute(&mut db).await.unwrap();
        db
    };
    rate(join_all((0..CLIENTS).map(connect)).await, async |db, cabinet| sell(db, cabinet).await.unwrap()).await
}

/// The statements of one sale, and the reload that follows it. Seeded ids count from 1.
async fn sell(db: &mut MySqlConnection, cabinet: usize) -> sqlx::Result<()> {
    let (code, id, sale) = (format!("CAB-{cabinet:04}"), cabinet as i64 + 1, uuid::Uuid::new_v4().to_string());
    let now = jiff::Timestamp::now().as_microsecond();
    let mut tx = db.begin().await?;
    let statements = [
        sqlx::query("SELECT * FROM cabinets WHERE tenant_id = 1 AND code = ? FOR UPDATE").bind(&code),
        sqlx::query("SELECT * FROM movements WHERE cabinet_id = ? AND client_id = ?").bind(id).bind(&sale),
        sqlx::query(
            "SELECT p.id, p.price, s.* FROM products p LEFT JOIN stock s ON s.cabinet_id = ? AND s.product_id = p.id
             WHERE p.tenant_id = 1 AND p.sku = 'SKU-0000'",
        )
        .bind(id),
        sqlx::query(
            "INSERT INTO movements VALUES (NULL, ?, ?, 'sale', REPEAT('0', 64), ?, NULL, ?, 0, 1, NULL, NULL, 1)",
        )
        .bind(id)
        .bind(&sale)
        .bind(now)
        .bind(now),
        sqlx::query("INSERT INTO movement_lines VALUES (LAST_INSERT_ID(), 0, 1, ?, 1, 'sale', ?, 1, 150, 0, NULL)")
            .bind(id)
            .bind(now),
        sqlx::query("UPDATE stock SET balance = balance - 1 WHERE cabinet_id = ? AND product_id = 1").bind(id),
        sqlx::query("UPDATE cabinets SET version = version + 1, latest_movement_at = ? WHERE id = ?")
            .bind(now)
            .bind(id),
        sqlx::query("INSERT INTO changes VALUES (NULL, NULL, 'stock', 1, ?, 1, ?)").bind(&code).bind(now),
    ];
    for statement in statements {
        statement.execute(&mut *tx).await?;
    }
    tx.commit().await?;
    sqlx::query(STOCK_QUERY).bind(&code).fetch_all(db).await.map(drop)
}
