//! A test's own database, and a way into it that bypasses Stockade.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use sea_orm::{ConnectOptions, ConnectionTrait, DatabaseConnection, Statement, TryGetableMany};
use tempfile::TempDir;

use super::eventually;
use super::process::output_of;

const RUNBOOK: &str = include_str!("../../docs/operations.md");

#[derive(Clone)]
pub struct Database {
    pub url: String,
    _folder: Option<Arc<TempDir>>,
}

impl Database {
    pub fn at(url: String) -> Self {
        Self { url, _folder: None }
    }

    pub fn sqlite() -> Self {
        let folder = TempDir::with_prefix("stockade-sqlite-").unwrap();
        Self {
            url: format!("sqlite://{}/test.db?mode=rwc", folder.path().display()),
            _folder: Some(Arc::new(folder)),
        }
    }

    /// None unless it is SQLite.
    pub fn file(&self) -> Option<PathBuf> {
        Some(
            self.url
                .strip_prefix("sqlite://")?
                .split('?')
                .next()?
                .into(),
        )
    }

    pub fn name(&self) -> String {
        url::Url::parse(&self.url).unwrap().path()[1..].into()
    }

    /// A backup of a MySQL or MariaDB database, made with the runbook's options.
    pub fn dump(&self) -> String {
        let program = if std::env::var_os("TEST_MYSQLD").is_some() {
            "mysqldump "
        } else {
            "mariadb-dump "
        };
        let line = RUNBOOK
            .lines()
            .find(|line| line.starts_with(program))
            .unwrap();
        let options = line.split(' ').filter(|word| word.starts_with("--"));
        output_of(self.client("mysqldump", "mariadb-dump").args(options))
    }

    pub fn restore(&self, dump: &str) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, dump).unwrap();
        output_of(
            self.client("mysql", "mariadb")
                .stdin(file.reopen().unwrap()),
        );
    }

    /// The runbook's query, which writes the statement that moves this database's tables into
    /// `live`.
    pub fn swap_statement(&self, live: &Self, replaced: &Self) -> String {
        let query = RUNBOOK
            .split(" -Ne \"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap();
        let names = [
            ("restored", self),
            ("stockade", live),
            ("replaced", replaced),
        ];
        names.iter().fold(query.into(), |query, (name, database)| {
            query.replace(name, &database.name())
        })
    }

    fn client(&self, mysqls: &str, mariadbs: &str) -> Command {
        let program = std::env::var_os("TEST_MYSQLD").map_or(mariadbs.into(), |server| {
            Path::new(&server).with_file_name(mysqls)
        });
        let (mut command, url) = (Command::new(program), url::Url::parse(&self.url).unwrap());
        command.args([
            "--no-defaults",
            "-h127.0.0.1",
            &format!("-P{}", url.port().unwrap()),
            "-u",
            url.username(),
            &url.path()[1..],
        ]);
        command.env("MYSQL_PWD", url.password().unwrap());
        command
    }

    pub async fn session(&self) -> Session {
        Session::open(&self.url).await
    }

    pub async fn run(&self, sql: &str) {
        self.session().await.run(sql).await;
    }

    pub async fn number(&self, sql: &str) -> i64 {
        self.session().await.rows::<i64>(sql).await[0]
    }
}

/// One connection, so that its locks and transactions last between statements.
pub struct Session(DatabaseConnection);

impl Session {
    pub async fn open(url: &str) -> Self {
        Self::try_open(url)
            .await
            .expect("cannot connect to the test database")
    }

    pub async fn try_open(url: &str) -> Option<Self> {
        let mut options = ConnectOptions::new(url);
        options
            .max_connections(1)
            .acquire_timeout(Duration::from_secs(20));
        Box::pin(sea_orm::Database::connect(options))
            .await
            .ok()
            .map(Self)
    }

    pub async fn run(&self, sql: &str) {
        self.0
            .execute_unprepared(sql)
            .await
            .unwrap_or_else(|error| panic!("{error}: {sql:.200}"));
    }

    /// Index lookups and steps, and rows scanned, as the whole MySQL server has counted them.
    pub async fn rows_read(&self) -> usize {
        let counters = self
            .rows::<(String, String)>("SHOW GLOBAL STATUS LIKE 'Handler_read%'")
            .await;
        counters
            .iter()
            .map(|(_, count)| count.parse::<usize>().unwrap())
            .sum()
    }

    /// As the whole MySQL server has counted them.
    pub async fn statements(&self) -> usize {
        self.status("Questions").await
    }

    pub async fn status(&self, name: &str) -> usize {
        self.rows::<(String, String)>(&format!("SHOW GLOBAL STATUS LIKE '{name}'"))
            .await[0]
            .1
            .parse()
            .unwrap()
    }

    pub async fn rows<T: TryGetableMany>(&self, sql: &str) -> Vec<T> {
        let rows = self
            .0
            .query_all_raw(Statement::from_string(self.0.get_database_backend(), sql))
            .await;
        let rows = rows.unwrap_or_else(|error| panic!("{error}: {sql}"));
        rows.iter()
            .map(|row| row.try_get_many_by_index().unwrap())
            .collect()
    }
}

/// Until they are numbered, changes come again in every poll of the feed, and events cannot be
/// followed.
pub async fn await_numbering(database: &Database) {
    let unnumbered = "SELECT (SELECT COUNT(*) FROM changes WHERE seq IS NULL) + (SELECT COUNT(*) FROM event_outbox)";
    eventually("every change is numbered", async || {
        database.number(unnumbered).await == 0
    })
    .await;
}

/// Waits until the derived figures have nothing left to take in.
pub async fn await_books(database: &Database) {
    // A day is summed a quarter of an hour after its end. Until then, its late sales stay marked.
    let last_midnight = (jiff::Timestamp::now().as_second() - 900) / 86_400 * 86_400_000_000;
    let behind = format!(
        "SELECT (SELECT COUNT(*) FROM late_sales WHERE starts_at < {last_midnight})
        + (SELECT COUNT(*) FROM periods p JOIN sales_heads h ON h.tenant_id = p.tenant_id
            WHERE p.stock_revision < h.revision)
        + (SELECT COUNT(*) FROM tenants WHERE NOT suspended
            AND id NOT IN (SELECT tenant_id FROM sales_heads WHERE summed_to >= {last_midnight}))"
    );
    eventually("the books are up to date", async || {
        database.number(&behind).await == 0
    })
    .await;
}

/// Throws the derived figures away, and has them made again from the ledger.
pub async fn rebuild_books(setup: &super::Setup) {
    let database = &setup.database;
    let forget = [
        "lots",
        "counted_lots",
        "variances",
        "discrepant_cabinets",
        "sales_sums",
        "journal_parts",
        "closing_stock",
    ]
    .map(|table| format!("DELETE FROM {table};"));
    database.run(&forget.concat()).await;
    setup.run("migrate --rebuild-books");
    await_books(database).await;
}
