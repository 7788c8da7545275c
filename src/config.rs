//! Settings: defaults, then `stockade.toml`, then `STOCKADE_SECTION__KEY`.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use config::{Config, Environment, File, FileFormat};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use url::Url;

const MASK: &str = "***";
const YEAR_SECS: u64 = 365 * 24 * 3600;

/// Declares a section, with each key's type and default side by side.
macro_rules! section {
    ($name:ident { $($(#[$attribute:meta])* $key:ident: $type:ty = $default:expr),* $(,)? }) => {
        #[derive(Clone, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, expecting = "a section")]
        pub struct $name { $($(#[$attribute])* pub $key: $type,)* }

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
    pub log: LogSettings,
}

section!(HttpSettings {
    listen: String = "127.0.0.1:8080".into(),
    workers: u64 = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(512) as u64),
    #[serde(deserialize_with = "list_or_commas")]
    cors_origins: Vec<String> = Vec::new(),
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
});
section!(LimitSettings { fallback_per_sec: u32 = 500, key_per_sec: u32 = 10_000, key_sql_per_sec: u32 = 200 });
section!(LogSettings { level: LogLevel = LogLevel::Info, format: LogFormat = LogFormat::Text });

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Rebuild {
    Mutex,
    Logical,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Error,
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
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
}

impl CacheSettings {
    /// No entry is served longer than this after it was loaded.
    pub fn longest_life(&self) -> Duration {
        Duration::from_secs((self.ttl_secs + self.ttl_jitter_secs).max(self.null_ttl_secs) + self.max_stale_secs)
    }
}

impl Settings {
    pub fn load(file: Option<&Path>) -> anyhow::Result<Self> {
        let path = file.unwrap_or(Path::new("stockade.toml"));
        let mut sources = Config::builder();
        if file.is_some() || path.exists() {
            let text = std::fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
            check_syntax(&text).with_context(|| format!("{} is not valid TOML", path.display()))?;
            sources = sources.add_source(File::from_str(&text, FileFormat::Toml));
        }
        let environment = Environment::with_prefix("STOCKADE").prefix_separator("_").separator("__").ignore_empty(true);
        let settings: Self = serde_path_to_error::deserialize(sources.add_source(environment).build()?)
            .map_err(|error| anyhow!("setting {}: {}", error.path(), error.inner()))?;
        settings.check_ranges()?;
        settings.check_addresses()?;
        Ok(settings)
    }

    fn check_ranges(&self) -> anyhow::Result<()> {
        let Self { http, database, cache, limits, .. } = self;
        let rate = || 1..=u64::from(LimitSettings::HIGHEST);
        let ranges: [(&str, u64, RangeInclusive<u64>); 12] = [
            ("http.workers", http.workers, 1..=512),
            ("database.max_connections", database.max_connections.into(), 5..=10_000),
            ("cache.ttl_secs", cache.ttl_secs, 1..=YEAR_SECS),
            ("cache.ttl_jitter_secs", cache.ttl_jitter_secs, 0..=YEAR_SECS),
            ("cache.null_ttl_secs", cache.null_ttl_secs, 1..=YEAR_SECS),
            ("cache.lock_ttl_secs", cache.lock_ttl_secs, 1..=3600),
            ("cache.l1_ttl_secs", cache.l1_ttl_secs, 1..=YEAR_SECS),
            ("cache.l1_max_mb", cache.l1_max_mb, 1..=1 << 20),
            ("cache.max_stale_secs", cache.max_stale_secs, 0..=YEAR_SECS),
            ("limits.fallback_per_sec", limits.fallback_per_sec.into(), rate()),
            ("limits.key_per_sec", limits.key_per_sec.into(), rate()),
            ("limits.key_sql_per_sec", limits.key_sql_per_sec.into(), rate()),
        ];
        if let Some((name, _, range)) = ranges.iter().find(|(_, value, range)| !range.contains(value)) {
            bail!("setting {name}: must be from {} to {}", range.start(), range.end());
        }
        ensure!((1e-9..=0.5).contains(&cache.bloom_fp_rate), "setting cache.bloom_fp_rate: must be from 1e-9 to 0.5");
        let is_usable = |key: &Secret| key.0.len() >= 32 && key.0.bytes().all(|byte| byte.is_ascii_graphic());
        let root_key_is_usable = self.auth.root_key.as_ref().is_none_or(is_usable);
        ensure!(root_key_is_usable, "setting auth.root_key: must be 32 or more ASCII characters, without spaces");
        Ok(())
    }

    fn check_addresses(&self) -> anyhow::Result<()> {
        for (name, address) in [("http", Some(&self.http.listen)), ("metrics", self.metrics.listen.as_ref())] {
            let has_port = |text: &String| text.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
            ensure!(address.is_none_or(has_port), "setting {name}.listen: must be HOST:PORT, such as 127.0.0.1:8080");
        }
        for origin in &self.http.cors_origins {
            let is_origin = Url::parse(origin).is_ok_and(|url| url.origin().ascii_serialization() == *origin);
            ensure!(
                is_origin,
                "setting http.cors_origins: {origin:?} must look like https://shop.example, with no path"
            );
        }
        let database = self.database.url.expose();
        let is_file = self.database.is_sqlite() && !database.contains(":memory:") && !database.contains("mode=memory");
        let is_mysql = Url::parse(database).is_ok_and(|url| url.scheme() == "mysql" && url.path().len() > 1);
        ensure!(
            is_file || is_mysql,
            "setting database.url: must be sqlite://FILE or mysql://USER:PASSWORD@HOST/DATABASE, percent-encoded"
        );
        if let Some(url) = &self.redis.url {
            let schemes = ["redis", "redis-cluster", "redis-sentinel", "rediss", "rediss-cluster", "rediss-sentinel"];
            let is_redis = Url::parse(url.expose()).is_ok_and(|url| url.has_host() && schemes.contains(&url.scheme()));
            ensure!(is_redis, "setting redis.url: must be SCHEME://HOST:PORT, with one of {}", schemes.join(", "));
        }
        Ok(())
    }
}

/// The parser's own message quotes the line, which may hold a password.
fn check_syntax(text: &str) -> anyhow::Result<()> {
    let Err(error) = text.parse::<toml::Table>() else { return Ok(()) };
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    bail!("line {}: {}", before.matches('\n').count() + 1, error.message())
}

/// An environment variable cannot hold a TOML list.
fn list_or_commas<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "must be a list of origins")]
    enum Written {
        List(Vec<String>),
        Commas(String),
    }
    Ok(match Written::deserialize(input)? {
        Written::List(list) => list,
        Written::Commas(text) => text.split([',', ' ']).filter(|part| !part.is_empty()).map(Into::into).collect(),
    })
}

/// Prints as a mask.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct Secret(String);

impl Secret {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.serialize_str(MASK)
    }
}

/// Prints with its passwords masked.
#[derive(Clone, Deserialize)]
#[serde(transparent)]
pub struct SecretUrl(String);

impl SecretUrl {
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for SecretUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.0.starts_with("sqlite:") {
            return f.write_str(&self.0);
        }
        let Ok(mut url) = Url::parse(&self.0) else { return f.write_str(MASK) };
        if url.password().is_some() {
            let _ = url.set_password(Some(MASK));
        }
        let mask = |pair: &str| match pair.split_once('=') {
            Some((name, _)) if name.to_lowercase().contains("password") => format!("{name}={MASK}"),
            _ => pair.to_owned(),
        };
        let query = url.query().map(|query| query.split('&').map(mask).collect::<Vec<_>>().join("&"));
        url.set_query(query.as_deref());
        url.fmt(f)
    }
}

impl Serialize for SecretUrl {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}
