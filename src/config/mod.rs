//! Settings: defaults, then `stockade.toml`, then `STOCKADE_SECTION__KEY`.

mod checks;
mod mysql_url;
mod secret;
mod values;

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail};
use config::{Config, Environment, File, FileFormat};
use serde::{Deserialize, Serialize};

pub use secret::{Secret, SecretUrl};

/// Declares a section, with each key's type and default side by side.
macro_rules! section {
    ($name:ident { $($key:ident: $type:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a section")]
        pub struct $name { $(#[serde(deserialize_with = "values::read")] pub $key: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub http: HttpSettings,
    pub metrics: MetricsSettings,
    pub auth: AuthSettings,
    pub database: DatabaseSettings,
    pub redis: RedisSettings,
    pub cache: CacheSettings,
    pub limits: LimitSettings,
    pub events: EventSettings,
    pub webhooks: WebhookSettings,
    pub log: LogSettings,
}

section!(HttpSettings {
    listen: String = "127.0.0.1:8080".into(),
    workers: u64 = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(512) as u64),
    cors_origins: Vec<String> = Vec::new(),
    keep_alive_secs: u64 = 75,
    drain_secs: u64 = 0,
});
section!(MetricsSettings { listen: Option<String> = None, });
section!(AuthSettings { root_key: Option<Secret> = None, });
section!(DatabaseSettings {
    url: SecretUrl = SecretUrl("sqlite://stockade.db".into()),
    max_connections: u32 = 16,
    auto_migrate: bool = true,
});
section!(RedisSettings { url: Option<SecretUrl> = None, });
section!(CacheSettings {
    ttl_secs: u64 = 3600,
    ttl_jitter_secs: u64 = 300,
    null_ttl_secs: u64 = 60,
    lock_ttl_secs: u64 = 10,
    l1_ttl_secs: u64 = 60,
    l1_max_mb: u64 = 256,
    rebuild: Rebuild = Rebuild::Mutex,
    max_stale_secs: u64 = 600,
    warm_up: bool = true,
    bloom_fp_rate: f64 = 0.001,
    audit_keys_per_sec: u64 = 10,
});
section!(LimitSettings {
    fallback_per_sec: u32 = 500,
    key_per_sec: u32 = 10_000,
    key_sql_per_sec: u32 = 200
});
section!(EventSettings {
    keep_days: u64 = 90
});
section!(WebhookSettings {
    allow_private: bool = false
});
section!(LogSettings {
    level: LogLevel = LogLevel::Info,
    format: LogFormat = LogFormat::Text
});

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Rebuild {
    Mutex,
    Logical,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

impl LimitSettings {
    /// One request a nanosecond, the finest that the limiter can count.
    pub const HIGHEST: u32 = 1_000_000_000;
}

impl DatabaseSettings {
    pub fn is_sqlite(&self) -> bool {
        self.url.0.starts_with("sqlite:")
    }

    /// Whether it is MySQL on another machine, and the URL leaves `ssl-mode` open.
    pub fn verifies_tls_by_default(&self) -> bool {
        !self.is_sqlite()
            && url::Url::parse(&self.url.0).is_ok_and(|url| mysql_url::verifies_by_default(&url))
    }
}

impl CacheSettings {
    /// No entry is served longer than this after it was loaded.
    pub fn longest_life(&self) -> Duration {
        Duration::from_secs(
            (self.ttl_secs + self.ttl_jitter_secs).max(self.null_ttl_secs) + self.max_stale_secs,
        )
    }
}

impl Settings {
    pub fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        let path = file.unwrap_or(Path::new("stockade.toml"));
        let mut sources = Config::builder();
        if file.is_some() || path.exists() {
            let text = std::fs::read_to_string(path)
                .with_context(|| format!("cannot read {}", path.display()))?;
            check_syntax(&text).with_context(|| format!("{} is not valid TOML", path.display()))?;
            sources = sources.add_source(File::from_str(&text, FileFormat::Toml));
        }
        let environment = Environment::with_prefix("STOCKADE")
            .prefix_separator("_")
            .separator("__")
            .ignore_empty(true);
        let settings: Self = serde_path_to_error::deserialize(
            sources.add_source(environment).build()?,
        )
        .map_err(|error| {
            anyhow!(
                "setting {}: {}{}",
                error.path(),
                error.inner(),
                variable_note(error.path())
            )
        })?;
        settings.check_ranges()?;
        settings.check_addresses()?;
        Ok(settings)
    }
}

/// Names the variable behind a setting, since a platform may have set one that nobody typed.
fn variable_note(setting: &serde_path_to_error::Path) -> String {
    let variable = format!(
        "STOCKADE_{}",
        setting.to_string().replace('.', "__").to_uppercase()
    );
    std::env::var_os(&variable)
        .map(|_| format!(" (set by {variable})"))
        .unwrap_or_default()
}

/// The parser's own message quotes the line, which may hold a password.
fn check_syntax(text: &str) -> anyhow::Result<()> {
    let Err(error) = text.parse::<toml::Table>() else {
        return Ok(());
    };
    let before = error
        .span()
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    bail!(
        "line {}: {}",
        before.matches('\n').count() + 1,
        error.message()
    )
}
