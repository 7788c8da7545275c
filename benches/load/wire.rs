//! A minimal HTTP client, for loads that oha cannot make: a key per connection, or a new body per request.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub struct Wire {
    socket: BufReader<TcpStream>,
    authorization: String,
}

impl Wire {
    pub async fn connect(port: u16, key: &str) -> Self {
        let socket = TcpStream::connect(("127.0.0.1", port)).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self {
            socket: BufReader::new(socket),
            authorization: format!("Host: bench\r\nAuthorization: Bearer {key}\r\n"),
        }
    }

    /// `headers` end with CRLF each.
    pub async fn send(&mut self, method: &str, path: &str, headers: &str, body: &str) {
        let request = format!("{method} {path} HTTP/1.1\r\n{}{headers}\r\n{body}", self.authorization);
        self.socket.write_all(request.as_bytes()).await.unwrap();
    }

    pub async fn poll(&mut self, path: &str) -> u16 {
        self.send("GET", path, "", "").await;
        self.status().await
    }

    pub async fn sell(&mut self, cabinet: usize) -> u16 {
        let sale =
            format!(r#"{{"id":"{}","kind":"sale","lines":[{{"sku":"SKU-0000","quantity":1}}]}}"#, uuid::Uuid::new_v4());
        let headers = format!("Content-Type: application/json\r\nContent-Length: {}\r\n", sale.len());
        self.send("POST", &format!("/v1/cabinets/CAB-{cabinet:04}/movements"), &headers, &sale).await;
        self.status().await
    }

    /// Reads one whole response.
    async fn status(&mut self) -> u16 {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(self.socket.read_line(&mut head).await.unwrap() > 0, "the server hung up");
        }
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .map_or(0, |length| length.parse().unwrap());
        self.socket.read_exact(&mut vec![0; length]).await.unwrap();
        head[9..12].parse().unwrap()
    }
}
