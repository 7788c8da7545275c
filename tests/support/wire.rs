//! A minimal HTTP client, for what oha and reqwest cannot do: a key per connection, a new body per
//! request, a request that stalls.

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
        let mut wire = Self {
            socket: BufReader::new(socket),
            authorization: String::new(),
        };
        wire.present(key);
        wire
    }

    /// Sends this key from now on.
    pub fn present(&mut self, key: &str) {
        self.authorization = format!("Host: bench\r\nAuthorization: Bearer {key}\r\n");
    }

    /// `headers` end with CRLF each.
    pub async fn send(&mut self, method: &str, path: &str, headers: &str, body: &str) {
        let request = format!(
            "{method} {path} HTTP/1.1\r\n{}{headers}\r\n{body}",
            self.authorization
        );
        self.socket.write_all(request.as_bytes()).await.unwrap();
    }

    pub async fn poll(&mut self, path: &str) -> u16 {
        self.send("GET", path, "", "").await;
        self.status().await
    }

    pub async fn sell(&mut self, cabinet: usize) -> u16 {
        let sale = format!(
            r#"{{"id":"{}","kind":"sale","lines":[{{"sku":"SKU-0000","quantity":1}}]}}"#,
            uuid::Uuid::new_v4()
        );
        let headers = format!(
            "Content-Type: application/json\r\nContent-Length: {}\r\n",
            sale.len()
        );
        self.send(
            "POST",
            &format!("/v1/cabinets/CAB-{cabinet:04}/movements"),
            &headers,
            &sale,
        )
        .await;
        self.status().await
    }

    /// Sends more of a body. False if the server has hung up.
    pub async fn pour(&mut self, bytes: &[u8]) -> bool {
        self.socket.write_all(bytes).await.is_ok()
    }

    pub async fn is_closed(&mut self) -> bool {
        self.socket.read_u8().await.is_err()
    }

    pub async fn status(&mut self) -> u16 {
        self.reply().await.0[9..12].parse().unwrap()
    }

    /// The head and the body of one whole response.
    pub async fn reply(&mut self) -> (String, Vec<u8>) {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") {
            assert!(
                self.socket.read_line(&mut head).await.unwrap() > 0,
                "the server hung up"
            );
        }
        let is_length = |(name, _): &(&str, &str)| name.eq_ignore_ascii_case("content-length");
        let length = head
            .lines()
            .find_map(|line| line.split_once(": ").filter(is_length));
        let mut body = vec![0; length.map_or(0, |(_, length)| length.parse().unwrap())];
        self.socket.read_exact(&mut body).await.unwrap();
        (head, body)
    }
}
