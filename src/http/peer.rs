//! Where a request comes from.

use std::net::SocketAddr;

use actix_web::http::header::HeaderMap;

/// Besides those that begin with `x-forwarded`.
const FORWARDING_HEADERS: [&str; 7] = [
    "forwarded",
    "via",
    "x-real-ip",
    "x-client-ip",
    "true-client-ip",
    "cf-connecting-ip",
    "x-envoy-external-address",
];

/// A proxy on this machine is a loopback peer too, but the requests that it passes on are not its
/// own.
pub fn is_from_this_machine(peer: Option<SocketAddr>, headers: &HeaderMap) -> bool {
    let is_loopback = peer.is_some_and(|peer| peer.ip().to_canonical().is_loopback());
    let mut names = headers.keys().map(|name| name.as_str());
    let is_forwarded =
        names.any(|name| name.starts_with("x-forwarded") || FORWARDING_HEADERS.contains(&name));
    is_loopback && !is_forwarded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_loopback_peer_is_on_this_machine() {
        let is_local = |peer: &str| is_from_this_machine(peer.parse().ok(), &HeaderMap::new());
        for peer in ["127.0.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
            assert!(is_local(peer), "{peer}");
        }
        for peer in [
            "10.0.0.1:1",
            "192.0.2.1:1",
            "[fd00::1]:1",
            "[::ffff:10.0.0.1]:1",
            "unknown",
        ] {
            assert!(!is_local(peer), "{peer}");
        }
    }
}
