//! What has been released keeps working: the API's shape, and stored data.

mod kept_exports;
mod leftovers;
mod migrating;
mod old_ledger;
mod record;
mod wrong_books;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::shop::sqlite_setup;
use crate::support::{Instance, Reply, Setup};

on_every_database!(every_released_database_opens_whole);

/// Where version 0.1.0 answered wrongly: a sale preceded the first count of COLA, which it took for
/// a surplus.
const CORRECTED: [(&str, &str); 2] = [
    (r#""surplus":9"#, r#""surplus":0"#),
    (r#""expected":-1"#, r#""expected":null"#),
];

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/stored")
        .join(name)
}

#[tokio::test]
async fn the_openapi_document_matches_its_snapshot() {
    let instance = sqlite_setup().serve().await;
    let served = format!(
        "{:#}\n",
        instance.anonymous().get("/openapi.json").await.expect(200)
    );
    if std::env::var_os("STORE_OPENAPI").is_some() {
        std::fs::write(stored("openapi.json"), &served).unwrap();
    }
    let snapshot = std::fs::read_to_string(stored("openapi.json")).unwrap();
    let difference = served
        .lines()
        .zip(snapshot.lines())
        .enumerate()
        .find(|(_, (now, before))| now != before);
    assert!(
        served == snapshot,
        "the API has changed: {difference:?}. docs/contributing.md says what to do"
    );
}

/// A request, and what the release that stored the database answered.
#[derive(Debug, Serialize, Deserialize)]
struct Exchange {
    key: String,
    path: String,
    /// Makes it a POST.
    body: Option<Value>,
    status: u16,
    answer: Value,
}

impl Exchange {
    async fn send(&self, instance: &Instance) -> Reply {
        let method = if self.body.is_some() { "POST" } else { "GET" };
        instance
            .client(&self.key)
            .send(method, &self.path, self.body.clone())
            .await
    }
}

async fn every_released_database_opens_whole(setup: Setup) {
    if let Ok(schema) = std::env::var("STORE_SCHEMA") {
        return record::store(&setup, &stored(&schema)).await;
    }
    let setup = setup.with("events.keep_days", 36_500);
    let folders = std::fs::read_dir(stored(""))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let schemas: Vec<_> = folders.filter(|path| path.is_dir()).collect();
    assert!(!schemas.is_empty());
    for schema in schemas {
        let exchanges =
            std::fs::read_to_string(load(&setup, &schema).await.with_extension("json")).unwrap();
        let exchanges = CORRECTED.iter().fold(exchanges, |text, (released, right)| {
            text.replace(released, right)
        });
        let instance = setup.serve().await;
        for exchange in serde_json::from_str::<Vec<Exchange>>(&exchanges).unwrap() {
            let answer = exchange.send(&instance).await.expect(exchange.status);
            assert!(
                keeps(&answer, &exchange.answer),
                "{schema:?}: {answer} has lost some of {exchange:?}"
            );
        }
    }
}

/// Replaces the test's database with a stored one, and returns that one's file.
async fn load(setup: &Setup, schema: &Path) -> PathBuf {
    if let Some(file) = setup.database.file() {
        ["db-wal", "db-shm"]
            .iter()
            .for_each(|log| _ = std::fs::remove_file(file.with_extension(log)));
        std::fs::copy(schema.join("sqlite.db"), file).unwrap();
        return schema.join("sqlite.db");
    }
    let db = setup.database.session().await;
    let name = db.rows::<String>("SELECT DATABASE()").await.remove(0);
    let dump = dump_in(schema);
    db.run(&format!(
        "DROP DATABASE {name}; CREATE DATABASE {name}; USE {name}; {dump}"
    ))
    .await;
    schema.join("mysql.sql")
}

fn dump_in(schema: &Path) -> String {
    // MariaDB lacks MySQL's default collation, which only the list of migrations has.
    std::fs::read_to_string(schema.join("mysql.sql"))
        .unwrap()
        .replace("utf8mb4_0900_ai_ci", "utf8mb4_bin")
}

/// A later release may add fields, and nothing else.
fn keeps(now: &Value, before: &Value) -> bool {
    match (now, before) {
        (Value::Object(now), Value::Object(before)) => before
            .iter()
            .all(|(field, before)| now.get(field).is_some_and(|now| keeps(now, before))),
        (Value::Array(now), Value::Array(before)) => {
            now.len() == before.len()
                && now
                    .iter()
                    .zip(before)
                    .all(|(now, before)| keeps(now, before))
        }
        _ => now == before,
    }
}
