//! The parameters of a MySQL URL.

use std::net::IpAddr;

use anyhow::ensure;
use url::Url;

const KNOWN: &str = "ssl-mode, ssl-ca, ssl-cert, ssl-key, tls-sni-servername, socket, charset, collation, time-zone, \
                     statement-cache-capacity";
const OTHER_SPELLINGS: &str = "sslmode, sslca, sslcert, sslkey, timezone";
const MODES: &str = "disabled, preferred, required, verify_ca, verify_identity";

/// sqlx ignores what it does not know, so a misspelt TLS parameter would connect to anyone.
pub fn check_parameters(url: &Url) -> anyhow::Result<()> {
    let mut has_authority = false;
    let mut is_verified = None;
    for (name, value) in url.query_pairs() {
        let is_known = KNOWN
            .split(", ")
            .chain(OTHER_SPELLINGS.split(", "))
            .any(|known| known == name);
        ensure!(
            is_known,
            "has the unknown parameter {name:?}; the known ones are {KNOWN}"
        );
        let value = value.to_ascii_lowercase();
        match &*name {
            "ssl-ca" | "sslca" => has_authority = true,
            "ssl-mode" | "sslmode" => {
                ensure!(
                    MODES.split(", ").any(|known| known == value),
                    "{name} must be one of {MODES}"
                );
                ensure!(
                    is_verified.replace(value.starts_with("verify_")).is_none(),
                    "has {name} twice"
                );
            }
            "charset" => ensure!(
                value == "utf8mb4",
                "charset must be utf8mb4, the only one that holds all text"
            ),
            "collation" => ensure!(
                value.starts_with("utf8mb4_"),
                "collation must be one of the charset utf8mb4"
            ),
            _ => {}
        }
    }
    let is_verified = is_verified.unwrap_or_else(|| verifies_by_default(url));
    ensure!(
        is_verified || !has_authority,
        "ssl-ca checks nothing unless you add ssl-mode=verify_identity"
    );
    Ok(())
}

/// Whether the URL leads off this machine, and does not say how that is to be secured.
pub fn verifies_by_default(url: &Url) -> bool {
    let has = |wanted: &str| url.query_pairs().any(|(name, _)| name == wanted);
    let host = url.host_str().unwrap_or("localhost");
    let is_loopback = match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    };
    let is_on_this_machine = is_loopback || has("socket");
    let names_a_mode = has("ssl-mode") || has("sslmode");
    !is_on_this_machine && !names_a_mode
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verifies(host_and_more: &str) -> bool {
        verifies_by_default(&Url::parse(&format!("mysql://user:secret@{host_and_more}")).unwrap())
    }

    #[test]
    fn only_another_machine_without_a_mode_is_verified_by_default() {
        for remote in [
            "db.example/d",
            "10.0.0.5:3306/d",
            "[2001:db8::1]/d",
            "localhost.example/d",
            "db/d?ssl-ca=ca",
        ] {
            assert!(verifies(remote), "{remote}");
        }
        for local in [
            "localhost/d",
            "127.0.0.1:3306/d",
            "127.9.0.1/d",
            "[::1]/d",
            "db/d?socket=/run/mysqld.sock",
        ] {
            assert!(!verifies(local), "{local}");
        }
        for chosen in [
            "db.example/d?ssl-mode=disabled",
            "db.example/d?sslmode=required",
        ] {
            assert!(!verifies(chosen), "{chosen}");
        }
    }
}
