//! A database in another zone: a loopback proxy that holds each reply back. Threads, because
//! tokio's timer is coarse.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::mpsc;
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

/// Returns the proxy's port. It lasts as long as the benchmark.
pub fn in_front_of(server_port: u16, round_trip: Duration) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    spawn(move || {
        listener
            .incoming()
            .try_for_each(|client| relay(client?, server_port, round_trip))
    });
    port
}

fn relay(mut to_client: TcpStream, server_port: u16, round_trip: Duration) -> std::io::Result<()> {
    let mut to_server = TcpStream::connect(("127.0.0.1", server_port))?;
    to_client
        .set_nodelay(true)
        .and(to_server.set_nodelay(true))?;
    let (mut from_client, mut from_server) = (to_client.try_clone()?, to_server.try_clone()?);
    let (replies, on_their_way) = mpsc::channel();
    spawn(move || {
        std::io::copy(&mut from_client, &mut to_server).and(to_server.shutdown(Shutdown::Both))
    });
    spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from_server.read(&mut buffer) {
            let _ = replies.send((Instant::now() + round_trip, buffer[..length].to_vec()));
        }
    });
    spawn(move || {
        for (due, reply) in on_their_way {
            sleep(due.saturating_duration_since(Instant::now()));
            to_client.write_all(&reply)?;
        }
        to_client.shutdown(Shutdown::Both)
    });
    Ok(())
}
