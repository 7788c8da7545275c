//! A loopback proxy that holds a server's replies, to force a race without touching the binary, or
//! whose server changes, as an address does in a switchover.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{JoinHandle, JoinSet};

#[derive(Clone, PartialEq)]
enum Trap {
    Off,
    Set(&'static [&'static str]),
    Holding,
}

pub struct Proxy {
    pub port: u16,
    server_port: Arc<AtomicU16>,
    trap: Arc<watch::Sender<Trap>>,
    blanked: Arc<OnceLock<&'static str>>,
    listener: JoinHandle<()>,
}

impl Proxy {
    pub async fn to(server_port: u16) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, trap) = (
            socket.local_addr().unwrap().port(),
            Arc::new(watch::Sender::new(Trap::Off)),
        );
        let server_port = Arc::new(AtomicU16::new(server_port));
        let (shared_trap, target) = (trap.clone(), server_port.clone());
        let blanked = Arc::<OnceLock<_>>::default();
        let shared_blanked = blanked.clone();
        let listener = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = socket.accept().await {
                connections.spawn(relay(
                    client,
                    target.load(Relaxed),
                    shared_trap.clone(),
                    shared_blanked.clone(),
                ));
            }
        });
        Self {
            port,
            server_port,
            trap,
            blanked,
            listener,
        }
    }

    /// Open connections stay where they are.
    pub fn move_to(&self, server_port: u16) {
        self.server_port.store(server_port, Relaxed);
    }

    /// From now on the server never sees these words, as if it passed over them.
    pub fn blank_out(&self, words: &'static str) {
        self.blanked.set(words).unwrap();
    }

    /// Holds the next reply that contains all the `texts`, and so the rest of its connection.
    /// Others pass.
    pub fn hold_reply_with(&self, texts: &'static [&'static str]) {
        self.trap.send_replace(Trap::Set(texts));
    }

    pub async fn await_held(&self) {
        super::eventually("the proxy catches the reply", async || {
            *self.trap.borrow() == Trap::Holding
        })
        .await;
    }

    pub fn release(&self) {
        self.trap.send_replace(Trap::Off);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.listener.abort();
    }
}

async fn relay(
    mut client: TcpStream,
    server_port: u16,
    trap: Arc<watch::Sender<Trap>>,
    blanked: Arc<OnceLock<&'static str>>,
) -> std::io::Result<()> {
    let mut server = TcpStream::connect(("127.0.0.1", server_port)).await?;
    client.set_nodelay(true).and(server.set_nodelay(true))?;
    let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
        (client.split(), server.split());
    let replies = async {
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = from_server.read(&mut buffer).await? {
            let is_caught = trap.send_if_modified(|trap| {
                let has = |text: &&str| String::from_utf8_lossy(&buffer[..length]).contains(*text);
                let is_caught = matches!(trap, Trap::Set(texts) if texts.iter().all(has));
                if is_caught {
                    *trap = Trap::Holding;
                }
                is_caught
            });
            if is_caught {
                let _ = trap.subscribe().wait_for(|trap| *trap == Trap::Off).await;
            }
            to_client.write_all(&buffer[..length]).await?;
        }
        Ok(())
    };
    let requests = async {
        let mut buffer = vec![0; 1 << 16];
        while let length @ 1.. = from_client.read(&mut buffer).await? {
            if let Some(words) = blanked.get()
                && let Some(start) = memchr::memmem::find(&buffer[..length], words.as_bytes())
            {
                buffer[start..start + words.len()].fill(b' ');
            }
            to_server.write_all(&buffer[..length]).await?;
        }
        Ok(())
    };
    tokio::select! {
        sent = requests => sent,
        replied = replies => replied,
    }
}
