//! A webhook's receiver on loopback, which answers as a test tells it to, and keeps what it was
//! sent.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use super::{Client, eventually, output_of};

const VERIFIER: &str = "
import json, sys
from standardwebhooks import Webhook
for delivery in json.load(open(sys.argv[1])):
    for secret in sys.argv[2:]:
        Webhook(secret).verify(delivery['body'], delivery['headers'])
";

/// A Python that has `standardwebhooks`.
pub fn python() -> std::ffi::OsString {
    std::env::var_os("TEST_PYTHON").expect("TEST_PYTHON is unset; run scripts/test")
}

#[derive(Clone, Debug)]
pub struct Delivery {
    pub headers: BTreeMap<String, String>,
    pub body: String,
    pub arrived: Instant,
    pub is_accepted: bool,
}

impl Delivery {
    pub fn event(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn id(&self) -> &str {
        &self.headers["webhook-id"]
    }

    /// Has the reference verifier check each of them, with each of the secrets.
    pub fn verify_all(deliveries: &[Self], secrets: &[&str]) {
        assert!(!deliveries.is_empty());
        assert!(
            deliveries
                .iter()
                .all(|delivery| delivery.event()["id"] == delivery.id())
        );
        let file = tempfile::NamedTempFile::new().unwrap();
        let all: Value = deliveries
            .iter()
            .map(|delivery| json!({ "body": delivery.body, "headers": delivery.headers }))
            .collect();
        std::fs::write(&file, all.to_string()).unwrap();
        output_of(
            Command::new(python())
                .args(["-c", VERIFIER])
                .arg(file.path())
                .args(secrets),
        );
    }
}

#[derive(Clone)]
pub enum Answer {
    Status(u16),
    /// 200, but not at once.
    After(Duration),
    /// The whole response, which never counts as accepting.
    Raw(String),
    Never,
}

type Temper = Box<dyn Fn(&Delivery) -> Answer + Send>;

struct State {
    temper: Temper,
    deliveries: Vec<Delivery>,
    connections: usize,
}

pub struct Receiver {
    pub port: u16,
    state: Arc<Mutex<State>>,
    listener: JoinHandle<()>,
}

impl Receiver {
    pub async fn answering(answer: Answer) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = socket.local_addr().unwrap().port();
        let state = State {
            temper: Box::new(move |_| answer.clone()),
            deliveries: Vec::new(),
            connections: 0,
        };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        let listener = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((socket, _)) = socket.accept().await {
                shared.lock().connections += 1;
                connections.spawn(serve(BufReader::new(socket), shared.clone()));
            }
        });
        Self {
            port,
            state,
            listener,
        }
    }

    pub async fn start() -> Self {
        Self::answering(Answer::Status(204)).await
    }

    pub fn answer(&self, temper: impl Fn(&Delivery) -> Answer + Send + 'static) {
        self.state.lock().temper = Box::new(temper);
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/hook/s3cret-path", self.port)
    }

    /// Makes a webhook for these types, and returns its path and its secret.
    pub async fn subscribe(&self, admin: &Client, types: &[&str]) -> (String, String) {
        let made = admin
            .post("/v1/webhooks", json!({ "url": self.url(), "types": types }))
            .await
            .expect(201);
        (
            format!("/v1/webhooks/{}", made["id"]),
            made["secret"].as_str().unwrap().into(),
        )
    }

    pub fn deliveries(&self) -> Vec<Delivery> {
        self.state.lock().deliveries.clone()
    }

    pub fn attempts(&self) -> usize {
        self.state.lock().deliveries.len()
    }

    pub fn connections(&self) -> usize {
        self.state.lock().connections
    }

    /// The events' ids.
    pub fn accepted(&self) -> BTreeSet<String> {
        self.state
            .lock()
            .deliveries
            .iter()
            .filter(|delivery| delivery.is_accepted)
            .map(|delivery| delivery.id().to_owned())
            .collect()
    }

    pub async fn await_accepted(&self, events: usize) {
        eventually(&format!("{events} events are accepted"), async || {
            self.accepted().len() >= events
        })
        .await;
    }

    pub fn verify(&self, secret: &str) {
        Delivery::verify_all(&self.deliveries(), &[secret]);
    }
}

impl Drop for Receiver {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

async fn serve(mut socket: BufReader<TcpStream>, state: Arc<Mutex<State>>) -> std::io::Result<()> {
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            if socket.read_line(&mut head).await? == 0 {
                return Ok(());
            }
        }
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        let headers: BTreeMap<_, _> = headers
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let mut body = vec![0; headers["content-length"].parse().unwrap()];
        socket.read_exact(&mut body).await?;
        let body = String::from_utf8(body).unwrap();
        let mut delivery = Delivery {
            headers,
            body,
            arrived: Instant::now(),
            is_accepted: false,
        };
        let answer = (state.lock().temper)(&delivery);
        delivery.is_accepted = matches!(answer, Answer::Status(200..300) | Answer::After(_));
        state.lock().deliveries.push(delivery);
        let empty = |status| format!("HTTP/1.1 {status} X\r\nContent-Length: 0\r\n\r\n");
        let response = match answer {
            Answer::Status(status) => empty(status),
            Answer::After(delay) => {
                tokio::time::sleep(delay).await;
                empty(200)
            }
            Answer::Raw(response) => response,
            Answer::Never => std::future::pending().await,
        };
        socket.write_all(response.as_bytes()).await?;
    }
}
