//! Driving wrk and oha, and reading what a process used from /proc.

use std::io::Write;
use std::process::Command;

use serde_json::Value;
use tempfile::NamedTempFile;

use crate::support::{Process, output_of};

/// Many short rounds, because a shared machine's speed can halve from one second to the next.
const ROUNDS: usize = 15;
/// Follows `requests = {…}`.
const WRK_SCRIPT: &str = r#"
function request() return requests[math.random(#requests)] end
function done(run, latency)
  local e = run.errors
  print(run.requests, run.duration, latency:percentile(99), e.status, e.connect + e.read + e.write + e.timeout)
end"#;

/// Requests for a server, which are sent at random.
pub struct Target<'a> {
    pub name: &'a str,
    server: &'a Process,
    port: u16,
    paths: Vec<String>,
    /// One for all paths, or one for each.
    keys: Vec<String>,
    /// Whole lines: one for all paths, or one for each.
    headers: Vec<String>,
    status: u16,
}

pub struct Sample {
    pub per_sec: f64,
    pub cpu_micros: f64,
    pub p99_millis: f64,
    /// Requests that failed, or had another status than the expected one.
    pub errors: u64,
}

impl<'a> Target<'a> {
    /// Every server is sent the key, so that all parse the same request.
    pub fn new(
        name: &'a str,
        (server, port): (&'a Process, u16),
        key: &str,
        paths: impl Iterator<Item = String>,
    ) -> Self {
        Self {
            name,
            server,
            port,
            paths: paths.collect(),
            keys: vec![key.into()],
            headers: vec![String::new()],
            status: 200,
        }
    }

    pub fn with_keys(self, keys: &[String]) -> Self {
        Self {
            keys: keys.to_vec(),
            ..self
        }
    }

    pub fn with_headers(self, headers: &[String]) -> Self {
        Self {
            headers: headers
                .iter()
                .map(|header| format!("{header}\r\n"))
                .collect(),
            ..self
        }
    }

    pub fn expecting(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// A second of all that 64 connections can ask. oha cannot fill a core, so this is wrk, on the
    /// second one.
    pub fn flat_out(&self) -> Sample {
        let callers = self.keys.iter().cycle().zip(self.headers.iter().cycle());
        let requests = self.paths.iter().zip(callers).map(|(path, (key, headers))| {
            format!(
                "{:?},\n",
                format!("GET {path} HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer {key}\r\n{headers}\r\n")
            )
        });
        let script = file_of(&format!(
            "requests = {{{}}}{WRK_SCRIPT}",
            String::from_iter(requests)
        ));
        let mut wrk = Command::new("taskset");
        wrk.args(["2", "wrk", "-t1", "-c64", "-d1s", "-s"])
            .arg(script.path())
            .arg(format!("http://127.0.0.1:{}", self.port));
        let cpu_before = cpu_micros(self.server);
        let printed = output_of(&mut wrk);
        let cpu = cpu_micros(self.server) - cpu_before;
        let figures: Vec<f64> = printed
            .lines()
            .last()
            .unwrap()
            .split('\t')
            .map(|field| field.parse().unwrap())
            .collect();
        let [answered, micros, p99_micros, refused, broken] = figures[..] else {
            panic!("wrk failed: {printed}")
        };
        let unexpected = if self.status < 400 {
            refused
        } else {
            answered - refused
        };
        Sample {
            per_sec: answered / micros * 1e6,
            cpu_micros: cpu / answered,
            p99_millis: p99_micros / 1_000.0,
            errors: (unexpected + broken) as u64,
        }
    }

    /// 5,000 requests a second with the first key, from oha on the second core.
    pub fn at_lunch_rate(&self, duration: &str) -> Sample {
        let urls = file_of(&String::from_iter(
            self.paths
                .iter()
                .map(|path| format!("http://127.0.0.1:{}{path}\n", self.port)),
        ));
        let mut oha = Command::new("taskset");
        oha.args([
            "2",
            "oha",
            "--no-tui",
            "--output-format",
            "json",
            "-w",
            "--disable-compression",
        ]);
        oha.args([
            "-z",
            duration,
            "-q",
            "5000",
            "-c",
            "64",
            "--latency-correction",
        ]);
        oha.args([
            "-H",
            &format!("Authorization: Bearer {}", self.keys[0]),
            "--urls-from-file",
        ])
        .arg(urls.path());
        let cpu_before = cpu_micros(self.server);
        let output = oha.output().unwrap();
        let cpu = cpu_micros(self.server) - cpu_before;
        let report: Value = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("oha failed: {output:?}"));
        let total = |table: &str| {
            report[table]
                .as_object()
                .unwrap()
                .values()
                .filter_map(Value::as_u64)
                .sum::<u64>()
        };
        let good = report["statusCodeDistribution"][self.status.to_string()]
            .as_u64()
            .unwrap_or(0);
        Sample {
            per_sec: report["summary"]["requestsPerSec"].as_f64().unwrap(),
            cpu_micros: cpu / good as f64,
            p99_millis: report["latencyPercentiles"]["p99"].as_f64().unwrap() * 1_000.0,
            errors: total("statusCodeDistribution") + total("errorDistribution") - good,
        }
    }
}

fn file_of(text: &str) -> NamedTempFile {
    let mut file = NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    file
}

/// Takes turns between the targets, so that the machine's moods fall on all alike. Ratios are to
/// the first.
pub fn compare(targets: &[Target]) {
    let round = || targets.iter().map(Target::flat_out).collect::<Vec<_>>();
    let rounds: Vec<_> = (0..ROUNDS).map(|_| round()).collect();
    let of = |index: usize, figure: fn(&Sample) -> f64| {
        median(rounds.iter().map(|round| figure(&round[index])))
    };
    let ratio = |index: usize, figure: fn(&Sample) -> f64| {
        median(
            rounds
                .iter()
                .map(|round| figure(&round[index]) / figure(&round[0])),
        )
    };
    println!(
        "| Server | Requests/s | Spread | Ratio | CPU per request | Ratio by CPU | Core busy | Errors |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (index, target) in targets.iter().enumerate() {
        let rates = sorted(rounds.iter().map(|round| round[index].per_sec));
        let (per_sec, cpu) = (
            of(index, |sample| sample.per_sec),
            of(index, |sample| sample.cpu_micros),
        );
        println!(
            "| {} | {per_sec:.0} | ±{:.0}% | {:.2} | {cpu:.1} µs | {:.2} | {:.0}% | {} |",
            target.name,
            50.0 * (rates[ROUNDS * 3 / 4] - rates[ROUNDS / 4]) / per_sec,
            ratio(index, |sample| sample.per_sec),
            ratio(index, |sample| 1.0 / sample.cpu_micros),
            per_sec * cpu / 10_000.0,
            rounds.iter().map(|round| round[index].errors).sum::<u64>(),
        );
    }
}

pub fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let values = sorted(values);
    values[values.len() / 2]
}

/// User and system time, over all threads.
pub fn cpu_micros(process: &Process) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", process.id())).unwrap();
    let ticks = stat
        .rsplit_once(") ")
        .unwrap()
        .1
        .split(' ')
        .skip(11)
        .take(2)
        .map(|ticks| ticks.parse::<f64>().unwrap());
    ticks.sum::<f64>() * 10_000.0
}

/// `VmRSS` for now, or `VmHWM` for the peak.
pub fn resident_mb(process: &Process, field: &str) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace()
        .nth(1)
        .unwrap()
        .parse::<f64>()
        .unwrap()
        / 1_024.0
}
